"""Tests of rendering students' Markdown."""

import random

import pytest
from bs4 import BeautifulSoup

from treewidgets.typesetting.markdown import MathMLRenderer
from treewidgets.typesetting.untrusted import escape_literal_dollars, render_untrusted_markdown

PLOT_URL = "data:image/png;base64,AAAA"


def render_soup(source):
    html = render_untrusted_markdown(source, {"plot.png": PLOT_URL}.get)
    return BeautifulSoup(html, "html.parser")


@pytest.mark.parametrize(
    "source",
    [
        "between $20,000 and $35,000",
        "$20,000-$35,000, or ($5) against ($6)",
        "20$ and 35$, or US$ 20 and US$ 35",
        "$ 20 and $ 35",
        "if x<y and y>z, or a<b and b>c",
        "Say <more>. <!-- and this -->",
        "<script>alert(1)</script>",
        r"$\frac{1}{$ and $\unknown x$ and $$\begin{align}$$",
        r"$\newcommand{\a}[1]{\a{#1#1}}\a{x}$ $\def\b#1{\b{#1#1}}\b{x}$",
        pytest.param("$" + "{" * 9000 + "x" + "}" * 9000 + "$", id="deep-nesting"),
    ],
)
def test_text_that_is_not_valid_markup_is_shown_unchanged(source):
    soup = render_soup(source)
    assert soup.get_text().strip() == source and not soup.math


@pytest.mark.parametrize(
    ("source", "expected_formulas"),
    [
        (r"$x^2$, $ y $ and $2\beta$", ["x2", "y", "2β"]),
        ("It costs $5, and $p$ is $6 ($q$).", ["p", "q"]),
        (r"$p = \$5$ and $$z$$", ["p=$5", "z"]),
    ],
)
def test_formulas_are_found_among_prices(source, expected_formulas):
    assert [math.get_text() for math in render_soup(source).select("math")] == expected_formulas


def test_sanitizer_keeps_converted_mathml():
    latex = (
        r"\begin{aligned} \hat\beta &= \underbrace{(X^\top X)^{-1}}_{A} \sqrt[3]{\frac{a}{b}} \\ "
        r"\mathbb{E}[y] &= \sum_{i=1}^n \binom{n}{i} \big(x_i\big)^2 \quad \text{if } \mathrm{d}"
        r"\begin{cases} 1 & x \le s \\ 0 \end{cases} \end{aligned}"
    )

    def describe_elements(soup):
        return [(tag.name, sorted(tag.attrs)) for tag in soup.math.find_all()]

    expected = MathMLRenderer().convert_formula(latex, is_display=True)
    assert describe_elements(render_soup(f"$${latex}$$")) == describe_elements(
        BeautifulSoup(expected, "html.parser")
    )


def test_images_are_embedded_or_named():
    soup = render_soup(
        '![a](plot.png) <img src="plot.png" width=30 onload="x()"> ![](https://example.org/a.png)'
    )
    assert [image.attrs for image in soup.select("img")] == [
        {"src": PLOT_URL, "alt": "a"},
        {"src": PLOT_URL, "alt": "An image", "width": "30"},
    ]
    assert "[Image not included: https://example.org/a.png]" in soup.get_text()


def test_only_web_links_are_kept():
    soup = render_soup("[a](javascript:x()) [b](data:text/html,x) [c](https://example.org)")
    assert [link.get("href") for link in soup.select("a")] == [None, None, "https://example.org"]


def test_random_markup_never_raises_and_has_no_active_content():
    tokens = [
        *["$", "$$", "{", "}", "^", "_", "&", "\\", "\n\n", " ", "x", "1", "`", "*", "|", "#", ">"],
        *[r"\frac", r"\text", r"\left(", r"\begin{align}", r"\end{align}", r"\tag", r"\color"],
        *["<", "<script>", "<img src=", "<a href=", "<math>", "<!--", "<![", '"', "onerror=x"],
        *["![", "[", "](", ")", "javascript:x", "plot.png", "&#xD800;", "\0", "```", "<td style="],
    ]
    generator = random.Random(0)
    for _ in range(300):
        soup = render_soup("".join(generator.choices(tokens, k=25)))
        assert not soup.select("script, [onerror], [href^=javascript], img:not([src^='data:'])")


def test_unclosed_tags_end_with_fragment():
    html = render_untrusted_markdown("</div><table><tr><td><b>x", lambda _: None)
    assert html.count("<div>") == html.count("</div>") and "</table>" in html


def test_bars_in_formula_do_not_split_table_row():
    soup = render_soup("| a | b |\n|---|---|\n| $|t|$ | $\\|x\\|$ |\n| $5 | $6 |\n| $ | $ |")
    assert [cell.get_text() for cell in soup.select("td")] == ["|t|", "‖x‖", "$5", "$6", "$", "$"]


def test_only_literal_dollars_are_escaped():
    formulas_and_code = "$x$, $$y$$, `$a`\n\n```\n$b\n```\n\n    $c\n\n"
    escaped = escape_literal_dollars(rf"{formulas_and_code}$5 or \$6")
    assert escaped == formulas_and_code + "<span>&#36;</span>5 or <span>&#36;</span>6"
