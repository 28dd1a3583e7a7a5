"""A page object for a widget in a browser, connected to Python without Jupyter, or exported."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
from axe_playwright_python.sync_playwright import Axe
from PIL import Image

SCRIPT_DIRECTORY = Path(__file__).parent
BLANK_PAGE = """<!doctype html><html lang="en" style="color-scheme: light dark; background: Canvas">
<title>Widget</title><body style="margin: 16px"><main></main>"""
WAIT_UNTIL_IDLE_SCRIPT = """async () => {
  for (let frames = 0; window.bridge?.hasUnsavedState(); frames++) {
    if (frames > 120) throw new Error("A trait change was not sent to Python within 120 frames.");
    await new Promise(requestAnimationFrame);
  }
  await window.bridge?.waitForReplies();
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  await window.bridge?.waitForReplies();
}"""


def _read_script(name):
    return (SCRIPT_DIRECTORY / name).read_text(encoding="utf-8")


def _encode_buffers(buffers):
    return [base64.b64encode(buffer).decode() for buffer in buffers or []]


class WidgetPage:
    """A browser page that displays a widget.

    `errors` collects exceptions, console errors, network requests, and non-finite coordinates
    passed to a canvas.
    """

    def __init__(self, browser, *, width=1000, dark=False, **context_options):
        self.page = browser.new_page(
            viewport={"width": width, "height": 900},
            color_scheme="dark" if dark else "light",
            **context_options,
        )
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.page.on("console", self._record_console_error)
        self.page.route(re.compile("^https?:"), self._block_request)
        # `connect` reuses the current window, whereas `open` navigates to a new one.
        canvas_check = _read_script("check_canvas_calls.js")
        self.page.evaluate(canvas_check)
        self.page.add_init_script(canvas_check)
        self.root = self.page.locator(".treewidgets").first
        self.slider = self.root.locator("input[type=range]").first

    def _record_console_error(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def _block_request(self, route):
        self.errors.append(f"requested {route.request.url}")
        route.abort()

    def open(self, path):
        """Open a file written by `save_html`."""
        self.page.goto(Path(path).as_uri())
        self.root.wait_for()
        return self.wait_until_idle()

    def connect(self, widget, *, hidden=False):
        """Display `widget`, and relay its messages in both directions as a kernel would."""
        replies = None

        def send_to_browser(message, buffers=None):
            # The JSON round trip rejects any message that a kernel could not send.
            message = json.loads(json.dumps(message, allow_nan=False))
            message["buffers"] = _encode_buffers(buffers)
            if replies is not None:
                replies.append(message)
            elif not self.page.is_closed():
                self.page.evaluate("message => bridge.receiveMessages([message])", message)

        def send_to_python(message):
            nonlocal replies
            replies = sent = []
            try:
                widget._handle_msg({"content": {"data": message}, "buffers": []})
            finally:
                replies = None
            return sent

        widget._send = send_to_browser
        self.page.expose_function("sendToPython", send_to_python)
        self.page.set_content(BLANK_PAGE)
        state = widget.get_state()
        initial_message = {
            "buffers": _encode_buffers([state.pop("_data")]),
            "state": json.loads(json.dumps(state)),
        }
        self.page.evaluate(_read_script("bridge.js"), initial_message)
        return self.add_view(hidden=hidden)

    def add_view(self, *, hidden=False):
        self.page.evaluate("options => bridge.addView(options)", {"hidden": hidden})
        return self.wait_until_idle()

    def wait_until_idle(self):
        """Wait until Python has replied to every message and the widget is redrawn."""
        self.page.evaluate(WAIT_UNTIL_IDLE_SCRIPT)
        return self

    @property
    def readout(self):
        """The sentence that summarises the widget's state."""
        return self.root.locator(".tw-readout").text_content()

    @property
    def status(self):
        """The progress or error message of the last call to Python."""
        return self.root.locator("> [role=alert]").text_content()

    def iterate_tabs(self):
        """Open each tab in turn, and yield its label."""
        for label in self.root.get_by_role("tab").all_text_contents():
            self.open_tab(label)
            yield label

    def set_slider(self, value):
        """Set the main slider to `value`."""
        self.slider.fill(str(value))
        return self.wait_until_idle()

    def open_tab(self, label):
        self.root.get_by_role("tab", name=label).click()
        return self.wait_until_idle()

    def click_button(self, label):
        self.root.get_by_role("button", name=label).click()
        return self.wait_until_idle()

    def select_option(self, label, text):
        self.root.get_by_role("combobox", name=label, exact=True).select_option(label=text)
        return self.wait_until_idle()

    def set_appearance(self, *, width=None, dark=None):
        """Change the viewport's width or the colour scheme, without reloading."""
        if width is not None:
            self.page.set_viewport_size({"width": width, "height": 900})
        if dark is not None:
            self.page.emulate_media(color_scheme="dark" if dark else "light")
        return self.wait_until_idle().wait_until_idle()

    def get_line_vertices(self, name):
        """Return the vertices of the visible line with `data-name` `name`, as rows of x and y."""
        path = self.root.locator(f"[role=tabpanel]:not([hidden]) [data-name='{name}']")
        if not self.root.get_by_role("tabpanel").count():
            path = self.root.locator(f"[data-name='{name}']")
        vertices = []
        for command, first, second in re.findall(
            r"([MLHV])([-\d.]+)(?:,([-\d.]+))?", path.get_attribute("d")
        ):
            if command == "V":
                vertices[-1][1] = float(first)
            else:
                vertices.append([float(first), float(second) if second else vertices[-1][1]])
        return np.array(vertices)

    def find_layout_errors(self):
        """Return descriptions of overflow, and of text that is small, clipped or overlapping."""
        return self.root.evaluate(_read_script("find_layout_errors.js"))

    def find_accessibility_violations(self):
        """Return the violations that axe-core rates serious or critical."""
        violations = Axe().run(self.page, context=[".treewidgets"]).response["violations"]
        return [
            f"{violation['id']}: {node['html']}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]

    def save_screenshot_grid(self, path):
        """Save one image of the widget in both themes and at two widths."""
        screenshots = {}
        for row, dark in enumerate([False, True]):
            for left, width in [(0, 1000), (1000, 480)]:
                self.set_appearance(width=width, dark=dark)
                screenshots[row, left] = Image.open(io.BytesIO(self.root.screenshot(scale="css")))
        height = max(screenshot.height for screenshot in screenshots.values()) + 16
        grid = Image.new("RGB", (1480, 2 * height), "grey")
        for (row, left), screenshot in screenshots.items():
            grid.paste(screenshot, (left, row * height))
        grid.save(path)
        return self.set_appearance(width=1000, dark=False)


def assert_drawn_to_scale(pixels, values, tolerance=0.05):
    """Assert that `pixels` is a non-constant linear function of `values`."""
    values = np.asarray(values, dtype=float)
    values = values - values.mean()
    slope, intercept = np.polyfit(values, pixels, 1)
    assert abs(slope) * np.ptp(values) > 1, "the values are drawn within one pixel"
    np.testing.assert_allclose(pixels, slope * values + intercept, atol=tolerance)
