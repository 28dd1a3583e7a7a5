"""Render Markdown as HTML, with its LaTeX converted to MathML."""

import re

from math_core import LatexToMathML
from nbconvert.filters.markdown_mistune import IPythonRenderer

from treewidgets.typesetting.latex import MATHJAX_MACROS, rewrite_latex

# Chromium shrinks and lowers a sized bracket that has a subscript or superscript, as in \big)^2.
# Wrapping the bracket in an <mrow> with an empty sibling prevents that.
_SIZED_BRACKET_WITH_SCRIPT = re.compile(r"(<msu(?:b|p|bsup)>)(<mo [^>]*minsize[^>]*>[^<]*</mo>)")


class MathMLRenderer(IPythonRenderer):
    """nbconvert's Markdown renderer, with MathML output.

    Macros and equation numbers persist between the calls of one instance.
    """

    def __init__(self) -> None:
        super().__init__(escape=False, exclude_anchor_links=True)
        self.converter = LatexToMathML(
            macros=MATHJAX_MACROS,
            allow_unreliable_rendering=True,
            global_group=True,
            fancy_error=False,
        )

    def convert_formula(self, latex: str, *, is_display: bool) -> str:
        """Return the MathML for `latex`, or raise `math_core.LatexError`."""
        mathml = self.converter.convert_with_global_state(
            rewrite_latex(latex), displaystyle=is_display
        )
        return _SIZED_BRACKET_WITH_SCRIPT.sub(r"\1<mrow>\2<mi></mi></mrow>", mathml)

    # The next three methods override IPythonRenderer's.

    def inline_math(self, body: str) -> str:
        return self.convert_formula(body, is_display=False)

    def block_math(self, body: str) -> str:
        return f'<span class="equation">{self.convert_formula(body, is_display=True)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")
