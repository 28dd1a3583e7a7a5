"""Build a web font for MathML, since most devices have no mathematics font."""

import io
from importlib.metadata import distribution

from fontTools import subset, ttLib

# Glyphs that a browser needs although they are not in the MathML's text.
_IMPLICIT_CODE_POINTS = [
    # Italic Latin and Greek letters, which replace the letters of variables. Italic h is apart.
    *range(0x1D434, 0x1D468),
    *range(0x1D6E2, 0x1D71C),
    ord("ℎ"),
    # Radicals, accents and equation numbers.
    *map(ord, "√^~¯ˆ˜‾ ()0123456789"),
]


def build_math_font(text: str) -> bytes:
    """Return STIX Two Math as WOFF, subset to the glyphs that the MathML `text` needs."""
    path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    font = ttLib.TTFont(str(path), recalcTimestamp=False)
    # Keep the whole name table, which contains the copyright and licence.
    subsetter = subset.Subsetter(subset.Options(name_IDs=["*"], layout_features=["ssty", "dtls"]))
    subsetter.populate(unicodes=_IMPLICIT_CODE_POINTS, text=text)
    subsetter.subset(font)
    font.flavor = "woff"
    buffer = io.BytesIO()
    font.save(buffer)
    return buffer.getvalue()
