"""`PruningPath` in Python: its traits, reshuffling, figures and saved page."""

import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import SPECIAL_NAMES
from support.widget_cases import iterate_views


def test_result_matches_pruning_path_and_initial_size_is_one_se(boston):
    widget, path = tw.PruningPath(*boston), tw.pruning_path(*boston)
    pd.testing.assert_frame_equal(widget.result.table, path.table)
    assert widget.n_leaves == path.one_se["n_leaves"] == widget.tree().get_n_leaves()
    widget.n_leaves = path.best["n_leaves"]
    assert widget.tree().get_n_leaves() == path.best["n_leaves"]


def test_size_off_path_raises_in_python_and_is_clamped_from_browser(boston):
    widget = tw.PruningPath(*boston, cv=2, n_leaves=3)
    sizes = widget.result.table["n_leaves"].tolist()
    absent_size = min(set(range(1, sizes[-1])) - set(sizes))
    with pytest.raises(ValueError, match=f"has {absent_size} leaves. Try {absent_size - 1} or"):
        widget.n_leaves = absent_size
    assert widget.n_leaves == 3
    for requested, expected in [(absent_size, absent_size - 1), (0, 1), (10**6, sizes[-1])]:
        widget.set_state({"n_leaves": requested})
        assert widget.n_leaves == expected


def test_fitted_model_is_not_modified(boston):
    model = DecisionTreeRegressor(max_depth=4).fit(*boston)
    pickled_model = pickle.dumps(model)
    widget = tw.PruningPath(*boston, model=model, cv=3)
    widget.reshuffle()
    widget.tree()
    assert widget.result.fit.model.estimator is model
    assert pickle.dumps(model) == pickled_model


@pytest.mark.parametrize(
    ("cv", "expected_options"),
    [
        (3, {"cv": 3, "random_state": 2}),
        (KFold(3, shuffle=True, random_state=2), {"cv": KFold(3, shuffle=True, random_state=4)}),
    ],
)
def test_reshuffle_uses_next_seed_and_keeps_n_leaves(boston, cv, expected_options):
    model, cv_repr = DecisionTreeRegressor(max_depth=4), repr(cv)
    widget = tw.PruningPath(*boston, model=model, cv=cv, n_leaves=3)
    widget.reshuffle(2)
    expected = tw.pruning_path(*boston, model=model, **expected_options)
    pd.testing.assert_frame_equal(widget.result.table, expected.table)
    assert (widget.n_leaves, repr(cv)) == (3, cv_repr)


def test_reshuffle_keeps_groups_whole(boston):
    options = {"model": DecisionTreeRegressor(max_depth=3), "groups": boston[0]["rad"]}
    widget = tw.PruningPath(*boston, cv=3, **options)
    widget.reshuffle()
    expected = tw.pruning_path(*boston, cv=GroupKFold(3, shuffle=True, random_state=1), **options)
    pd.testing.assert_frame_equal(widget.result.table, expected.table)


@pytest.mark.parametrize("cv", [KFold(2), TimeSeriesSplit(2), [(range(300), range(300, 506))]])
def test_reshuffle_raises_for_fixed_folds(boston, cv):
    widget = tw.PruningPath(*boston, model=DecisionTreeRegressor(max_depth=2), cv=cv)
    with pytest.raises(ValueError, match="folds are fixed"):
        widget.reshuffle()


def test_error_figure_matches_table_and_tree(boston):
    widget = tw.PruningPath(*boston, cv=3, n_leaves=3)
    error_ax, tree_ax = widget.figure().axes
    curves = [line.get_xydata() for line in error_ax.lines if len(line.get_xydata()) > 2]
    for points, column in zip(curves, ["rel_error", "cv_error"], strict=True):
        np.testing.assert_array_equal(points, widget.result.table[["n_leaves", column]])
    node_text = " ".join(text.get_text() for text in tree_ax.texts)
    assert all(f"{mean:.1f}" in node_text for mean in np.unique(widget.tree().predict(boston[0])))


def test_links_and_costs_figures_are_legible_for_small_alphas():
    titanic = tw.load_dataset("titanic")
    widget = tw.PruningPath(titanic.drop(columns="survived"), titanic["survived"], view="links")
    figure = widget.figure()
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert not any(box.overlaps(previous) for previous, box in pairwise(boxes))
    widget.view = "costs"
    low, high = widget.figure().axes[1].get_xlim()
    alpha, step = widget.result.table["alpha"], widget.result.get_step(widget.n_leaves)
    assert low < alpha[step] < alpha[step - 1] < high < alpha[0] / 10


def test_links_costs_and_folds_figures_match_result(boston):
    model = DecisionTreeRegressor(max_depth=3, random_state=0)
    widget = tw.PruningPath(*boston, model=model, cv=3, n_leaves=4, view="links")
    assert widget.figure().axes[0].patches[0].get_width() == pytest.approx(
        widget.result.table["alpha"][2]
    )
    widget.view = "costs"
    sklearn_path = model.cost_complexity_pruning_path(*boston)
    envelope = (
        sklearn_path.impurities + sklearn_path.ccp_alphas * widget.result.table["n_leaves"][::-1]
    )
    np.testing.assert_allclose(widget.figure().axes[0].lines[0].get_ydata()[:0:-1], envelope)
    widget.view, first_result = "folds", widget.result
    widget.reshuffle()
    one_se = [result.one_se["n_leaves"] for result in (first_result, widget.result)]
    np.testing.assert_array_equal(widget.figure().axes[1].lines[0].get_xdata(), one_se)
    with pytest.raises(ValueError, match="view='partition' needs one or two features"):
        widget.view = "partition"


def test_result_and_shuffles_follow_scoring(boston):
    X, y = boston[0][["lstat", "rm"]], boston[1] > 25
    options = {"model": DecisionTreeClassifier(max_depth=3), "cv": 3}
    widget = tw.PruningPath(X, y, view="folds", **options)
    widget.reshuffle()
    for widget.scoring in ("neg_log_loss", "roc_auc"):
        first, second = (
            tw.pruning_path(X, y, scoring=widget.scoring, random_state=seed, **options).table
            for seed in (0, 1)
        )
        pd.testing.assert_frame_equal(widget.result.table, second)
        curves = [line.get_ydata() for line in widget.figure(title="").axes[0].lines]
        np.testing.assert_array_equal(curves, [first["cv_error"], second["cv_error"]])


def test_scoring_that_cannot_be_computed_leaves_widget_unchanged():
    X, y = np.arange(10), np.arange(10) % 2
    widget = tw.PruningPath(X, y, cv=KFold(10).split(X))
    with pytest.raises(ValueError, match="hold out both classes"):
        widget.scoring = "roc_auc"
    assert widget.result.scoring == widget.scoring == "accuracy"


def test_main_panel_of_each_view_has_no_cursor_or_title_and_whole_labels(boston):
    name = "share of the population with a lower socioeconomic status"
    X = boston[0]["lstat"].to_frame(name)
    widget = tw.PruningPath(
        X, boston[1], model=DecisionTreeRegressor(max_depth=2), cv=2, n_leaves=3
    )
    axes = {}
    for _ in iterate_views(widget):
        (axes[widget.view],) = widget.figure(figsize=(6, 4)).axes
        assert axes[widget.view].get_title("left") == ""
    assert not any(list(line.get_xdata()) == [3, 3] for line in axes["error"].lines)
    labels = [label.get_text().replace("\n", " ") for label in axes["links"].get_yticklabels()]
    assert [label.startswith(name) for label in labels] == [True, True]


def test_saved_page_of_fifty_classes_is_within_size_limit(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((5_000, 2)), columns=SPECIAL_NAMES[::3])
    widget = tw.PruningPath(X, pd.Series(rng.integers(50, size=len(X)), dtype="category"), cv=2)
    widget.save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 3e6


@pytest.mark.slow
def test_saved_page_of_100_000_subtrees_is_within_size_limit(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.random((300_000, 2))
    widget = tw.PruningPath(X, X.sum(axis=1) + 0.1 * rng.normal(size=len(X)), cv=2)
    widget.save_html(tmp_path / "page.html")
    assert len(widget.result.table) > 100_000
    assert (tmp_path / "page.html").stat().st_size < 3e6
