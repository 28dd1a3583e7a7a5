"""`PartitionViewer` in Python: its arguments, traits, figures and saved page."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

import treewidgets as tw
from support.partitions import BOSTON_PAIR, BOSTON_X, BOSTON_Y, make_region_table
from support.synthetic import SPECIAL_NAMES, make_mixed_table, wrap_in_pipeline
from treewidgets.plots.style import CHOSEN, render_png
from treewidgets.plots.tree import plot_tree

X, Y = BOSTON_PAIR, BOSTON_Y
VIEWS = tw.PartitionViewer.view.keys
SMALL_TREE = DecisionTreeRegressor(max_leaf_nodes=6)


def get_texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_default_tree_uses_all_rows_and_first_two_split_features():
    viewer = tw.PartitionViewer(BOSTON_X, Y)
    assert viewer.features == ("rm", "lstat")
    assert viewer.result.table["split"][1:3].tolist() == ["rm ≤ 6.941", "lstat ≤ 14.4"]
    assert viewer.result.leaves(viewer.n_splits)["n_rows"].sum() == 506
    assert viewer.held_out.leaves(3)[["n_rows", "validation_rows"]].sum().tolist() == [379, 127]
    assert viewer.tree().get_n_leaves() == viewer.n_splits + 1 == 4


def test_setting_features_refits_and_invalid_value_keeps_state():
    viewer = tw.PartitionViewer(BOSTON_X, Y, model=SMALL_TREE, features="age")
    viewer.features = ["nox", "dis"]
    assert viewer.result.model.feature_names_in_.tolist() == ["nox", "dis"]
    for features, message in [("noxx", "Did you mean 'nox'"), (("rm", "rm"), "two different")]:
        with pytest.raises(ValueError, match=message):
            viewer.features = features
    assert viewer.features == ("nox", "dis")


def test_fitted_model_is_shown_in_full_and_not_modified():
    model = DecisionTreeRegressor(max_depth=4, random_state=0).fit(BOSTON_X, Y)
    pickled_model = pickle.dumps(model)
    viewer = tw.PartitionViewer(BOSTON_X, Y, model=model)
    viewer.resample()
    np.testing.assert_array_equal(viewer.result.apply(viewer.n_splits), model.apply(BOSTON_X))
    assert viewer.held_out is None
    assert pickle.dumps(model) == pickled_model


@pytest.mark.parametrize("tree_class", [DecisionTreeRegressor, ExtraTreeRegressor])
def test_leaves_of_fitted_categorical_tree_equal_apply(tree_class):
    X, y = make_region_table()
    X["region"] = X["region"].str[1:].astype(int) + 1
    model = tree_class(categorical_features=["region"], max_depth=3, random_state=0).fit(X, y)
    viewer = tw.PartitionViewer(X, y, model=model)
    np.testing.assert_array_equal(viewer.result.apply(viewer.n_splits), model.apply(X))
    assert viewer.result.leaves(viewer.n_splits)["n_rows"].min() > 0
    viewer.n_splits = 2
    leaf_means = y.groupby(viewer.result.apply(2)).transform("mean")
    np.testing.assert_allclose(viewer.tree().predict(X), leaf_means)


def test_search_resolves_to_best_estimator():
    search = GridSearchCV(DecisionTreeRegressor(), {"max_depth": [1, 2]}, cv=2)
    assert tw.PartitionViewer(BOSTON_X, Y, model=search).n_splits == 3
    assert tw.PartitionViewer(BOSTON_X, Y, model=search.fit(BOSTON_X, Y)).result.model is search


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"model": RandomForestRegressor()}, TypeError, "single tree"),
        ({"n_splits": 99, "model": SMALL_TREE}, ValueError, "from 0 to 5"),
        ({"view": "plot"}, ValueError, "view must be one of"),
        ({"features": ("a", "b")}, ValueError, "no feature 'a'"),
        ({"split_rss": 3.0}, TypeError, "without brackets"),
        ({"split_rss": max, "sample_weight": np.ones(506)}, ValueError, "takes no weights"),
        ({"colour": "red"}, TypeError, "colour"),
    ],
)
def test_invalid_argument_raises(options, error, message):
    with pytest.raises(error, match=message):
        tw.PartitionViewer(X, Y, **options)


def test_tree_figure_draws_current_leaves():
    viewer = tw.PartitionViewer(X, Y, model=SMALL_TREE, n_splits=2)
    figure = viewer.figure()
    rectangles = next(
        collection
        for collection in figure.axes[0].collections
        if isinstance(collection, PolyCollection)
    )
    corners = np.concatenate([path.vertices for path in rectangles.get_paths()])
    assert len(rectangles.get_paths()) == 3
    np.testing.assert_allclose(np.unique(corners[:, 0])[1:-1], [14.4], rtol=1e-6)
    np.testing.assert_allclose(np.unique(corners[:, 1])[1:-1], [6.941], rtol=1e-6)
    assert {"rm\n≤ 6.941", "23.3\nn=255", "15.0\nn=175", "37.2\nn=76"} <= set(get_texts(figure))


@pytest.mark.parametrize("n_splits", [30, 400])
def test_collapsed_tree_figure_counts_every_leaf_without_overlap(n_splits):
    viewer = tw.PartitionViewer(X, Y, model=DecisionTreeRegressor(), n_splits=n_splits)
    figure = viewer.figure()
    labels = figure.axes[1].texts
    lines = [label.get_text().split("\n") for label in labels]
    collapsed_counts = [int(line[0]) for line in lines if line[-1] == "leaves"]
    assert min(collapsed_counts) > 1
    assert sum(collapsed_counts) + sum(line[-1].startswith("n=") for line in lines) == n_splits + 1
    assert_no_label_overlap(figure.axes[1])


@pytest.mark.parametrize("model", [DecisionTreeClassifier(), ExtraTreeClassifier(random_state=1)])
def test_jitter_keeps_integer_rows_within_their_leaves(model):
    titanic = tw.load_dataset("titanic")
    pair = titanic[["pclass", "sibsp"]]
    viewer = tw.PartitionViewer(pair, titanic["survived"], model=model)
    ax = viewer.figure().axes[0]
    points = np.asarray(ax.collections[2].get_offsets())
    assert len(np.unique(points, axis=0)) > 0.9 * len(pair)
    assert ax.get_xlabel() == "pclass (jittered)"
    tree, rows = viewer.tree(), pair.iloc[viewer._views.main.plane.sampled_rows]
    jittered_rows = pd.DataFrame(points, columns=pair.columns)
    np.testing.assert_array_equal(tree.apply(jittered_rows), tree.apply(rows))


def test_cut_figure_spans_leaf_and_shows_unsplit_cost():
    viewer = tw.PartitionViewer(X, Y, n_splits=1, view="cut")
    is_in_leaf = X["rm"] <= 6.941
    ax = viewer.figure().axes[2]
    unsplit_line, curve = ax.lines[:2]
    assert unsplit_line.get_ydata()[0] == pytest.approx(
        Y[is_in_leaf].var(ddof=0) * is_in_leaf.sum()
    )
    assert curve.get_xdata()[[0, -1]] == pytest.approx(
        X["rm"][is_in_leaf].agg(["min", "max"]).tolist()
    )
    assert ax.get_xlim()[1] < 7.1


def assert_no_label_overlap(ax):
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.texts]
    assert not any(box.overlaps(other) for box, other in combinations(boxes, 2))


@pytest.mark.parametrize("n_splits", [5, 15])
def test_small_tree_figure_is_whole(n_splits):
    X, y = make_region_table(600, 30)
    X.columns = ["region of residence", "years of work experience"]
    viewer = tw.PartitionViewer(X, y, n_splits=n_splits)
    own_ax = Figure(figsize=(4, 3)).subplots()
    for ax in (
        viewer.figure().axes[1],
        viewer.draw_tree().axes[0],
        viewer.draw_tree(own_ax).axes[0],
    ):
        assert_no_label_overlap(ax)
        labels = [" ".join(label.get_text().split()) for label in ax.texts]
        assert set(viewer.result.table["split"][1 : n_splits + 1]) <= set(labels)
        assert sum("n=" in label for label in labels) == n_splits + 1
        assert ax is own_ax or min(label.get_fontsize() for label in ax.texts) > 7.5
    assert own_ax.figure.get_size_inches().tolist() == [4, 3]


def test_leaves_show_shares_of_rare_class():
    loans = tw.load_dataset("lending_club")
    X, y = loans[["int_rate", "annual_inc"]], loans["Class"]
    viewer = tw.PartitionViewer(
        X, y, model=DecisionTreeClassifier(max_leaf_nodes=4, min_samples_leaf=50)
    )
    rates, leaves = (y == "bad").groupby(viewer.result.apply(3)).mean(), viewer.result.leaves(3)
    np.testing.assert_allclose(leaves["share_bad"], rates)
    partition_ax, tree_ax = viewer.figure().axes
    for rate, n_rows in zip(rates, leaves["n_rows"], strict=True):
        assert f"good\nbad: {rate:.0%}\nn={n_rows:,}" in get_texts(tree_ax)
    assert f"{rates.min():.0%}" in get_texts(partition_ax)
    # The more mixed a leaf, the paler.
    lightness = partition_ax.collections[0].get_facecolor().sum(axis=1)[rates.argsort()]
    assert (np.diff(lightness) > 0.02).all()


def test_all_columns_grows_honest_tree_on_every_column():
    viewer = tw.PartitionViewer(BOSTON_X, Y, all_columns=True, validation=0.5, n_splits=8)
    rows = viewer.result.apply_validation(8).index
    expected = DecisionTreeRegressor(max_leaf_nodes=9, random_state=0)
    expected.fit(BOSTON_X.drop(rows), Y.drop(rows))
    np.testing.assert_allclose(
        viewer.tree().predict(BOSTON_X.drop(rows)), expected.predict(BOSTON_X.drop(rows))
    )
    assert any(text.startswith("A slice, with") for text in get_texts(viewer.figure()))
    # Without its caption, a slice would be read as the whole partition.
    assert sum("n=" in text for text in get_texts(viewer.figure(title="Tree"))) == 9
    viewer.placed_cuts, viewer.all_columns = {"0": 3}, False
    assert viewer.result.model.n_features_in_ == 2 and viewer.placed_cuts == {}


def test_tables_of_different_trees_are_labelled():
    viewer = tw.PartitionViewer(X, Y)
    tables = [tree.leaves(5) for tree in (viewer.result, viewer.held_out, viewer.resampled)]
    assert [table.index.name for table in tables] == ["node", "held_out_node", "resampled_node"]
    assert set(tables[1]["tree"]) == {"held_out"}


def test_groups_require_groups_of_new_rows():
    groups = np.arange(len(X)) // 5
    with pytest.raises(ValueError, match="groups of the validation rows"):
        tw.PartitionViewer(X, Y, groups=groups, validation=(X, Y))
    viewer = tw.PartitionViewer(X, Y, groups=groups, validation=(X, Y, None, groups))
    assert viewer.result.leaves(0)["validation_groups"].tolist() == [102]


@pytest.mark.parametrize("view", VIEWS)
def test_main_panel_has_whole_labels_and_no_cursor(view):
    X, y = make_region_table()
    X["region"] = "Metropolitan " + X["region"]
    viewer = tw.PartitionViewer(X, y.rename("annual income before tax"), view=view)
    viewer.n_splits = 0 if view == "cut" else 3
    ax = Figure().subplots()
    assert viewer.figure(ax) is ax.figure and ax.has_data()
    assert not any(line.get_color() == CHOSEN for line in ax.lines)
    texts = [" ".join(text.split()) for text in get_texts(ax.figure)]
    assert not any("…" in text for text in texts)
    if view == "leaves":
        assert set(viewer.held_out.leaves(3)["rule"]) <= set(texts)
    elif view != "error":
        assert set(X["region"]) <= set(texts)


def test_state_has_no_index_labels():
    names = [f"Person {number}" for number in range(len(X))]
    viewer = tw.PartitionViewer(X.set_axis(names), Y.set_axis(names), groups=names)
    assert b"Person" not in viewer.get_state()["_data"]


def test_plot_tree_draws_in_given_axes():
    ax = Figure().subplots()
    assert plot_tree(tw.PartitionViewer(X, Y, model=SMALL_TREE).result.subtrees, 1, ax=ax) is ax
    assert "rm\n≤ 6.941" in get_texts(ax)


@pytest.mark.parametrize("view", VIEWS)
def test_figure_of_each_view_does_not_parse_names_as_mathtext(view):
    X_named = X.set_axis(SPECIAL_NAMES[:2], axis=1).mask(X.gt(30).to_numpy())
    y = pd.Series(np.where(Y > 22, "$a^$", "b"), name="$y_$")
    viewer = tw.PartitionViewer(X_named, y, model=DecisionTreeClassifier(max_depth=2), view=view)
    figure = viewer.figure()
    assert render_png(figure, 30).startswith(b"\x89PNG")
    assert any("$x^$" in text for text in get_texts(figure))


def test_saved_page_is_within_size_limit(tmp_path):
    tw.PartitionViewer(BOSTON_X, Y).save_html(tmp_path / "boston.html")
    assert (tmp_path / "boston.html").stat().st_size < 500_000
    rng = np.random.default_rng(0)
    X_noise = pd.DataFrame(rng.normal(size=(6_000, 2)), columns=[SPECIAL_NAMES[3], "b"])
    large_viewer = tw.PartitionViewer(
        X_noise, rng.integers(0, 50, 6_000), model=DecisionTreeClassifier()
    )
    large_viewer.save_html(tmp_path / "huge.html")
    assert large_viewer.n_splits == 2_000
    assert (tmp_path / "huge.html").stat().st_size < 3_000_000


def test_payload_is_linear_in_levels_of_two_features():
    rng = np.random.default_rng(0)
    X_levels = pd.DataFrame(rng.integers(0, 200, (2_000, 2)), columns=["a", "b"]).astype("category")
    assert len(tw.PartitionViewer(X_levels, rng.random(2_000)).get_state()["_data"]) < 1_000_000


def make_edge_cases():
    """Return the `X, y, options` of each edge case, by name."""
    table, y = make_mixed_table(0, levels="category")
    pipeline = wrap_in_pipeline(DecisionTreeRegressor(max_depth=3))
    X_rare = pd.DataFrame({"firm": ["a", "b"] * 10 + ["c"], "size": np.arange(21.0)})
    strict_encoder = make_column_transformer((OneHotEncoder(), ["firm"]), remainder="passthrough")
    X_new = table[["region", "smooth"]].astype({"region": object}).fillna({"region": "new"})
    X_codes = pd.DataFrame({"zip": pd.Categorical(np.arange(600) % 60), "x": np.arange(600)})
    return {
        "fitted pipeline": (table, y, {"model": clone(pipeline).fit(table, y)}),
        "unfitted pipeline": (table, y, {"model": pipeline, "validation": 0.3}),
        "rare level": (
            X_rare,
            X_rare["size"],
            {"model": make_pipeline(strict_encoder, SMALL_TREE)},
        ),
        "new level": (
            table[["region", "smooth"]],
            y,
            {"model": SMALL_TREE, "validation": (X_new, y)},
        ),
        "array": (BOSTON_X.to_numpy(), Y.to_numpy(), {"model": SMALL_TREE, "features": (5, 0)}),
        "absolute error": (
            X,
            Y,
            {"model": DecisionTreeRegressor(criterion="absolute_error", max_depth=2)},
        ),
        "fitted on other rows": (
            X[:20],
            Y[:20],
            {"model": DecisionTreeRegressor(max_depth=5).fit(X, Y)},
        ),
        "one row": (X[:1], Y[:1], {}),
        "empty column": (X.assign(rm=np.nan), Y, {"model": SMALL_TREE}),
        "many levels": (X_codes, np.arange(600) % 7 + 0.5, {"model": SMALL_TREE}),
        "zero weights": (X, Y, {"model": SMALL_TREE, "sample_weight": np.arange(506) % 3}),
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", make_edge_cases())
def test_edge_case_counts_every_row_and_has_every_figure(case):
    table, y, options = make_edge_cases()[case]
    viewer = tw.PartitionViewer(table, y, **options)
    n_rows = viewer.result.leaves(viewer.n_splits)["n_rows"].sum()
    assert n_rows == (84 if case == "unfitted pipeline" else len(y))
    for view in VIEWS:
        viewer.view = view
        assert viewer.figure().axes


def test_cut_figure_marks_placed_cut_on_its_feature():
    viewer = tw.PartitionViewer(X, Y, n_splits=0, view="cut")
    first, second = (tw.split_profile(X[name], Y).table for name in X)
    viewer.placed_cuts = {"0": len(first) + 100, "1": 3}
    first_marks, second_marks = (
        [line for line in ax.lines if line.get_label() == "Your cut"]
        for ax in viewer.figure().axes[1:3]
    )
    assert not first_marks
    expected = second.loc[[100], ["threshold", "rss"]]
    np.testing.assert_allclose(second_marks[0].get_xydata(), expected, rtol=1e-6)


def test_title_of_paper_panel_is_above_its_legend():
    figure = tw.PartitionViewer(X, Y, view="leaves").figure(title="(a) Honest leaves")
    figure.draw_without_rendering()
    ax = figure.axes[0]
    assert ax.title.get_window_extent().y0 >= ax.get_legend().get_window_extent().y1


def test_rule_quotes_level_with_comma_and_keeps_category_order():
    levels = [*range(1, 40), "Farming, fishing"]
    x = pd.Series(pd.Categorical(levels * 2, levels), name="job")
    y = 5.0 * x.isin([2, 10, "Farming, fishing"])
    rules = tw.PartitionViewer(x.to_frame(), y).result.leaves(1)["rule"]
    assert 'job in {2, 10, "Farming, fishing"}' in rules.tolist()


def test_leaf_rules_do_not_overlap_after_layout_shrinks_panel():
    figure = Figure((10, 4.5), layout="constrained")
    ax, neighbour = figure.subplots(1, 2)
    tw.PartitionViewer(BOSTON_X, Y, all_columns=True, n_splits=9, view="leaves").figure(ax)
    neighbour.set_xlabel("line\n" * 8)
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
