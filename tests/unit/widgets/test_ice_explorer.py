"""ICEExplorer in Python: its result, traits, figures and saved pages."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import (
    MODELS,
    SPECIAL_NAMES,
    make_mixed_table,
    make_table_for_family,
    to_numpy_dtypes,
    wrap_in_pipeline,
)
from treewidgets.plots.style import render_png


def make_explorer(**options):
    return tw.ICEExplorer(*make_mixed_table(0), model=MODELS["forest"](), **options)


def get_line_values(widget):
    return {line.get_label(): line.get_ydata() for line in widget.figure().axes[0].lines}


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("family", MODELS)
def test_result_matches_ice_curves_of_displayed_rows(family, classes):
    X, y = make_table_for_family(family, 1, n_rows=60, classes=classes, levels="category")
    weights, target = np.arange(60.0), 1 if classes else None
    model = MODELS[family](classes)
    widget = tw.ICEExplorer(X, y, model=model, sample_weight=weights, target_class=target)
    expected = tw.ice_curves(X, model=widget.model, sample_weight=weights, target_class=target)
    assert list(widget.result) == list(expected)
    assert widget.result.target_class == target
    for feature, curves in widget.result.items():
        np.testing.assert_array_equal(curves.grid, expected[feature].grid)
        np.testing.assert_allclose(curves.curves, expected[feature].curves, atol=1e-9)
        np.testing.assert_allclose(curves.average, expected[feature].average, atol=1e-9)


def test_inputs_are_not_mutated(tmp_path):
    X, y = make_mixed_table(2, levels="text")
    X = to_numpy_dtypes(X)
    model = wrap_in_pipeline(MODELS["forest"]()).fit(X, y)
    before = pickle.dumps(model), X.copy(), y.copy()
    widget = tw.ICEExplorer(X, y, model=model, feature="region", color_by="sex", row=4)
    widget.figure()
    widget.save_html(tmp_path / "page.html")
    assert widget.model is model
    assert pickle.dumps(model) == before[0]
    assert X.equals(before[1])
    assert y.equals(before[2])


def test_long_table_is_sampled_and_grids_keep_rare_values():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=300_000), "rare": 0, "level": "common"})
    X.loc[:4, ["rare", "level"]] = [1, "odd"]
    model = make_pipeline(tw.LevelEncoder(), LinearRegression()).fit(X, X["x"])
    widget = tw.ICEExplorer(X, X["x"], model=model, row=77)
    assert widget.rows.equals(X.iloc[widget.positions])
    assert len(widget.rows) == 601
    assert 77 in widget.positions
    expected = tw.ice_curves(widget.rows, model=model, features="x")["x"]
    np.testing.assert_allclose(widget.result["x"].curves, expected.curves)
    assert widget.result["rare"].grid.tolist() == [0, 1]
    assert widget.result["level"].grid.tolist() == ["common", "odd"]
    assert "601 of the 300,000 rows" in widget.figure().get_supxlabel()
    with pytest.raises(ValueError, match=r"not in the sample.*row=0"):
        widget.row = 0


def test_saved_page_is_deterministic(tmp_path):
    X, y = make_mixed_table(3, 900)
    for name in "ab":
        tw.ICEExplorer(X, y, model=DecisionTreeRegressor(max_depth=3)).save_html(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_default_feature_detects_effects_that_cancel_on_average():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"weak": rng.normal(size=200), "hidden": rng.normal(size=200)})
    signs = np.tile([-1, 1], 100)

    class InteractionModel:
        def predict(self, X):
            return X["hidden"] * (5 + X["sign"]).map({4: -1, 6: 1}) + 0.3 * X["weak"]

    widget = tw.ICEExplorer(X.assign(sign=signs), X["weak"], model=InteractionModel())
    assert np.ptp(widget.result["hidden"].average) < 1e-9
    assert widget.feature == "hidden"


@pytest.mark.parametrize("model", [DecisionTreeRegressor(max_depth=4), LinearRegression()])
def test_wide_table_defaults_to_top_feature_and_result_covers_all(model):
    X = np.random.default_rng(0).normal(size=(150, 40))
    widget = tw.ICEExplorer(X, 5 * X[:, 37] + X[:, 3], model=model)
    assert widget.feature == 37
    assert len(widget.result) == 40
    expected = tw.ice_curves(X, model=widget.model)
    for feature in widget.result:
        np.testing.assert_allclose(widget.result[feature].curves, expected[feature].curves)


def test_screening_handles_text_and_missing_values():
    X, y = make_mixed_table(4, levels="text")
    noise = np.random.default_rng(0).normal(size=(len(X), 25))
    X = X[["region"]].join(pd.DataFrame(noise, X.index).add_prefix("noise"))
    encoder = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    model = make_pipeline(encoder, LinearRegression())
    assert tw.ICEExplorer(X, y + 9 * X["region"].isna(), model=model).feature == "region"


def test_selected_rows_keep_input_index_and_column_order():
    X, y = make_mixed_table(5, missing=False)
    model = MODELS["tree"]().fit(to_numpy_dtypes(X), y)
    X = X.iloc[:, ::-1]
    widget = tw.ICEExplorer(X, y, model=model)
    assert widget.selected_rows.equals(X[:0])
    widget.selection = np.array([9, 2, 9])
    assert widget.selected_rows.equals(X.iloc[[2, 9]])


def test_non_string_labels_are_synced_by_display_name():
    X, y = make_mixed_table(6, classes=2)
    X.columns = [3, ("a", 1), 2.5, 0, "x", pd.Timestamp("2020"), 1]
    widget = tw.ICEExplorer(X, y.astype(bool), model=MODELS["tree"](2), feature=0)
    assert widget.get_state(["feature", "target_class"]) == {"feature": "0", "target_class": "True"}
    widget.set_state({"feature": "('a', 1)", "color_by": "3", "target_class": "False"})
    assert (widget.feature, widget.color_by, widget.target_class) == (("a", 1), 3, False)


def test_display_name_is_not_mistaken_for_another_columns_label():
    X, y = make_mixed_table(6, missing=False)
    X = X[["smooth", "count"]].set_axis([("a", 1), "a, 1"], axis=1)
    widget = tw.ICEExplorer(X, y, model=MODELS["tree"](), feature="a, 1")
    assert widget.get_state("feature") == {"feature": "a, 1 (2)"}
    widget.set_state({"feature": "a, 1"})
    assert widget.feature == ("a", 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"feature": "smoth"}, "Did you mean 'smooth'"),
        ({"color_by": "nothing"}, "no feature 'nothing'"),
        ({"target_class": 1}, "has no classes"),
        ({"log_odds": True}, "no probabilities"),
        ({"cursor": 12}, "from 0 to 1"),
        ({"row": 120}, "from 0 to 119"),
        ({"row": "Boston"}, "get_loc"),
        ({"view": "shap"}, "must be one of"),
    ],
)
def test_invalid_option_raises_in_constructor_and_setter(options, message):
    with pytest.raises(ValueError, match=message):
        make_explorer(**options)
    widget, ((name, value),) = make_explorer(), options.items()
    before = getattr(widget, name)
    with pytest.raises(ValueError, match=message):
        setattr(widget, name, value)
    assert getattr(widget, name) == before


def test_all_missing_column_is_rejected_as_feature():
    X, y = make_mixed_table(7)
    with pytest.raises(ValueError, match="'empty' has no values"):
        tw.ICEExplorer(X.assign(empty=np.nan), y, model=MODELS["tree"](), feature="empty")


def test_refitted_model_keeps_cached_curves_and_blocks_new_results():
    X, y = make_mixed_table(8)
    model = MODELS["tree"]().fit(to_numpy_dtypes(X), y)
    feature_with_missing = X.columns[X.isna().any()][0]
    widget = tw.ICEExplorer(X, y, model=model, feature=feature_with_missing)
    drawn = [line.get_ydata() for line in widget.figure().axes[0].lines]
    model.fit(to_numpy_dtypes(X), -y)
    np.testing.assert_equal([line.get_ydata() for line in widget.figure().axes[0].lines], drawn)
    with pytest.raises(ValueError, match="has changed"):
        widget.shap_values()


def test_shap_values_have_untruncated_column_names():
    X, y = make_mixed_table(8)
    X = X.add_prefix("long " * 40)
    assert list(tw.ICEExplorer(X, y, model=MODELS["tree"]()).shap_values()) == list(X)


def test_shap_values_table_sums_to_predictions():
    widget = make_explorer()
    values = widget.shap_values()
    assert values.index.equals(widget.rows.index)
    assert values.columns.equals(widget.rows.columns)
    expected = widget.model.predict(to_numpy_dtypes(widget.rows))
    np.testing.assert_allclose(values.attrs["base"] + values.sum(axis=1), expected)


@pytest.mark.parametrize(
    ("model", "shares_explainer"),
    [
        (MODELS["forest"](2), True),
        (MODELS["gradient boosting"](2), True),
        (LogisticRegression(max_iter=999), True),
        (MODELS["xgboost"](2, objective="multi:softprob", num_class=2), False),
    ],
    ids=["forest", "boosting", "logit", "two scores"],
)
def test_save_html_explains_both_classes(model, shares_explainer, tmp_path):
    X, y = make_mixed_table(9, classes=2, missing=False)
    saved = tw.ICEExplorer(X, y, model=model)
    saved.save_html(tmp_path / "page.html")
    assert (0 not in saved._shap_cache.explainers) == shares_explainer
    reference = tw.ICEExplorer(X, y, model=model, target_class=0)
    reference.shap_values()
    for key, expected in reference._shap_cache.explanations.items():
        actual = saved._shap_cache.explanations[key]
        np.testing.assert_allclose(actual.values, expected.values, atol=1e-12)
        assert (actual.base_value, actual.margin) == pytest.approx(
            (expected.base_value, expected.margin)
        )


def test_shap_is_imported_lazily():
    script = """
import sys, treewidgets as tw
tw.ICEExplorer([[1], [2], [3]], [1.5, 2, 4])._repr_mimebundle_()
sys.exit("shap" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_figure_reflects_current_traits():
    widget = make_explorer(feature="tenths", centered=True, ols=True, color_by="flag", row=3)
    widget.selection = [1, 2]
    curves = widget.result["tenths"].curves
    curves, drawn = curves - curves[:, :1], get_line_values(widget)
    np.testing.assert_allclose(drawn["Average"], curves.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(drawn["True"], curves[widget.rows["flag"]].mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(drawn["Selected"], curves[1:3].mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(drawn["This row"], curves[3], atol=1e-12)
    assert drawn["OLS"][0] == 0
    bars = [bar.get_width() for bar in widget.figure().axes[1].patches]
    values = widget.shap_values().iloc[3]
    np.testing.assert_allclose(bars, sorted(values[values != 0], key=abs, reverse=True))


def test_figure_interleaves_colors_of_sorted_table():
    X = pd.DataFrame({"x": np.arange(200.0) % 7, "late": np.arange(200) >= 100})
    widget = tw.ICEExplorer(X, X["x"] + X["late"] / 2, feature="x", color_by="late")
    curves = widget.figure().axes[0].collections[0]
    starts = np.array([segment[0, 1] for segment in curves.get_segments()])
    is_late = starts > 0.25
    assert 15 < is_late[-50:].sum() < 35
    colors = [np.unique(curves.get_colors()[rows], axis=0) for rows in (is_late, ~is_late)]
    assert [len(used) for used in colors] == [1, 1] and not np.array_equal(*colors)


@pytest.mark.parametrize("row", [None, 0])
@pytest.mark.parametrize(
    "values",
    [
        [5.0],
        [0.0, 1.0],
        np.linspace(0, 100, 30),
        np.linspace(-2e-4, 2e-4, 30),
        np.linspace(1e8, 3e8, 30),
        ["secondary school", "university"],
        [letter * 8 for letter in "abcde"],
        [f"level {index}" for index in range(30)],
    ],
    ids=lambda values: f"{len(values)} from {values[0]}",
)
def test_missing_tick_label_overlaps_no_other_tick_label(values, row):
    X = pd.DataFrame({"x": [*values, None] * 10}).assign(z=lambda table: np.arange(len(table)))
    model = MODELS["tree"]()
    figure = tw.ICEExplorer(X, X["z"], model=model, feature="x", color_by="z", row=row).figure()
    figure.draw_without_rendering()
    missing, neighbor, *_ = figure.axes[0].get_xticklabels()
    assert missing.get_text() == "missing"
    assert missing.get_window_extent().x1 < neighbor.get_window_extent().x0


def test_logistic_regression_is_linear_in_log_odds():
    X, y = make_mixed_table(9, classes=2, missing=False)
    model = LogisticRegression().fit(X := X[["smooth", "count"]], y)
    widget = tw.ICEExplorer(X, y, model=model, feature="count", log_odds=True)
    np.testing.assert_allclose(np.diff(get_line_values(widget)["Average"]), model.coef_[0, 1])


@pytest.mark.parametrize(
    "options",
    [
        {"feature": SPECIAL_NAMES[0], "color_by": SPECIAL_NAMES[1], "fade": True, "row": 1},
        {"feature": "constant", "color_by": "region", "ols": True, "centered": True},
        {"feature": "region", "color_by": "constant"},
        {"view": "features"},
    ],
)
def test_edge_case_figures_render_names_literally(options):
    X, y = make_mixed_table(10, 10, levels="text")
    X = X.rename(columns=dict(zip(X.columns, SPECIAL_NAMES, strict=False)))
    y = (y + 1e8).rename("$y^$")
    figure = tw.ICEExplorer(X, y, model=MODELS["forest"](), **options).figure()
    assert render_png(figure, 40).startswith(b"\x89PNG")
    assert "predicted $y^$" in (figure.get_suptitle() or figure.axes[0].get_ylabel()).lower()


@pytest.mark.parametrize("shap", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_default_boston_page_is_under_500_kb(tmp_path, shap):
    boston = tw.load_dataset("boston")
    widget = tw.ICEExplorer(boston.drop(columns="medv"), boston["medv"])
    assert isinstance(widget.model, RandomForestRegressor)
    widget.save_html(tmp_path / "page.html", shap=shap)
    assert len(widget._shap_cache.explanations) == len(boston) * shap
    assert (tmp_path / "page.html").stat().st_size < 500_000


def test_page_of_incompressible_curves_is_under_3_mb(tmp_path):
    rng = np.random.default_rng(0)

    class NoiseModel:
        def predict(self, X):
            return np.sin(1e6 * X.sum(axis=1))

    widget = tw.ICEExplorer(rng.normal(size=(719, 26)), rng.normal(size=719), model=NoiseModel())
    preloaded = widget._client_cache.curve_keys
    widget.feature = next(index for index in range(26) if (index, 0) not in preloaded)
    widget.save_html(tmp_path / "page.html")
    assert 1_500_000 < (tmp_path / "page.html").stat().st_size < 3_000_000
