"""Drive Chromium, and a Jupyter notebook page in it, with Playwright.

```py
with run_treewidgets_lab(directory) as server, open_notebook(browser, server) as lab:
    lab.run_all()
    lab.get_widget(0).screenshot(path="partition.png")
```
"""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from playwright.sync_api import Page, expect

from tools.jupyter_server import TIMEOUT_SECONDS

TIMEOUT_MS = TIMEOUT_SECONDS * 1000


def find_chromium():
    """Return the path of a Chromium on PATH, or None."""
    executables = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    return next(filter(None, executables), None)


def launch_chromium(playwright):
    """Launch headless Chromium, preferring one on PATH to Playwright's own."""
    return playwright.chromium.launch(executable_path=find_chromium())


@dataclass
class BrowserTab:
    """A page, the external URLs that it was blocked from loading, and its uncaught errors."""

    page: Page
    external_requests: list = field(default_factory=list)
    errors: list = field(default_factory=list)


@contextmanager
def open_offline_tab(browser, *, width=1400, height=1000, **context_options):
    """Yield a `BrowserTab` in a new context that blocks every request except to localhost."""
    context = browser.new_context(viewport={"width": width, "height": height}, **context_options)
    context.set_default_timeout(TIMEOUT_MS)
    tab = BrowserTab(context.new_page())

    def is_external(url):
        return urlsplit(url).hostname not in (None, "localhost", "127.0.0.1")

    def block_request(route):
        tab.external_requests.append(route.request.url)
        route.abort()

    context.route(is_external, block_request)
    tab.page.on("pageerror", lambda error: tab.errors.append(error.stack or str(error)))
    try:
        yield tab
    finally:
        context.close()


class NotebookPage:
    """Page object for the active notebook in JupyterLab or Notebook 7."""

    def __init__(self, tab):
        self.tab = tab
        self.page = tab.page
        self.panel = self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        # Wait for the kernel's name first: the status is also "idle" before a kernel exists.
        kernel_name = self.page.locator(".jp-Toolbar-kernelName", has_text="Python")
        kernel_name.first.wait_for(state="attached")
        self.wait_until_idle()

    def wait_until_idle(self):
        self.panel.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()

    def reopen_with_new_kernel(self, server, path=None):
        """Leave the page without saving, stop the kernels, and open `path` or the same notebook."""
        url = f"{server.url}lab/tree/{quote(path)}" if path else self.page.url.partition("?")[0]
        self.page.goto("about:blank")
        server.stop_kernels()
        self.page.goto(f"{url}?reset")
        self.wait_for_kernel()

    def restart_kernel(self):
        self.click_menu("Kernel", "Restart Kernel…")
        with self.page.expect_response(lambda response: "/restart" in response.url):
            self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.wait_until_idle()

    def click_menu(self, *labels):
        self.page.locator(".lm-MenuBar").get_by_text(labels[0], exact=True).click()
        for label in labels[1:]:
            self.page.locator(".lm-Menu").get_by_text(label, exact=True).click()

    def run_all(self):
        """Run every cell, and fail if one raised."""
        self.click_menu("Run", "Run All Cells")
        prompts = self.panel.locator(".jp-CodeCell .jp-InputPrompt")
        expect(prompts.filter(has_not_text="[ ]").first).to_be_attached(timeout=TIMEOUT_MS)
        expect(prompts.filter(has_text="*")).to_have_count(0, timeout=TIMEOUT_MS)
        self.wait_until_idle()
        tracebacks = self.panel.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        failures = [text for text in tracebacks.all_text_contents() if "Traceback" in text]
        assert not failures, failures

    @property
    def widgets(self):
        return self.panel.locator(".treewidgets")

    def get_widget(self, index):
        """Scroll the widget at `index` into view, and return its root element."""
        root = self.widgets.nth(index)
        root.evaluate("root => root.scrollIntoView({block: 'center'})")
        root.locator("input[type=range]").first.wait_for()
        return root

    def set_theme(self, theme):
        """Switch JupyterLab's theme to "Light" or "Dark"."""
        self.click_menu("Settings", "Theme", f"JupyterLab {theme}")
        themed_body = self.page.locator(f"body[data-jp-theme-name='JupyterLab {theme}']")
        themed_body.wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def save(self):
        with self.page.expect_response(
            lambda response: response.request.method == "PUT" and "/api/contents/" in response.url
        ):
            self.page.keyboard.press("ControlOrMeta+s")


@contextmanager
def open_notebook(browser, server, path=None, **tab_options):
    """Yield a `NotebookPage` for `path` in an empty workspace, or for the server's default URL."""
    url_path = f"lab/tree/{quote(path)}?reset&" if path else "?"
    with open_offline_tab(browser, **tab_options) as tab:
        tab.page.goto(f"{server.url}{url_path}token={server.token}")
        yield NotebookPage(tab)
