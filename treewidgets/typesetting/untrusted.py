"""Render Markdown from an untrusted author as an HTML fragment with no script and no request.

Nothing in the source raises an exception: what cannot be typeset is shown as text.
"""

import html
import re
from collections.abc import Callable

import nh3
from bs4 import BeautifulSoup
from math_core import LatexError
from nbconvert.filters.markdown_mistune import MarkdownWithMath, MathInlineParser

from treewidgets.typesetting.markdown import MathMLRenderer

# Maps the `src` of an image to a data URL, or to None if the image is not available.
type ImageResolver = Callable[[str], str | None]

# math-core recurses on nested groups and on macros. A very long formula overflows its stack, and a
# recursive macro exhausts memory. Either terminates the process.
MAX_FORMULA_CHARACTERS = 2_000
_MACRO_DEFINITION = re.compile(
    r"\\(?:[gex]?def|g?let|futurelet|csname|Declare\w+|\w*(?:[cC]ommand|[eE]nvironment))(?![a-z])"
)

_HTML_TAGS = frozenset(
    """a b blockquote br center code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i img li mark ol
    p pre s small span strong sub sup table tbody td th thead tr u ul""".split()  # noqa: SIM905
)
_MATHML_TAGS = frozenset(
    """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow
    mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder
    munderover""".split()  # noqa: SIM905
)
_MATHML_ATTRIBUTES = frozenset(
    """accent accentunder columnspan depth display displaystyle form height largeop linethickness
    lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy style
    symmetric voffset width""".split()  # noqa: SIM905
)
# A "<" that does not begin an allowed tag, as in "x<y and y>z" or "<script>".
_LITERAL_LESS_THAN = re.compile(
    rf"<(?!/?(?:{'|'.join(sorted(_HTML_TAGS))})(?:\s+[\w-]+\s*=[^<>]*)?\s*/?>)", re.IGNORECASE
)
_FORMULA_BODY = r"(?:\\.|[^$\\])"
_INLINE_FORMULA = (
    # No formula begins in "20$" or "US$ 20".
    r"(?s:(?<![$\\\d])(?!(?<=[A-Za-z])\$\s)\$"
    # Nor in "$20 and $x$", "$20 ($x$)" or "$ 20 and $ 35".
    rf"(?!\d{_FORMULA_BODY}*(?:\s\$|\$\w)| \d{_FORMULA_BODY}*\s\$ \d)"
    # No formula ends in "$35".
    rf"(?P<math_inline_tex>{_FORMULA_BODY}+)\$(?!\d))"
)
# Code, in which a dollar sign is literal, and then the two kinds of formula.
_CODE = r"(?m:^ {4}.*)|(?s:(?P<fence>`+|~{3,}).+?(?P=fence))"
_FORMULA = rf"(?P<formula>(?s:\$\$.+?\$\$)|{_INLINE_FORMULA})"
_FORMULA_PATTERN = re.compile(rf"{_CODE}|{_FORMULA}|(?P<dollar>\\?\$)")
_TABLE_ROW_PATTERN = re.compile(r"^\|.*", re.MULTILINE)


def escape_literal_dollars(source: str) -> str:
    """Return Markdown in which Jupyter takes no price for the start of a formula."""
    return _FORMULA_PATTERN.sub(
        lambda match: "<span>&#36;</span>" if match["dollar"] else match[0], source
    )


def render_untrusted_markdown(source: str, resolve_image: ImageResolver) -> str:
    """Return sanitized HTML for `source`, with its images embedded by `resolve_image`."""
    try:
        markdown = MarkdownWithMath(renderer=_Renderer(), inline=_InlineParser())
        fragment = _embed_images(
            markdown.render(_TABLE_ROW_PATTERN.sub(_escape_formula_bars, source)), resolve_image
        )
    except RecursionError:
        return f"<pre>{html.escape(source)}</pre>"
    return _CLEANER.clean(fragment)


class _InlineParser(MathInlineParser):
    """nbconvert's parser, except that the dollar signs of prices do not delimit a formula."""

    SPECIFICATION = MathInlineParser.SPECIFICATION | {"inline_math_tex": _INLINE_FORMULA}


class _Renderer(MathMLRenderer):
    def convert_formula(self, latex: str, *, is_display: bool) -> str:
        if len(latex) <= MAX_FORMULA_CHARACTERS and not _MACRO_DEFINITION.search(latex):
            try:
                return super().convert_formula(latex, is_display=is_display)
            except LatexError:
                pass
        delimiter = "$$" if is_display else "$"
        return html.escape(f"{delimiter}{latex}{delimiter}")

    # The remaining methods override IPythonRenderer's.

    def inline_html(self, html: str) -> str:
        return _LITERAL_LESS_THAN.sub("&lt;", html)

    def block_html(self, html: str) -> str:
        return f"<div>{self.inline_html(html)}</div>\n"

    def block_code(self, code: str, info: str | None = None) -> str:
        return f"<pre>{html.escape(code)}</pre>\n"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return (
            f'<img src="{html.escape(url)}" alt="{nh3.clean(text, tags=set()).replace('"', "")}">'
        )

    def heading(self, text: str, level: int, **attrs: object) -> str:
        # Stay below the headings of the page that contains the fragment.
        return f"<h4>{text}</h4>\n"


def _escape_formula_bars(row: re.Match[str]) -> str:
    """Replace the bars of "$|t|$" in a table's row, since the parser splits the row at them."""

    def replace_bars(match: re.Match[str]) -> str:
        # A formula that starts or ends at a cell's boundary is really two cells' dollar signs.
        if not match["formula"] or re.search(r"^\$ +\||\| +\$$", match[0]):
            return match[0]
        return match[0].replace("\\|", "\\Vert ").replace("|", "\\vert ")

    return _FORMULA_PATTERN.sub(replace_bars, row[0])


def _embed_images(fragment: str, resolve_image: ImageResolver) -> str:
    """Replace each image's `src` by a data URL, or the image by a note that it is missing."""
    if "<img" not in fragment.lower():
        return fragment
    soup = BeautifulSoup(fragment, "html.parser")
    for image in soup.find_all("img"):
        source = str(image.get("src", ""))
        if url := source if source.startswith("data:image/") else resolve_image(source):
            image["src"], image["alt"] = url, image.get("alt") or "An image"
        else:
            image.replace_with(f"[Image not included: {source[:200]}]")
    return str(soup)


def _filter_attribute(tag: str, attribute: str, value: str) -> str | None:
    prefixes = {"href": ("https://", "http://", "mailto:"), "src": ("data:image/",)}
    return value if value.startswith(prefixes.get(attribute, "")) else None


_CLEANER = nh3.Cleaner(
    tags=set(_HTML_TAGS | _MATHML_TAGS),
    attributes={
        "a": {"href"},
        "img": {"src", "alt", "width"},
        "ol": {"start"},
        **{tag: {"colspan", "rowspan", "style"} for tag in ("td", "th")},
        **{tag: set(_MATHML_ATTRIBUTES) for tag in _MATHML_TAGS},
    },
    attribute_filter=_filter_attribute,
    allowed_classes={"span": {"equation"}},
    filter_style_properties={
        *("color", "font-size", "justify-items", "math-depth", "math-shift", "math-style"),
        *("padding", "padding-left", "padding-right", "padding-top", "padding-bottom"),
        *("border-left", "border-right", "border-top", "border-bottom", "text-align", "width"),
    },
    url_schemes={"data", "http", "https", "mailto"},
)
