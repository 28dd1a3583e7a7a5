"""Assemble every file of the site from the executed lectures and the theme."""

import json
from importlib.resources import files

import jinja2
from pygments.formatters import HtmlFormatter

from treewidgets.site.article import Article, render_article
from treewidgets.site.assets import AssetStore
from treewidgets.site.lectures import Lecture
from treewidgets.typesetting.math_font import build_math_font
from treewidgets.typesetting.styles import read_math_stylesheet
from treewidgets.widgets import html_export

INDEX_FILENAME = "index.html"

_THEME_DIRECTORY = files("treewidgets.site") / "theme"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("treewidgets.site", "theme"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)


def render_site(lectures: list[Lecture], title: str) -> dict[str, bytes]:
    """Return {relative path: content} for the whole site: assets, lecture pages, then the index."""
    assets = AssetStore()
    page_filenames = {lecture.path.resolve(): lecture.page_filename for lecture in lectures}
    articles = [render_article(lecture, page_filenames, assets) for lecture in lectures]
    math_text = "".join(article.math_text for article in articles)
    context = {
        "site_title": title,
        "index_url": INDEX_FILENAME,
        "articles": articles,
        "stylesheet_url": assets.add_file(_build_stylesheet(), ".css"),
        "slides_script_url": assets.add_file((_THEME_DIRECTORY / "slides.js").read_bytes(), ".js"),
        "font_url": assets.add_file(build_math_font(math_text), ".woff"),
        "widget_script_url": assets.add_file(_build_widget_script(articles), ".js"),
    }
    lecture_template = _TEMPLATES.get_template("lecture.html")
    pages = {
        article.page_filename: lecture_template.render(context, article_index=index)
        for index, article in enumerate(articles)
    }
    pages[INDEX_FILENAME] = _TEMPLATES.get_template("index.html").render(context)
    return assets.files | {filename: html.encode() for filename, html in pages.items()}


def _build_stylesheet() -> bytes:
    """Return the CSS for MathML, the theme, and light and dark syntax highlighting."""
    light, dark = (
        "\n".join(HtmlFormatter(style=style).get_token_style_defs(".highlight"))
        for style in ("xcode", "github-dark")
    )
    highlighting = f"{light}\n@media screen and (prefers-color-scheme: dark) {{\n{dark}\n}}\n"
    theme = (_THEME_DIRECTORY / "site.css").read_text(encoding="utf-8")
    return (read_math_stylesheet() + theme + highlighting).encode()


def _build_widget_script(articles: list[Article]) -> bytes:
    """Return one script with the code of every widget on the site.

    Under file://, a page can load a classic script but not a module, so this classic script
    inserts the modules inline.
    """
    scripts = html_export.render_runtime(
        state for article in articles for state in article.widget_states
    )
    fragment = f"document.createRange().createContextualFragment({json.dumps(scripts)})"
    return f"document.body.append({fragment});\n".encode()
