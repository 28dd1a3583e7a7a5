"""Render a lecture's Markdown, and report what cannot be typeset to its author."""

import re
from typing import Any

from math_core import LatexError
from nbconvert.filters.markdown_mistune import InvalidNotebook, MarkdownWithMath

from treewidgets.errors import CommandError
from treewidgets.typesetting.markdown import MathMLRenderer


class MarkdownRenderer(MathMLRenderer):
    """Renders trusted Markdown. Use one instance per lecture."""

    def render_markdown(self, source: str, attachments: dict[str, Any] | None = None) -> str:
        """Return the HTML for `source`. `attachments` are the images embedded in its cell."""
        self.attachments = attachments or {}
        try:
            html = MarkdownWithMath(renderer=self).render(source)
        except InvalidNotebook as error:
            raise CommandError(f"{error}. Paste the image into the cell again.") from error
        # Close an unterminated comment, which in Jupyter hides the rest of its cell.
        return f"{html}-->" if html.rfind("<!--") > html.rfind("-->") else html

    def convert_formula(self, latex: str, *, is_display: bool) -> str:
        try:
            return super().convert_formula(latex, is_display=is_display)
        except LatexError as error:
            # Drop the leading offset, which refers to the rewritten formula and not the author's.
            cause = re.sub(r"^\d+: ", "", str(error)).rstrip(".")
            raise CommandError(
                f"the site cannot typeset ${' '.join(latex.split())}$ ({cause}). "
                "It supports less LaTeX than Jupyter: if the formula is correct there, write it "
                r"another way or define the command with \newcommand. Write a dollar sign as \$."
            ) from error
