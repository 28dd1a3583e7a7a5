"""Detection of columns that would give misleading results.

Each `find_*_error` function returns a message with the cause and the remedy, or None. In their
parameters, `subject` names the column in prose, and `code` is the Python expression for it.
"""

import re
import unicodedata
from collections.abc import Hashable

import numpy as np
import pandas as pd

from treewidgets.validation.columns import ColumnKind, infer_column_kind, to_floats

# A formatted number, with any sign, currency, percent sign, exponent and separators.
_NUMBER_PATTERN = re.compile(r"""['(]?[-+−$€£¥\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[-%$€£¥)\s]*""")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE_PATTERN = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?"
    rf"|\d\d?[-\s]{_MONTH}[-\s]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([T\s]\d.*)?",
    re.IGNORECASE,
)
_UNNAMED_PATTERN = re.compile(r"Unnamed: \d+")
_MAX_LEVELS_CHECKED = 2_000
_MAX_SHORT_CODE_LENGTH = 2
# A column is an identifier if it has this many levels, in total and as a fraction of its rows.
_MIN_IDENTIFIER_LEVELS = 10
_MIN_IDENTIFIER_FRACTION = 0.9


def find_feature_error(key: Hashable, series: pd.Series, *, encoded_by_model: bool) -> str | None:
    """Return why the column labelled `key` cannot be a feature, or None if it can.

    With `encoded_by_model`, the user's pipeline interprets text, so `find_text_error` is skipped.
    """
    subject, code = f"Column {key!r}", f"X[{key!r}]"
    drop_code = f"`X.drop(columns=[{key!r}])`"
    if isinstance(key, str) and _UNNAMED_PATTERN.fullmatch(key):
        return (
            f"{subject} had no name in its file, so it is probably the row numbers or an empty "
            f"column. Read the file with `index_col=0`, rename the column, or drop it: {drop_code}."
        )
    kind = infer_column_kind(series)
    if message := find_value_error(subject, code, series, kind):
        return message
    if kind not in ("text", "category"):
        return None
    levels = series.dropna().unique()
    if (
        kind == "text"
        and not encoded_by_model
        and (message := find_text_error(subject, code, levels))
    ):
        return message
    if len(levels) >= max(_MIN_IDENTIFIER_LEVELS, _MIN_IDENTIFIER_FRACTION * series.count()):
        has_separator = any(separator in str(key) for separator in ";\t|")
        hint = " If it is several columns in one, read the file with `sep=`."
        return (
            f"{subject} has {len(levels):,} different values in {len(series):,} rows, so it is an "
            f"identifier, which says nothing about new rows. Drop it: {drop_code}."
            + (hint if has_separator else "")
        )
    return None


def find_value_error(subject: str, code: str, series: pd.Series, kind: ColumnKind) -> str | None:
    """Return a message if `series` holds dates, infinities or objects such as lists."""
    if kind == "date":
        return (
            f"{subject} holds dates or times. Turn it into numbers, such as `{code}.dt.year` or "
            "the days since the first row, or drop it."
        )
    if kind == "number" and (n_infinite := np.isinf(to_floats(series)).sum()):
        return (
            f"{subject} has {n_infinite:,} infinite value{'s' * int(n_infinite > 1)}, "
            "as the log of 0 gives. Drop those rows, or make them missing: "
            f"`{code}.replace([np.inf, -np.inf], np.nan)`."
        )
    has_objects = kind == "text" and series.dtype == object
    if kind == "other" or (has_objects and not all(map(pd.api.types.is_hashable, series))):
        return f"{subject} holds neither numbers nor text. Give each row one number or one label."
    return None


def find_text_error(subject: str, code: str, levels: pd.Index) -> str | None:
    """Return a message if `levels` are mostly dates or numbers, or have two spellings of one."""
    texts = [str(level) for level in levels[:_MAX_LEVELS_CHECKED]]
    dates = [text for text in texts if _DATE_PATTERN.fullmatch(text.strip())]
    if dates and 2 * len(dates) >= len(texts):
        return (
            f"{subject} holds dates as text, such as {dates[0]!r}. Turn it into numbers, such as "
            f"`pd.to_datetime({code}).dt.year`, or drop it."
        )
    numbers = [text for text in texts if _NUMBER_PATTERN.fullmatch(text.strip())]
    if numbers and 2 * len(numbers) >= len(texts):
        return _format_numeric_text_error(subject, code, numbers, sorted(set(texts) - set(numbers)))
    first_spellings: dict[str, str] = {}
    for text in texts:
        if (earlier_text := first_spellings.setdefault(_normalize_spelling(text), text)) != text:
            return (
                f"{subject} has the levels {earlier_text!r} and {text!r}, which differ only by "
                "spaces, capitals, a full stop or Unicode form. To make them one, use "
                f"""`{code}.str.normalize("NFKC").str.strip(" .").str.lower()`. """
                f'To keep both, use `{code}.astype("category")`.'
            )
    return None


def _normalize_spelling(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).strip()
    # Short codes, such as "m" and "M" or "Aa" and "AA", often differ on purpose.
    return text.rstrip(".").casefold() if len(text) > _MAX_SHORT_CODE_LENGTH else text


def _format_numeric_text_error(
    subject: str, code: str, numbers: list[str], non_numbers: list[str]
) -> str:
    example = max(numbers, key=lambda text: sum(not character.isdigit() for character in text))
    if non_numbers:
        cause = f", mixed with {non_numbers[0]!r}"
        remedy = f"read the file with `na_values=[{non_numbers[0]!r}]` if that means missing"
    elif "," in example:
        cause, remedy = "", 'read the file with `decimal=","` or `thousands=","`'
    else:
        cause, remedy = "", f"remove any units and use `pd.to_numeric({code})`"
    return (
        f"{subject} is text that reads as numbers, such as {example!r}{cause}. To make it a "
        f'number, {remedy}. To make it a category, use `{code}.astype("category")`.'
    )
