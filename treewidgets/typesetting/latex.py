"""Rewrite LaTeX that JupyterLab's MathJax accepts into the subset that math-core supports."""

import re

# Commands that MathJax has and math-core lacks.
MATHJAX_MACROS = {
    **dict.fromkeys(["mbox", "hbox", "textnormal"], r"\text{#1}"),
    **dict.fromkeys(["mathbbm", "mathds"], r"\mathbb{#1}"),
    **dict.fromkeys(["dotsc", "dotso"], r"\ldots"),
    **dict.fromkeys(["dotsb", "dotsm"], r"\cdots"),
    "pmb": r"\boldsymbol{#1}",
    "smash": "{#1}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
}

_COMMAND_NAME = r"\s*(\{\s*\\[a-zA-Z]+\s*\}|\\[a-zA-Z]+)"
_ARGUMENT = r"\s*(\{(?:[^{}]|\{[^{}]*\})*\})"
# {pattern: replacement}, applied in order: a pattern may match the output of an earlier rule.
_REWRITE_RULES = {
    rf"\\DeclareMathOperator(\*?){_COMMAND_NAME}{_ARGUMENT}": r"\\newcommand\2{\\operatorname\1\3}",
    # In MathJax, both commands define the macro whether or not it already exists.
    rf"\\(?:re)?newcommand\*?{_COMMAND_NAME}": r"\\providecommand\1{}\\renewcommand\1",
    # math-core allows only plain letters in an operator's name.
    r"\\operatorname(\*?)\s*\{\\(?:mathrm|text)(\{[^{}]*\})\}": r"\\operatorname\1\2",
    r"\\operatorname\*?(?=\s*\{\s*\\(?:math|text|bold))": "",
    r"\\mathop\{\\(?:mathrm|text|rm)\b\s*\{?([^{}]*)\}+\s*\\limits": r"\\operatorname*{\1}",
    rf"\\mathop{_ARGUMENT}\s*\\limits": r"\\mathop\1",
    r"\\hspace\*": r"\\hspace",
    r"(\\begin\{align(?:ed)?at\*?\})\s*\{\d+\}": r"\1",
    r"\\(begin|end)\{(?:split|alignedat)\}": r"\\\1{aligned}",
    r"\\(begin|end)\{(?:alignat|flalign|eqnarray)(\*?)\}": r"\\\1{align\2}",
    r"\\(begin|end)\{displaymath\}": r"\\\1{equation*}",
}
_EQNARRAY_BODY = re.compile(r"(?<=\\begin\{eqnarray).*?(?=\\end\{eqnarray)", re.DOTALL)
_TEXT_COMMAND = re.compile(rf"(\\(?:text(?:rm|it|bf|normal)?|mbox)){_ARGUMENT}")
_MATH_IN_TEXT = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$", re.DOTALL)
# Group 1 is a numbering command. The other alternatives only skip escapes and brace groups,
# because a tag inside braces belongs to a macro's definition.
_NUMBERING_COMMAND = re.compile(
    rf"(\\(?:tag\*?|label){_ARGUMENT}|\\(?:notag|nonumber)\b)|\\.|{_ARGUMENT}"
)
_MULTIROW_ENVIRONMENT = re.compile(r"\\begin\{(?:align|gather|multline)\*?\}")
_EQUATION_END = re.compile(r"\\end\{equation\*?\}")


def rewrite_latex(latex: str) -> str:
    """Return equivalent LaTeX for a math-core converter that has `MATHJAX_MACROS`."""
    latex = _EQNARRAY_BODY.sub(_merge_eqnarray_columns, latex)
    latex = _TEXT_COMMAND.sub(_move_math_out_of_text, latex)
    for pattern, replacement in _REWRITE_RULES.items():
        latex = re.sub(pattern, replacement, latex)
    return _move_numbering_to_equation_end(latex)


def _merge_eqnarray_columns(eqnarray: re.Match[str]) -> str:
    """Rewrite rows of `a &=& b` as `a &= b`. A nested environment keeps all its columns."""
    tokens, depth, column = [], 0, 0
    for token in re.split(r"(\\begin\b|\\end\b|\\substack\{[^{}]*\}|\\.|&)", eqnarray[0]):
        depth += (token == r"\begin") - (token == r"\end")
        if depth == 0 and token == r"\\":
            column = 0
        elif depth == 0 and token == "&":
            column += 1
            token = "&" if column == 1 else " "
        tokens.append(token)
    return "".join(tokens)


def _move_math_out_of_text(text_command: re.Match[str]) -> str:
    r"""Rewrite `\text{if $x$ is}` as `{\text{if }{x}\text{ is}}`."""
    command, argument = text_command.groups()
    rewritten, n_formulas = _MATH_IN_TEXT.subn(lambda math: f"}}{{{math[1]}}}{command}{{", argument)
    return f"{{{command}{rewritten}}}" if n_formulas else text_command[0]


def _move_numbering_to_equation_end(latex: str) -> str:
    """Move a single formula's tag and label to the end of an `equation`, as math-core requires."""
    numbering = "".join(match[1] or "" for match in _NUMBERING_COMMAND.finditer(latex))
    if not numbering or _MULTIROW_ENVIRONMENT.search(latex):
        return latex
    formula = _NUMBERING_COMMAND.sub(lambda match: " " if match[1] else match[0], latex)
    if _EQUATION_END.search(formula):
        return _EQUATION_END.sub(lambda end: numbering + end[0], formula)
    return f"\\begin{{equation*}}{formula}\n{numbering}\\end{{equation*}}"
