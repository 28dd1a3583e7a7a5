"""`OOBCurve` in a browser, compared with the results of Python and scikit-learn."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import treewidgets as tw
from support.synthetic import SPECIAL_NAMES, make_mixed_table
from support.widget_page import assert_drawn_to_scale

TABS = ["Error", "One row", "Share left out", "Features per split"]
CELL_SIZE = 15


@pytest.fixture
def widget(boston):
    X, y = boston
    model = RandomForestRegressor(40, max_features=4, max_depth=6)
    return tw.OOBCurve(X[::2], y[::2], model=model, test=(X[1::2], y[1::2]))


def locate_chart(widget_page, description):
    return widget_page.root.get_by_role("img", name=description)


def get_tooltip_lines(widget_page):
    return widget_page.root.locator(".tw-tooltip:visible").inner_text().splitlines()


def compute_oob_mask(widget):
    """Return whether each row is out of bag for each tree, from `estimators_samples_`."""
    rows = np.arange(len(widget.result.predictions))
    return np.column_stack([~np.isin(rows, bag) for bag in widget.result.model.estimators_samples_])


def test_curves_share_one_fixed_scale(show, widget):
    widget_page = show(widget)
    curves = {
        f"{name}{suffix}": widget.results[count].table[column]
        for name, count in [("4 of 12 features", 4), ("Bagging", 12)]
        for suffix, column in [("", "error"), (", test", "test_error")]
    }
    pixels = np.concatenate([widget_page.get_line_vertices(name)[:, 1] for name in curves])
    assert_drawn_to_scale(pixels, np.concatenate(list(curves.values())))
    assert_drawn_to_scale(
        widget_page.get_line_vertices("coverage")[:, 1], widget.result.table["coverage"]
    )
    before = widget_page.get_line_vertices("Bagging")
    np.testing.assert_array_equal(widget_page.set_slider(3).get_line_vertices("Bagging"), before)


def test_slider_trait_click_and_tooltip_agree(show, widget):
    widget_page, table = show(widget).set_slider(3), widget.result.table
    third = table.iloc[2]
    assert widget.n_trees == 3
    assert widget_page.readout == (
        f"3 trees: out-of-bag MSE {third['error']:.1f} with 4 of 12 features, against "
        f"{third['test_error']:.1f} on the test rows. {third['coverage']:.0%} of rows have a vote."
    )
    widget.n_trees = 1
    assert widget_page.wait_until_idle().readout.startswith("1 tree:")
    x = widget_page.get_line_vertices("Bagging")[24, 0]
    locate_chart(widget_page, "error against the number of trees").click(
        position={"x": x, "y": 100}
    )
    widget_page.wait_until_idle()
    assert widget.n_trees == 25
    assert f"Bagging: {widget.results[12].table['error'][24]:.1f}" in get_tooltip_lines(widget_page)


@pytest.mark.parametrize("n_trees", [6, 40])
def test_grid_matches_sklearn_bootstrap_samples(show, widget, n_trees):
    widget_page = show(widget).set_slider(n_trees)
    grid, is_oob = (
        locate_chart(widget_page, "A grid of rows"),
        compute_oob_mask(widget)[:20, :n_trees],
    )
    outline = grid.locator("rect")
    x, y = (float(outline.get_attribute(name)) + CELL_SIZE / 2 + 1 for name in "xy")
    image = np.asarray(Image.open(io.BytesIO(grid.screenshot())), dtype=int)
    n_columns = min(n_trees, 15)
    centres = image[
        np.ix_(int(y) + CELL_SIZE * np.arange(20), int(x) - CELL_SIZE * np.arange(n_columns)[::-1])
    ]
    is_orange = centres[..., 0] - centres[..., 2] > 100
    np.testing.assert_array_equal(is_orange, is_oob[:, -n_columns:])
    vote_counts = grid.locator("[data-name=votes]").all_text_contents()
    assert vote_counts == [str(count) for count in is_oob.sum(axis=1)]


def test_clicking_grid_row_shows_its_votes(show, widget, boston):
    widget_page = show(widget)
    locate_chart(widget_page, "A grid of rows").click(position={"x": 90, "y": 30 + 3.5 * CELL_SIZE})
    widget_page.wait_until_idle()
    assert (widget.row, widget.view) == (3, "row")
    is_oob, row = compute_oob_mask(widget)[3], boston[0].iloc[[6]].to_numpy()
    votes = pd.Series([tree.predict(row)[0] for tree in widget.result.model])
    running_mean = votes.where(is_oob).expanding().mean().dropna()
    pixels = np.append(
        widget_page.get_line_vertices("mean")[:, 1],
        widget_page.get_line_vertices("true-value")[0, 1],
    )
    assert_drawn_to_scale(pixels, [*running_mean, boston[1][6]])
    assert widget_page.readout == (
        f"Row 6 was left out by {is_oob.sum()} of 40 trees. The mean vote is "
        f"{widget.result.predictions[3]:.1f}, and the true value {boston[1][6]:.1f}."
    )
    widget.row = int(np.flatnonzero(~compute_oob_mask(widget)[:, 0])[0])
    assert widget_page.set_slider(1).readout.endswith(
        "0 of 1 tree, so it has no out-of-bag prediction yet."
    )


def test_unsampled_row_is_fetched_without_precision_loss(show):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4_000, 1))
    y = 1e8 + X[:, 0]
    widget = tw.OOBCurve(X, y, model=RandomForestRegressor(20, max_depth=3))
    widget_page = show(widget).open_tab("One row")
    assert (
        "Errors use all 4,000 rows; the grid and the votes, a sample"
        in widget_page.root.inner_text()
    )
    for row in range(3_995, 4_000):
        widget.row = row
        assert widget_page.wait_until_idle().readout.startswith(f"Row {row} ")
        assert f"{widget.result.predictions[row]:,.2f}, and" in widget_page.readout


def test_readout_reports_oob_class(show):
    X, y = make_mixed_table(0, classes=12, levels="text")
    y = "class " + y.astype(str)
    widget = tw.OOBCurve(X, y, model=RandomForestClassifier(20, min_samples_leaf=3))
    widget_page, result = show(widget).open_tab("One row"), widget.result
    oob_classes = np.array(result.classes)[result.predictions.argmax(axis=1)]
    for expected_word, rows in [("right", oob_classes == y), ("wrong", oob_classes != y)]:
        widget.row = row = int(np.argmax(rows))
        probability = result.predictions[row, result.classes.index(y.iloc[row])]
        assert (
            f"outcome = {oob_classes[row]}, which is {expected_word}"
            in widget_page.wait_until_idle().readout
        )
        assert widget_page.readout.endswith(f" {probability:.0%}.")


def test_left_out_tab_matches_bootstrap_samples(show, boston):
    widget = tw.OOBCurve(*boston, model=RandomForestRegressor(10, max_samples=0.3, max_depth=2))
    widget_page, fractions = (
        show(widget).open_tab("Share left out").set_slider(7),
        compute_oob_mask(widget).mean(axis=0),
    )
    assert widget_page.readout == (
        f"7 trees left out {fractions[:7].mean():.1%} of the rows on average. "
        "A plain bootstrap of 506 rows leaves out 36.8%."
    )
    assert_drawn_to_scale(
        widget_page.get_line_vertices("mean")[:, 1], pd.Series(fractions).expanding().mean()
    )
    bag_counts = np.bincount(widget.result.model.estimators_samples_[6], minlength=506)
    heights = [
        float(bar.get_attribute("height"))
        for bar in widget_page.root.locator("[data-name=bar]").all()
    ]
    assert_drawn_to_scale(heights, np.bincount(np.minimum(bag_counts, 4), minlength=5))


def test_add_forest_menu_adds_curve(show, widget):
    widget_page = show(widget).open_tab("Features per split").set_slider(30)
    widget_page.select_option("Add a forest with", "1 feature")
    errors = {count: widget.results[count].table["error"][29] for count in (1, 4, 12)}
    assert_drawn_to_scale(widget_page.get_line_vertices("by-features")[:, 1], list(errors.values()))
    best = min(errors, key=errors.get)
    assert f"MSE is {errors[best]:.1f}, with {best} feature" in widget_page.readout
    widget_page.select_option("Remove the forest with", "12 features")
    assert list(widget.results) == [4, 1]
    assert len(widget_page.get_line_vertices("by-features")) == 2


def test_full_menu_stays_and_first_errors_are_inside_chart(show, boston):
    model = RandomForestRegressor(20, max_samples=60)
    widget = tw.OOBCurve(*boston, model=model, max_features=range(1, 8), view="features")
    widget_page = show(widget)
    assert (
        widget_page.root.get_by_label("Add a forest with").inner_text() == "Limit of 8: remove one"
    )
    height = locate_chart(widget_page, "features per split").bounding_box()["height"]
    for n_trees in (1, 3, 20):
        pixels = widget_page.set_slider(n_trees).get_line_vertices("by-features")[:, 1]
        assert ((pixels > 0) & (pixels < height - 30)).all()
        errors = [
            widget.results[count].table["error"][n_trees - 1] for count in sorted(widget.results)
        ]
        assert_drawn_to_scale(pixels, errors)


def test_saved_page_has_every_boston_row_by_position(show, boston):
    X, y = (part.set_axis([f"tract {row}" for row in range(506)]) for part in boston)
    widget = tw.OOBCurve(
        X, y, model=RandomForestRegressor(150, max_depth=1), max_features=[], row=505, view="row"
    )
    assert show(widget).readout.startswith("Row tract 505 ")
    widget_page = show(widget, saved=True)
    assert widget_page.readout.startswith("Row 505 ")
    assert widget_page.root.get_by_role("slider", name="Row").get_attribute("max") == "505"


def test_rare_class_offers_log_loss_on_saved_page(show):
    loans = tw.load_dataset("lending_club")
    X, y = loans[["int_rate", "annual_inc"]], loans["Class"]
    widget = tw.OOBCurve(X, y, model=RandomForestClassifier(8, max_depth=3))
    widget_page = show(widget, saved=True)
    assert "Misclassification cannot tell forests apart" in widget_page.root.inner_text()
    widget_page.click_button("Use log loss")
    widget.scoring = "neg_log_loss"
    assert f"log loss {widget.result.table['error'].iloc[-1]:.3f}" in widget_page.readout
    assert_drawn_to_scale(
        widget_page.get_line_vertices("Bagging")[:, 1], widget.results[2].table["error"]
    )
    assert widget_page.find_layout_errors() == []


def test_readout_gives_coverage_by_weight_and_names_unweighted_test(show, boston):
    weights, model = boston[0]["crim"], RandomForestRegressor(5, max_depth=2)
    widget = tw.OOBCurve(*boston, model=model, sample_weight=weights, test=boston)
    coverage = np.average(compute_oob_mask(widget).any(axis=1), weights=weights)
    assert show(widget).readout.endswith(
        f"on the unweighted test rows. {coverage:.0%} of the weight has a vote."
    )


def test_saved_page_is_small_accessible_and_works_without_kernel(show, boston, tmp_path):
    widget_page = show(tw.OOBCurve(*boston), saved=True)
    assert (tmp_path / "widget-1.html").stat().st_size < 500_000
    assert "No model was given, so this is RandomForestRegressor(" in widget_page.root.inner_text()
    for n_trees, tab in enumerate(TABS, start=7):
        assert f"{n_trees} trees" in widget_page.open_tab(tab).set_slider(n_trees).readout
        assert widget_page.find_layout_errors() == widget_page.find_accessibility_violations() == []
    assert not widget_page.root.get_by_label("Add a forest with").is_visible()


def make_edge_case_widget(case):
    X, y = make_mixed_table(2, classes=12 * (case == "names"), levels="text")
    if case == "ten rows":
        return tw.OOBCurve(X[:10], y[:10], model=RandomForestRegressor(1))
    if case == "constant":
        return tw.OOBCurve(X[["count"]], 0 * y + 1e8, model=RandomForestRegressor(5))
    X.index = y.index = [f"{SPECIAL_NAMES[row % 4]}{row}" for row in range(len(X))]
    y = y.map(lambda label: f"{SPECIAL_NAMES[label % 4]}{label}").rename(SPECIAL_NAMES[0])
    options = {"max_features": [1, 1.0], "test": (X, y), "sample_weight": X["count"]}
    return tw.OOBCurve(X, y, model=RandomForestClassifier(8), **options)


@pytest.mark.parametrize("case", ["ten rows", "constant", "names"])
def test_edge_cases_pass_layout_check_on_narrow_dark_page(show, case):
    widget = make_edge_case_widget(case)
    for view in ["features", "left_out", "row", "error"]:
        widget.view = view
        assert widget.figure()._repr_png_().startswith(b"\x89PNG")
    widget_page = show(widget, saved=True, width=480, dark=True)
    for tab in TABS:
        assert widget_page.open_tab(tab).find_layout_errors() == []
        assert "NaN" not in widget_page.root.inner_html()
    assert widget_page.root.locator("b").count() == 0
