"""The grammar of the file names in Canvas's downloads.

In these examples, 7 is the user id, 901 the attachment id and 55 the question id.

    diazana_7_901_hw1.ipynb                `ContentZipper`; a group's name replaces the user's
    diazana_LATE_7_901_hw1.ipynb
    diazana_7_text.html
    LATE_anon_aB3xY_901_hw1.ipynb          with anonymous grading
    diaz_ana7_question_55_901_hw1.ipynb    `QuizSubmissionZipper`

A name may end with digits, and a student's file name may start with them, so some file names have
more than one reading.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from treewidgets.grading.submissions.archive import ArchiveEntry
from treewidgets.grading.submissions.names import NameOrder
from treewidgets.grading.submissions.platforms.base import CourseFacts, ParsedEntries
from treewidgets.grading.submissions.uploads import Sender, Upload

PLATFORM_NAME = "Canvas"
_FILE = r"(?:(?P<attachment_id>[0-9]{1,20})_(?P<filename>.+)|(?:text|link)\.html)"
ANONYMOUS_LABEL_PATTERN = re.compile(r"anon_[1-9A-HJ-NP-Za-km-z]{5}")
ANONYMOUS_PATTERN = re.compile(
    rf"(?P<late>LATE_)?(?P<name>{ANONYMOUS_LABEL_PATTERN.pattern})_{_FILE}"
)
QUIZ_PATTERN = re.compile(rf"(?P<name>[-\w]*?)(?P<user_id>[0-9]+)_question_[0-9]+_{_FILE}")
ASSIGNMENT_PATTERN = re.compile(
    rf"(?P<late_prefix>LATE_)?(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<user_id>[0-9]+)_{_FILE}"
)
# Canvas removes a number between two underscores from a name, but not a number at its end.
NUMBERED_GROUP_PATTERN = re.compile(rf"(?P<name>.*?_[0-9]+)_(?P<user_id>[0-9]+)_{_FILE}")
# `Attachment.make_unique_filename` appends a counter or a UUID to a name that is in use.
UNIQUE_SUFFIX_PATTERN = re.compile(
    r"-(?:[1-9][0-9]?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"(?=(?:\.[A-Za-z][A-Za-z0-9]*)*(?:\.[A-Za-z0-9]*)?$)"
)


@dataclass(frozen=True)
class _Reading:
    """One way to split a file name into its fields."""

    name: str
    user_id: str
    attachment_id: int
    filename: str
    is_late: bool = False

    @property
    def sender(self) -> Sender:
        label = f"{self.name}_{self.user_id}" if self.user_id else self.name
        return Sender(label, PLATFORM_NAME, self.user_id)


def parse_entries(entries: Sequence[ArchiveEntry], facts: CourseFacts) -> ParsedEntries:
    """Return the sender and upload of each top-level file that has a Canvas name."""
    readings = {
        entry: options
        for entry in entries
        if not entry.is_directory and len(entry.parts) == 1
        if (options := _list_readings(entry.parts[0], facts))
    }
    # An attachment belongs to one file, so a number that two files share is not its id.
    counts = Counter(
        (options[0].user_id, options[0].attachment_id) for options in readings.values()
    )
    for entry, options in readings.items():
        first = options[0]
        if counts[first.user_id, first.attachment_id] > 1:
            options = [
                item for item in options if item.attachment_id != first.attachment_id
            ] or options
        readings[entry] = _filter_readings(options, facts)
    certain_senders = {options[0].sender for options in readings.values() if len(options) == 1}

    parsed = {}
    for entry, options in readings.items():
        options = [option for option in options if option.sender in certain_senders] or options
        reading = options[-1]
        if options[1:]:
            reading = replace(reading, name=reading.sender.label, user_id="")
        # A module or data file needs its original name. A notebook keeps the full one, because
        # two attempts may have the same original name.
        parts = (reading.filename,) if reading.filename and not entry.is_notebook else entry.parts
        upload = Upload(replace(entry, parts=parts), reading.attachment_id, reading.is_late)
        parsed[entry] = reading.sender, upload
    return parsed


def remove_unique_suffix(filename: str) -> str:
    """Return the name that a file had before Canvas made it unique: "a-1.py" gives "a.py"."""
    return UNIQUE_SUFFIX_PATTERN.sub("", filename, count=1)


def _list_readings(filename: str, facts: CourseFacts) -> list[_Reading]:
    """Return the readings that the grammar allows. The first has the shortest name."""
    if match := ANONYMOUS_PATTERN.fullmatch(filename):
        return [_create_reading(match)]
    if match := QUIZ_PATTERN.fullmatch(filename):
        # The user id follows the name with no separator. A quiz is never a group's, so digits
        # belong to the name only if a student has that name.
        first = _create_reading(match)
        splits = [
            replace(first, name=first.name + first.user_id[:index], user_id=first.user_id[index:])
            for index in range(1, len(first.user_id))
        ]
        return [first, *(reading for reading in splits if _find_account_ids(reading, facts))]
    if not (match := ASSIGNMENT_PATTERN.fullmatch(filename)):
        return []
    readings = [_create_reading(match)]
    group_match = NUMBERED_GROUP_PATTERN.fullmatch(filename)
    if group_match and group_match["name"] == readings[0].sender.label:
        readings.append(_create_reading(group_match))
    return readings


def _create_reading(match: re.Match[str]) -> _Reading:
    fields = match.groupdict(default="")
    is_late = bool(fields.get("late") or fields.get("late_prefix"))
    attachment_id = int(fields["attachment_id"] or 0)
    return _Reading(
        fields["name"], fields.get("user_id", ""), attachment_id, fields["filename"], is_late
    )


def _filter_readings(readings: list[_Reading], facts: CourseFacts) -> list[_Reading]:
    """Keep the readings that the course confirms best, or the first if it confirms none."""

    def get_support(reading: _Reading) -> tuple[bool, int]:
        """Return whether one student has both the name and the id, and how many are known."""
        account_ids = _find_account_ids(reading, facts)
        known_count = bool(account_ids) + (reading.user_id in facts.account_ids)
        return reading.user_id in account_ids, known_count

    max_support = max(map(get_support, readings))
    if not any(max_support):
        return readings[:1]
    best = [reading for reading in readings if get_support(reading) == max_support]
    named = [
        reading
        for reading in readings
        if PurePath(remove_unique_suffix(reading.filename)).stem in facts.assignment_names
    ]
    # An id with no matching name does not outweigh the assignment's name: in "team_9_7_901_hw1",
    # user 7 may be missing from a sheet that has user 9.
    is_confirmed = max_support[0]
    return [reading for reading in best if reading in named] or (
        best if is_confirmed else [*best, *named]
    )


def _find_account_ids(reading: _Reading, facts: CourseFacts) -> list[str]:
    return facts.account_ids_by_name.find_items(reading.name, NameOrder.FAMILY_FIRST)
