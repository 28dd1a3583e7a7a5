"""Time the default widgets in JupyterLab: the first paint, and each move of a control."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import Locator, sync_playwright

from benchmarks.timing import Measurement
from tools.browser import NotebookPage, launch_chromium, open_notebook
from tools.jupyter_server import run_treewidgets_lab

BENCHMARK_DIRECTORY = Path(__file__).parent
BASELINE_MOVE_COUNT = 3
SETUP_CELL = f"""
import sys; sys.path.insert(0, {str(BENCHMARK_DIRECTORY.parent)!r})
import treewidgets as tw
from benchmarks import interact_recipes

def load_table(name, target):
    data = tw.load_dataset(name)
    return data.drop(columns=target), data[target]

tables = {{"Boston": load_table("boston", "medv"), "cps1988": load_table("cps1988", "wage")}}
"""
CHART_SELECTOR, IMAGE_SELECTOR = ".treewidgets .tw-chart", ".jp-RenderedImage img"
MEASURE_MOVES_SCRIPT = "(control, isDrag) => stopwatch.measureMoves(control, isDrag)"
CONTROL_SELECTOR = (
    ".tw-control:not(.tw-needs-kernel, .tw-needs-kernel *) :is(input, select):visible"
)


def measure_widgets(
    widgets: list[str], tables: list[str], density: int = 1
) -> Iterator[Measurement]:
    with TemporaryDirectory() as directory, sync_playwright() as playwright:
        kernel = {"name": "python3", "display_name": "Python 3"}
        cells = [nbformat.v4.new_code_cell(SETUP_CELL)]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, Path(directory, "bench.ipynb"))
        with (
            run_treewidgets_lab(directory) as server,
            open_notebook(
                launch_chromium(playwright), server, "bench.ipynb", device_scale_factor=density
            ) as lab,
        ):
            lab.run_all()
            lab.page.evaluate((BENCHMARK_DIRECTORY / "stopwatch.js").read_text(encoding="utf-8"))
            for widget in widgets:
                run_cell(
                    lab, f"tw.{widget}(*(part[:30] for part in tables['Boston']))", CHART_SELECTOR
                )
                for table in tables:
                    name = table if density == 1 else f"{table}, {density}x screen"
                    interact_seconds = measure_interact_move(lab, widget, table)
                    seconds = run_cell(lab, f"tw.{widget}(*tables[{table!r}])", CHART_SELECTOR)
                    yield Measurement(f"{widget}, cell run to drawn", name, seconds)
                    for control, times in measure_controls(lab.get_widget(0)):
                        case = f"{name}; slowest {max(times) * 1000:.0f} ms"
                        baseline = (
                            ("interact", interact_seconds) if control.startswith("main") else ()
                        )
                        yield Measurement(
                            f"{widget}, {control}", case, median(times), None, *baseline
                        )


def measure_key_press(lab: NotebookPage, target: Locator, keys: str, selector: str) -> float:
    lab.page.evaluate("args => stopwatch.startOnKey(...args)", [keys.rpartition("+")[2], selector])
    target.press(keys)
    seconds = lab.page.evaluate("stopwatch.seconds")
    lab.wait_until_idle()
    return seconds


def run_cell(lab: NotebookPage, code: str, selector: str) -> float:
    editor = lab.panel.locator(".jp-CodeCell .cm-content").first
    editor.click()
    editor.press("ControlOrMeta+a")
    lab.page.keyboard.insert_text(code)
    return measure_key_press(lab, editor, "ControlOrMeta+Enter", selector)


def measure_interact_move(lab: NotebookPage, widget: str, table: str) -> float:
    run_cell(lab, f"interact_recipes.show_recipe({widget!r}, *tables[{table!r}])", IMAGE_SELECTOR)
    handle = lab.panel.locator(".noUi-handle")
    return median(
        measure_key_press(lab, handle, "ArrowRight", IMAGE_SELECTOR)
        for _ in range(BASELINE_MOVE_COUNT)
    )


def measure_controls(root: Locator) -> Iterator[tuple[str, list[float]]]:
    """Time each control that needs no kernel, and the pointer on each chart, in every tab."""
    main = root.locator("input[type=range]").first
    main_label = main.get_attribute("aria-label")
    yield "main slider, by key", main.evaluate(MEASURE_MOVES_SCRIPT, False)
    for tab in root.get_by_role("tab").all():
        tab.click()
        yield f"main slider in {tab.text_content()}", main.evaluate(MEASURE_MOVES_SCRIPT, True)
        for control in root.locator(CONTROL_SELECTOR).element_handles():
            if (label := control.get_attribute("aria-label")) != main_label:
                # ICEExplorer's row applies only on release.
                yield (
                    f'"{label}" in {tab.text_content()}',
                    control.evaluate(MEASURE_MOVES_SCRIPT, label != "Row"),
                )
        for number, chart in enumerate(root.locator(".tw-chart[role=img]:visible").all(), 1):
            yield f"mouse on chart {number} in {tab.text_content()}", measure_pointer_sweep(chart)


def measure_pointer_sweep(chart: Locator) -> list[float]:
    """Time a drag, or a hover if `chart` has no drag. In ICEExplorer, this leaves rows selected."""
    box, mouse = chart.bounding_box(), chart.page.mouse
    chart.hover(position={"x": 0.2 * box["width"], "y": 0.2 * box["height"]})
    mouse.down()
    times = chart.evaluate("chart => stopwatch.measureSweep(chart)")
    mouse.move(box["x"], box["y"] - 5)
    mouse.up()
    return times
