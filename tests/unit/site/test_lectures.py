"""Tests of reading lecture notebooks."""

import pytest

from support.commands import (
    ROOT,
    make_markdown_cell,
    write_notebook,
)
from treewidgets.errors import CommandError
from treewidgets.site.lectures import read_lectures


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("notes.txt", b"", "no notebook in"),
        ("empty.ipynb", b"", "empty.ipynb is not a readable notebook"),
        ("page.ipynb", b"<!doctype html>", "page.ipynb is not a readable notebook"),
        ("list.ipynb", b"[]", "list.ipynb is not a readable notebook"),
        ("bare.ipynb", b'{"nbformat": 4}', "bare.ipynb is not a readable notebook"),
        ("Index.ipynb", b"", "would replace the site's own index"),
        (
            "ps1.ipynb",
            (ROOT / "assignments/source/ps1-splits/ps1-splits.ipynb").read_bytes(),
            r"ps1.ipynb, cell \d+ .* answers must not be published",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_lectures_rejects_invalid_notebooks_and_assignments(
    tmp_path, name, content, expected_message
):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CommandError, match=expected_message):
        read_lectures(tmp_path)


def test_read_lectures_sorts_naturally_skips_hidden_files_and_accepts_bom(tmp_path):
    for name in ["10 review", "2 pruning", "._2 pruning", ".ipynb_checkpoints/2 pruning"]:
        path = write_notebook(tmp_path / f"{name}.ipynb", make_markdown_cell("# Élagage"))
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    lectures = read_lectures(tmp_path)
    assert [lecture.page_filename for lecture in lectures] == ["2 pruning.html", "10 review.html"]
    assert lectures[0].notebook.cells[0].source == "# Élagage"
