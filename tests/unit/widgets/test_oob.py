"""`OOBCurve` without a browser: its forests, votes, figures and page size."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import BaggingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import (
    FORESTS,
    SPECIAL_NAMES,
    make_mixed_table,
    to_numpy_dtypes,
    wrap_in_pipeline,
)
from treewidgets.stats.oob.votes import compute_row_votes
from treewidgets.viewmodels.oob import format_forest_label


def make_small_forest(**options):
    return RandomForestRegressor(**{"n_estimators": 12, "random_state": 3} | options)


def test_default_compares_oob_curve_with_bagging(boston):
    X, y = (part[:80] for part in boston)
    widget = tw.OOBCurve(X, y)
    pd.testing.assert_frame_equal(widget.result.table, tw.oob_curve(X, y).table)
    assert [format_forest_label(result) for result in widget.results.values()] == [
        "4 of 12 features",
        "Bagging",
    ]
    assert widget.n_trees == 100


def test_max_features_forests_match_sklearn(boston):
    X, y = boston
    model = make_small_forest(n_estimators=25)
    widget = tw.OOBCurve(X, y, model=model, max_features=[1.0, "sqrt", 1, 3, 0.5])
    assert list(widget.results) == [12, 3, 1, 6]
    expected = make_small_forest(n_estimators=25, max_features=3, oob_score=True).fit(X, y)
    np.testing.assert_allclose(widget.results[3].predictions, expected.oob_prediction_)


def test_bagging_max_features_applies_per_split_not_per_tree(boston):
    model = BaggingRegressor(DecisionTreeRegressor(max_depth=3), n_estimators=4)
    copy = tw.OOBCurve(*boston, model=model).results[4].model
    assert {(tree.max_features_, tree.n_features_in_, tree.max_depth) for tree in copy} == {
        (4, 12, 3)
    }


@pytest.mark.parametrize("family", ["extra trees", "bagging"])
def test_only_plain_bagging_is_labelled_bagging(boston, family):
    widget = tw.OOBCurve(*boston, model=FORESTS[family](), max_features=[])
    assert "Bagging" not in format_forest_label(widget.result)


def test_fitted_forest_has_no_default_comparison_and_is_not_mutated(boston):
    model = make_small_forest().fit(*boston)
    pickled_model = pickle.dumps(model)
    assert list(tw.OOBCurve(*boston, model=model).results) == [12]
    widget = tw.OOBCurve(*boston, model=model, max_features=2)
    assert widget.result.model is model
    assert list(widget.results) == [12, 2]
    assert pickle.dumps(model) == pickled_model


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_features": [13]}, "more than the 12 features"),
        ({"max_features": ["half"]}, "cannot be 'half'"),
        ({"max_features": [0]}, "cannot be 0"),
        ({"max_features": range(1, 12)}, "limit is 7"),
        ({"n_trees": 13}, "from 1 to 12"),
        ({"row": 506}, "from 0 to 505"),
        ({"view": "rows"}, "view must be one of"),
    ],
)
def test_invalid_argument_raises_descriptive_error(boston, options, message):
    with pytest.raises(ValueError, match=message):
        tw.OOBCurve(*boston, model=make_small_forest(max_depth=1), **options)


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("family", FORESTS)
def test_row_votes_match_bootstrap_samples_and_oob_predictions(family, classes):
    X, y = make_mixed_table(4, classes=classes)
    X = to_numpy_dtypes(X)
    model = FORESTS[family](classes).fit(X, y)
    result, rows = tw.oob_curve(X, y, model=model), np.arange(0, 120, 7)
    votes = compute_row_votes(result.fit, rows)
    for index, bag in enumerate(model.estimators_samples_):
        counts = np.bincount(bag, minlength=len(X))
        np.testing.assert_array_equal(votes.bag_counts[:, index], counts[rows])
        assert votes.bag_count_histograms[index, 2] == np.mean(counts == 2)
    is_oob = votes.bag_counts == 0
    is_covered = is_oob.any(axis=1)
    means = (votes.votes * is_oob).sum(axis=1)[is_covered] / is_oob.sum(axis=1)[is_covered]
    expected = result.predictions[rows][is_covered]
    if classes:
        np.testing.assert_array_equal(votes.oob_classes[is_covered, -1], expected.argmax(axis=1))
        expected = expected[np.arange(len(expected)), y.to_numpy()[rows][is_covered]]
    np.testing.assert_allclose(means, expected)


def test_weighted_pipeline_with_test_set_matches_oob_curve():
    (X, y), test = make_mixed_table(1, levels="text"), make_mixed_table(2, levels="text")
    options = {
        "model": wrap_in_pipeline(make_small_forest()),
        "test": test,
        "sample_weight": y * 0 + X["count"],
    }
    widget = tw.OOBCurve(X, y, **options)
    pd.testing.assert_frame_equal(widget.result.table, tw.oob_curve(X, y, **options).table)
    assert all("test_error" in result.table for result in widget.results.values())


def test_error_figure_matches_curves_and_bootstrap_samples(boston):
    widget = tw.OOBCurve(*boston, model=make_small_forest(), n_trees=5)
    errors, grid = widget.figure().axes
    lines = {line.get_label(): line.get_ydata() for line in errors.lines}
    for result in widget.results.values():
        np.testing.assert_array_equal(lines[format_forest_label(result)], result.table["error"])
    bags = widget.result.model.estimators_samples_[:5]
    left_out = [[row not in bag for bag in bags] for row in range(20)]
    np.testing.assert_array_equal(grid.collections[0].get_array(), left_out)


def test_row_left_out_and_features_figures_match_result(boston):
    widget = tw.OOBCurve(*boston, model=make_small_forest(), row=7, view="row")
    assert widget.figure().axes[0].lines[0].get_ydata()[-1] == pytest.approx(
        widget.result.predictions[7]
    )
    widget.view = "left_out"
    assert widget.figure().axes[0].lines[1].get_ydata()[-1] == pytest.approx(
        widget.result.left_out.mean()
    )
    widget.view = "features"
    errors = [[count, widget.results[count].table["error"].iloc[-1]] for count in (4, 12)]
    np.testing.assert_array_equal(widget.figure().axes[1].lines[0].get_xydata(), errors)


@pytest.mark.parametrize("n_trees", [100, pytest.param(5_000, marks=pytest.mark.slow)])
def test_saved_page_is_under_3_mb_with_fifty_classes(tmp_path, n_trees):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((600, 4)), columns=SPECIAL_NAMES)
    model = RandomForestClassifier(n_trees, min_samples_leaf=20)
    y = pd.Series(np.arange(600) % 50).astype("category")
    tw.OOBCurve(X, y, model=model, test=(X, y)).save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 3e6


def test_forests_are_added_up_to_limit_and_removed(boston):
    widget = tw.OOBCurve(
        *boston, model=make_small_forest(n_estimators=2, max_depth=1), max_features=range(1, 8)
    )

    def get_colors():
        return {
            line.get_label(): line.get_color() for line in widget.figure(title="").axes[0].lines
        }

    with pytest.raises(ValueError, match="At most 8 forests"):
        widget.add_forest(8)
    colors = get_colors()
    widget.remove_forest("sqrt")
    widget.add_forest(8)
    assert list(widget.results) == [12, 1, 2, 4, 5, 6, 7, 8]
    colors["8 of 12 features"] = colors.pop("3 of 12 features")
    assert get_colors() == colors
    for count in (12, 3):
        with pytest.raises(ValueError, match="not that of a forest that can be removed"):
            widget.remove_forest(count)


def test_results_follow_scoring(boston):
    X, y = boston[0], boston[1] > 25
    model = RandomForestClassifier(5, max_depth=3, max_features=2)
    widget = tw.OOBCurve(X, y, model=model, groups=X["rad"], max_features=[])
    widget.scoring = "roc_auc"
    widget.add_forest(1)
    with pytest.raises(ValueError, match="not available"):
        widget.scoring = "r2"
    for count, result in widget.results.items():
        model.set_params(max_features=count)
        expected = tw.oob_curve(X, y, model=model, groups=X["rad"], scoring="roc_auc")
        pd.testing.assert_frame_equal(result.table, expected.table)


@pytest.mark.parametrize(
    ("training_weights", "test_weights", "expected_axis", "expected_suffixes"),
    [
        (True, True, "Weighted MSE", ["", ", test"]),
        (True, False, "MSE (weighted OOB, unweighted test)", ["", ", unweighted test"]),
        (False, True, "MSE (unweighted OOB, sample-weighted test)", ["", ", sample-weighted test"]),
    ],
)
def test_labels_name_each_weighting(
    boston, training_weights, test_weights, expected_axis, expected_suffixes
):
    weights = boston[0]["crim"]
    widget = tw.OOBCurve(
        *boston,
        model=make_small_forest(max_depth=1),
        max_features=[],
        sample_weight=weights if training_weights else None,
        test=(*boston, weights) if test_weights else boston,
    )
    (ax,) = widget.figure(title="").axes
    assert ax.get_ylabel() == expected_axis
    assert [line.get_label() for line in ax.lines] == [f"Bagging{end}" for end in expected_suffixes]


def test_main_panel_of_each_view_has_data_but_no_cursor_or_title(boston):
    widget = tw.OOBCurve(*boston, model=make_small_forest(max_depth=2), n_trees=5, row=7)
    for view, expected in [
        ("error", widget.result.table["error"].iloc[-1]),
        ("row", widget.result.predictions[7]),
        ("left_out", (1 - 1 / 506) ** 506),
        ("features", widget.result.table["error"][4]),
    ]:
        widget.view = view
        (ax,) = widget.figure(figsize=(5, 3)).axes
        assert ax.lines[0].get_ydata()[-1] == pytest.approx(expected)
        assert ax.get_title("left") == ""
        assert not any(np.ptp(line.get_xdata()) == 0 for line in ax.lines)


def test_externally_refitted_forest_is_detected():
    X = np.random.default_rng(0).random((2_000, 2))
    forest = make_small_forest(max_depth=2).fit(X, X[:, 0])
    widget = tw.OOBCurve(X, X[:, 0], model=forest)
    first, second = np.setdiff1d(np.arange(len(X)), widget._votes.row_indices)[:2]
    widget.row = first
    forest.fit(X, X[:, 1])
    with pytest.raises(ValueError, match="has changed"):
        widget.row = second
    with pytest.raises(ValueError, match="has changed"):
        widget.add_forest(1)
