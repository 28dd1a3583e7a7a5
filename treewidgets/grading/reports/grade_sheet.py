"""The grade sheet, `grades/<assignment>.csv`."""

from collections.abc import Iterable
from pathlib import Path

from treewidgets.grading.course.assignment import FIXED_SHEET_COLUMNS, Assignment
from treewidgets.grading.reports.csv_files import write_csv
from treewidgets.grading.reports.rows import StudentRow, format_points


def write_grade_sheet(path: Path, assignment: Assignment, rows: Iterable[StudentRow]) -> None:
    """Write a line for each student, with a column for each question."""
    question_ids = list(assignment.questions)
    max_score = format_points(assignment.max_score)
    lines = [[*FIXED_SHEET_COLUMNS, *question_ids]]
    for row in rows:
        score, note = format_points(row.score), " ".join(row.notes)
        points = [format_points(row.points.get(question_id)) for question_id in question_ids]
        lines.append([row.student_id, score, max_score, row.status, note, *points])
    write_csv(path, lines)
