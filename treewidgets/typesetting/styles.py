"""The CSS that a page with MathML needs."""

import base64
import functools
from importlib.resources import files

_DIRECTORY = files("treewidgets.typesetting")


def read_math_stylesheet() -> str:
    """Return the rules for MathML. The page must declare the font "Course Math"."""
    return (_DIRECTORY / "math.css").read_text(encoding="utf-8")


@functools.cache
def build_standalone_stylesheet() -> str:
    """Return the rules for MathML, with an embedded font that has the common symbols.

    `tools/build_math_font.py` writes the font, because subsetting takes a second.
    """
    font = base64.b64encode((_DIRECTORY / "common-math.woff").read_bytes()).decode()
    source = f'url("data:font/woff;base64,{font}")'
    return f'@font-face {{ font-family: "Course Math"; src: {source}; }}\n{read_math_stylesheet()}'
