"""The CSV file that Canvas's `GradebookExporter` writes and its `GradebookImporter` reads."""

import re
from collections.abc import Mapping
from dataclasses import replace

from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.names import normalize_name, split_name
from treewidgets.grading.submissions.platforms.canvas.filenames import PLATFORM_NAME
from treewidgets.grading.submissions.platforms.sheets import (
    CSVTable,
    PlatformSheet,
    SheetStudent,
    find_decimal_separator,
    validate_max_score,
)

# An assignment's column has its title and its id: "Homework 1 (12)".
ASSIGNMENT_COLUMN_PATTERN = re.compile(r"(?P<title>.+) \(\d+\)")
NAME_COLUMNS = ("Student", "LastName", "FirstName")
LOGIN_COLUMNS = ("SIS User ID", "SIS Login ID", "Integration ID")
# The importer requires these in this order, and is never translated.
IDENTITY_COLUMNS = (*NAME_COLUMNS, "ID", *LOGIN_COLUMNS, "Root Account", "Section")
POINTS_POSSIBLE_TITLE = "Points Possible"
TEST_STUDENT_NAME = "Test Student"


def parse_gradebook(
    table: CSVTable, assignment_name: str, column_title: str | None
) -> PlatformSheet | None:
    """Return the sheet in `table`, or None if that is not a gradebook export."""
    header = table.header
    if "ID" not in header or not set(NAME_COLUMNS) & set(header):
        return None
    column_index = _find_score_column(table, assignment_name, column_title)
    students, max_score_text = [], None
    for line_index, line in enumerate(table.lines[1:], start=1):
        cells = dict(zip(header, (cell.strip() for cell in line), strict=False))
        if cells["ID"]:
            students.append(_parse_student(table.filename, line_index, cells))
        elif POINTS_POSSIBLE_TITLE in cells.values():
            max_score_text = line[column_index].strip()
    if max_score_text:
        validate_max_score(table.filename, max_score_text)
    score_cells = (
        cell
        for line in table.lines[1:]
        for title, cell in zip(header, line, strict=False)
        if title not in IDENTITY_COLUMNS
    )
    separator = find_decimal_separator([max_score_text or "", *score_cells])
    return PlatformSheet(
        PLATFORM_NAME, table, students, column_index, max_score_text or "", separator
    )


def build_upload_table(sheet: PlatformSheet, scores: Mapping[SheetStudent, str]) -> CSVTable:
    """Keep the identity columns, the assignment's column, and the lines that have a score.

    The importer applies every cell that differs from the gradebook, including an empty one, so
    any other cell would undo a grade that was entered after the export.
    """
    table = sheet.table
    indices = [table.header.index(title) for title in IDENTITY_COLUMNS if title in table.header]
    lines = [[table.header[index] for index in [*indices, sheet.column_index]]]
    lines += [
        [line[index] for index in [*indices, sheet.column_index]]
        for line in table.lines[1:]
        if any(cell.strip() == POINTS_POSSIBLE_TITLE for cell in line)
    ]
    lines += [
        [*(table.lines[student.line_index][index] for index in indices), scores[student]]
        for student in sheet.students
        if student in scores
    ]
    # The importer recognizes only commas and semicolons.
    return replace(table, lines=lines, delimiter=";" if table.delimiter == ";" else ",")


def _parse_student(filename: str, line_index: int, cells: Mapping[str, str]) -> SheetStudent:
    name = ", ".join(filter(None, (cells.get(title) for title in NAME_COLUMNS)))
    if not re.fullmatch("[1-9][0-9]*", cells["ID"]):
        raise GradingError(
            f"{filename} gives the ID of {name!r} as {cells['ID']!r}, which is not a Canvas id. "
            "Download it again, and do not save it in a spreadsheet."
        )
    family_name, _, given_name = name.partition("," if "," in name else " ")
    full_name = f"{given_name} {family_name}".strip()
    logins = tuple(filter(None, (cells.get(title) for title in LOGIN_COLUMNS)))
    is_test_student = full_name == TEST_STUDENT_NAME
    return SheetStudent(
        line_index, cells["ID"], name, full_name, logins, is_test_student=is_test_student
    )


def _find_score_column(table: CSVTable, assignment_name: str, column_title: str | None) -> int:
    """Return the index of the assignment column titled `column_title`, or else the assignment's.

    Without `column_title`, fall back to the title that has all the words of `assignment_name`.
    """
    header = table.header
    titles = {
        index: match["title"]
        for index, cell in enumerate(header)
        if (match := ASSIGNMENT_COLUMN_PATTERN.fullmatch(cell))
    }
    expected_title = normalize_name(column_title or assignment_name)
    indices = [
        index
        for index, title in titles.items()
        if expected_title in (normalize_name(title), normalize_name(header[index]))
    ]
    if column_title is None and not indices:
        expected_words = set(map(normalize_name, split_name(assignment_name)))
        indices = [
            index
            for index, title in titles.items()
            if expected_words <= set(map(normalize_name, split_name(title)))
        ]
    if len(indices) != 1:
        choices = ", ".join(repr(header[index]) for index in titles) or "none"
        raise GradingError(
            f"Use --column to choose the column of {table.filename} to fill in. Its assignments "
            f"are: {choices}."
        )
    return indices[0]
