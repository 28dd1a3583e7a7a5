"""The five widgets combined with standard ipywidgets, in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from support.widget_cases import parametrize_widgets
from tools.browser import TIMEOUT_MS, open_notebook
from tools.jupyter_server import run_treewidgets_lab

# Each widget gets a page of a Tab, with a number input linked by `jslink` and a label set by
# `observe`.
CELL_SOURCE = """
import ipywidgets as w
import numpy as np
import pandas as pd
from sklearn import ensemble

import treewidgets as tw

X = pd.DataFrame({"a": np.arange(40.0), "b": np.arange(40.0) % 7})
# The first split gains less than the second, so no subtree has two leaves.
y = X["a"].between(15, 24) * 10 + X["b"]
forest = ensemble.RandomForestRegressor(8)
main_traits = {
    tw.PartitionViewer(X, y, n_splits=0): "n_splits",
    tw.PruningPath(X, y, cv=2, n_leaves=1): "n_leaves",
    tw.OOBCurve(X, y, model=forest, max_features=[], n_trees=1): "n_trees",
    tw.BoostingStepper(X, y, model=ensemble.GradientBoostingRegressor(n_estimators=8)): "round",
    tw.ICEExplorer(X, y, model=forest, cursor=0): "cursor",
}

def make_page(widget, name):
    box, label = (w.FloatText if name == "cursor" else w.IntText)(), w.Label()
    label.add_class("observed")
    w.jslink((widget, name), (box, "value"))
    widget.observe(lambda change: setattr(label, "value", f"{change.new:g}"), name)
    return w.VBox([box, label, widget])

pages = [make_page(widget, name) for widget, name in main_traits.items()]
w.Tab([w.Label(), *pages], titles=["Start", *(type(widget).__name__ for widget in main_traits)])
"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    directory = tmp_path_factory.mktemp("lab")
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [nbformat.v4.new_code_cell(CELL_SOURCE)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, directory / "tabs.ipynb")
    with (
        run_treewidgets_lab(directory) as server,
        open_notebook(browser, server, "tabs.ipynb") as lab,
    ):
        lab.run_all()
        yield lab
        assert lab.tab.errors == lab.tab.external_requests == []


class TabPage:
    """Selects the page `name` of the ipywidgets Tab, and locates its elements."""

    def __init__(self, lab, name):
        lab.panel.get_by_role("tab", name=name).click()
        page = lab.panel.locator(".widget-vbox:visible")
        self.root, self.observer_label = page.locator(".treewidgets"), page.locator(".observed")
        self.number_input = page.locator("input[type=number]")
        self.slider = self.root.locator("input[type=range]").first
        self.slider.wait_for()

    def enter_value(self, value):
        self.number_input.fill(str(value))
        self.number_input.press("Enter")

    def expect_value(self, value, slider_value):
        expect(self.observer_label).to_have_text(str(value), timeout=TIMEOUT_MS)
        expect(self.number_input).to_have_value(str(value), timeout=TIMEOUT_MS)
        expect(self.slider).to_have_value(str(slider_value), timeout=TIMEOUT_MS)


@parametrize_widgets
def test_widget_in_tab_fits_container_and_supports_jslink_and_observe(lab, spec):
    page = TabPage(lab, spec.name)
    lab.page.wait_for_function(
        """root => Math.abs(root.querySelector(".tw-panels").lastChild.getBoundingClientRect().right
          - root.querySelector(".tw-content").getBoundingClientRect().right) < 8""",
        arg=page.root.element_handle(),
    )
    first, last = (page.slider.get_attribute(end) for end in ("min", "max"))
    min_value = page.number_input.input_value()

    page.slider.press("End")
    expect(page.number_input).not_to_have_value(min_value, timeout=TIMEOUT_MS)
    max_value = page.number_input.input_value()
    page.expect_value(max_value, last)
    page.enter_value(min_value)
    page.expect_value(min_value, first)
    page.enter_value(1000)
    page.expect_value(max_value, last)


def test_drag_is_monotonic_and_final_value_reaches_python(lab):
    page = TabPage(lab, "ICEExplorer")
    page.slider.press("Home")
    box = page.slider.bounding_box()
    page.slider.evaluate(
        """slider => {
          slider.history = [];
          new MutationObserver(() => slider.history.push(slider.valueAsNumber))
            .observe(slider, { attributes: true });
        }"""
    )
    page.slider.hover(position={"x": 5, "y": box["height"] / 2})
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + box["width"] + 20, box["y"] + box["height"] / 2, steps=60)
    lab.page.mouse.up()
    page.expect_value(1, page.slider.get_attribute("max"))
    history = page.slider.evaluate("slider => slider.history")
    assert len(set(history)) > 10 and history == sorted(history)


def test_linked_n_leaves_between_subtrees_selects_smaller_subtree(lab):
    page = TabPage(lab, "PruningPath")
    page.enter_value(3)
    page.expect_value(3, 1)
    page.enter_value(2)
    page.expect_value(1, 0)
    expect(page.root.locator(".tw-readout")).to_contain_text("1 leaf")
