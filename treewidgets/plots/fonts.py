"""Render the user's text literally: without math parsing, and in fonts that have its glyphs."""

from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.text import Text


def render_text_literally(artist: Artist) -> None:
    """Turn off math parsing for all text under `artist`, and add fallback fonts where needed."""
    text: Text
    for text in artist.findobj(Text):
        text.set_parse_math(False)
        text.set_usetex(False)
        if not text.get_text().isascii():
            font_path = font_manager.findfont(text.get_fontproperties())
            missing = [char for char in text.get_text() if not _has_glyph(font_path, char)]
            fallbacks = filter(None, map(_find_font_family, missing))
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *fallbacks])))


def _has_glyph(font_path: str, char: str) -> bool:
    return char == "\n" or font_manager.get_font(font_path).get_char_index(ord(char)) != 0


@cache
def _find_font_family(char: str) -> str | None:
    """Return an installed font family that has a glyph for `char`, preferring a sans-serif one."""
    regular_fonts = [
        font
        for font in font_manager.fontManager.ttflist
        # The Last Resort font has only a placeholder for every character.
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    ]
    regular_fonts.sort(key=lambda font: ("Sans" not in font.name, font.name))
    return next((font.name for font in regular_fonts if _has_glyph(font.fname, char)), None)
