"""Rendering the HTML templates, with every value escaped or sanitized."""

import functools

import jinja2

from treewidgets.grading.reports.rows import format_points
from treewidgets.typesetting.untrusted import render_untrusted_markdown

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("treewidgets.grading.reports"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["format_points"] = format_points


def render_template(filename: str, **context: object) -> str:
    return _ENVIRONMENT.get_template(filename).render(context)


@functools.cache
def render_title(title: str) -> str:
    """Return the text of a Markdown heading as sanitized inline HTML."""
    heading = render_untrusted_markdown(f"# {title}", lambda _: None)
    return heading.strip().removeprefix("<h4>").removesuffix("</h4>")
