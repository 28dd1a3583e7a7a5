"""Tests of the widgets in hosts other than JupyterLab: Notebook 7 and marimo."""

import shutil
import sys

import pytest
from playwright.sync_api import expect

from support.commands import ROOT, TOUR
from support.interactions import get_main_slider, move_by_keyboard, move_every_widget
from support.student_view import run_tour
from tools.browser import TIMEOUT_MS, NotebookPage, open_offline_tab
from tools.jupyter_server import (
    find_free_port,
    make_isolated_environment,
    run_jupyter_server,
    run_server,
)

pytestmark = pytest.mark.slow

MARIMO_APP = """
import marimo

app = marimo.App(width="medium")

@app.cell
def _():
    import marimo as mo
    import treewidgets as tw

    boston = tw.load_dataset("boston")
    X, y = boston.drop(columns="medv"), boston["medv"]
    viewer = mo.ui.anywidget(tw.PartitionViewer(X[["lstat", "rm"]], y))
    mo.vstack([viewer, tw.PruningPath(X, y), tw.OOBCurve(X, y), tw.BoostingStepper(X, y)])
    return X, mo, tw, viewer, y

@app.cell
def _(X, tw, y):
    tw.ICEExplorer(X, y)

@app.cell
def _(mo, viewer):
    mo.md(f"Python sees {viewer.n_splits} splits.")

@app.cell
def _(mo, viewer):
    button = mo.ui.button(label="Seven", on_click=lambda _: setattr(viewer.widget, "n_splits", 7))
    button
"""


def test_tour_runs_in_notebook_7(browser, tmp_path):
    shutil.copy(ROOT / "course" / TOUR, tmp_path)
    command = [sys.executable, "-m", "notebook", "--allow-root"]
    with (
        run_jupyter_server(
            command, env=make_isolated_environment(tmp_path), cwd=tmp_path
        ) as server,
        open_offline_tab(browser) as tab,
    ):
        tab.page.goto(f"{server.url}notebooks/{TOUR}?token={server.token}")
        run_tour(NotebookPage(tab))


def test_widgets_sync_both_ways_in_marimo(browser, tmp_path):
    (tmp_path / "app.py").write_text(MARIMO_APP)
    url = f"http://127.0.0.1:{(port := find_free_port())}/"
    command = [sys.executable, "-m", "marimo", "run", "app.py", "--headless", f"--port={port}"]
    env = make_isolated_environment(tmp_path) | {"MARIMO_SERVER_SKIP_UPDATE_CHECK": "1"}
    with run_server(command, url, env=env, cwd=tmp_path), open_offline_tab(browser) as tab:
        tab.page.goto(url)
        widgets = tab.page.locator(".treewidgets")
        move_every_widget(widgets)
        slider_value = move_by_keyboard(widgets.first)
        tab.page.get_by_text(f"Python sees {slider_value} splits.").wait_for()
        tab.page.get_by_role("button", name="Seven").click()
        expect(get_main_slider(widgets.first)).to_have_value("7", timeout=TIMEOUT_MS)
        assert tab.errors == []
