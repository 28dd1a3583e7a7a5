"""Converting a graded notebook's text and outputs to HTML that is safe on the marker's page.

Formgrader inserts them into its page as they are. A student's script would run there with the
marker's session, and the browser would hide "<y and y>" in "x<y and y>z" as an unknown tag.
"""

import html
from functools import partial
from pathlib import Path

import nh3
from nbformat import NotebookNode

from treewidgets.grading.reports.images import ImageEmbedder, get_image_url
from treewidgets.typesetting.styles import build_standalone_stylesheet
from treewidgets.typesetting.untrusted import render_untrusted_markdown

_TABLE_STYLES = ".tex2jax_ignore :is(td, th) { padding-right: 1em; }"


def sanitize_notebook(notebook: NotebookNode, files_directory: Path) -> None:
    """Rewrite `notebook` in place. Its Markdown may embed the images in `files_directory`."""
    embedder = ImageEmbedder(files_directory)
    for cell in notebook.cells:
        if cell.cell_type != "code":
            resolver = partial(embedder.resolve_image, cell.pop("attachments", {}))
            cell.source = _format_html_block(render_untrusted_markdown(cell.source, resolver))
            cell.cell_type = "markdown"
        for output in cell.get("outputs", []):
            if "data" in output:
                output.data, output.metadata = _sanitize_bundle(output.data), {}
    if cell := next((cell for cell in notebook.cells if cell.cell_type == "markdown"), None):
        cell.source += f"\n\n<style>{_TABLE_STYLES}{build_standalone_stylesheet()}</style>"


def _format_html_block(fragment: str) -> str:
    """Return Markdown that renders as `fragment`, which MathJax does not typeset again."""
    # A blank line would end the block, and the rest would be parsed as Markdown.
    return f'<div class="tex2jax_ignore">{fragment.replace("\n", "&#10;")}</div>'


def _sanitize_bundle(bundle: dict[str, str]) -> dict[str, str]:
    if url := get_image_url(bundle):
        return {"text/html": f'<img src="{html.escape(url)}" alt="A figure">'}
    # Only a notebook from `nbgrader autograde` has HTML outputs, such as tables.
    if "text/html" in bundle:
        return {"text/html": nh3.clean(bundle["text/html"])}
    return {"text/plain": bundle.get("text/plain", "")}
