"""The grading worksheet that Moodle's `assign_grading_table` writes, in any language.

The titles are translated, but the order is fixed: the identifier, the name and other identity
fields unless marking is anonymous, the status, dates, the group, the marker, the grade and the
maximum grade. The dates, the group and the marker are optional.
"""

import re
from collections import Counter

from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.platforms.sheets import (
    DECIMAL_PATTERN,
    CSVTable,
    Lateness,
    PlatformSheet,
    SheetStudent,
    find_decimal_separator,
    validate_max_score,
)

PLATFORM_NAME = "Moodle"
# "Participant 12", "Teilnehmer/in12"
PARTICIPANT_PATTERN = re.compile(r"(?P<prefix>\D+?)(?P<user_id>[0-9]+)")
STATUS_TITLES = ("status", "statut", "estado", "stato", "ステータス")
STATUS_SEPARATOR_PATTERN = re.compile(r"\s[-–—]\s")
# The start of each unit of `format_time`, in English, German, French, Spanish and Japanese.
SECONDS_BY_UNIT = {
    ("day", "tag", "jour", "día", "日"): 86_400,
    ("hour", "stunde", "heure", "hora", "時間"): 3_600,
    ("min", "分"): 60,
    ("sec", "sek", "seg", "秒"): 1,
}
# Of the parts of a status, only a duration or the date of an extension has a number.
DURATION_PART_PATTERN = re.compile(r"([0-9]+)\s*([^\W\d]*)")
YEAR_PATTERN = re.compile(r"[0-9]{4}")


def parse_worksheet(table: CSVTable, column_title: str | None) -> PlatformSheet | None:
    """Return the sheet in `table`, or None if that is not a grading worksheet."""
    header, lines = table.header, [[cell.strip() for cell in line] for line in table.lines[1:]]
    matches = [PARTICIPANT_PATTERN.fullmatch(line[0]) for line in lines]
    prefixes = Counter(match["prefix"] for match in matches if match)
    # A Canvas export has "ID" after the name. Some languages title Moodle's identifier "ID".
    if len(header) <= 3 or not prefixes or not matches[0] or "ID" in header[1:3]:
        return None
    if len(prefixes) > 1 or not all(matches):
        prefix = prefixes.most_common()[0][0]
        cells = (line[0] for line in lines if not re.fullmatch(rf"{re.escape(prefix)}\d+", line[0]))
        raise GradingError(
            f"{table.filename} has a line that starts with {next(cells)!r}, which is not a Moodle "
            "participant. Delete that line, or download the worksheet again."
        )
    column_index = _find_score_column(table, column_title)
    # Several different maximum scores fail the validation.
    max_scores = {"".join(line[column_index + 1 : column_index + 2]) for line in lines}
    max_score_text = " or ".join(sorted(max_scores))
    validate_max_score(table.filename, max_score_text)

    status_index = next(
        (i for i in range(1, column_index) if header[i].casefold() in STATUS_TITLES), None
    )
    group_start = max(column_index - 2, (status_index or 1) + 1)
    students = []
    for line_index, (match, line) in enumerate(zip(matches, lines, strict=True), start=1):
        assert match
        name = "" if status_index == 1 else line[1]
        lateness = (
            _parse_lateness(line[status_index], line[column_index:]) if status_index else None
        )
        student = SheetStudent(
            line_index,
            match["user_id"],
            name or match["prefix"].strip(),
            full_name=name,
            logins=tuple(filter(None, line[2 : status_index or group_start + 1])),
            group_names=tuple(line[group_start:column_index]),
            lateness=lateness,
        )
        students.append(student)
    separator = find_decimal_separator([max_score_text, *(line[column_index] for line in lines)])
    return PlatformSheet(PLATFORM_NAME, table, students, column_index, max_score_text, separator)


def _parse_lateness(status: str, later_cells: list[str]) -> Lateness | None:
    """Read a status such as "Submitted for grading - 2 days 3 hours late - Graded".

    Return None if the line has no submission. Its status then says how long that is overdue.
    `later_cells` start at the grade.
    """
    # The time of submission follows the maximum, the workflow state and "Grade can be changed".
    time_cell = next(
        (cell for cell in later_cells[2:] if cell == "-" or re.search(r"\d", cell)), ""
    )
    if time_cell == "-":
        return None
    detail = "".join(STATUS_SEPARATOR_PATTERN.split(status)[1:2])
    parts = DURATION_PART_PATTERN.findall(detail)
    if not parts or YEAR_PATTERN.search(detail):
        return Lateness(is_late=False, seconds_late=0.0)
    durations = [
        int(count) * seconds
        for count, unit in parts
        for prefixes, seconds in SECONDS_BY_UNIT.items()
        if unit.casefold().startswith(prefixes)
    ]
    return Lateness(True, float(sum(durations)) if len(durations) == len(parts) else None)


def _find_score_column(table: CSVTable, column_title: str | None) -> int:
    """Return the index of the column titled `column_title`, or else of the grade column.

    Moodle translates the titles, but the grade always precedes the maximum score, which is the
    last column with the same number on every line.
    """
    header, lines = table.header, table.lines[1:]
    if (title := column_title or "Grade") in header:
        return header.index(title)
    constant_indices = [
        index
        for index in range(2, len(header))
        if len({line[index] for line in lines}) == 1
        and DECIMAL_PATTERN.fullmatch(lines[0][index].strip())
    ]
    if column_title or not constant_indices:
        raise GradingError(
            f"Use --column to choose the column of {table.filename} to fill in. Its columns are: "
            f"{', '.join(header)}."
        )
    return constant_indices[-1] - 1
