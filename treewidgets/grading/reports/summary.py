"""The class summary: the score distribution, each question's pass rate, and students to review."""

import math
import statistics
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass

from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.reports.rendering import render_template
from treewidgets.grading.reports.rows import Status, StudentRow, format_points

MAX_HISTOGRAM_BINS = 12
MAX_BAR_CHARACTERS = 30
MAX_PRINTED_REASONS = 20
MAX_PRINTED_IDS_PER_REASON = 5
MAX_PRINTED_REASON_CHARACTERS = 200
# A score is flagged as low if it is below this fraction of the points that are already graded.
LOW_SCORE_FRACTION = 0.25


@dataclass(frozen=True)
class QuestionStatistics:
    """Of the `graded_count` students with points for a question, `passed_count` have them all."""

    question_id: str
    max_points: float
    graded_count: int
    passed_count: int
    mean_points: float | None

    @property
    def pass_rate_text(self) -> str:
        return f"{self.passed_count / self.graded_count:.0%}" if self.graded_count else "-"


class ClassSummary:
    """Statistics of `rows`, as HTML or as text. `warnings` concern the whole class."""

    def __init__(self, assignment: Assignment, rows: list[StudentRow], warnings: list[str]) -> None:
        self.assignment_name = assignment.name
        self.max_score = assignment.max_score
        self.warnings = warnings
        self.scores = sorted(row.score for row in rows if row.score is not None)
        counts = Counter(row.status for row in rows)
        status_counts = [f"{counts[status]} {status}" for status in Status if counts[status]]
        self.status_counts_text = ", ".join(status_counts) or "no submissions"
        max_points = {
            question_id: slot.points for question_id, slot in assignment.questions.items()
        }
        self.questions = [
            _compute_question_statistics(question_id, points, rows)
            for question_id, points in max_points.items()
            if self.scores
        ]
        self.student_ids_by_reason: dict[str, list[str]] = defaultdict(list)
        for row in rows:
            if reason := _get_review_reason(row, max_points):
                self.student_ids_by_reason[reason].append(row.student_id)

    @property
    def distribution_text(self) -> str:
        if not self.scores:
            return "No scores yet."
        return (
            f"Scores out of {format_points(self.max_score)}: "
            f"lowest {format_points(self.scores[0])}, "
            f"median {format_points(statistics.median(self.scores))}, "
            f"mean {statistics.mean(self.scores):.1f}, "
            f"highest {format_points(self.scores[-1])}."
        )

    @property
    def histogram(self) -> list[tuple[str, int]]:
        """The label and student count of each bin. The last bin includes the maximum score."""
        width = _choose_bin_width(self.max_score or 1)
        bin_count = math.ceil((self.max_score or 1) / width - 1e-9)
        # The tolerance keeps a score on a bin's lower edge in that bin despite rounding errors.
        counts = Counter(
            min(max(int(score / width + 1e-9), 0), bin_count - 1) for score in self.scores
        )
        return [
            (f"{index * width:g}–{min((index + 1) * width, self.max_score):g}", counts[index])
            for index in range(bin_count)
        ]

    def to_html(self) -> str:
        return render_template("summary.html", summary=self)

    def to_text(self) -> str:
        lines = [f"{self.assignment_name}: {self.status_counts_text}.", self.distribution_text]
        lines += self._format_histogram()
        if self.questions:
            lines += ["", "Pass rate by question:", *self._format_pass_rates()]
        if self.student_ids_by_reason:
            lines += ["", "Students to review:", *self._format_review_reasons()]
        if self.warnings:
            lines += ["", *self.warnings]
        # A submitted file's name could contain terminal control codes.
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)

    def _format_histogram(self) -> list[str]:
        if not self.scores:
            return []
        max_count = max(count for _, count in self.histogram)
        lines = []
        for label, count in self.histogram:
            bar = "#" * math.ceil(MAX_BAR_CHARACTERS * count / max_count)
            lines.append(f"  {label:>9} {count:4} {bar}".rstrip())
        return lines

    def _format_pass_rates(self) -> list[str]:
        width = max((len(question.question_id) for question in self.questions), default=0)
        lines = []
        for question in self.questions:
            counts = f"{question.passed_count} of {question.graded_count}"
            rate = f"{question.pass_rate_text:>4}  ({counts})"
            text = rate if question.graded_count else "awaits marking"
            lines.append(f"  {question.question_id:{width}}  {text}")
        return lines

    def _format_review_reasons(self) -> list[str]:
        reasons = list(self.student_ids_by_reason.items())
        lines = []
        for reason, student_ids in reasons[:MAX_PRINTED_REASONS]:
            ids_text = "; ".join(student_ids[:MAX_PRINTED_IDS_PER_REASON])
            if other_ids := student_ids[MAX_PRINTED_IDS_PER_REASON:]:
                ids_text += f" and {len(other_ids)} more"
            lines.append(f"  {ids_text}: {textwrap.shorten(reason, MAX_PRINTED_REASON_CHARACTERS)}")
        if omitted_count := sum(len(ids) for _, ids in reasons[MAX_PRINTED_REASONS:]):
            lines.append(f"  and {omitted_count} more, on the page below.")
        return lines


def _choose_bin_width(max_score: float) -> float:
    """Return the smallest of 1, 2 and 5 times a power of 10 that gives few enough bins."""
    power = 10.0 ** math.floor(math.log10(max_score / MAX_HISTOGRAM_BINS))
    widths = (factor * power for factor in (1, 2, 5, 10))
    return next(width for width in widths if max_score <= width * MAX_HISTOGRAM_BINS)


def _compute_question_statistics(
    question_id: str, max_points: float, rows: list[StudentRow]
) -> QuestionStatistics:
    values = [row.points[question_id] for row in rows if question_id in row.points]
    # Blank answers get 0 at once, so the rate would be biased until every answer is marked.
    points = [] if None in values else [value or 0.0 for value in values]
    return QuestionStatistics(
        question_id,
        max_points,
        graded_count=len(points),
        passed_count=sum(value >= max_points for value in points),
        mean_points=statistics.mean(points) if points else None,
    )


def _get_review_reason(row: StudentRow, max_points: dict[str, float]) -> str:
    """Return why the instructor should review `row`, or an empty string."""
    max_graded_points = sum(
        max_points[question_id] for question_id, points in row.points.items() if points is not None
    )
    if row.score is not None and row.score < LOW_SCORE_FRACTION * max_graded_points:
        return " ".join([f"A low score: {format_points(row.score)}.", *row.notes])
    return " ".join(row.notes)
