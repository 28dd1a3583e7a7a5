"""One student's score, status and notes, which every report is built from."""

import enum
from dataclasses import dataclass, field

from treewidgets.grading.course.gradebook import SubmissionGrades
from treewidgets.grading.result import GradingResult

SECONDS_PER_HOUR = 3600
UNKNOWN_PENALTY_NOTE = "No late penalty is included: the policy needs the time of submission."


class Status(enum.StrEnum):
    """The values of the grade sheet's `status` column."""

    GRADED = "graded"
    AWAITING_MARKING = "awaiting marking"
    UNGRADABLE = "not graded"
    MISSING = "missing"


@dataclass(frozen=True)
class StudentRow:
    """A row of the grade sheet. `points` is by question id, and None means unknown, never 0."""

    student_id: str
    status: Status
    score: float | None = None
    points: dict[str, float | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def build_student_row(
    student_id: str, result: GradingResult, grades: SubmissionGrades
) -> StudentRow:
    """Return the row of a student in the gradebook."""
    notes = []
    if grades.seconds_late is None:
        notes.append("Submitted late.")
    elif grades.seconds_late:
        notes.append(f"Submitted late, by {grades.seconds_late / SECONDS_PER_HOUR:.1f} hours.")
    if result.error is not None:
        return StudentRow(student_id, Status.UNGRADABLE, notes=[result.error, *notes])
    for question_id, mark in result.withdrawn_marks.items():
        if question_id in grades.questions and not grades.questions[question_id].is_manual:
            notes.append(f"The answer to {question_id} changed after it was marked {mark:g}.")
    for question_id, grade in grades.questions.items():
        if grade.unmarked_credit:
            credit = format_points(grade.unmarked_credit)
            notes.append(f"{question_id} has {credit} in extra credit, but no mark yet.")
    if grades.late_penalty is None:
        notes.append(UNKNOWN_PENALTY_NOTE)
    elif grades.late_penalty:
        notes.append(f"The late penalty of {format_points(grades.late_penalty)} is taken off.")
    points = {question_id: grade.points for question_id, grade in grades.questions.items()}
    status = Status.AWAITING_MARKING if None in points.values() else Status.GRADED
    score = sum((grade.points or 0) + grade.unmarked_credit for grade in grades.questions.values())
    score -= grades.late_penalty or 0
    return StudentRow(student_id, status, score, points, [*result.notes, *notes])


def format_points(points: float | None) -> str:
    """Return up to four decimals without trailing zeros ("4", "2.5"), or "" for None."""
    return "" if points is None else f"{points:.4f}".rstrip("0").removesuffix(".")
