"""`BoostingStepper` without a browser: arguments, refitting, figures and page size."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import GridSearchCV

import treewidgets as tw
from support.synthetic import (
    BOOSTERS,
    SPECIAL_NAMES,
    make_table_for_family,
    to_numpy_dtypes,
    wrap_in_pipeline,
)
from treewidgets.plots.style import render_png

BOSTON = tw.load_dataset("boston")
X, Y = BOSTON.drop(columns="medv"), BOSTON["medv"]
SMALL_MODEL = GradientBoostingRegressor(n_estimators=10, random_state=0)


def assert_same_path(widget, X, y, **arguments):
    pd.testing.assert_frame_equal(widget.result.table, tw.boosting_path(X, y, **arguments).table)


def test_default_result_matches_boosting_path_and_page_is_small(tmp_path):
    widget = tw.BoostingStepper(X, Y)
    assert_same_path(widget, X, Y)
    assert (widget.round, widget.feature, widget.target_class) == (0, "lstat", None)
    widget.save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 500_000


@pytest.mark.parametrize("family", BOOSTERS)
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_refit_matches_new_model_and_does_not_mutate_inputs(family, in_pipeline):
    table, y = make_table_for_family(family, 0, classes=3 * in_pipeline, levels="category")
    table, weights = to_numpy_dtypes(table), np.linspace(0.5, 2, len(y))
    wrap = wrap_in_pipeline if in_pipeline else lambda model: model
    model = wrap(BOOSTERS[family](3 * in_pipeline))
    pickled_inputs = pickle.dumps((table, y, model))
    widget = tw.BoostingStepper(table, y, model=model, sample_weight=weights, round=3)
    assert_same_path(widget, table, y, model=model, sample_weight=weights)
    widget.refit(learning_rate=0.5, max_depth=2)
    changed = wrap(BOOSTERS[family](3 * in_pipeline, learning_rate=0.5, max_depth=2))
    assert_same_path(widget, table, y, model=changed, sample_weight=weights)
    assert widget.round == 3
    assert pickle.dumps((table, y, model)) == pickled_inputs


def test_fitted_model_is_reused_and_unchanged_by_refit():
    model = xgboost.XGBRegressor(n_estimators=60, early_stopping_rounds=2, max_depth=2)
    model.fit(X[:300], Y[:300], eval_set=[(X[300:], Y[300:])], verbose=False)
    serialized_booster = model.get_booster().save_raw()
    widget = tw.BoostingStepper(X[:300], Y[:300], model=model, learning_rates=[0.05])
    n_rounds = len(widget.result.table)
    assert widget.result.model is model
    widget.refit(max_depth=1)
    assert (widget.result.model.max_depth, len(widget.result.table)) == (1, n_rounds)
    widget.restore()
    assert widget.result.model is model
    assert (model.get_booster().save_raw(), model.early_stopping_rounds) == (serialized_booster, 2)


def test_search_is_refitted_from_best_estimator():
    widget = tw.BoostingStepper(X, Y, model=GridSearchCV(SMALL_MODEL, {"max_depth": [1, 2]}, cv=2))
    widget.refit(learning_rate=0.5)
    assert_same_path(
        widget, X, Y, model=clone(SMALL_MODEL).set_params(max_depth=2, learning_rate=0.5)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"round": 11}, "from 0 to 10"),
        ({"feature": "lstatt"}, "Did you mean 'lstat'"),
        ({"row": 506}, "from 0 to 505"),
        ({"target_class": 1}, "y is a number"),
        ({"learning_rates": 0.1}, "must be a list"),
        ({"learning_rates": [0.1, 0]}, "above 0"),
        ({"learning_rates": np.linspace(0.1, 1, 7)}, "Pass fewer"),
        ({"boost": (1.0, [])}, "function itself"),
        ({"rounds": 3}, "rounds"),
        ({"model": xgboost.XGBRegressor(n_estimators=0)}, "no rounds"),
    ],
)
def test_invalid_argument_raises_descriptive_error(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tw.BoostingStepper(X, Y, **{"model": SMALL_MODEL} | options)


def test_rejected_change_leaves_state_unchanged():
    widget = tw.BoostingStepper(X.to_numpy(), Y, model=SMALL_MODEL, feature=5)
    result = widget.result
    with pytest.raises(ValueError, match="no feature"):
        widget.feature = "rm"
    with pytest.raises(ValueError, match="max_depth"):
        widget.refit(max_depth=0)
    assert (widget.feature, widget.result) == ("x5", result)


def test_target_class_is_selected_by_label():
    model = BOOSTERS["gradient boosting"](3)
    widget = tw.BoostingStepper(X, pd.qcut(Y, 3, labels=False), model=model, target_class=2.0)
    assert widget.target_class == "2"
    assert widget.figure().axes[0].get_ylabel() == "P(medv = 2)"
    widget.target_class = None
    assert widget.target_class == "0"
    with pytest.raises(ValueError, match="Choose from 'True'"):
        tw.BoostingStepper(X, Y.gt(20), model=model, target_class=False)


def test_figures_match_model_predictions():
    model = clone(SMALL_MODEL).fit(X, Y)
    widget = tw.BoostingStepper(X, Y, model=model, round=4, feature="rm", row=7, learning_rates=[1])
    staged = np.array(list(model.staged_predict(X)))
    fit, residuals, errors = widget.figure().axes
    np.testing.assert_allclose(fit.collections[1].get_offsets(), np.c_[X["rm"], staged[3]])
    points, tree = (marks.get_offsets()[:, 1] for marks in residuals.collections)
    np.testing.assert_allclose(points, Y - staged[3])
    np.testing.assert_allclose(tree, model.estimators_[4, 0].predict(X.to_numpy()))
    np.testing.assert_allclose(errors.lines[0].get_ydata()[1:], model.train_score_)

    widget.view = "steps"
    shrunk, added = (ax.collections[1].get_offsets()[:, 1] for ax in widget.figure().axes[2:])
    np.testing.assert_allclose([shrunk, added], [staged[4] - staged[3], staged[4]])
    widget.view = "tree"
    sklearn_tree = model.estimators_[4, 0].tree_
    texts = [text.get_text() for text in widget.figure().axes[0].texts if "n=" in text.get_text()]
    leaves = [text.replace("−", "-").split("\nn=") for text in texts]
    expected = np.c_[sklearn_tree.value[:, 0, 0], sklearn_tree.n_node_samples][
        sklearn_tree.children_left < 0
    ]
    np.testing.assert_allclose(np.array(leaves, dtype=float), expected, atol=0.051)
    widget.view = "row"
    np.testing.assert_allclose(widget.figure().axes[0].lines[1].get_ydata()[1:], staged[:, 7])
    widget.view = "rates"
    high_rate_model = clone(SMALL_MODEL).set_params(learning_rate=1).fit(X, Y)
    np.testing.assert_allclose(
        widget.figure().axes[0].lines[1].get_ydata()[1:], high_rate_model.train_score_
    )


def test_special_characters_are_literal_in_figure():
    table = X.iloc[:, :4].set_axis(SPECIAL_NAMES, axis=1)
    widget = tw.BoostingStepper(table, Y.rename("$y^$"), model=SMALL_MODEL, feature="$x^$")
    figure = widget.figure()
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()) == ("$x^$", "$y^$")
    assert render_png(figure, 30).startswith(b"\x89PNG")


def test_figure_caption_includes_student_exception():
    def boost(*_):
        raise ValueError("$x^$")

    figure = tw.BoostingStepper(X, Y, model=SMALL_MODEL, boost=boost).figure()
    assert "ValueError: $x^$" in figure.get_supxlabel().replace("\n", " ")
    assert render_png(figure, 30).startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "n_classes", "model"),
    [
        (
            (600, 2),
            0,
            xgboost.XGBRegressor(n_estimators=5_000, max_depth=9, learning_rate=0.002, max_bin=64),
        ),
        ((2_500, 3), 50, xgboost.XGBClassifier(n_estimators=400, max_depth=5)),
        ((2_500, 1_000), 0, xgboost.XGBRegressor(n_estimators=10, max_bin=16)),
        ((300_000, 5), 0, None),
    ],
    ids=["5,000 deep trees", "50 classes", "1,000 columns", "300,000 rows"],
)
def test_saved_page_is_under_3_mb(shape, n_classes, model, tmp_path):
    rng = np.random.default_rng(0)
    table = rng.normal(size=shape)
    y = table[:, 0] + rng.normal(size=len(table))
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    tw.BoostingStepper(table, y, model=model).save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 3_000_000


@pytest.mark.parametrize(
    "call_method",
    [
        lambda widget: widget.compare([0.3]),
        lambda widget: widget.refit(max_depth=1),
        lambda widget: widget.restore(),
        lambda widget: widget.figure(),
    ],
    ids=["compare", "refit", "restore", "figure"],
)
def test_externally_refitted_model_is_detected(call_method):
    model = clone(SMALL_MODEL).fit(X, Y)
    widget = tw.BoostingStepper(X, Y, model=model)
    call_method(widget)
    model.set_params(learning_rate=0.5).fit(X, Y)
    with pytest.raises(ValueError, match="has changed"):
        call_method(widget)


def test_target_class_accepts_long_label():
    y = pd.qcut(Y, 3, labels=[letter * 200 for letter in "abc"]).astype(str)
    model = BOOSTERS["gradient boosting"](3)
    assert tw.BoostingStepper(X, y, model=model, target_class="b" * 200).target_class[0] == "b"


def test_long_feature_name_is_truncated_only_for_browser():
    long_names = X.add_prefix("long " * 40)
    widget = tw.BoostingStepper(long_names, Y, model=SMALL_MODEL)
    assert long_names[widget.feature].equals(X["lstat"])
    assert widget.get_state()["feature"] == widget._payload.feature_names[0] != widget.feature
    widget.set_state({"feature": widget._payload.feature_names[1]})
    assert long_names[widget.feature].equals(X["rm"])


@pytest.mark.slow
def test_saved_page_is_under_3_mb_with_many_long_levels(tmp_path):
    rng = np.random.default_rng(0)
    levels = np.array([f"w{rng.bytes(59).hex()}" for _ in range(100 * 450)]).reshape(100, 450)
    table = pd.DataFrame(levels[np.arange(130) % 100]).add_prefix("c").astype("category")
    model = xgboost.XGBRegressor(n_estimators=2, max_depth=1, enable_categorical=True)
    tw.BoostingStepper(table, rng.normal(size=130), model=model).save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 3_000_000


def test_figure_draws_categorical_feature_with_only_missing_values():
    table = X[["rm"]].assign(group=pd.Categorical([None] * len(X), ["a"]))
    model = xgboost.XGBRegressor(n_estimators=2, enable_categorical=True)
    figure = tw.BoostingStepper(table, Y, model=model, feature="group").figure()
    assert figure.axes[0].get_xticklabels()[0].get_text() == "missing"
