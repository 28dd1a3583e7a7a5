"""The headings by which students know the questions."""

import re

from treewidgets.grading.notebooks.template import Role, Slot, Template

# Group 1 is a heading. The first alternative only skips fenced code, which may contain comments.
_HEADING_PATTERN = re.compile(r"^```(?s:.*?)^```|^#{2,4} +(.+)$", re.MULTILINE)
_POINTS_SUFFIX_PATTERN = re.compile(r"\s*[(\[][\d.]+ (?:points?|pts?|marks?)[)\]]\s*$")


def find_headings(markdown: str) -> list[str]:
    return [heading for heading in _HEADING_PATTERN.findall(markdown) if heading]


def get_slot_titles(template: Template) -> dict[Slot, str]:
    """Return the nearest heading at or above each slot, without its points. It may be empty."""
    titles, title = {}, ""
    for slot in template.slots:
        if slot.role is Role.TEXT and (headings := find_headings(slot.released_source)):
            title = _POINTS_SUFFIX_PATTERN.sub("", headings[-1])
        titles[slot] = title
    return titles
