"""Run, save and reopen the tour in two sessions of the installed `treewidgets lab`, offline."""

import base64
import json
from types import SimpleNamespace

import nbformat
import pytest
from nbconvert import LatexExporter
from playwright.sync_api import expect

from support.commands import TOUR
from support.interactions import get_main_slider, move_every_widget
from support.student_view import (
    assert_no_errors,
    assert_student_view,
    run_tour,
)
from tools.browser import TIMEOUT_MS, open_notebook
from tools.jupyter_server import run_treewidgets_lab

WIDGET_STATE_MIME_TYPE = "application/vnd.jupyter.widget-state+json"
WIDGET_CLASS_NAMES = {
    "PartitionViewer",
    "PruningPath",
    "OOBCurve",
    "BoostingStepper",
    "ICEExplorer",
}


@pytest.fixture(scope="module")
def first_session(browser, tmp_path_factory):
    """The state left by running the tour, saving it and shutting JupyterLab down."""
    home = tmp_path_factory.mktemp("home")
    course_directory = home / "cours d'été"
    with (
        run_treewidgets_lab(course_directory, home=home) as server,
        open_notebook(browser, server) as lab,
    ):
        assert_student_view(lab)
        slider_values = run_tour(lab)
        slider_values[0] = rerun_cell_from_slider(lab)
        lab.save()
    assert "Traceback" not in server.log
    notebook = nbformat.read(course_directory / TOUR, as_version=4)
    return SimpleNamespace(
        home=home, course_directory=course_directory, slider_values=slider_values, notebook=notebook
    )


def rerun_cell_from_slider(lab):
    """Press Shift+Enter on the first widget's slider, and return the new widget's slider value."""
    prompt = lab.panel.locator(".jp-CodeCell:has(.treewidgets) .jp-InputPrompt").first
    old_prompt = prompt.text_content()
    get_main_slider(lab.get_widget(0)).click()
    lab.page.keyboard.press("Shift+Enter")
    cell = lab.panel.locator(".jp-CodeCell", has=lab.page.get_by_text(old_prompt, exact=True))
    expect(cell).to_have_count(0, timeout=TIMEOUT_MS)
    expect(lab.panel.get_by_text("[*]:")).to_have_count(0, timeout=TIMEOUT_MS)
    prompt.wait_for()
    return get_main_slider(lab.get_widget(0)).input_value()


@pytest.fixture(scope="module")
def second_server(first_session):
    with run_treewidgets_lab(first_session.course_directory, home=first_session.home) as server:
        yield server


def read_slider_values(lab, n_widgets):
    expect(lab.widgets).to_have_count(n_widgets, timeout=TIMEOUT_MS)
    return [get_main_slider(lab.get_widget(index)).input_value() for index in range(n_widgets)]


def get_widget_images(notebook):
    bundles = (
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    )
    return [
        data["image/png"]
        for data in bundles
        if any("widget-view" in mime_type for mime_type in data)
    ]


def test_saved_tour_contains_each_displayed_widget_and_no_replaced_one(first_session):
    saved_models = first_session.notebook.metadata.widgets[WIDGET_STATE_MIME_TYPE].state.values()
    class_paths = [
        model.state._anywidget_id for model in saved_models if "_anywidget_id" in model.state
    ]
    assert {class_path.rpartition(".")[2] for class_path in class_paths} >= WIDGET_CLASS_NAMES
    assert len(class_paths) == len(first_session.slider_values)


def test_reopening_with_new_kernel_restores_widget_state(browser, first_session, second_server):
    with open_notebook(browser, second_server, TOUR) as lab:
        saved_values = first_session.slider_values
        assert read_slider_values(lab, len(saved_values)) == saved_values
        moved_values = move_every_widget(lab.widgets)
        assert "model not found" not in lab.panel.text_content()
        assert_no_errors(lab)
        lab.save()
        lab.reopen_with_new_kernel(second_server)
        assert read_slider_values(lab, len(moved_values)) == moved_values


def test_untrusted_notebook_shows_static_images(browser, first_session, second_server):
    untrusted = json.loads((first_session.course_directory / TOUR).read_bytes())
    untrusted["metadata"]["title"] = "Changed after signing"
    (first_session.course_directory / "untrusted.ipynb").write_text(json.dumps(untrusted))
    with open_notebook(browser, second_server, "untrusted.ipynb") as lab:
        for image in get_widget_images(first_session.notebook):
            base64_suffix = image.strip()[-60:]
            lab.panel.locator(f"img[src*='{base64_suffix}']").first.wait_for(state="attached")
        expect(lab.widgets).to_have_count(0)


def test_latex_export_includes_static_images(first_session):
    """PDF export goes through LaTeX. Only code cells are exported, since Markdown needs pandoc."""
    cells = [cell for cell in first_session.notebook.cells if cell.cell_type == "code"]
    exporter = LatexExporter(exclude_input=True)
    latex, resources = exporter.from_notebook_node(nbformat.v4.new_notebook(cells=cells))
    included = [content for name, content in resources["outputs"].items() if name in latex]
    images = get_widget_images(first_session.notebook)
    assert len(images) >= len(WIDGET_CLASS_NAMES)
    assert all(base64.b64decode(image) in included for image in images)
