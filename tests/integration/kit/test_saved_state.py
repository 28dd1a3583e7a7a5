"""What a student sets in a widget survives saving, restarts and reopening, in JupyterLab."""

import json
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from support.interactions import get_main_slider
from support.student_view import assert_no_errors
from tools.browser import TIMEOUT_MS, open_notebook
from tools.jupyter_server import make_isolated_environment, run_jupyter_server, run_treewidgets_lab

SETUP_SOURCE = """
import os
import time
import ipywidgets
import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
import treewidgets as tw

x = np.arange(40.0)
y = x % 7 + x
os.environ.get("OMP_WAIT_POLICY")
"""
STEPPER_SOURCE = "tw.BoostingStepper(x, y, model=GradientBoostingRegressor(n_estimators=9))"
BOX_SOURCE = "ipywidgets.VBox([ipywidgets.IntSlider(), tw.PartitionViewer(x, y, n_splits=1)])"


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(source) for source in (SETUP_SOURCE, *sources)]
    kernel = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def server(directory):
    with run_treewidgets_lab(directory) as server:
        yield server


def get_dirty_mark(lab):
    return lab.page.locator(".lm-DockPanel-tabBar .lm-mod-current.jp-mod-dirty")


def expect_sliders(lab, values):
    expect(lab.widgets).to_have_count(len(values), timeout=TIMEOUT_MS)
    for index, value in enumerate(values):
        expect(get_main_slider(lab.get_widget(index))).to_have_value(str(value))
    assert "model not found" not in lab.panel.text_content()


def advance_sliders_and_save(lab):
    """Move each slider by one step, and check that each move marks the notebook as unsaved."""
    for index in range(lab.widgets.count()):
        lab.save()
        expect(get_dirty_mark(lab)).to_have_count(0)
        get_main_slider(lab.get_widget(index)).press("ArrowRight")
        expect(get_dirty_mark(lab)).to_have_count(1)
    lab.save()


def save_as(lab, name):
    lab.click_menu("File", "Save Notebook As…")
    lab.page.locator(".jp-Dialog input").fill(name)
    with lab.page.expect_response(
        lambda response: response.request.method == "PUT" and name in response.url
    ):
        lab.page.keyboard.press("Enter")


def test_state_survives_two_restarts_reopening_and_save_as(browser, server, directory):
    write_notebook(directory / "work.ipynb", STEPPER_SOURCE, BOX_SOURCE)
    with open_notebook(browser, server, "work.ipynb") as lab:
        expect(get_dirty_mark(lab)).to_have_count(0)
        lab.run_all()
        expect_sliders(lab, [0, 1])
        stepper = lab.get_widget(0)
        stepper.get_by_label("Depth").select_option(label="1")
        expect(stepper).to_contain_text("depth 1", timeout=TIMEOUT_MS)
        advance_sliders_and_save(lab)
        for _ in range(2):
            lab.restart_kernel()
            advance_sliders_and_save(lab)
        lab.reopen_with_new_kernel(server)
        expect_sliders(lab, [3, 4])
        expect(get_dirty_mark(lab)).to_have_count(0)
        expect(stepper).to_contain_text("depth 1")
        expect(stepper.get_by_text("Not connected to Python")).to_be_visible()
        expect(stepper.get_by_label("Depth")).to_be_hidden()
        icon = "root => getComputedStyle(root.parentElement, '::before').display"
        assert stepper.evaluate(icon) == "none"

        advance_sliders_and_save(lab)
        stepper.get_by_role("tab", name="Slow motion").click()
        stepper.get_by_role("button", name="3. Shrink").click()
        save_as(lab, "copy.ipynb")
        lab.reopen_with_new_kernel(server, "copy.ipynb")
        expect_sliders(lab, [4, 5])
        expect(stepper.get_by_role("button", name="3. Shrink", pressed=True)).to_be_visible()

        # The original has no unsaved changes, so it closes without a dialog.
        save_as(lab, "second.ipynb")
        tabs = lab.page.locator(".lm-DockPanel-tabBar .lm-TabBar-tabLabel")
        expect(tabs.filter(has_text=".ipynb")).to_have_text(["second.ipynb"], timeout=TIMEOUT_MS)
        assert_no_errors(lab)


def test_rerun_copy_escape_and_busy_kernel(browser, server, directory):
    path = directory / "rerun.ipynb"
    write_notebook(path, STEPPER_SOURCE, "")
    with open_notebook(browser, server, path.name) as lab:
        lab.run_all()
        expect(lab.panel).to_contain_text("'PASSIVE'")
        lab.save()
        first_size = path.stat().st_size
        keyboard, prompt = lab.page.keyboard, lab.panel.locator(".jp-InputPrompt").nth(1)
        get_main_slider(lab.get_widget(0)).press("Escape")
        for _ in range(5):
            keyboard.press("ControlOrMeta+Enter")
        expect(prompt).to_have_text("[7]:", timeout=TIMEOUT_MS)
        expect_sliders(lab, [0])
        lab.save()
        assert path.stat().st_size < 1.01 * first_size

        # These shortcuts copy and paste the cell only if Escape has left the widget.
        for key in ("Escape", "c", "v"):
            get_main_slider(lab.get_widget(0)).press(key) if key == "Escape" else keyboard.press(
                key
            )
        expect_sliders(lab, [0, 0])
        get_main_slider(lab.get_widget(0)).press("ControlOrMeta+Enter")
        expect(prompt).to_have_text("[8]:", timeout=TIMEOUT_MS)

        # The pasted output's widget has outlived its cell, and can still refit.
        last_editor = lab.panel.locator(".cm-content").last
        last_editor.fill("time.sleep(600)")
        last_editor.press("ControlOrMeta+Enter")
        pasted = lab.get_widget(1)
        menu = pasted.get_by_label("Depth")
        menu.focus()
        menu.select_option(label="2")
        expect(pasted).to_contain_text("Waiting for Python", timeout=TIMEOUT_MS)
        expect(menu).to_be_focused()
        lab.click_menu("Kernel", "Interrupt Kernel")
        expect(pasted).to_contain_text("depth 2", timeout=TIMEOUT_MS)
        expect(lab.get_widget(0)).to_contain_text("depth 3")


@pytest.mark.slow
def test_deleted_cell_is_restored_with_its_state_after_another_cell_runs(
    browser, server, directory
):
    # The output is not a cell's result, which IPython's `_` would keep alive.
    write_notebook(
        directory / "undo.ipynb", f"display({STEPPER_SOURCE})", "import gc; gc.collect()"
    )
    with open_notebook(browser, server, "undo.ipynb") as lab:
        lab.run_all()
        keyboard, prompts = lab.page.keyboard, lab.panel.locator(".jp-InputPrompt")
        # Delete and undo, then cut and paste.
        for value, (remove_keys, restore_key) in enumerate([("dd", "z"), ("x", "v")], start=1):
            slider = get_main_slider(lab.get_widget(0))
            slider.press("ArrowRight")
            slider.press("Escape")
            keyboard.type(remove_keys)
            expect(lab.widgets).to_have_count(0)
            keyboard.press("ControlOrMeta+Enter")
            expect(prompts.last).to_have_text(f"[{3 + value}]:", timeout=TIMEOUT_MS)
            keyboard.press(restore_key)
            expect_sliders(lab, [value])
        lab.get_widget(0).get_by_label("Depth").select_option(label="1")
        expect(lab.get_widget(0)).to_contain_text("depth 1", timeout=TIMEOUT_MS)


@pytest.mark.slow
def test_plain_jupyterlab_saves_state_and_shows_picture_without_it(browser, tmp_path):
    write_notebook(tmp_path / "thesis.ipynb", STEPPER_SOURCE)
    command = [sys.executable, "-m", "jupyterlab", "--allow-root"]
    environment = make_isolated_environment(tmp_path)
    with (
        run_jupyter_server(command, env=environment, cwd=tmp_path) as server,
        open_notebook(browser, server, "thesis.ipynb") as lab,
    ):
        lab.run_all()
        expect_sliders(lab, [0])
        advance_sliders_and_save(lab)
        lab.reopen_with_new_kernel(server)
        expect_sliders(lab, [1])

        notebook = json.loads((tmp_path / "thesis.ipynb").read_bytes())
        del notebook["metadata"]["widgets"]
        notebook["cells"][1]["metadata"]["trusted"] = True
        # Saving through the server signs the notebook, so that it is trusted.
        response = lab.page.request.put(
            f"{server.url}api/contents/stripped.ipynb?token={server.token}",
            data={"type": "notebook", "content": notebook},
        )
        assert response.ok
        lab.reopen_with_new_kernel(server, "stripped.ipynb")
        expect(lab.panel.locator(".tw-output img")).to_be_visible(timeout=TIMEOUT_MS)
        assert "model not found" not in lab.panel.text_content()
