"""The sheet for upload: the lines of the platform's grade sheet that get a score."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from treewidgets.grading.reports.csv_files import write_table
from treewidgets.grading.reports.rows import Status, StudentRow, format_points
from treewidgets.grading.submissions.class_list import ClassList
from treewidgets.grading.submissions.identity import match_rows
from treewidgets.grading.submissions.platforms import PLATFORMS
from treewidgets.grading.submissions.platforms.sheets import (
    LineMatch,
    PlatformSheet,
    SheetStudent,
    parse_decimal,
)
from treewidgets.grading.submissions.store import SubmissionStore

# Canvas exports these for a student who is excused, or to whom the assignment is not assigned.
PROTECTED_CELLS = ("EX", "N/A")


@dataclass
class UploadReport:
    """The sheet's students who have no submission, and what to read before uploading."""

    missing_students: list[SheetStudent] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def match_lines(
    rows: Iterable[StudentRow], class_list: ClassList, store: SubmissionStore
) -> dict[str, LineMatch]:
    """Return the lines of each row, by student id. A row that nbgrader graded is not stored."""
    stored_matches = match_rows(class_list, store)
    return {
        row.student_id: stored_matches.get(row.student_id) or class_list.match_label(row.student_id)
        for row in rows
    }


def write_upload_sheet(
    path: Path,
    sheet: PlatformSheet,
    rows: Collection[StudentRow],
    matches: Mapping[str, LineMatch],
    max_score: float,
) -> UploadReport:
    """Write the scores of `rows` to `path`, scaled from `max_score` to the sheet's maximum."""
    platform, sheet_name = PLATFORMS[sheet.platform], f"{sheet.platform} sheet"
    rows_by_line = _group_rows_by_line(rows, matches)
    report = UploadReport(
        [line for line in sheet.students if not (line in rows_by_line or line.is_test_student)]
    )
    scale = sheet.max_score / max_score if sheet.max_score and max_score else 1
    scores: dict[SheetStudent, str] = {}
    protected, overwritten, capped = [], [], []
    for line, line_rows in rows_by_line.items():
        graded_rows = {row.student_id: row.score for row in line_rows if row.score is not None}
        if len(set(graded_rows.values())) > 1:
            report.warnings.append(
                f"Not filled in on the {sheet_name}: {line.label}, because "
                f"{' and '.join(sorted(graded_rows))} match that line with different scores. "
                "Choose one with --assign ROW STUDENT, or remove the other with --remove."
            )
        elif graded_rows:
            old_text = sheet.get_score_text(line)
            if old_text.upper() in PROTECTED_CELLS:
                protected.append(f"{line.label} ({old_text})")
                continue
            score = round(next(iter(graded_rows.values())) * scale, 2)
            if sheet.max_score and score > sheet.max_score and not platform.accepts_extra_credit:
                capped.append(f"{line.label} ({format_points(score)})")
                score = sheet.max_score
            scores[line] = format_points(score).replace(".", sheet.decimal_separator)
            if old_text and parse_decimal(old_text) != score:
                overwritten.append(f"{line.label} ({old_text} becomes {scores[line]})")
    write_table(path, platform.build_upload_table(sheet, scores))

    unmatched_ids = sorted(key for key, match in matches.items() if not match.students)
    remedy = " Each row's note says why. Choose its line with --assign ROW STUDENT."
    for subject, labels, advice in [
        (f"Matched to no line of the {sheet_name}", unmatched_ids, remedy),
        (f"Left as they are on the {sheet_name}", protected, ""),
        (f"The upload changes scores that the {sheet_name} already has", overwritten, ""),
        (f"Lowered to the maximum, since {sheet.platform} skips a score above it", capped, ""),
    ]:
        if labels:
            report.warnings.append(f"{subject}: {'; '.join(labels)}.{advice}")
    if scale != 1:
        report.warnings.append(
            f"Scores on the {sheet_name} are scaled to its {format_points(sheet.max_score)} points."
        )
    elif not sheet.max_score:
        report.warnings.append(f"The {sheet_name} gives no maximum, so the scores are not scaled.")
    if unmarked_count := sum(row.status is Status.AWAITING_MARKING for row in rows):
        report.warnings.append(
            f"Do not upload the {sheet_name} yet: {unmarked_count} of its scores "
            f"{'awaits' if unmarked_count == 1 else 'await'} marking."
        )
    return report


def _group_rows_by_line(
    rows: Iterable[StudentRow], matches: Mapping[str, LineMatch]
) -> dict[SheetStudent, list[StudentRow]]:
    """Return each line's rows. A row that the instructor assigned to it excludes the others."""
    rows_by_line = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.student_id):
        for line in matches[row.student_id].students:
            rows_by_line[line].append(row)
    return {
        line: [row for row in line_rows if matches[row.student_id].is_assigned] or line_rows
        for line, line_rows in rows_by_line.items()
    }
