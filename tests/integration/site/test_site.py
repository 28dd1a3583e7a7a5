"""Publish the whole course, and test every page of the site."""

from urllib.parse import unquote

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup

from support.commands import LECTURES, ROOT, read_files, run_treewidgets
from support.interactions import move_every_widget
from support.leaks import find_leaks
from tools.browser import open_offline_tab

pytestmark = pytest.mark.slow

PAGE_FILENAMES = [name.replace(".ipynb", ".html") for name in LECTURES]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("site")
    run_treewidgets("publish", output_directory, cwd=output_directory)
    return output_directory


def test_site_contains_no_solution_or_local_path(site):
    files = read_files(site)
    assert find_leaks(files) == []
    assert not [name for name, content in files.items() if bytes(ROOT) in content]


def test_internal_links_resolve(site):
    pages = {
        page.name: BeautifulSoup(page.read_bytes(), "html.parser") for page in site.glob("*.html")
    }
    assert [link["href"] for link in pages["index.html"].select("nav a")] == PAGE_FILENAMES
    for name, page in pages.items():
        for link in page.select("a:not([href^=http])"):
            target, _, anchor = map(unquote, link["href"].partition("#"))
            assert pages[target or name].find(id=anchor) if anchor else target in pages


@pytest.mark.parametrize("name", PAGE_FILENAMES)
def test_lecture_page_works_offline_fits_phone_and_is_accessible(browser, site, name):
    with open_offline_tab(browser, width=375, height=700) as tab:
        page = tab.page
        page.goto((site / name).as_uri())
        if widget_count := page.locator(".widget").count():
            move_every_widget(page.locator(".treewidgets"), min_count=widget_count)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        violations = Axe().run(page).response["violations"]
        assert [
            violation["id"]
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ] == []
    assert tab.errors == []
    assert tab.external_requests == []
