"""Render one executed lecture as the HTML content of its page."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from bs4.element import Comment, NavigableString
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from treewidgets.errors import CommandError
from treewidgets.site.assets import AssetStore
from treewidgets.site.lectures import Lecture
from treewidgets.site.markdown import MarkdownRenderer
from treewidgets.site.outputs import OutputRenderer
from treewidgets.widgets.html_export import WidgetState

# MathML's text has a spacing accent after its letter. Plain text needs the combining form.
_COMBINING_ACCENTS = str.maketrans("ˆ˜¯‾", "\u0302\u0303\u0304\u0304")
_MACRO_DEFINITION = re.compile(r"newcommand|providecommand|DeclareMathOperator|\\def\b|\\let\b")


@dataclass(frozen=True)
class Article:
    """The parts of a lecture that the page templates use.

    Attributes
    ----------
    page_filename : str
        File name of the lecture's page.
    title, plain_title : str
        The first <h1>, as HTML and as plain text.
    summary : str
        HTML of the first paragraph.
    headings : dict
        HTML of each <h2>, by its id.
    sections : list of str
        HTML of the whole lecture, split before each <h2>.
    math_text : str
        Every character in the lecture's MathML, for subsetting the font.
    widget_states : list
        State of each interactive widget on the page.
    """

    page_filename: str
    title: str
    plain_title: str
    summary: str
    headings: dict[str, str]
    sections: list[str]
    math_text: str
    widget_states: list[WidgetState]


def validate_markdown(lecture: Lecture) -> None:
    """Raise `CommandError` for unsupported LaTeX or a missing image, without executing `lecture`.

    Anything that may depend on the lecture's execution is left for `render_article` to check.
    """
    renderer, cells = OutputRenderer(AssetStore(), MarkdownRenderer(), {}), lecture.notebook.cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    for index, cell in enumerate(cells):
        if cell.cell_type == "code" and _MACRO_DEFINITION.search(cell.source):
            # Later formulas may need macros that this cell's output defines.
            return
        if cell.cell_type != "markdown":
            continue
        with lecture.attribute_errors_to_cell(index):
            for image in _parse_html(_render_cell(lecture, index, renderer)).select("img[src]"):
                path = _resolve_local_path(str(image["src"]), lecture.path.parent)
                # Skip an image that the lecture's code may create.
                if path and "savefig" not in code and path.suffix not in code:
                    _read_image(path, str(image["src"]))


def render_article(
    lecture: Lecture, page_filenames: Mapping[Path, str], assets: AssetStore
) -> Article:
    """Render `lecture`, adding its images and linked files to `assets`.

    `page_filenames` maps the path of each notebook that it may link to onto that notebook's page.
    """
    final_widget_states = lecture.widget_states_by_cell[-1] if lecture.widget_states_by_cell else {}
    renderer = OutputRenderer(assets, MarkdownRenderer(), final_widget_states)
    body = _parse_html("")
    for index in range(len(lecture.notebook.cells)):
        with lecture.attribute_errors_to_cell(index):
            # Parse each cell separately, so that an unclosed tag cannot enclose later cells.
            fragment = _parse_html(_render_cell(lecture, index, renderer))
            _rewrite_urls(fragment, lecture.path.parent, page_filenames, assets)
        body.extend(list(fragment.contents))
    # Jupyter does not display HTML comments, so they may contain the author's private notes.
    for comment in body.find_all(string=lambda text: isinstance(text, Comment)):
        comment.extract()
    _assign_heading_ids(body)
    for table in body.select("table"):
        table.wrap(body.new_tag("div", attrs={"class": "wide", "tabindex": "0"}))
    # These scroll horizontally on a narrow screen, so they must be focusable for keyboard users.
    for block in body.select("pre, .equation"):
        block["tabindex"] = "0"
    title = body.find("h1")
    # Skip paragraphs that only define macros, which have no text.
    paragraphs = body.find_all("p", recursive=False)
    summary = next((paragraph for paragraph in paragraphs if paragraph.get_text().strip()), None)
    return Article(
        page_filename=lecture.page_filename,
        title=_strip_links(title) if title else html.escape(lecture.path.stem),
        plain_title=title.get_text().translate(_COMBINING_ACCENTS) if title else lecture.path.stem,
        summary=_strip_links(summary) if summary else "",
        headings={str(h2["id"]): _strip_links(h2) for h2 in body.find_all("h2", recursive=False)},
        sections=_split_into_sections(body),
        math_text="".join(math.get_text() for math in body.select("math")),
        widget_states=renderer.embedded_widget_states,
    )


def _render_cell(lecture: Lecture, index: int, renderer: OutputRenderer) -> str:
    cell = lecture.notebook.cells[index]
    tags = cell.metadata.get("tags", [])
    if "remove-cell" in tags or cell.cell_type == "raw" or not cell.source.strip():
        return ""
    if cell.cell_type == "markdown":
        return renderer.markdown_renderer.render_markdown(cell.source, cell.get("attachments"))
    code_html = highlight(cell.source, get_lexer_by_name("ipython3"), HtmlFormatter())
    if "remove-input" in tags:
        code_html = ""
    elif "hide-input" in tags or cell.metadata.get("jupyter", {}).get("source_hidden"):
        code_html = f"<details><summary>Code</summary>{code_html}</details>"
    outputs = [] if "remove-output" in tags else cell.outputs
    outputs_html = renderer.render_outputs(outputs, lecture.widget_states_by_cell[index])
    return f'<div class="cell">{code_html}{outputs_html}</div>'


def _rewrite_urls(
    fragment: Tag, lectures_directory: Path, page_filenames: Mapping[Path, str], assets: AssetStore
) -> None:
    """Point the local images and links in `fragment` at the site's own pages and assets."""
    for image in fragment.select("img[src]"):
        url = str(image["src"])
        if url not in assets.files and (path := _resolve_local_path(url, lectures_directory)):
            image["src"] = assets.add_file(_read_image(path, url), path.suffix)
    for link in fragment.select("a[href]"):
        url = str(link["href"])
        if (path := _resolve_local_path(url, lectures_directory)) is None:
            continue
        if path in page_filenames:
            link["href"] = quote(page_filenames[path]) + "".join(url.partition("#")[1:])
        elif path.is_file() and path.is_relative_to(lectures_directory) and path.suffix != ".ipynb":
            link["href"] = assets.add_download(path)
            link["download"] = path.name
        else:
            # Keep only the text: other notebooks and outside files may contain solutions.
            link.unwrap()


def _read_image(path: Path, url: str) -> bytes:
    if not path.is_file():
        raise CommandError(
            f"the image {unquote(url)} does not exist. Add the file, or correct its path."
        )
    return path.read_bytes()


def _resolve_local_path(url: str, base_directory: Path) -> Path | None:
    """Return the file that `url` refers to, or None for an external URL or a bare fragment."""
    parts = urlsplit(url)
    if parts.scheme or parts.netloc or not parts.path:
        return None
    return (base_directory / unquote(parts.path)).resolve()


def _assign_heading_ids(body: Tag) -> None:
    """Give headings the same ids as JupyterLab does, so that links to them keep working."""
    used_ids: set[str] = set()
    for heading in body.select("h1, h2, h3, h4, h5, h6"):
        heading_id = heading.get_text().replace(" ", "-")
        while heading_id in used_ids:
            heading_id += "-again"
        used_ids.add(heading_id)
        heading["id"] = heading_id


def _split_into_sections(body: Tag) -> list[str]:
    sections = [""]
    for element in body.contents:
        if isinstance(element, NavigableString):
            sections[-1] += element.output_ready()
        elif isinstance(element, Tag) and element.name == "h2" and sections[-1].strip():
            sections.append(str(element))
        else:
            sections[-1] += str(element)
    return sections


def _strip_links(element: Tag) -> str:
    """Return the inner HTML of `element` without <a> tags, for use inside another link."""
    copy = _parse_html(element.decode_contents())
    for link in copy.select("a"):
        link.unwrap()
    return copy.decode()


def _parse_html(markup: str) -> BeautifulSoup:
    return BeautifulSoup(markup, "html.parser")
