"""Every widget's main interactions in Firefox and WebKit, in JupyterLab and on a saved page.

The expected numbers come from widgets that this process builds from the notebook's own source.
"""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

import treewidgets as tw
from support.sample_answers import get_model_answers, make_submission
from support.selenium_pages import (
    RECORD_ERRORS_SCRIPT,
    SeleniumLab,
    SeleniumWidget,
    pop_uncaught_errors,
    press_keys,
    wait_for_element,
)
from tools.jupyter_server import run_treewidgets_lab, wait_until
from tools.webdrivers import LAUNCHERS

pytestmark = pytest.mark.slow

SETUP_SOURCE = """
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
import treewidgets as tw

table = tw.load_dataset("boston")[::3].reset_index()
X, y = table[["lstat", "rm", "nox"]], table["medv"]
forest = RandomForestRegressor(30, max_depth=5, random_state=0)
booster = GradientBoostingRegressor(n_estimators=30, random_state=0)
partition = tw.PartitionViewer(X, y)
pruning = tw.PruningPath(X[["lstat", "rm"]], y, cv=3)
oob = tw.OOBCurve(X, y, model=forest, max_features=[1])
boosting = tw.BoostingStepper(X, y, model=booster)
ice = tw.ICEExplorer(X, y, model=forest, feature="lstat")
floor = tw.VarianceFloor()
"""
# The variable of each widget in `SETUP_SOURCE`, and the trait of its main slider.
MAIN_TRAITS = {
    "partition": "n_splits",
    "pruning": "n_leaves",
    "oob": "n_trees",
    "boosting": "round",
    "ice": "cursor",
    "floor": "n_trees",
}
NOTEBOOK_PATH = "widgets.ipynb"
PROBLEM_SET_PATH = "assignments/ps1-splits/ps1-splits.ipynb"

parametrize_widgets = pytest.mark.parametrize("name", MAIN_TRAITS)


@pytest.fixture(scope="module")
def references():
    """The variables that `SETUP_SOURCE` defines."""
    namespace = {}
    exec(SETUP_SOURCE, namespace)
    return namespace


@pytest.fixture(scope="module", params=LAUNCHERS)
def driver(request, tmp_path_factory):
    with LAUNCHERS[request.param](tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture(scope="module")
def course_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def lab(driver, course_directory, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with run_treewidgets_lab(course_directory, home=home) as server:
        yield SeleniumLab(driver, server, home)


@pytest.fixture(autouse=True)
def fail_on_uncaught_errors(driver):
    yield
    assert pop_uncaught_errors(driver) == []


def open_saved_page(driver, widget, path):
    widget.save_html(path)
    html = path.read_text("utf-8")
    recorder = f"<head><script>{RECORD_ERRORS_SCRIPT}</script>"
    path.write_text(html.replace("<head>", recorder, 1), "utf-8")
    driver.get(path.as_uri())
    return SeleniumWidget(driver, wait_for_element(driver, ".treewidgets"))


def get_expected_state(references, name, slider_value):
    """Return the main trait's value and the readout's main number at `slider_value`."""
    result = references[name].result
    match name:
        case "partition" | "boosting":
            return slider_value, result.table["train_error"].iloc[slider_value]
        case "pruning":
            row = result.table.iloc[slider_value]
            return row["n_leaves"], row["cv_error"]
        case "oob":
            return slider_value, result.table["error"].iloc[slider_value - 1]
        case "ice":
            average = result["lstat"].average
            return slider_value / (len(average) - 1), average[slider_value]
        case "floor":
            return slider_value, result["variance"].iloc[slider_value - 1]


def assert_contains_number(text, expected):
    """Assert that a decimal number in `text` is `expected`, rounded to the displayed precision."""
    assert any(
        abs(float(number) - expected) <= 0.51 * 10 ** -len(decimals)
        for number, decimals in re.findall(r"(\d+\.(\d+))", text)
    ), f"{expected} is not in {text!r}"


def get_tooltip_text(page):
    return page.find(".tw-tooltip").get_property("innerText")


class CommonInteractions:
    """Tests that run in both hosts. A subclass provides the `show` and `expect_trait` fixtures."""

    @parametrize_widgets
    def test_slider_follows_mouse_and_then_keyboard(self, show, expect_trait, references, name):
        page = show(name)
        minimum, maximum = (int(page.slider.get_attribute(end)) for end in ("min", "max"))

        def expect_state(slider_value):
            trait_value, number = get_expected_state(references, name, slider_value)
            assert page.slider_value == slider_value
            assert_contains_number(page.readout, number)
            expect_trait(name, MAIN_TRAITS[name], pytest.approx(trait_value))

        initial_snapshot = page.take_snapshot()
        # The pointer leaves the track, which must not end the drag.
        page.drag(page.slider, (0.2, 0.5), (0.6, 2))
        dragged_value = page.slider_value
        assert (dragged_value - minimum) / (maximum - minimum) == pytest.approx(0.6, abs=0.05)
        expect_state(dragged_value)
        assert page.take_snapshot() != initial_snapshot
        press_keys(page.driver, Keys.LEFT, Keys.LEFT, Keys.RIGHT)
        expect_state(dragged_value - 1)
        press_keys(page.driver, Keys.HOME, *4 * [Keys.RIGHT])
        expect_state(minimum + 4)

    @parametrize_widgets
    def test_every_tab_is_drawn_without_layout_errors(self, show, expect_trait, references, name):
        page = show(name)
        view_keys = () if name == "floor" else type(references[name]).view.keys
        for label, key in zip(page.tab_labels or [None], view_keys or [None], strict=True):
            if label:
                page.open_tab(label)
                expect_trait(name, "view", key)
            assert page.find_layout_errors() == [], label
            if key == "code":
                assert "DecisionTreeRegressor(" in page.find("[role=tabpanel]").text
                continue
            charts = page.count_marks()
            assert charts, label
            for chart in charts:
                assert sum(chart["pixelCounts"]) > 200 or chart["markCount"] > 2, (label, chart)
            if name == "ice" or key in ("tree", "partition", "overview", "costs", "left_out"):
                assert any(sum(chart["pixelCounts"]) > 200 for chart in charts), (label, charts)

    @pytest.mark.parametrize(
        ("name", "chart_index"), [("pruning", 0), ("oob", 0), ("boosting", -1)]
    )
    def test_drag_in_chart_moves_slider_to_point_of_tooltip(
        self, show, expect_trait, references, name, chart_index
    ):
        page = show(name)
        chart = page.find_all(".tw-chart")[chart_index]
        # The chart captures the pointer, so it follows a drag that leaves it.
        page.drag(chart, (0.3, 0.1), (0.6, -0.1))
        trait_value, number = get_expected_state(references, name, page.slider_value)
        page.hover(chart, 0.6, 0.5)
        tooltip_text = get_tooltip_text(page)
        assert int(re.search(r"\d+", tooltip_text)[0]) == trait_value
        assert_contains_number(tooltip_text, number)
        expect_trait(name, MAIN_TRAITS[name], trait_value)

    def test_partition_shows_hovered_leaf_and_dragged_cut(self, show, expect_trait, references):
        page, X, y = show("partition"), references["X"], references["y"]
        page.hover(page.find("[data-name=partition]"), 0.6, 0.6)
        rule, row_count, prediction = get_tooltip_text(page).splitlines()
        leaves = references["partition"].result.leaves(page.slider_value).set_index("rule")
        assert row_count == f"{leaves['n_rows'][rule]} rows"
        assert_contains_number(prediction, leaves["prediction"][rule])

        page.click(page.slider)
        press_keys(page.driver, Keys.HOME)
        page.open_tab("Next cut")
        page.drag(page.find("[data-name=partition]"), (0.5, 0.2), (0.5, 0.5))
        threshold = float(re.match(r"Your cut, rm ≤ ([\d.]+),", page.readout)[1])
        assert 6 < threshold < 7
        residuals = y - y.groupby(X["rm"] <= threshold).transform("mean")
        shown_rss = re.search(r"to ([\d,.]+)\.$", page.readout)[1].replace(",", "")
        assert float(shown_rss) == pytest.approx((residuals**2).sum(), abs=0.5)
        cut_index = page.find("input[aria-label='Your cut']").get_property("valueAsNumber")
        expect_trait("partition", "placed_cuts", {"0": cut_index})

    def test_ice_shows_hovered_row_and_selects_brushed_curves(self, show, expect_trait, references):
        page, y = show("ice"), references["y"]
        page.hover(page.find(".tw-chart"), 0.2, 0.3)
        lines = get_tooltip_text(page).splitlines()
        assert lines[-1] == f"Observed medv: {y[int(lines[0].removeprefix('Row '))]:g}"

        page.open_tab("Select rows")
        page.drag(page.find(".tw-chart"), (0.01, 0.01), (0.99, 0.3))
        row_count = int(re.match(rf"(\d+) of {len(y)} rows selected", page.readout)[1])
        assert 0 < row_count < len(y)
        # The rectangle spans the top of the chart, so it meets the curves with the highest peaks.
        peaks = references["ice"].result["lstat"].curves.max(axis=1)
        expect_trait("ice", "selection", sorted(peaks.argsort()[-row_count:].tolist()))

    def test_variance_floor_shows_hovered_variance(self, show, references):
        page = show("floor")
        page.hover(page.find(".tw-chart"), 0.15, 0.5)
        tooltip_text = get_tooltip_text(page)
        tree_count = int(tooltip_text.split()[0])
        assert_contains_number(tooltip_text, 0.3 + 0.7 / tree_count)

    def test_menu_and_checkbox_change_curves(self, show, expect_trait, references):
        page = show("ice")
        page.focus_menu("Feature")
        press_keys(page.driver, Keys.DOWN)
        assert page.readout.startswith("With rm set to")
        average = references["ice"].result["rm"].average
        assert_contains_number(page.readout, average[page.slider_value])
        expect_trait("ice", "feature", "rm")
        page.click(page.find("label", "Centre"))
        assert page.readout.startswith("Moving rm from")
        expect_trait("ice", "centered", True)


class TestSavedPage(CommonInteractions):
    @pytest.fixture
    def show(self, driver, references, tmp_path):
        return lambda name: open_saved_page(driver, references[name], tmp_path / "widget.html")

    @pytest.fixture
    def expect_trait(self):
        """A saved page has no kernel, so the tests check only what it displays."""
        return lambda *_: None

    def test_refit_controls_are_hidden(self, show):
        page = show("boosting")
        assert [menu.get_property("ariaLabel") for menu in page.find_all("select")] == ["Feature"]

    def test_menu_skips_choices_that_need_kernel(self, driver, tmp_path):
        X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 30)).round(1)).add_prefix("f")
        # The page holds the curves of the 24 most important features, which excludes f1 to f6.
        y = X @ np.repeat([3, 1, 3], [1, 6, 23])
        widget = tw.ICEExplorer(X, y, model=LinearRegression(), feature="f0")
        page = open_saved_page(driver, widget, tmp_path / "widget.html")
        page.focus_menu("Feature")
        press_keys(driver, Keys.DOWN)
        assert page.get_menu_text("Feature") == "f7"
        assert page.readout.startswith("With f7 set to")

    def test_pressed_control_has_explicit_tabindex(self, show):
        """Safari, unlike WebKitGTK, focuses a pressed control only if it has this attribute."""
        page = show("ice")
        for target in (page.slider, page.find("label > span", "Centre")):
            page.click(target)
            control = page.driver.switch_to.active_element
            assert (control.tag_name, control.get_dom_attribute("tabindex")) == ("input", "0")


class TestJupyterLab(CommonInteractions):
    @pytest.fixture(scope="class")
    @classmethod
    def notebook(cls, lab, course_directory):
        cells = [nbformat.v4.new_code_cell(source) for source in (SETUP_SOURCE, *MAIN_TRAITS)]
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
        nbformat.write(notebook, course_directory / NOTEBOOK_PATH)
        lab.open_notebook(NOTEBOOK_PATH)
        lab.run_all(len(MAIN_TRAITS))
        return lab

    @pytest.fixture(scope="class")
    @classmethod
    def show(cls, notebook, references):
        """A function that resets a widget's traits in the kernel, and returns its view."""
        initial_readouts = {}

        def show_widget(name):
            state = references[name].get_state()
            for key in ("view", "feature", "centered", "selection", MAIN_TRAITS[name]):
                if key in state:
                    notebook.evaluate(f"setattr({name}, {key!r}, {state[key]!r})")
            page = notebook.get_widget(list(MAIN_TRAITS).index(name))
            initial_readout = initial_readouts.setdefault(name, page.readout)
            wait_until(lambda: page.readout == initial_readout, repr(initial_readout))
            return page

        return show_widget

    @pytest.fixture
    def expect_trait(self, notebook):
        def wait_for_trait(name, trait, expected):
            expression = f"{name}.{trait}"
            wait_until(
                lambda: notebook.evaluate(expression) == expected, f"{expression} == {expected}"
            )

        return wait_for_trait

    def test_escape_moves_focus_to_cell(self, show, notebook):
        page = show("partition")
        page.click(page.slider)
        slider_value = page.slider_value
        press_keys(page.driver, Keys.DOWN)
        assert page.slider_value == slider_value - 1
        press_keys(page.driver, Keys.ESCAPE, Keys.DOWN)
        assert notebook.find(".jp-Cell.jp-mod-active .cm-content").text == "pruning"
        assert page.slider_value == slider_value - 1

    # This test replaces the kernel, so it is the last in the class.
    def test_refit_and_slider_values_survive_saving_and_reopening(self, show, notebook, references):
        page = show("boosting")
        page.focus_menu("Depth")
        press_keys(page.driver, Keys.HOME)
        page.find("label", "Enter to apply")
        press_keys(page.driver, Keys.ENTER)
        page.find("button", "Restore")
        press_keys(page.driver, Keys.ESCAPE)
        notebook.save()

        readouts = []
        for index in range(len(MAIN_TRAITS)):
            page = notebook.get_widget(index)
            page.drag(page.slider, (0.5, 0.5), (0.3, 0.5))
            readouts.append(page.readout)
            assert notebook.is_dirty
        page = notebook.get_widget(list(MAIN_TRAITS).index("boosting"))
        stumps = clone(references["booster"]).set_params(max_depth=1)
        expected = tw.BoostingStepper(references["X"], references["y"], model=stumps)
        errors = expected.result.table["train_error"]
        assert_contains_number(page.readout, errors[page.slider_value])
        notebook.save()
        assert pop_uncaught_errors(notebook.driver) == []

        notebook.open_notebook(NOTEBOOK_PATH)
        notebook.wait_for_widgets(len(MAIN_TRAITS))
        for index, readout in enumerate(readouts):
            page = notebook.get_widget(index)
            assert page.readout == readout
        page = notebook.get_widget(list(MAIN_TRAITS).index("boosting"))
        page.find(".tw-disconnected", "Not connected to Python")
        assert not page.find_all("select[aria-label=Depth]")
        # If a module takes over 2 s to load, anywidget reports this and drops the model's kernel
        # messages. A model that is restored from the file receives none, so it is unaffected.
        timeout_message = "Error: [anywidget] Failed to initialize model."
        page_errors = pop_uncaught_errors(notebook.driver)
        assert [error for error in page_errors if not error.startswith(timeout_message)] == []


def test_validate_button_shows_results_and_hint(lab, course_directory):
    wrong_answer = {"split_rss": "def split_rss(x, y, s):\n    return 77.2"}
    answers = get_model_answers("ps1-splits") | wrong_answer
    submission = make_submission("ps1-splits", answers, written="Because.")
    nbformat.write(submission, course_directory / PROBLEM_SET_PATH)
    lab.open_notebook(PROBLEM_SET_PATH)
    lab.click("[data-jp-item-name=validate]")
    lab.find(".tw-validation[aria-busy=false][role=status]")
    [failed_question] = lab.find_all(".tw-validation [data-status=failed]")
    assert "The RSS of a split: Failed" in failed_question.text
    assert "Measure each side from its own mean" in failed_question.text
    assert len(lab.find_all(".tw-validation [data-status=passed]")) == 3
    lab.click(".jp-Dialog button", "Close")
