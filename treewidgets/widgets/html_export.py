"""Render widgets as HTML that needs no kernel and no network.

A page contains `render_embed(state)` for each widget, followed by `render_runtime(states)` once.
`js/src/host/standalone.js` mounts the widgets.
"""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

from treewidgets.widgets.serialization import remove_row_labels

type WidgetState = Mapping[str, Any]

_PAGE_TEMPLATE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>
html {{ color-scheme: light dark; scrollbar-gutter: stable; background: Canvas; }}
body {{ max-width: 1200px; margin: 0 auto; padding: 16px; }}
</style>
</head>
<body>
<main>{widget}</main>
{runtime}
</body>
</html>
"""


def read_bundle(name: str) -> str:
    """Return the source of the built JavaScript module `name`."""
    return (files("treewidgets") / "static" / f"{name}.js").read_text(encoding="utf-8")


def render_embed(state: WidgetState, *, row_labels: bool = False) -> str:
    """Return the element in which a widget is mounted, given its `get_state()`."""
    payload = state["_data"] if row_labels else remove_row_labels(state["_data"])
    data = base64.b64encode(gzip.compress(payload, compresslevel=6, mtime=0)).decode()
    # `layout` holds a random model id, which would make the output non-deterministic.
    traits = {**state, "_data": data, "_esm": _hash_source(state["_esm"]), "layout": None}
    notice = "<noscript>This interactive figure needs JavaScript.</noscript>"
    return f'<div class="treewidgets-embed">{_render_json_script("state", traits)}{notice}</div>'


def render_runtime(states: Iterable[WidgetState]) -> str:
    """Return the scripts that mount the widgets, with each distinct bundle included once."""
    modules = {_hash_source(state["_esm"]): state["_esm"] for state in states}
    entry_script = f'<script type="module">{read_bundle("standalone")}</script>'
    return _render_json_script("modules", modules) + entry_script


def render_page(state: WidgetState, title: str, *, row_labels: bool = False) -> str:
    """Return a complete HTML document that shows one widget."""
    return _PAGE_TEMPLATE.format(
        title=html.escape(title),
        widget=render_embed(state, row_labels=row_labels),
        runtime=render_runtime([state]),
    )


def _hash_source(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:16]


def _render_json_script(kind: str, value: object) -> str:
    # Escaping "<" keeps user text from closing the script element or opening a comment.
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" data-treewidgets-{kind}>{text}</script>'
