"""Tests of how a browser lays out the site's mathematics. No kernel is needed."""

import pytest
from playwright.sync_api import expect

from support.sites import render_markdown_site
from tools.browser import open_offline_tab
from treewidgets.site.directory import SiteDirectory

# The LaTeX of each display equation, and the equation numbers that it must show.
DISPLAY_EQUATIONS = {
    r"$$y=a+bx$$": [],
    r"\begin{equation} y=a+bx \end{equation}": ["(1)"],
    r"\begin{equation*} y=a+bx \end{equation*}": [],
    r"\begin{align} y&=a+bx \\ z&=c \nonumber \\ w&=d \end{align}": ["(2)", "(3)"],
    r"\begin{align*} y&=a+bx \\ z&=c \end{align*}": [],
    r"$$\begin{gather} y=a+bx \\ z=c \end{gather}$$": ["(4)", "(5)"],
    r"\begin{multline} y=a+bx \\ +cz \end{multline}": ["(6)"],
    r"\begin{eqnarray} y&=&a+bx \\ &&+cz \nonumber \end{eqnarray}": ["(7)"],
    r"\begin{equation}\begin{split} y&=a \\ &=b \end{split}\end{equation}": ["(8)"],
    r"\begin{alignat}{2} y&=a &\quad z&=b \end{alignat}": ["(9)"],
    r"$$y=a+bx \tag{A.1}$$": ["(A.1)"],
    r"$$\begin{aligned} y&=a \\ &=b \tag{12} \end{aligned}$$": ["(12)"],
}
LONG_EQUATION = (
    r"\begin{equation} y=" + "+".join(rf"\beta_{k} x_{k}" for k in range(9)) + r"\end{equation}"
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("math")
    title = r"# Bias of $\hat\beta$ in [OLS](b.ipynb) & `<IV>`"
    macros = r"$$\newcommand{\R}{\mathbb{R}}$$"
    files = render_markdown_site(
        directory, a=[macros, title, "A summary."], b=list(DISPLAY_EQUATIONS), c=[LONG_EQUATION]
    )
    SiteDirectory(directory / "site").write_files(files)
    return directory / "site"


@pytest.fixture
def page(browser):
    with open_offline_tab(browser) as tab:
        yield tab.page


@pytest.mark.parametrize(("width", "media"), [(1400, "screen"), (375, "screen"), (660, "print")])
def test_display_equations_fit_viewport_and_show_numbers(page, site, width, media):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    page.goto((site / "b.html").as_uri())
    equations = page.locator(".equation").all()
    for equation, (latex, numbers) in zip(equations, DISPLAY_EQUATIONS.items(), strict=True):
        assert equation.locator("mtext").all_text_contents() == numbers, latex
        boxes = equation.locator("mi, mtext").evaluate_all(
            "symbols => symbols.map(symbol => symbol.getBoundingClientRect().toJSON())"
        )
        equation_box = equation.bounding_box()
        left, right = equation_box["x"], min(equation_box["x"] + equation_box["width"], width)
        assert boxes, latex
        assert all(left <= box["left"] < box["right"] <= right for box in boxes), latex


def test_long_equation_scrolls_to_its_number(page, site):
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto((site / "c.html").as_uri())
    expect(page.locator("main mi").first).to_be_in_viewport()
    expect(page.locator("mtext")).not_to_be_in_viewport()
    page.locator(".equation").evaluate("equation => equation.scrollBy(1000, 0)")
    expect(page.locator("mtext")).to_be_in_viewport()


def test_title_math_is_rendered_in_index_and_navigation(page, site):
    page.goto((site / "index.html").as_uri())
    expect(page.locator("nav a h2 mover")).to_be_visible()
    expect(page.locator("nav a p").first).to_have_text("A summary.")
    expect(page.locator("nav a")).to_have_count(3)
    page.goto((site / "b.html").as_uri())
    expect(page.locator(".contents mover, [rel=prev] mover")).to_have_count(2)
    page.locator("[rel=prev]").click()
    expect(page).to_have_title("Bias of β\u0302 in OLS & <IV> · Site")
