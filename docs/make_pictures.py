"""Regenerate docs/pictures from the tour in JupyterLab: `python -m docs.make_pictures`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from tools.browser import NotebookPage, launch_chromium, open_notebook
from tools.jupyter_server import run_treewidgets_lab

PICTURES_DIRECTORY = Path(__file__).parent / "pictures"
# The tour's widgets in order, each with its slider value, or None for the default.
SLIDER_VALUES = {"partition": 4, "pruning": None, "oob": 30, "boosting": 12, "ice": None}
WINDOW = {"width": 1200, "height": 900, "device_scale_factor": 1.5}


def save_screenshot(name: str, screenshot: bytes) -> None:
    """Save a PNG with a palette, which keeps the file small."""
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2).save(
        PICTURES_DIRECTORY / f"{name}.png", optimize=True
    )


def take_screenshots(lab: NotebookPage) -> None:
    lab.run_all()
    lab.page.keyboard.press("ControlOrMeta+b")
    for index, (name, slider_value) in enumerate(SLIDER_VALUES.items()):
        root = lab.get_widget(index)
        if slider_value is not None:
            slider = root.locator("input[type=range]").first
            slider.fill(str(slider_value))
            slider.blur()
        save_screenshot(name, root.screenshot())

    lab.page.keyboard.press("ControlOrMeta+b")
    lab.page.mouse.move(0, 0)
    lab.get_widget(0).scroll_into_view_if_needed()
    heading = lab.panel.get_by_role("heading", name="PartitionViewer").first
    heading.evaluate("heading => heading.scrollIntoView()")
    save_screenshot("jupyterlab", lab.page.screenshot())

    lab.page.keyboard.press("ControlOrMeta+b")
    lab.set_theme("Dark")
    root = lab.get_widget(1)
    root.get_by_role("tab", name="Cost lines").click()
    save_screenshot("pruning-costs-dark", root.screenshot())


if __name__ == "__main__":
    PICTURES_DIRECTORY.mkdir(exist_ok=True)
    with (
        TemporaryDirectory() as directory,
        sync_playwright() as playwright,
        run_treewidgets_lab(directory) as server,
        open_notebook(launch_chromium(playwright), server, "00-tour.ipynb", **WINDOW) as lab,
    ):
        take_screenshots(lab)
