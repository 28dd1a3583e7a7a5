"""Writing every report from the current state of the gradebook."""

from dataclasses import replace

from treewidgets.files import write_atomically
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.course.gradebook import Gradebook
from treewidgets.grading.course.settings import Course
from treewidgets.grading.reports.feedback_files import write_feedback
from treewidgets.grading.reports.grade_sheet import write_grade_sheet
from treewidgets.grading.reports.marking_warnings import format_marking_warnings
from treewidgets.grading.reports.platform_files import write_platform_files
from treewidgets.grading.reports.rows import Status, StudentRow
from treewidgets.grading.reports.summary import ClassSummary
from treewidgets.grading.submissions.class_list import ClassList
from treewidgets.grading.submissions.duplicates import find_possible_duplicates
from treewidgets.grading.submissions.intake import IntakeReport
from treewidgets.grading.submissions.platforms.sheets import PlatformSheet
from treewidgets.grading.submissions.store import SubmissionStore


def write_reports(
    course: Course,
    assignment: Assignment,
    store: SubmissionStore,
    gradebook: Gradebook,
    sheet: PlatformSheet | None,
    intake: IntakeReport,
) -> str:
    """Write the feedback pages, the sheets and the summary, and return the terminal's text."""
    warnings = list(intake.warnings)
    rows = []
    reference_failures: dict[str, None] = {}
    submitted_ids = gradebook.read_submitted_ids()
    for student_id in submitted_ids:
        rows.append(write_feedback(course, assignment, store, gradebook, student_id))
        reference_failures |= dict.fromkeys(store.load_result(student_id).reference_failures)
    warnings += format_marking_warnings(rows, gradebook)
    if reference_failures:
        question_ids = ", ".join(reference_failures)
        warnings.append(f"The model answer itself loses points on {question_ids}. Check them.")

    grade_sheet_path = course.grades_directory / f"{assignment.name}.csv"
    summary_path = course.grades_directory / f"{assignment.name}.html"
    path_lines = [
        f"Grades: {grade_sheet_path}",
        f"Summary: {summary_path}",
        f"Feedback: {course.get_feedback_directory('<student>', assignment.name)}",
    ]
    class_list = ClassList(gradebook.read_roster(), sheet)
    platform_report = write_platform_files(course, assignment, store, class_list, rows)
    warnings += platform_report.warnings
    path_lines += platform_report.path_lines
    rows += [
        StudentRow(student_id, Status.MISSING, notes=["Nothing was sent."])
        for student_id in platform_report.missing_ids
    ]

    # Add these notes after writing the feedback, since no page may name another student.
    duplicates = find_possible_duplicates([row.student_id for row in rows], class_list, store)
    if duplicates:
        warnings.append(
            f"A student may be listed twice: check the notes of {len(duplicates)} rows."
        )
    duplicate_notes = {
        student_id: f"May be the same student as {' or '.join(other_ids)}."
        for student_id, other_ids in duplicates.items()
    }
    for notes in (intake.notes, platform_report.notes, duplicate_notes):
        rows = [_prepend_note(row, notes.get(row.student_id)) for row in rows]
    rows.sort(key=lambda row: (row.student_id.casefold(), row.student_id))
    write_grade_sheet(grade_sheet_path, assignment, rows)
    summary = ClassSummary(assignment, rows, warnings)
    write_atomically(summary_path, summary.to_html())
    return "\n".join([summary.to_text(), "", *path_lines])


def _prepend_note(row: StudentRow, note: str | None) -> StudentRow:
    return replace(row, notes=[note, *row.notes]) if note else row
