"""Matching people's names. Comparisons ignore case, accents and punctuation, but not word order."""

import enum
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable


class NameOrder(enum.Flag):
    """The order in which a text writes the parts of a name."""

    GIVEN_FIRST = enum.auto()
    FAMILY_FIRST = enum.auto()
    UNKNOWN = GIVEN_FIRST | FAMILY_FIRST


class NameIndex[Item: Hashable]:
    """Items by full name. `entries` are pairs of a name, given name first, and its item."""

    def __init__(self, entries: Iterable[tuple[str, Item]] = ()) -> None:
        self._items: dict[tuple[NameOrder, str], list[Item]] = defaultdict(list)
        for full_name, item in entries:
            for key in _get_keys(full_name):
                self._items[key].append(item)

    def find_items(self, text: str, order: NameOrder) -> list[Item]:
        """Return every item whose name, written in `order`, is `text`."""
        key = normalize_name(text)
        matches = (item for option in order for item in self._items.get((option, key), []))
        return list(dict.fromkeys(matches))


def normalize_name(name: str) -> str:
    """Return `name` without case, accents, spaces and punctuation: "Ana Díaz" gives "anadiaz"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def split_name(name: str) -> list[str]:
    """Return the words of `name` that have a letter or digit."""
    return [word for word in re.split(r"[\s,._:-]+", name) if normalize_name(word)]


def _get_keys(full_name: str) -> set[tuple[NameOrder, str]]:
    words = split_name(unicodedata.normalize("NFC", full_name))
    spellings = {(NameOrder.GIVEN_FIRST, "".join(words))}
    # A family name may have several words, so it may start at any word but the first.
    for start in range(1, len(words)) or [0]:
        text = "".join(words[start:] + words[:start])
        # The file names of a Canvas quiz omit every character outside ASCII.
        ascii_text = text.encode("ascii", errors="ignore").decode()
        spellings |= {(NameOrder.FAMILY_FIRST, text), (NameOrder.FAMILY_FIRST, ascii_text)}
    return {(order, key) for order, text in spellings if (key := normalize_name(text))}
