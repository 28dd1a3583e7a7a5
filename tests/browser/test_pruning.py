"""`PruningPath` in a browser: what is drawn matches Python and scikit-learn."""

import re

import numpy as np
import pytest
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import SPECIAL_NAMES, make_mixed_table
from support.widget_page import assert_drawn_to_scale
from treewidgets.viewmodels.pruning import format_alpha_intervals


@pytest.fixture
def widget(boston):
    return tw.PruningPath(*boston, model=DecisionTreeRegressor(min_samples_leaf=7), cv=5)


def locate(page, selector):
    """Locate `selector` in the open tab."""
    return page.root.locator(f"[role=tabpanel]:not([hidden]) {selector}")


def get_marker_pixels(page, name):
    """Return the x and y pixels of each marker called `name`."""
    transforms = locate(page, f"[data-name='{name}']").evaluate_all(
        "marks => marks.map(mark => mark.getAttribute('transform'))"
    )
    return np.array([re.findall(r"[-\d.]+", transform) for transform in transforms], dtype=float)


def parse_numbers(text):
    return [float(number) for number in re.findall(r"\d+\.?\d*", text.replace(",", ""))]


def test_errors_bars_and_choices_are_drawn_to_one_scale(show, widget):
    page, result = show(widget), widget.result
    table, cv, bars = result.table, page.get_line_vertices("cv"), page.get_line_vertices("se")
    first_rows = table[:8]
    pixels_and_values = [
        (cv, table["cv_error"]),
        (page.get_line_vertices("training"), table["rel_error"]),
        (bars[:16:2], first_rows["cv_error"] - first_rows["cv_se"]),
        (bars[1:16:2], first_rows["cv_error"] + first_rows["cv_se"]),
        (
            page.get_line_vertices("one-se-threshold")[:1],
            [result.best["cv_error"] + result.best["cv_se"]],
        ),
    ]
    pixels, values = (np.concatenate(parts) for parts in zip(*pixels_and_values, strict=True))
    assert_drawn_to_scale(pixels[:, 1], values)
    assert_drawn_to_scale(cv[:, 0], np.log(table["n_leaves"]))
    for name, row in [("best", result.best), ("oneSe", result.one_se)]:
        np.testing.assert_allclose(get_marker_pixels(page, name)[0], cv[row.name], atol=0.01)


def test_slider_trait_buttons_and_chart_select_subtree(show, widget, boston):
    page, table = show(widget).set_slider(3), widget.result.table
    assert widget.n_leaves == 4
    error = table["cv_error"][3]
    assert (
        page.readout
        == f"4 leaves: cross-validated error {error:.3f} of the root's, over one SE above the best."
    )
    interval_ends = table.loc[[3, 2], ["alpha", "cp"]].to_numpy().T.ravel()
    assert parse_numbers(locate(page, ".tw-pruning-alpha-interval").inner_text()) == pytest.approx(
        interval_ends, 5e-3
    )
    means = {
        parse_numbers(text)[0]
        for text in locate(page, "[data-kind=leaf] text:first-of-type").all_text_contents()
    }
    assert means == set(widget.tree().predict(boston[0]).round(1))
    assert locate(page, "[data-kind=pruned]").count() > 0

    assert page.click_button("Minimum").readout.endswith("the minimum.")
    assert widget.n_leaves == widget.result.best["n_leaves"]
    page.click_button("1-SE choice")
    assert widget.n_leaves == widget.result.one_se["n_leaves"]
    widget.n_leaves = 1
    assert page.wait_until_idle().readout.startswith("1 leaf:")
    x, y = page.get_line_vertices("cv")[2]
    locate(page, ".tw-chart").first.click(position={"x": x, "y": y})
    page.wait_until_idle()
    assert widget.n_leaves == 3
    assert (
        f"Training: {table['rel_error'][2]:.3f}" in locate(page, ".tw-tooltip:visible").inner_text()
    )


def test_alpha_intervals_are_python_text(show, boston):
    widget = tw.PruningPath(*boston, cv=2)
    steps = np.array([0, 3, len(widget.result.table) - 2])
    page = show(widget)
    for step, expected in zip(steps, format_alpha_intervals(widget.result, steps), strict=True):
        page.open_tab("Error").set_slider(step)
        assert locate(page, ".tw-pruning-alpha-interval").text_content() == expected
        assert widget.figure().axes[1].get_title("left").endswith(f": {expected}")
        assert page.open_tab("Cost lines").readout.endswith(f"for {expected}.")


def test_view_mounted_hidden_stays_synchronised_and_handles_touch(show, widget):
    page = show(widget, hidden=True, has_touch=True).add_view()
    page.page.evaluate("document.querySelector('main > div').hidden = false")
    x, y = page.wait_until_idle().get_line_vertices("cv")[1]
    locate(page, ".tw-chart").first.tap(position={"x": x, "y": y})
    readouts = page.wait_until_idle().page.locator(".tw-readout").all_text_contents()
    assert [readout[:8] for readout in readouts] == ["2 leaves"] * 2
    assert page.find_layout_errors() == []


def test_arrow_keys_skip_sizes_off_path(show, widget):
    sizes = widget.result.table["n_leaves"]
    after_gap = sizes.diff().idxmax()
    widget.n_leaves = sizes[after_gap - 1]
    page = show(widget)
    page.slider.press("ArrowRight")
    page.wait_until_idle()
    assert widget.n_leaves == sizes[after_gap] > sizes[after_gap - 1] + 1


def test_prune_button_steps_along_path(show, widget):
    page, table = show(widget).open_tab("Weakest link").set_slider(4), widget.result.table
    for step in range(4, 0, -1):
        name, value_text = (
            locate(page, "[data-name=link]").first.locator("text").all_text_contents()
        )
        assert parse_numbers(value_text)[-1] == pytest.approx(table["alpha"][step - 1], 5e-3)
        highlighted_node = locate(page, "[data-highlighted-node]").get_attribute(
            "data-highlighted-node"
        )
        node = locate(page, f"[data-node='{highlighted_node}']")
        assert " ".join(node.locator("text").all_text_contents()) == name
        assert f"“{name}”" in page.readout
        page.click_button("Cut the weakest link")
        assert widget.n_leaves == table["n_leaves"][step - 1]
        assert node.get_attribute("data-kind") == "leaf"
    assert page.readout == "1 leaf: there is nothing left to cut."


def test_envelope_is_minimum_of_sklearn_cost_lines(show, widget, boston):
    page = show(widget).open_tab("Cost lines").set_slider(2)
    table = widget.result.table
    sklearn_path = widget.result.fit.model.estimator.cost_complexity_pruning_path(*boston)
    np.testing.assert_allclose(sklearn_path.ccp_alphas, table["alpha"][::-1])
    lines = sklearn_path.impurities + np.outer(sklearn_path.ccp_alphas, table["n_leaves"][::-1])
    vertices, selected_line = (
        page.get_line_vertices("envelope")[:-1],
        page.get_line_vertices("cost"),
    )
    assert_drawn_to_scale(vertices[:, 0], sklearn_path.ccp_alphas)
    assert_drawn_to_scale(
        [*vertices[:, 1], selected_line[0, 1]], [*lines.min(axis=1), sklearn_path.impurities[-3]]
    )
    np.testing.assert_allclose(
        page.get_line_vertices("optimal-segment"), vertices[-3:-1], atol=0.02
    )
    np.testing.assert_allclose(
        np.interp(vertices[-2, 0], *selected_line.T), vertices[-2, 1], atol=0.05
    )

    locate(page, ".tw-chart").first.click(position={"x": vertices[-2:, 0].mean(), "y": 150})
    page.wait_until_idle()
    assert widget.n_leaves == 2
    unzoomed_width = np.ptp(page.set_slider(5).get_line_vertices("optimal-segment")[:, 0])
    page.root.get_by_label("Zoom in on this tree").check()
    assert (
        np.ptp(page.wait_until_idle().get_line_vertices("optimal-segment")[:, 0])
        > 3 * unzoomed_width
    )
    assert widget.zoom_costs


def test_partition_tab_draws_step_function_of_subtree(show, boston):
    X, y = boston[0][["lstat"]], boston[1]
    widget = tw.PruningPath(X, y, model=DecisionTreeRegressor(min_samples_leaf=20), cv=2)
    page = show(widget).open_tab("Partition")
    for step in (4, 2):
        step_starts = page.set_slider(step).get_line_vertices("steps")[::2]
        means = dict.fromkeys(widget.tree().predict(X.sort_values("lstat")))
        assert_drawn_to_scale(step_starts[np.argsort(step_starts[:, 0]), 1], list(means))


def test_hovering_partition_highlights_leaf_of_subtree(show, boston):
    X, y = boston[0][["lstat", "rm"]], boston[1]
    widget = tw.PruningPath(X, y, model=DecisionTreeRegressor(max_depth=3), cv=2)
    page = show(widget).open_tab("Partition")
    corner = X.agg({"lstat": "min", "rm": "min"}).to_frame().T
    for step in (4, 1):
        page.set_slider(step)
        locate(page, "[data-name=partition]").hover(position={"x": 45, "y": 320})
        tooltip = locate(page, ".tw-tooltip:visible").inner_text()
        assert tooltip.endswith(f"{widget.tree().predict(corner)[0]:.1f}")
        highlighted_node = locate(page.wait_until_idle(), "[data-highlighted-node]").get_attribute(
            "data-highlighted-node"
        )
        assert (
            locate(page, f"[data-node='{highlighted_node}']").get_attribute("data-kind") == "leaf"
        )


def test_folds_tab_shows_choices_of_each_shuffle(show, widget):
    page, results = show(widget).open_tab("Folds"), [widget.result]
    for _ in range(3):
        page.click_button("Reshuffle the folds")
        results.append(widget.result)
    assert len({result.best["cv_error"] for result in results}) == 4
    assert_drawn_to_scale(page.get_line_vertices("cv")[:, 1], results[-1].table["cv_error"])
    best = [result.best["n_leaves"] for result in results]
    one_se = [result.one_se["n_leaves"] for result in results]
    marks = np.concatenate(
        [get_marker_pixels(page, "best-choice"), get_marker_pixels(page, "oneSe-choice")]
    )
    assert_drawn_to_scale(marks[:, 0], np.log(best + one_se))
    assert parse_numbers(page.readout)[:3] == [4, min(best), max(best)]


def test_fixed_folds_and_error_pruning_explain_missing_controls(show, boston):
    X, y = boston
    widget = tw.PruningPath(X, y > 22, cv=KFold(3), prune_by="error")
    page = show(widget).open_tab("Folds")
    assert page.root.get_by_role("button", name="Reshuffle").count() == 0
    assert "Your folds are fixed" in page.root.inner_text()
    assert locate(page.open_tab("Code"), "pre").text_content() == widget.code
    assert "tw.pruning_path(<X>, <y>, prune_by='error'" in widget.code


def test_copied_code_refits_selected_subtree(show, widget, boston):
    page = show(widget).open_tab("Code").set_slider(5).click_button("Copy")
    namespace = dict(zip("Xy", boston, strict=True))
    exec(page.page.evaluate("getSelection().toString()").replace("<X>, <y>", "X, y"), namespace)
    np.testing.assert_allclose(
        namespace["tree"].predict(boston[0]), widget.tree().predict(boston[0])
    )
    columns = ["n_leaves", "alpha", "cp", "rel_error", "cv_error", "cv_se"]
    table_row = parse_numbers(locate(page, "[aria-current]").inner_text())
    assert table_row == pytest.approx(widget.result.table.loc[5, columns].tolist(), 5e-3)


@pytest.mark.parametrize("saved", [False, True])
def test_rare_class_offers_log_loss_in_one_click(show, saved):
    loans = tw.load_dataset("lending_club")
    X, y = loans[["int_rate", "annual_inc"]], loans["Class"]
    options = {"model": DecisionTreeClassifier(min_samples_leaf=50, max_depth=4), "cv": 3}
    widget = tw.PruningPath(X, y, **options)
    expected = tw.pruning_path(X, y, scoring="neg_log_loss", **options)
    page = show(widget, saved=saved)
    assert page.readout.startswith("1 leaf:")
    assert "Misclassification cannot tell these trees apart" in page.root.inner_text()
    page.click_button("Use log loss")
    assert "cannot tell" not in page.root.inner_text()
    assert page.readout.startswith(
        f"{expected.one_se['n_leaves']:.0f} leaves: cross-validated log loss "
        f"{expected.one_se['cv_error']:.3f}"
    )
    assert_drawn_to_scale(page.get_line_vertices("cv")[:, 1], expected.table["cv_error"])
    assert page.find_layout_errors() == []
    assert widget.result.scoring == ("accuracy" if saved else "neg_log_loss")
    assert (
        "cross-validated error" in page.select_option("Score by", "misclassification rate").readout
    )


def test_scoring_set_in_python_redraws_without_notice(show, boston):
    widget = tw.PruningPath(
        boston[0], boston[1] > 22, model=DecisionTreeClassifier(max_depth=3), cv=3
    )
    page = show(widget)
    assert "cannot tell" not in page.root.inner_text()
    widget.scoring = "roc_auc"
    assert "cross-validated 1 − AUC" in page.wait_until_idle().readout
    assert_drawn_to_scale(page.get_line_vertices("cv")[:, 1], widget.result.table["cv_error"])


def test_long_path_is_sampled_and_unsent_subtree_is_fetched(show):
    rng = np.random.default_rng(0)
    widget = tw.PruningPath(rng.random((4_000, 1)), rng.normal(size=4_000), cv=2)
    page, table = show(widget), widget.result.table
    assert f"of the {len(table):,} subtrees" in page.root.inner_text()
    widget.n_leaves = size = table["n_leaves"].iloc[-2]
    assert page.wait_until_idle().readout.startswith(f"{size:,} leaves")
    page.open_tab("Weakest link").click_button("Cut the weakest link")
    assert page.readout.startswith(f"{table['n_leaves'].iloc[-3]:,} leaves")
    assert "too many to draw" in page.open_tab("Partition").readout


def test_saved_default_page_is_small_accessible_and_needs_no_kernel(show, boston, tmp_path):
    page = show(tw.PruningPath(*boston), saved=True)
    assert (tmp_path / "widget-1.html").stat().st_size < 500_000
    assert "No model was given, so this is DecisionTreeRegressor(" in page.root.inner_text()
    for step, tab in enumerate(["Error", "Weakest link", "Cost lines", "Code"], start=1):
        assert page.open_tab(tab).set_slider(step).readout.startswith(f"{step + 1} leaves")
        assert page.find_layout_errors() == page.find_accessibility_violations() == []
    assert not page.open_tab("Folds").root.get_by_role("button", name="Reshuffle").is_visible()


def make_edge_case_widget(case):
    X, y = make_mixed_table(2, classes=12 * (case == "names"), levels="text")
    if case == "ten rows":
        return tw.PruningPath(X[["smooth"]][:10], 1e8 + y[:10])
    if case == "no split":
        return tw.PruningPath(X[["constant"]], y, cv=2)
    y = y.map(lambda label: f"{SPECIAL_NAMES[label % 4]}{label}").rename(SPECIAL_NAMES[1])
    pair = X[["region", "smooth"]].set_axis(SPECIAL_NAMES[::3], axis=1)
    return tw.PruningPath(pair, y, cv=3, sample_weight=X["count"])


@pytest.mark.parametrize("case", ["ten rows", "no split", "names"])
def test_edge_case_has_no_layout_error_on_narrow_dark_page(show, case):
    widget = make_edge_case_widget(case)
    for view in ["folds", "costs", "links", "partition", "error"]:
        widget.view = view
        assert widget.figure()._repr_png_().startswith(b"\x89PNG")
    page = show(widget, saved=True, width=480, dark=True)
    page.slider.press("End")
    for tab in page.iterate_tabs():
        assert page.find_layout_errors() == [], tab
        assert "NaN" not in page.root.inner_html()
    assert page.root.locator("b").count() == 0


def test_six_leaves_with_class_shares_are_not_collapsed_beside_the_error_chart(show):
    titanic = tw.load_dataset("titanic").dropna(subset=["age"])
    fate = titanic["survived"].map({0: "died", 1: "survived"})
    widget = tw.PruningPath(titanic[["pclass", "sex", "age"]], fate, n_leaves=6)
    page = show(widget, width=1000)
    assert page.root.locator("[data-kind=leaf]").count() == 6
    assert page.find_layout_errors() == []
