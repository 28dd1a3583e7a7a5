"""A student's feedback as a notebook, for a platform that names it after the submitted file."""

import json
import re
import textwrap
from collections.abc import Iterator

from treewidgets.grading.execution.hints import Hint
from treewidgets.grading.reports.feedback import Feedback, QuestionFeedback
from treewidgets.grading.reports.images import ImageEmbedder
from treewidgets.grading.reports.rows import format_points
from treewidgets.grading.result import FeedbackCell, SectionTitle
from treewidgets.typesetting.untrusted import escape_literal_dollars

# The address of a Markdown image, or of an HTML one.
_IMAGE_SOURCE_PATTERN = re.compile(r"""(?<=\]\()[^)\s]+|(?<=src=["'])[^"']+""")
_MARKDOWN_SYNTAX_PATTERN = re.compile(r"[\\`*_\[\]<>&#|~$]")


def render_feedback_notebook(feedback: Feedback) -> str:
    """Return the JSON of a notebook with the same content as the feedback page."""
    row = feedback.row
    header = [f"# {_escape_text(feedback.assignment.name)}", _escape_text(feedback.subtitle)]
    if row.score is None:
        header.append("**Your work could not be graded.**")
    else:
        header.append(f"**{format_points(row.score)}** {feedback.score_suffix}")
    cells = [_create_text_cell(*header, *map(_escape_text, row.notes))]
    if feedback.questions:
        cells.append(_create_text_cell("## Points by question"))
    cells += [_create_text_cell(*_format_question(question)) for question in feedback.questions]
    if feedback.cells:
        cells.append(_create_text_cell("## Your work"))
    embedder = ImageEmbedder(feedback.files_directory)
    for cell in feedback.cells:
        cells += _convert_cell(cell, embedder)
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
        },
        "cells": [cell | {"id": f"cell-{index}"} for index, cell in enumerate(cells)],
    }
    return json.dumps(notebook, indent=1)


def _format_question(question: QuestionFeedback) -> Iterator[str]:
    title = question.title or _escape_text(question.question_id)
    if question.title and question.has_shared_title:
        title += f" ({_escape_text(question.question_id)})"
    yield f"### {title}"
    if question.points_text:
        yield f"**{question.points_text}** {question.status_text}"
    yield from _format_hint(question.hint)
    for comment in question.comments:
        yield textwrap.indent(escape_literal_dollars(comment), "> ", lambda _: True)


def _format_hint(hint: Hint | None) -> Iterator[str]:
    if hint:
        yield _escape_text(hint.text)
        if hint.line:
            yield textwrap.indent(hint.line, "    ")


def _convert_cell(
    cell: SectionTitle | FeedbackCell, embedder: ImageEmbedder
) -> Iterator[dict[str, object]]:
    if isinstance(cell, SectionTitle):
        yield _create_text_cell(f"### {cell.text}")
        return

    def embed_image(match: re.Match[str]) -> str:
        return embedder.resolve_image(cell.attachments, match[0]) or match[0]

    if cell.source and cell.is_code:
        code_fields: dict[str, object] = {
            "cell_type": "code",
            "execution_count": None,
            "outputs": [],
        }
        yield _create_text_cell(cell.source) | code_fields
    elif cell.source:
        # Jupyter sanitizes the HTML in a Markdown cell.
        source = escape_literal_dollars(cell.source)
        yield _create_text_cell(_IMAGE_SOURCE_PATTERN.sub(embed_image, source))
    figures = [f"![A figure from your notebook]({url})" for url in cell.figures]
    if paragraphs := [*_format_hint(cell.hint), *figures]:
        yield _create_text_cell(*paragraphs)


def _create_text_cell(*paragraphs: str) -> dict[str, object]:
    return {"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(paragraphs)}


def _escape_text(text: str) -> str:
    """Return Markdown that renders as `text`. MathJax pairs no dollar signs across elements."""
    escaped = _MARKDOWN_SYNTAX_PATTERN.sub(lambda match: f"&#{ord(match[0])};", text)
    return escaped.replace("&#36;", "<span>&#36;</span>")
