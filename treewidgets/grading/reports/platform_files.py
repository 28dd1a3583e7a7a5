"""The files that go back to the learning platform, and what to know before uploading them."""

from dataclasses import dataclass, field

from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.course.late_policy import LatePolicy
from treewidgets.grading.course.settings import Course
from treewidgets.grading.reports.feedback_zip import write_feedback_zip
from treewidgets.grading.reports.rows import Status, StudentRow
from treewidgets.grading.reports.upload import match_lines, write_upload_sheet
from treewidgets.grading.submissions.class_list import ClassList
from treewidgets.grading.submissions.platforms import PLATFORMS
from treewidgets.grading.submissions.store import SubmissionStore


@dataclass
class PlatformReport:
    """What the grade sheet, the summary and the terminal say about the platform's files."""

    missing_ids: list[str] = field(default_factory=list)
    """The students on the sheet, or else on nbgrader's list, who have no submission."""
    notes: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    path_lines: list[str] = field(default_factory=list)


def write_platform_files(
    course: Course,
    assignment: Assignment,
    store: SubmissionStore,
    class_list: ClassList,
    rows: list[StudentRow],
) -> PlatformReport:
    """Write the sheet for upload and the feedback zip. The feedback pages must exist."""
    sheet, matches = class_list.sheet, match_lines(rows, class_list, store)
    report = PlatformReport(notes={key: match.remark for key, match in matches.items()})
    upload_path = course.grades_directory / f"{assignment.name}-upload.csv"
    if sheet:
        upload = write_upload_sheet(upload_path, sheet, rows, matches, assignment.max_score)
        report.warnings += upload.warnings
        report.path_lines += [
            f"For upload, in the column {sheet.column_title!r}: {upload_path}",
            *PLATFORMS[sheet.platform].get_upload_instructions(sheet),
        ]
        excluded_lines = {
            line
            for student_id in course.excluded_student_ids
            for line in class_list.match_label(student_id).students
        }
        report.missing_ids = [
            line.label for line in upload.missing_students if line not in excluded_lines
        ]
    else:
        upload_path.unlink(missing_ok=True)
        report.missing_ids = [*class_list.students.keys() - matches - course.excluded_student_ids]

    zip_path = course.grades_directory / f"{assignment.name}-feedback.zip"
    pages = {
        student_id: [
            course.get_feedback_directory(student_id, assignment.name) / f"{template.name}.html"
            for template in assignment.templates
        ]
        for student_id in store.records
    }
    if feedback := write_feedback_zip(zip_path, pages, store, sheet, matches):
        platform = feedback.platform
        report.path_lines.append(f'For "{platform.feedback_action}" in {platform.name}: {zip_path}')
        if not sheet and any(row.status is Status.AWAITING_MARKING for row in rows):
            report.warnings.append("Do not upload the feedback zip yet: answers await marking.")
        if feedback.omitted_ids:
            report.warnings.append(
                f"The feedback zip cannot address {'; '.join(feedback.omitted_ids)}. Send those "
                "pages yourself."
            )
    if LatePolicy(course).is_configured:
        report.warnings += _format_lateness_warnings(store)
    return report


def _format_lateness_warnings(store: SubmissionStore) -> list[str]:
    """Name the students of whom it is unknown whether they were late."""
    warnings = []
    undated_ids = [
        student_id
        for student_id, record in store.records.items()
        if not (record.sender.platform or record.timestamp)
    ]
    if undated_ids:
        warnings.append(
            f"The late policy is not applied to {'; '.join(sorted(undated_ids))}: work from "
            "outside a platform or the exchange has no time of submission. Deduct any penalty "
            "yourself."
        )
    for platform in PLATFORMS.values():
        student_ids = [
            student_id
            for student_id, record in store.records.items()
            if record.sender.platform == platform.name and platform.has_lateness_in_sheet
            if not (record.is_late or record.timestamp) and record.seconds_late is None
        ]
        if student_ids:
            warnings.append(
                f"The late policy is not applied to {'; '.join(sorted(student_ids))}: a "
                f"{platform.name} download does not say who was late. Pass a current grading "
                "worksheet with --sheet, downloaded in English if this message remains."
            )
    return warnings
