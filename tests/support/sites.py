"""Build small sites for tests, without executing any lecture."""

from support.commands import make_markdown_cell, write_notebook
from treewidgets.site.directory import SiteDirectory
from treewidgets.site.lectures import read_lectures
from treewidgets.site.pages import render_site

PREVIOUS_FILES = {"assets/old.png": b"picture", "old.html": b"page", "index.html": b"index"}


def write_previous_site(directory):
    """Write `PREVIOUS_FILES` as a site, add two files of the user's, and return `directory`."""
    SiteDirectory(directory).write_files(PREVIOUS_FILES)
    (directory / "CNAME").write_text("mine")
    (directory / "assets" / "logo.png").write_text("mine")
    return directory


def render_markdown_site(directory, **lectures):
    """Write `lectures`, {name: Markdown cells}, to `directory`, and return the site's files."""
    for name, cells in lectures.items():
        write_notebook(directory / f"{name}.ipynb", *map(make_markdown_cell, cells))
    return render_site(read_lectures(directory), "Site")
