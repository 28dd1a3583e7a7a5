"""Assertions and actions on a student's JupyterLab, served locally, on Binder or on a hub."""

import re

from playwright.sync_api import expect

from support.interactions import move_every_widget
from tools.browser import TIMEOUT_MS

INSTRUCTOR_PANELS = ["Formgrader", "Course List", "Create Assignment"]
# Uncaught errors in the host's own code, such as Notebook 7.7's settings, that users never see.
HOST_ERROR_PATTERN = re.compile(r"TypeError.*\n.*/(notebook|jlab)_core\.")


def run_tour(lab):
    """Run the tour, move every widget, and return the sliders' values."""
    lab.run_all()
    slider_values = move_every_widget(lab.widgets)
    assert_no_errors(lab)
    return slider_values


def assert_no_errors(lab):
    error_selector = (
        ".jp-Dialog, .Toastify__toast, [data-mime-type='application/vnd.jupyter.stderr']"
    )
    visible_errors = lab.page.locator(error_selector).all_text_contents()
    assert not visible_errors, visible_errors
    uncaught_errors = [error for error in lab.tab.errors if not HOST_ERROR_PATTERN.match(error)]
    assert not uncaught_errors, uncaught_errors
    assert not lab.tab.external_requests, lab.tab.external_requests


def list_interface_labels(lab):
    """Return the labels of the commands, menus and sidebar tabs, joined into one string."""
    lab.page.keyboard.press("ControlOrMeta+Shift+C")
    palette = lab.page.locator("#modal-command-palette")
    expect(palette).to_contain_text("Run All Cells", timeout=TIMEOUT_MS)
    labels = [palette.text_content(), lab.page.locator(".lm-MenuBar").text_content()]
    lab.page.keyboard.press("Escape")
    labels += [tab.get_attribute("title") for tab in lab.page.locator(".jp-SideBar li").all()]
    return " ".join(labels)


def assert_student_view(lab, *, exchange=False):
    """Assert that nbgrader shows only Validate and, with `exchange`, the Nbgrader menu."""
    labels = list_interface_labels(lab)
    assert [panel for panel in INSTRUCTOR_PANELS if panel.lower() in labels.lower()] == []
    assert ("Nbgrader" in labels) == exchange
    expect(lab.panel.get_by_role("button", name="Validate")).to_be_visible()


def click_validate(lab):
    """Click Validate, and return the text of its dialog."""
    lab.panel.get_by_role("button", name="Validate").click()
    dialog = lab.page.locator(".jp-Dialog")
    dialog.locator("[aria-busy=false]").wait_for()
    message = dialog.inner_text()
    dialog.get_by_role("button").last.click()
    return message
