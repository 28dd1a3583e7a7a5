"""Publish an instructor's edited lectures, and test the site in a browser."""

import json
import os
import shutil
import sys

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect

from support.commands import (
    ROOT,
    TOUR,
    make_code_cell,
    make_markdown_cell,
    read_files,
    run_treewidgets,
    write_notebook,
)
from support.interactions import get_main_slider, move_by_keyboard, move_every_widget
from support.leaks import find_leaks
from tools.browser import open_offline_tab
from tools.jupyter_server import find_free_port, run_server
from treewidgets.widgets.html_export import read_bundle

TITLE = "Trees <b>&</b> forests"
PAGE_FILENAME = "1 élagage #2.html"
MARKDOWN = r"""# Pruning

It costs \$5 and `$x$`, see [the tour](00-tour.ipynb), [below](#Other-widgets),
[the data](data%20é%20%231.csv) and [the answers](../answers.txt).
$\newcommand{\loss}{\mathrm{RSS}}$

![A tree](tree%20one.png)

## Mathematics

$$\loss(T) = \sum_{i=1}^{n} \big(y_i - \hat y_i\big)^2 \quad x < s$$

<details><summary>Answer</summary>

It is **exactly** $\frac{1}{2}$.

</details>
"""
CELLS = [
    make_markdown_cell(MARKDOWN),
    make_code_cell("import sys; print('<i>plain</i>'); print('a warning', file=sys.stderr)"),
    make_code_cell("import tqdm\nfor _ in tqdm.trange(3, file=sys.stdout, leave=False): pass"),
    make_code_cell("print('private note')", metadata={"tags": ["remove-cell"]}),
    make_code_cell("import treewidgets as tw\nboston = tw.load_dataset('boston')\nboston.head(2)"),
    make_markdown_cell("## Our widget"),
    make_code_cell(
        "viewer = tw.PartitionViewer(boston[['lstat']], boston['medv'], n_splits=2)\nviewer"
    ),
    make_code_cell("viewer.n_splits = 4\nimport ipywidgets\nipywidgets.VBox([viewer])"),
    make_markdown_cell("## Other widgets"),
    make_code_cell("ipywidgets.interact(lambda depth=3: print('leaves:', 2**depth));"),
    make_code_cell(
        "closed = ipywidgets.Button(description='Closed'); display(closed); closed.close()"
    ),
    make_code_cell(
        "import anywidget\n"
        "class Foreign(anywidget.AnyWidget):\n"
        "    _esm = 'import \"https://example.invalid/library.js\"'\n"
        "Foreign()"
    ),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("publish")
    lectures, output_directory = directory / "mes leçons", directory / "mon site"
    write_notebook(lectures / "1 élagage #2.ipynb", *CELLS, kernel="conda-env-elsewhere")
    shutil.copy(ROOT / "course" / TOUR, lectures)
    Image.new("RGB", (30, 20)).save(lectures / "tree one.png")
    (lectures / "data é #1.csv").write_text("x,y")
    (directory / "answers.txt").write_text("forty-two")
    env = os.environ | {"MPLBACKEND": "pdf"}
    run_treewidgets("publish", output_directory, "--lectures", lectures, "--title", TITLE, env=env)
    return output_directory


@pytest.fixture
def page(browser, site):
    """The edited lecture under file://. A page error or an external request fails the test."""
    with open_offline_tab(browser) as tab:
        tab.page.on("requestfailed", lambda request: tab.errors.append(request.url))
        tab.page.goto((site / PAGE_FILENAME).as_uri())
        tab.page.locator(".treewidgets").nth(1).wait_for()
        yield tab.page
        assert tab.errors == []
        assert tab.external_requests == []


def test_tour_widgets_work_from_file_url(page):
    page.get_by_role("link", name="the tour", exact=True).click()
    page.wait_for_url("**/00-tour.html")
    move_every_widget(page.locator(".treewidgets"))


def test_site_works_under_url_prefix(page, site):
    url = f"http://127.0.0.1:{(port := find_free_port())}/"
    command = [sys.executable, "-m", "http.server", str(port), "--bind", "127.0.0.1"]
    with run_server(command, url, cwd=site.parent):
        page.goto(f"{url}{site.name}/")
        expect(page.locator("h1")).to_have_text(TITLE)
        page.locator("nav a").first.click()
        page.locator("[rel=next]").click()
        expect(page).to_have_title(f"Pruning · {TITLE}")
        move_by_keyboard(page.locator(".treewidgets").first)


def test_widget_starts_in_state_after_its_own_cell(page):
    sliders = [get_main_slider(root) for root in page.locator(".treewidgets").all()]
    assert [slider.input_value() for slider in sliders] == ["2", "4"]


def test_other_widgets_render_as_static_text(page):
    assert page.locator("section").last.locator(".output").first.inner_text().split("\n\n") == [
        "depth = 3 (works only in Jupyter)",
        "leaves: 8",
    ]
    assert page.locator(".inert").last.inner_text() == "A widget (works only in Jupyter)"
    assert page.locator(".inert").count() == 2


def test_math_is_typeset_with_bundled_font(page):
    expect(page.locator(".equation munderover")).to_contain_text("∑")
    expect(page.locator(".equation")).to_contain_text("RSS")
    opening, closing = (bracket.bounding_box() for bracket in page.locator("mo[minsize]").all())
    assert closing["y"] == pytest.approx(opening["y"], abs=1)
    expect(page.locator("main p").first).to_contain_text("It costs $5 and $x$, see")
    fonts = page.evaluate("async () => [...await document.fonts.ready].map(font => font.status)")
    assert fonts == ["loaded"]
    expect(page.locator("details mfrac")).to_be_hidden()
    page.get_by_text("Answer", exact=True).click()
    expect(page.locator("details mfrac")).to_be_visible()
    expect(page.locator("details strong")).to_have_text("exactly")


def test_stdout_is_escaped_and_stderr_and_removed_cells_are_omitted(page):
    assert page.locator(".output").first.inner_text() == "<i>plain</i>"
    assert page.locator("section").nth(1).locator(".output pre").count() == 1
    assert "private note" not in page.content()


def test_linked_file_downloads_with_original_filename(browser, site):
    with open_offline_tab(browser) as tab:
        tab.page.goto((site / PAGE_FILENAME).as_uri())
        with tab.page.expect_download() as download:
            tab.page.get_by_role("link", name="the data").click()
        assert download.value.suggested_filename == "data é #1.csv"
        assert download.value.path().read_text() == "x,y"


def test_local_images_are_copied_and_outside_files_are_not(page, site):
    assert page.get_by_alt_text("A tree").evaluate("image => image.naturalWidth") == 30
    expect(page.get_by_role("link", name="the answers")).to_have_count(0)
    page.get_by_role("link", name="below").click()
    expect(page.locator(":target")).to_have_text("Other widgets")
    files = read_files(site)
    assert b"forty-two" not in files.values()
    assert find_leaks(files) == []


def test_widget_module_is_stored_once(site):
    [script] = [content for content in read_files(site).values() if b"tw-readout" in content]
    fragment = json.loads(script[script.index(b'"') : script.rindex(b'"') + 1])
    modules = json.loads(BeautifulSoup(fragment, "html.parser").script.string)
    assert list(modules.values()).count(read_bundle("partition")) == 1


def test_slide_mode_shows_one_section_and_leaves_arrow_keys_to_slider(page):
    heading = page.locator("main :is(h1, h2):visible")
    page.get_by_role("button", name="Slides").click()
    expect(heading).to_have_text(["Pruning"])
    page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Next slide").click()
    page.reload()
    expect(heading).to_have_text(["Our widget"])
    move_by_keyboard(page.locator(".treewidgets").first)
    expect(heading).to_have_text(["Our widget"])
    page.keyboard.press("Escape")
    expect(heading).to_have_count(4)


def test_page_fits_phone_width(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth === 375")
    assert page.locator(".equation").bounding_box()["width"] <= 375


def test_print_shows_static_images_and_hides_navigation(page):
    expect(page.locator(".static-image")).to_be_hidden()
    page.emulate_media(media="print")
    expect(page.locator(".static-image img")).to_be_visible()
    expect(page.locator(".treewidgets").first).to_be_hidden()
    expect(page.locator("header:visible, nav:visible")).to_have_count(0)
