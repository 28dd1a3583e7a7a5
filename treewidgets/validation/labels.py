"""Formatting of the labels of columns, levels, classes and rows for plots and messages."""

from collections.abc import Iterable, Sequence
from datetime import datetime

# Longer than any plot can show, and short enough to keep a saved page small.
MAX_LABEL_LENGTH = 120
_MAX_NAMES_LISTED = 12


def format_full_label(label: object) -> str:
    """Return `label` as untruncated text, such as "Ohio, 2020-01-31" for a MultiIndex entry."""
    if isinstance(label, tuple):
        return ", ".join(filter(None, map(format_full_label, label)))
    return str(label).removesuffix(" 00:00:00") if isinstance(label, datetime) else str(label)


def format_label(label: object) -> str:
    """Return `label` as text of at most `MAX_LABEL_LENGTH` characters."""
    return truncate_text(format_full_label(label), MAX_LABEL_LENGTH)


def format_unique_labels(labels: Iterable[object]) -> list[str]:
    """Apply `format_label` to each label, appending its 1-based index to any duplicate text."""
    texts: dict[str, None] = {}
    for number, text in enumerate(map(format_label, labels), start=1):
        unique_text = text
        while unique_text in texts:
            unique_text += f" ({number})"
        texts[unique_text] = None
    return list(texts)


def truncate_text(text: str, length: int = 40) -> str:
    """Shorten `text` to `length` characters, keeping its end, where names often differ."""
    if len(text) <= length:
        return text
    tail_length = (length - 1) // 3
    return f"{text[: length - 1 - tail_length]}…{text[len(text) - tail_length :]}"


def capitalize_first(text: str) -> str:
    """Capitalise the first character. Unlike `str.capitalize`, leave the others unchanged."""
    return text[:1].upper() + text[1:]


def format_name_list(names: Sequence[object]) -> str:
    """Join `names` for an error message, replacing the end of a long list by a count."""
    n_omitted = len(names) - _MAX_NAMES_LISTED
    text = ", ".join(map(repr, names[:_MAX_NAMES_LISTED]))
    return f"{text} and {n_omitted} more" if n_omitted > 0 else text
