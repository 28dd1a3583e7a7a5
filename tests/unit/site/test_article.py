"""Tests of validating and rendering a lecture's Markdown."""

import pytest

from support.commands import (
    make_markdown_cell,
    write_notebook,
)
from support.sites import render_markdown_site
from treewidgets.errors import CommandError
from treewidgets.site.article import validate_markdown
from treewidgets.site.lectures import read_lectures


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (r"$\alpah$", r"cannot typeset \$\\alpah\$ \(Unknown command.*less LaTeX than Jupyter"),
        ("![](tree.png)", "the image tree.png does not exist"),
        ("![](attachment:tree.png)", "missing attachment: tree.png"),
    ],
)
def test_validate_markdown_names_cell_with_error(tmp_path, text, expected_message):
    write_notebook(tmp_path / "talk.ipynb", make_markdown_cell("# Talk"), make_markdown_cell(text))
    with pytest.raises(CommandError, match=f"talk.ipynb, cell 2 .*{expected_message}"):
        validate_markdown(*read_lectures(tmp_path))


@pytest.mark.parametrize(
    "text",
    [
        "<!-- secret -->",
        "# Title <!-- secret -->",
        r"Words <!-- secret $\unknown$ --> and more.",
        "Words <!-- secret $$x$$ --> and more.",
        "<!--\nsecret\n\n$$\\unknown$$\n\n![](secret.png)\n-->",
        "- Item <!--- secret --->",
        "<div><!-- secret --></div>",
        "<!-- secret, never closed",
    ],
)
def test_html_comments_are_not_published(tmp_path, text):
    files = render_markdown_site(tmp_path, talk=[text, "`<!-- as code -->`"])
    assert [name for name, content in files.items() if b"secret" in content] == []
    assert b"&lt;!-- as code --&gt;" in files["talk.html"]
