"""Page objects for a widget and for JupyterLab, in a browser that Selenium drives."""

import ast
from pathlib import Path
from urllib.parse import quote

from jupyter_client import BlockingKernelClient
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tools.jupyter_server import TIMEOUT_SECONDS, wait_until

RECORD_ERRORS_SCRIPT = """
window.uncaughtErrors = [];
addEventListener("error", ({ message, error }) =>
  uncaughtErrors.push(`${message} ${error?.stack}`));
addEventListener("unhandledrejection", ({ reason }) =>
  uncaughtErrors.push(`${reason} ${reason?.stack}`));
"""
FIND_VISIBLE_SCRIPT = """const [parent, selector, text] = arguments;
return [...(parent ?? document).querySelectorAll(selector)]
  .filter(element => element.checkVisibility() && element.textContent.includes(text));"""
# WebKit's driver passes elements only as top-level arguments, not inside a list.
# For each chart, the number of its painted canvas pixels and of its SVG marks that have an extent.
COUNT_MARKS_SCRIPT = """return [...arguments].map(chart => {
  const pixelCounts = [...chart.querySelectorAll("canvas")].map(canvas => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).filter(Boolean).length;
  });
  const marks = [...chart.querySelectorAll("svg :is(path, rect, circle, line)")]
    .filter(mark => mark.getBoundingClientRect().width + mark.getBoundingClientRect().height > 0);
  return { name: chart.ariaLabel, pixelCounts, markCount: marks.length };
});"""
FIND_LAYOUT_ERRORS_SOURCE = (Path(__file__).parent / "find_layout_errors.js").read_text("utf-8")


def find_visible(driver, selector, text="", parent=None):
    """Return the rendered elements that match `selector` and contain `text`."""
    return driver.execute_script(FIND_VISIBLE_SCRIPT, parent, selector, text)


def wait_for_element(driver, selector, text="", parent=None):
    description = f"an element {selector!r} with text {text!r}"
    return wait_until(lambda: find_visible(driver, selector, text, parent), description)[0]


def wait_for_frames(driver):
    driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def press_keys(driver, *keys):
    """Send `keys` to whichever element has the focus."""
    ActionChains(driver).send_keys(*keys).perform()
    wait_for_frames(driver)


def pop_uncaught_errors(driver):
    """Return and clear the errors that `RECORD_ERRORS_SCRIPT` has recorded."""
    return driver.execute_script("return uncaughtErrors.splice(0)")


class SeleniumWidget:
    """The widget whose root element is `root`, operated by native mouse and keyboard events."""

    def __init__(self, driver, root):
        self.driver, self.root = driver, root
        driver.execute_script("arguments[0].scrollIntoView()", root)
        wait_until(lambda: self.readout, "the widget's readout")
        wait_for_frames(driver)

    def find_all(self, selector, text=""):
        return find_visible(self.driver, selector, text, self.root)

    def find(self, selector, text=""):
        return wait_for_element(self.driver, selector, text, self.root)

    @property
    def readout(self):
        return self.root.find_element(By.CSS_SELECTOR, ".tw-readout").get_property("textContent")

    @property
    def slider(self):
        return self.find("input[type=range]")

    @property
    def slider_value(self):
        return self.slider.get_property("valueAsNumber")

    @property
    def tab_labels(self):
        return [tab.get_property("textContent") for tab in self.find_all("[role=tab]")]

    def open_tab(self, label):
        self.click(self.find("[role=tab]", label))

    def click(self, element):
        self._move_pointer(
            ActionChains(self.driver, duration=0), element, 0.5, 0.5
        ).click().perform()
        wait_for_frames(self.driver)

    def hover(self, element, x_fraction, y_fraction):
        actions = ActionChains(self.driver, duration=0)
        self._move_pointer(actions, element, x_fraction, y_fraction).perform()
        wait_for_frames(self.driver)

    def drag(self, element, start, end):
        """Drag between two points, given as fractions of the width and height of `element`."""
        actions = ActionChains(self.driver, duration=0)
        self._move_pointer(actions, element, *start).click_and_hold()
        self._move_pointer(actions, element, (start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        self._move_pointer(actions, element, *end).release().perform()
        wait_for_frames(self.driver)

    def _move_pointer(self, actions, element, x_fraction, y_fraction):
        box = self.driver.execute_script(
            """arguments[0].scrollIntoView({ block: "nearest" });
            return arguments[0].getBoundingClientRect().toJSON();""",
            element,
        )
        x, y = box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        actions.w3c_actions.key_action.pause()
        return actions

    def focus_menu(self, label):
        menu = self.find(f"select[aria-label='{label}']")
        self.driver.execute_script("arguments[0].focus()", menu)
        return menu

    def get_menu_text(self, label):
        script = "return arguments[0].querySelector(arguments[1]).selectedOptions[0].text"
        return self.driver.execute_script(script, self.root, f"select[aria-label='{label}']")

    def count_marks(self):
        return self.driver.execute_script(COUNT_MARKS_SCRIPT, *self.find_all(".tw-chart"))

    def take_snapshot(self):
        """Return a serialisation of the visible SVG elements and canvases."""
        script = "return [...arguments].map(layer => layer.toDataURL?.() ?? layer.innerHTML).join()"
        return self.driver.execute_script(script, *self.find_all(".tw-chart > :is(svg, canvas)"))

    def find_layout_errors(self):
        script = f"return ({FIND_LAYOUT_ERRORS_SOURCE})(arguments[0])"
        return self.driver.execute_script(script, self.root)


class SeleniumLab:
    """The active notebook of `server`, which was started with the home directory `home`."""

    def __init__(self, driver, server, home):
        self.driver, self.server, self.home = driver, server, home

    def find_all(self, selector, text=""):
        return find_visible(self.driver, selector, text)

    def find(self, selector, text=""):
        return wait_for_element(self.driver, selector, text)

    def click(self, selector, text=""):
        ActionChains(self.driver, duration=0).click(self.find(selector, text)).perform()

    def open_notebook(self, path):
        """Leave the current page, stop the kernels, and open `path` in an empty workspace."""
        self.driver.get("about:blank")
        self.server.stop_kernels()
        self.driver.get(f"{self.server.url}lab/tree/{quote(path)}?reset&token={self.server.token}")
        # WebKit's driver has no preload scripts. JupyterLab starts on the load event.
        self.driver.execute_script(RECORD_ERRORS_SCRIPT)
        self.find(".jp-Toolbar-kernelName", "Python")
        self.find(".jp-Notebook-ExecutionIndicator[data-status=idle]")
        wait_until(lambda: not self.find_all("#jupyterlab-splash"), "the splash screen to close")

    def run_all(self, widget_count):
        self.click(".lm-MenuBar-itemLabel", "Run")
        self.click(".lm-Menu-itemLabel", "Run All Cells")
        self.wait_for_widgets(widget_count)
        self.find(".jp-Notebook-ExecutionIndicator[data-status=idle]")

    def wait_for_widgets(self, count):
        wait_until(lambda: len(self._find_widget_roots()) == count, f"{count} widgets")

    def _find_widget_roots(self):
        return self.driver.find_elements(By.CSS_SELECTOR, ".treewidgets")

    def get_widget(self, index):
        return SeleniumWidget(self.driver, self._find_widget_roots()[index])

    @property
    def is_dirty(self):
        return bool(self.find_all(".lm-DockPanel-tabBar .lm-mod-current.jp-mod-dirty"))

    def save(self):
        actions = ActionChains(self.driver)
        actions.key_down(Keys.CONTROL).send_keys("s").key_up(Keys.CONTROL).perform()
        wait_until(lambda: not self.is_dirty, "the notebook to be saved")

    def evaluate(self, expression):
        """Return the value, a Python literal, of `expression` in the notebook's kernel."""
        [kernel] = self.server.request_api("GET", "api/kernels").json()
        [connection_file] = self.home.rglob(f"kernel-{kernel['id']}.json")
        client = BlockingKernelClient(connection_file=str(connection_file))
        client.load_connection_file()
        try:
            reply = client.execute(
                "",
                silent=True,
                user_expressions={"value": expression},
                reply=True,
                timeout=TIMEOUT_SECONDS,
            )
        finally:
            client.stop_channels()
        value = reply["content"]["user_expressions"]["value"]
        assert value["status"] == "ok", value
        return ast.literal_eval(value["data"]["text/plain"])
