"""`PartitionViewer` in a browser: what is drawn matches Python and scikit-learn."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treewidgets as tw
from support.partitions import BOSTON_PAIR, BOSTON_X, BOSTON_Y, compute_split_rss, make_region_table
from support.synthetic import SPECIAL_NAMES, make_mixed_table
from support.widget_page import assert_drawn_to_scale

X, Y = BOSTON_PAIR, BOSTON_Y
TABS = ["Tree", "Next cut", "Error", "Leaf means", "Bootstrap"]
GET_TICKS_SCRIPT = """(chart, anchor) =>
  [...chart.querySelectorAll(`svg:first-child > text[text-anchor=${anchor}]`)]
  .map(text => [text.textContent, Number(text.getAttribute(anchor === "end" ? "y" : "x"))])"""


def locate(page, selector):
    """Locate `selector` in the open tab."""
    return page.root.locator(f"[role=tabpanel]:not([hidden]) {selector}")


def get_pixel(chart, axis, value):
    """Return the pixel of a number, a level or "missing", from the tick labels of `axis`."""
    ticks = dict(chart.evaluate(GET_TICKS_SCRIPT, "end" if axis == "y" else "middle"))
    if isinstance(value, str):
        return ticks[value]
    numeric_ticks = {
        float(label.replace(",", "")): coordinate
        for label, coordinate in ticks.items()
        if re.fullmatch(r"[\d,.]+", label)
    }
    return np.polyval(np.polyfit(list(numeric_ticks), list(numeric_ticks.values()), 1), value)


def get_path_numbers(page, name):
    path = locate(page, f"[data-name='{name}']").get_attribute("d")
    return [float(number) for number in re.findall(r"[-\d.]+", path)]


def get_tooltip_lines(page):
    return locate(page, ".tw-tooltip:not([hidden]) div").all_text_contents()


def get_leaf_labels(page):
    return sorted(locate(page, "[data-kind=leaf]").all_text_contents())


def format_leaf_labels(grown_tree, n_splits):
    return sorted(
        f"{leaf.prediction:.1f}n={leaf.n_rows}" for leaf in grown_tree.leaves(n_splits).itertuples()
    )


def test_slider_and_n_splits_trait_update_tree(show):
    viewer = tw.PartitionViewer(X, Y)
    page = show(viewer).set_slider(5)
    assert viewer.n_splits == 5
    assert get_leaf_labels(page) == format_leaf_labels(viewer.result, 5)
    error = viewer.result.table["train_error"][5]
    assert page.readout.startswith(f"6 leaves: mean squared error {error:.1f}.")
    page.slider.press("ArrowLeft")
    assert get_leaf_labels(page.wait_until_idle()) == format_leaf_labels(viewer.result, 4)
    viewer.n_splits = 1
    assert get_leaf_labels(page) == ["19.9n=430", "37.2n=76"]
    cut_y = get_pixel(locate(page, "[data-name=partition]"), "y", 6.941)
    assert get_path_numbers(page, "newest")[1::2] == pytest.approx([cut_y, cut_y], abs=0.01)


def test_hovering_partition_highlights_leaf_of_row(show):
    viewer = tw.PartitionViewer(X, Y, n_splits=6)
    page = show(viewer, saved=True)
    chart, leaves = locate(page, "[data-name=partition]"), viewer.result.leaves(6)
    membership = pd.Series(viewer.result.apply(6))
    for node, rows in X.groupby(membership):
        x_value, y_value = rows.median()
        chart.hover(
            position={"x": get_pixel(chart, "x", x_value), "y": get_pixel(chart, "y", y_value)}
        )
        rule, n_rows, mean = leaves.loc[node]
        assert get_tooltip_lines(page) == [rule, f"{n_rows} rows", f"Predicts medv = {mean:.1f}"]
        highlighted_node = locate(page, "[data-highlighted-node]").get_attribute(
            "data-highlighted-node"
        )
        assert viewer.result.subtrees.model_nodes[int(highlighted_node)] == node

    page.set_slider(2)
    locate(page, "[data-kind=leaf]").filter(has_text="n=255").hover()
    _, top, right, _, _ = get_path_numbers(page, "highlighted")
    assert (right, top) == pytest.approx(
        (get_pixel(chart, "x", 14.4), get_pixel(chart, "y", 6.941)), abs=0.01
    )


def test_partition_fill_matches_leaf_box_color(show):
    page = show(tw.PartitionViewer(X, Y, n_splits=2), device_scale_factor=2)
    chart = locate(page, "[data-name=partition]")
    for size, x_value, y_value in [(255, 8, 5), (175, 25, 5), (76, 20, 8)]:
        point = [2 * get_pixel(chart, "x", x_value), 2 * get_pixel(chart, "y", y_value)]
        rgba = chart.locator("canvas").first.evaluate(
            "(canvas, point) => [...canvas.getContext('2d').getImageData(...point, 1, 1).data]",
            point,
        )
        leaf_box = locate(page, "[data-kind=leaf]").filter(has_text=f"n={size}").locator("rect")
        assert f"rgb{tuple(rgba[:3])}" == leaf_box.get_attribute("fill")


def test_one_feature_draws_step_function(show):
    viewer = tw.PartitionViewer(X[["lstat"]], Y, n_splits=3)
    page = show(viewer)
    chart = locate(page, "[data-name=partition]")
    _, heights, ends = np.reshape(get_path_numbers(page, "steps"), (-1, 3)).T
    sklearn_tree = DecisionTreeRegressor(max_leaf_nodes=4).fit(X[["lstat"]], Y).tree_
    is_leaf = sklearn_tree.children_left < 0
    np.testing.assert_allclose(
        np.sort(heights), np.sort(get_pixel(chart, "y", sklearn_tree.value[is_leaf].ravel()))
    )
    cuts = get_pixel(chart, "x", sklearn_tree.threshold[~is_leaf])
    np.testing.assert_allclose(np.sort(ends)[:-1], np.sort(cuts), atol=0.01)


def test_tapping_missing_strip_shows_leaf_of_missing_rows(show):
    titanic = tw.load_dataset("titanic")
    table = titanic[["age", "sex"]]
    viewer = tw.PartitionViewer(table, titanic["survived"], n_splits=6)
    page = show(viewer, has_touch=True)
    chart, leaves = locate(page, "[data-name=partition]"), viewer.result.leaves(6)
    y_ticks = dict(chart.evaluate(GET_TICKS_SCRIPT, "end"))
    assert "missing" in y_ticks
    left = float(chart.locator("svg > svg").get_attribute("x")) + 18
    for sex in ("female", "male"):
        row = np.flatnonzero(table["age"].isna() & (table["sex"] == sex))[0]
        chart.tap(position={"x": left, "y": get_pixel(chart, "y", sex)})
        rule = leaves["rule"][viewer.result.apply(6)[row]]
        share = viewer.tree().predict_proba(table.iloc[[row]])[0, 1]
        assert get_tooltip_lines(page)[0] == rule and "or missing" in rule
        assert f"survived = 1: {share:.0%}" in get_tooltip_lines(page)


def test_jitter_of_integer_rows_crosses_no_cut(show):
    titanic = tw.load_dataset("titanic")
    page = show(tw.PartitionViewer(titanic[["pclass", "age"]], titanic["survived"]))
    chart = locate(page, "[data-name=partition]")
    assert "pclass (jittered)" in chart.text_content()
    has_points_script = """(canvas, x) => canvas.getContext("2d")
        .getImageData(x, 0, 1, canvas.height).data.some(Boolean)"""
    point_canvas = chart.locator("canvas").nth(1)
    has_points = {
        value: point_canvas.evaluate(has_points_script, get_pixel(chart, "x", value))
        for value in (1.25, 1.5, 2.5, 2.75)
    }
    assert has_points == {1.25: True, 1.5: False, 2.5: False, 2.75: True}


def get_split_labels(page):
    return [
        " ".join(split.locator("text").all_text_contents())
        for split in locate(page, "[data-kind=split]").all()
    ]


def test_small_tree_is_drawn_whole(show):
    X, y = make_region_table(600, 30)
    viewer = tw.PartitionViewer(X, y, n_splits=5)
    page = show(viewer)
    assert sorted(get_split_labels(page)) == sorted(viewer.result.table["split"][1:6])
    assert page.find_layout_errors() == []
    # A chain of splits is taller than the panel.
    chain = tw.PartitionViewer(np.arange(10.0), 5.0 ** np.arange(10), n_splits=8, view="bootstrap")
    page = show(chain)
    assert not locate(page, "[data-kind=collapsed]").count() and page.find_layout_errors() == []


def test_truncated_split_test_keeps_operator_and_missing_suffix(show):
    island = pd.DataFrame({"island": 10 * ["Long" * 25, "B", "C", None]})
    model = make_pipeline(tw.LevelEncoder(), DecisionTreeRegressor())
    page = show(tw.PartitionViewer(island, 10 * [9.0, 0, 0, 0], model=model, n_splits=1), width=480)
    assert re.fullmatch(r"island ≠ Long.*….*, or missing", get_split_labels(page)[0])


def test_leaves_and_regions_show_class_shares(show):
    loans = tw.load_dataset("lending_club")
    viewer = tw.PartitionViewer(loans[["int_rate", "annual_inc"]], loans["Class"], n_splits=1)
    page = show(viewer, saved=True)
    is_bad = (loans["Class"] == "bad").groupby(viewer.result.apply(1))
    assert get_leaf_labels(page) == sorted(
        f"goodbad: {rows.mean():.0%}n={len(rows):,}" for _, rows in is_bad
    )
    shares = locate(page, "[data-name=shares] text").all_text_contents()
    assert shares == [f"{rate:.0%}" for rate in is_bad.mean()]


def test_cut_of_levels_is_subset(show):
    X, y = make_region_table()
    page = show(tw.PartitionViewer(X[["region"]], y, n_splits=0, view="cut"), saved=True)
    chart = locate(page, "[data-name=partition]")
    chart.click(position={"x": get_pixel(chart, "x", "r04"), "y": 100})
    rss = compute_split_rss(X["region"].isin(["r00", "r02", "r04"]), y, 0.5)
    assert page.readout.startswith("Your cut, region in {r00, r02, r04}, takes")
    assert page.readout.endswith(f" to {rss:.1f}.")
    starts, heights, ends = np.reshape(get_path_numbers(page, "user cut means"), (-1, 3)).T
    centers = [get_pixel(chart, "x", f"r{code:02}") for code in range(6)]
    np.testing.assert_allclose((starts + ends) / 2, centers, atol=0.01)
    side_means = y.groupby(X["region"].str[1:].astype(int) % 2).mean()
    np.testing.assert_allclose(heights, get_pixel(chart, "y", np.tile(side_means, 3)), atol=0.01)


def test_cut_reveal_and_zoom_survive_slider_and_saving(show):
    viewer = tw.PartitionViewer(X, Y, n_splits=0, view="cut")
    page = show(viewer)
    assert page.readout.startswith("Place your cut.") and not get_path_numbers(page, "user cut")
    chart = locate(page, "[data-name=partition]")
    chart.drag_to(
        chart,
        source_position={"x": 200, "y": 60},
        target_position={"x": 202, "y": get_pixel(chart, "y", 6)},
    )
    page.root.get_by_label("Reveal the tree's choice").check()
    readout = page.wait_until_idle().readout
    assert float(re.search(r"Your cut, rm ≤ ([\d.]+)", readout)[1]) == pytest.approx(6, abs=0.03)
    assert page.set_slider(1).readout.startswith("Place your cut.")
    assert page.set_slider(0).readout == readout == show(viewer, saved=True).readout

    locate(page.open_tab("Tree").set_slider(40), "[data-kind=collapsed]").last.click()
    labels = get_split_labels(page.wait_until_idle())
    assert viewer.zoom_path and "rm ≤ 6.941" not in labels
    assert get_split_labels(page.set_slider(1)) == ["rm ≤ 6.941"]
    assert get_split_labels(page.set_slider(40)) == labels
    assert sorted(get_split_labels(show(viewer, saved=True))) == sorted(labels)


def test_leaf_means_axis_covers_every_interval(show):
    rng = np.random.default_rng(0)
    viewer = tw.PartitionViewer(rng.random(60), rng.lognormal(0, 2, 60), view="leaves")
    chart = locate(show(viewer), "[aria-label^='Each leaf']")
    estimates = viewer.held_out.estimates
    limits = estimates["validation_mean"].to_numpy() + np.outer([-2, 2], estimates["validation_se"])
    assert np.nanmax(limits) > 1.2 * estimates["validation_mean"].max()
    clip = chart.locator("svg > svg")
    top, height = (float(clip.get_attribute(name)) for name in ("y", "height"))
    pixels = get_pixel(chart, "y", limits)
    assert top < np.nanmin(pixels) and np.nanmax(pixels) < top + height


def test_checkbox_grows_tree_on_all_columns(show):
    viewer = tw.PartitionViewer(BOSTON_X, Y, n_splits=4)
    page = show(viewer)
    page.root.get_by_label("Grow on all columns").check()
    assert page.wait_until_idle().readout.endswith("That column is not on the axes.")
    assert viewer.all_columns and get_leaf_labels(page) == format_leaf_labels(viewer.result, 4)


def test_feature_menus_refit_tree(show):
    viewer = tw.PartitionViewer(BOSTON_X, Y, n_splits=1)
    page = show(viewer).select_option("Across", "nox")
    assert viewer.features == ("nox", "lstat")
    assert get_leaf_labels(page) == format_leaf_labels(viewer.result, 1)
    page.select_option("Up", "nox")
    assert viewer.features == ("lstat", "nox")
    page.select_option("Up", "(the outcome)")
    assert viewer.features == ("lstat",) and len(get_path_numbers(page, "steps")) == 6


def test_both_feature_menus_can_change_before_python_replies(show):
    viewer = tw.PartitionViewer(BOSTON_X, Y, features=("rm", "lstat"))
    page = show(viewer)
    page.root.get_by_role("combobox").evaluate_all(
        """menus => menus.forEach((menu, axis) => {
          menu.value = ["nox", "age"][axis];
          menu.dispatchEvent(new Event("change"));
        })"""
    )
    selected_options = page.wait_until_idle().root.locator("option:checked").all_text_contents()
    assert selected_options == list(viewer.features) == ["nox", "age"]


def test_feature_menu_reverts_if_refit_fails(show):
    viewer = tw.PartitionViewer(BOSTON_X, Y, features=("rm", "lstat"))
    viewer._compute_views = lambda *_: 1 / 0
    page = show(viewer).select_option("Across", "nox")
    assert "ZeroDivisionError" in page.status
    assert page.root.locator("option:checked").all_text_contents() == ["rm", "lstat"]


def test_cut_tab_follows_drag_and_reveals_tree_split(show):
    viewer = tw.PartitionViewer(X, Y, n_splits=0, view="cut")
    page = show(viewer, saved=True)
    for name, axis, target in [("lstat", "x", 15), ("rm", "y", 6)]:
        curve = locate(page, f"[aria-label='The cost of each cut on {name}']")
        curve.drag_to(
            curve,
            source_position={"x": 200, "y": 60},
            target_position={"x": get_pixel(curve, "x", target), "y": 60},
        )
        threshold = float(re.search(rf"{name} ≤ ([\d.]+),", page.readout)[1])
        assert threshold == pytest.approx(target, rel=0.01)
        assert f"from 42,716 to {compute_split_rss(X[name], Y, threshold):,.0f}." in page.readout
        cut_pixel = get_path_numbers(page, "user cut")["xy".index(axis)]
        assert cut_pixel == pytest.approx(
            get_pixel(locate(page, "[data-name=partition]"), axis, threshold), abs=0.1
        )

    chart = locate(page, "[data-name=partition]")
    chart.click(position={"x": 200, "y": get_pixel(chart, "y", 7.5)})
    assert "rm ≤ 7.5" in page.readout or "rm ≤ 7.4" in page.readout
    previous_readout = page.readout
    page.root.get_by_role("slider", name="Your cut").press("ArrowRight")
    assert page.readout != previous_readout and "The tree's" not in page.readout
    page.root.get_by_label("Reveal the tree's choice").check()
    assert page.readout.endswith(
        f"The tree's, rm ≤ 6.941, gives {compute_split_rss(X['rm'], Y, 6.941):,.0f}."
    )
    assert "The tree's" not in page.set_slider(1).readout
    is_in_leaf = X["rm"] <= 6.941
    unsplit_rss = compute_split_rss(X["rm"][is_in_leaf], Y[is_in_leaf], np.inf)
    assert f"RSS is {unsplit_rss:,.0f}." in page.readout


def test_student_curve_is_drawn_over_reference_curve(show):
    def compute_rss_wrong_above_20(x, y, s):
        return compute_split_rss(x, y, s) * (1.1 if s > 20 else 1)

    page = show(tw.PartitionViewer(X[["lstat"]], Y, split_rss=compute_rss_wrong_above_20))
    assert "first differs at lstat ≤ 20.0" in locate(page, ".tw-error").text_content()
    chart = locate(page, "[aria-label^='The cost']")
    mismatch_x = float(locate(page, "[data-name='first mismatch'] line").get_attribute("x1"))
    assert mismatch_x == pytest.approx(get_pixel(chart, "x", 20), abs=1)
    student_line = page.get_line_vertices("student on lstat")
    reference_line = page.get_line_vertices("cost of lstat")
    assert student_line[-1, 1] == pytest.approx(get_pixel(chart, "y", 1.1 * 42716.3), abs=0.05)
    assert reference_line[:, 1].max() == pytest.approx(
        get_pixel(chart, "y", compute_split_rss(X["lstat"], Y, 9.725)), abs=0.05
    )

    def raise_key_error(x, y, s):
        raise KeyError("<b>oops")

    page = show(tw.PartitionViewer(X[["lstat"]], Y, split_rss=raise_key_error))
    assert "raised KeyError: '<b>oops'" in locate(page, ".tw-error").text_content()
    assert len(page.get_line_vertices("cost of lstat")) > 100


def test_error_leaves_and_bootstrap_tabs_match_python(show):
    viewer = tw.PartitionViewer(X, Y, n_splits=3)
    page = show(viewer).open_tab("Error")
    table = viewer.held_out.table
    assert viewer.view == "error"
    heights = np.concatenate(
        [page.get_line_vertices(name)[:, 1] for name in ("Training", "Held out")]
    )
    assert_drawn_to_scale(heights, [*table["train_error"], *table["validation_error"]])
    assert f"lowest at {table['validation_error'].idxmin()} splits" in page.readout
    chart = locate(page, "[aria-label^=Training]")
    chart.click(position={"x": get_pixel(chart, "x", 4), "y": 100})
    assert page.wait_until_idle() and viewer.n_splits == 4

    rows = locate(page.open_tab("Leaf means"), "tbody tr").all()
    leaves = viewer.held_out.leaves(4).sort_values("train_mean")
    for row, leaf in zip(rows, leaves.itertuples(), strict=True):
        rule, training, mean, error, count = row.locator("th, td").all_text_contents()
        assert (rule, int(count)) == (leaf.rule, leaf.validation_rows)
        assert [float(training), float(mean), float(error)] == pytest.approx(
            [leaf.train_mean, leaf.validation_mean, leaf.validation_se], abs=0.051
        )

    first_resampled = viewer.resampled
    page.set_slider(2).open_tab("Bootstrap").click_button("Draw another sample")
    assert viewer.resampled is not first_resampled
    assert get_leaf_labels(page) == sorted(
        format_leaf_labels(viewer.result, 2) + format_leaf_labels(viewer.resampled, 2)
    )


@pytest.mark.parametrize("n_splits", [0, 1, 25])
def test_leaf_rules_are_python_text(show, n_splits):
    X, y = make_mixed_table(0, levels="text")
    viewer = tw.PartitionViewer(X[["smooth", "region"]], y, n_splits=n_splits, view="leaves")
    rules = viewer.held_out.leaves(n_splits)["rule"]
    assert n_splits < 25 or rules.str.endswith("or missing)").any()
    assert sorted(locate(show(viewer, saved=True), "tbody th").all_text_contents()) == sorted(rules)


def test_large_tree_collapses_and_every_leaf_is_reachable(show):
    model = DecisionTreeRegressor(random_state=0).fit(BOSTON_X, Y)
    page = show(tw.PartitionViewer(BOSTON_X, Y, model=model))

    def count_leaves():
        folds = locate(page, "[data-kind=collapsed]").all_text_contents()
        return len(get_leaf_labels(page)) + sum(int(text.removesuffix("leaves")) for text in folds)

    assert count_leaves() == model.get_n_leaves()
    assert page.find_layout_errors() == []
    fold = locate(page, "[data-kind=collapsed]").last
    n_collapsed_leaves = int(fold.text_content().removesuffix("leaves"))
    fold.click()
    assert count_leaves() == n_collapsed_leaves
    assert page.click_button("Whole tree") and count_leaves() == model.get_n_leaves()

    node, tree = 0, model.tree_
    page.page.mouse.move(0, 0)
    page.page.keyboard.press("ArrowDown")
    while tree.children_left[node] >= 0:
        children = [tree.children_left[node], tree.children_right[node]]
        larger = tree.n_node_samples[children].argmax()
        page.page.keyboard.press(["ArrowLeft", "ArrowRight"][larger])
        node = children[larger]
    assert get_tooltip_lines(page)[-1] == f"Predicts medv = {tree.value[node, 0, 0]:.1f}"


def get_edge_case_factories():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    levels = pd.Series(rng.choice([f"{SPECIAL_NAMES[3]}{i}" for i in range(12)] + [None], 200))
    X_special = pd.DataFrame(
        {SPECIAL_NAMES[0]: levels, SPECIAL_NAMES[3]: np.where(x > 1, np.nan, x)}
    )
    y_classes = pd.Series(
        [f"{SPECIAL_NAMES[2]} {i}" for i in pd.qcut(x, 12, labels=False)], name="$x^$"
    )
    return {
        "boston": lambda: tw.PartitionViewer(BOSTON_X, Y, n_splits=25),
        "names": lambda: tw.PartitionViewer(X_special, y_classes, n_splits=20),
        "level axis": lambda: tw.PartitionViewer(X_special.iloc[:, ::-1], x + rng.normal(size=200)),
        "near 1e8": lambda: tw.PartitionViewer(x, 1e8 + x + rng.normal(size=200), n_splits=8),
        "no split": lambda: tw.PartitionViewer(np.ones((10, 2)), np.full(10, 2.5)),
        "ten rows": lambda: tw.PartitionViewer(
            x[:10], list("abcabcabca"), model=DecisionTreeClassifier()
        ),
    }


@pytest.mark.parametrize("case", get_edge_case_factories())
def test_edge_case_has_no_layout_error_in_any_tab(show, case):
    page = show(get_edge_case_factories()[case](), saved=True, width=480)
    for width in (1600, 480) if case == "names" else (480,):
        page.set_appearance(width=width)
        for tab in TABS:
            assert page.open_tab(tab).find_layout_errors() == [], (tab, width)
            assert not re.search("NaN|undefined|Infinity", page.root.inner_html()), (tab, width)
    assert page.page.locator("b").count() == 0


def test_every_tab_has_no_accessibility_violation(show):
    page = show(tw.PartitionViewer(BOSTON_X, Y))
    for index, tab in enumerate(TABS):
        page.set_appearance(dark=index % 2 == 1).open_tab(tab)
        assert page.find_accessibility_violations() == [], tab


def test_flat_misclassification_offers_log_loss(show):
    loans = tw.load_dataset("lending_club")
    viewer = tw.PartitionViewer(loans[["int_rate", "annual_inc"]], loans["Class"], view="error")
    page = show(viewer)
    assert "lowest at 0 splits" in page.readout
    page.click_button("Use log loss")
    assert viewer.scoring == "neg_log_loss"
    errors = viewer.held_out.table["validation_error"]
    assert errors.idxmin() > 0
    assert f"lowest at {errors.idxmin()} split" in page.readout
    assert_drawn_to_scale(page.get_line_vertices("Held out")[:, 1], errors, tolerance=0.1)
    assert not page.root.get_by_role("button", name="Use log loss").is_visible()
    assert not page.find_layout_errors()
    viewer.scoring = "roc_auc"
    page.wait_until_idle().open_tab("Tree")
    assert f"1 − AUC {viewer.result.table['train_error'][3]:.3f}" in page.readout
    page.open_tab("Leaf means")
    ticks = dict(locate(page, "svg").first.evaluate(GET_TICKS_SCRIPT, "end"))
    assert ticks
    assert all(0 <= float(label) <= 1 for label in ticks)
