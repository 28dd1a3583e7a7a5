"""Search files for the assignments' solutions, hidden tests and mark schemes."""

import functools
import json
import re

import nbformat
from bs4 import BeautifulSoup

from support.commands import ROOT
from treewidgets.grading.notebooks.cells import remove_whitespace
from treewidgets.grading.release.leaks import split_into_excerpts

_SECRET_BLOCK = re.compile(
    r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)\W*?\n(.*?)\W*END \1", re.DOTALL
)


def _read_cell_sources(directory):
    for path in sorted((ROOT / "assignments" / directory).glob("*/*.ipynb")):
        yield from (cell.source for cell in nbformat.read(path, as_version=4).cells)


@functools.cache
def collect_secrets():
    """Return the excerpts, without whitespace, that are in source notebooks but not released."""
    released_text = remove_whitespace("".join(_read_cell_sources("release")))
    excerpts = {
        excerpt
        for source in _read_cell_sources("source")
        for _, block in _SECRET_BLOCK.findall(source)
        for excerpt in split_into_excerpts(block)
    }
    return {excerpt for excerpt in excerpts if excerpt not in released_text}


def find_leaks(files):
    """Return the names of the `files`, given as {name: bytes}, that contain a secret."""
    return sorted(name for name, content in files.items() if _contains_secret(name, content))


def _contains_secret(name, content):
    text = content.decode(errors="replace")
    if name.endswith(".ipynb"):
        text = "".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    elif name.endswith(".html"):
        text = BeautifulSoup(text, "html.parser").get_text()
    text = remove_whitespace(text)
    return any(secret in text for secret in collect_secrets())
