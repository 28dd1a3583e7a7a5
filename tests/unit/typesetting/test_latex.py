"""Tests of rewriting MathJax's LaTeX for math-core."""

import pytest

from treewidgets.site.markdown import MarkdownRenderer


@pytest.mark.parametrize(
    ("mathjax_latex", "equivalent_latex"),
    [
        (r"\DeclareMathOperator{\Var}{Var} \Var(x)", r"\operatorname{Var}(x)"),
        (r"\DeclareMathOperator*{\argmin}{arg\,min} \argmin_b", r"\operatorname*{arg\,min}_b"),
        (r"\DeclareMathOperator{\E}{\mathbb{E}} \E x", r"{\mathbb{E}} x"),
        (r"\newcommand{\nn}{\nonumber} y", "y"),
        (r"\newcommand{\R}{\mathbf{R}} \R", r"\mathbf{R}"),
        (r"\newcommand\argmin{m} \argmin", "m"),
        (r"\newcommand{\f}{a} \newcommand*{\f}[1]{b_#1} \f2", "b_2"),
        (r"\renewcommand{\new}{a} \new", "a"),
        (r"\newcommand{\pmb}[1]{\mathbf{#1}} \pmb x", r"\mathbf{x}"),
        (r"\mbox{if } \pmb\beta \mathbbm{1}", r"\text{if } \boldsymbol\beta \mathbb{1}"),
        (r"\text{if $x_{i}>0$, \$5}", r"{\text{if }{x_i>0}\text{, \$5}}"),
        (r"\sum_{\substack{i \\ j}}", r"\sum_{\begin{subarray}{c} i \\ j \end{subarray}}"),
        (r"\mathop{\mathrm{plim}}\limits_n", r"\operatorname*{plim}_n"),
        (r"\mathop{\arg\min}\limits_b", r"\mathop{\arg\min}_b"),
        (r"y \label{a} \nonumber", r"\begin{equation*} y \label{a} \end{equation*}"),
        (
            r"\begin{eqnarray*} A &=& \begin{matrix} 1&2&3 \\ 4&5&6 \end{matrix} \end{eqnarray*}",
            r"\begin{align*} A &= \begin{matrix} 1&2&3 \\ 4&5&6 \end{matrix} \end{align*}",
        ),
    ],
)
def test_mathjax_latex_renders_like_its_math_core_equivalent(mathjax_latex, equivalent_latex):
    expected = MarkdownRenderer().converter.convert_with_local_state(
        equivalent_latex, displaystyle=True
    )
    assert expected in MarkdownRenderer().render_markdown(f"$${mathjax_latex}$$")
