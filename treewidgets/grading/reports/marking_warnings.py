"""The summary's warnings about manual marks and the late policy."""

from collections.abc import Iterable

from treewidgets.grading.course.gradebook import Gradebook
from treewidgets.grading.reports.rows import UNKNOWN_PENALTY_NOTE, StudentRow


def format_marking_warnings(rows: Iterable[StudentRow], gradebook: Gradebook) -> list[str]:
    """Return a sentence for each reason why a mark or a late penalty is not in the scores."""
    warnings = []
    if keys := sorted(gradebook.removed_marked_keys):
        warnings.append(
            f"Marked cells that are not in the source do not count: {', '.join(keys)}. Their marks "
            "and comments return if you restore their ids."
        )
    if student_ids := sorted(row.student_id for row in rows if UNKNOWN_PENALTY_NOTE in row.notes):
        warnings.append(
            "The late policy needs the time of submission, and the download says only that these "
            f"students were late: {', '.join(student_ids)}. Deduct their penalties on the platform."
        )
    return warnings
