"""A student's feedback page for one notebook.

The page is assembled from an allowlist of content instead of by filtering the graded notebook. It
shows no test, and no printed output, since that could come from a hidden test.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.course.gradebook import SubmissionGrades
from treewidgets.grading.execution.hints import Hint
from treewidgets.grading.execution.results import NotebookRun
from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.template import Role, Template
from treewidgets.grading.notebooks.titles import find_headings, get_slot_titles
from treewidgets.grading.reports.images import ImageEmbedder, get_image_url
from treewidgets.grading.reports.rendering import render_template, render_title
from treewidgets.grading.reports.rows import StudentRow, format_points
from treewidgets.grading.result import FeedbackCell, GradingResult, SectionTitle
from treewidgets.typesetting.styles import build_standalone_stylesheet
from treewidgets.typesetting.untrusted import render_untrusted_markdown

MAX_SOURCE_CHARACTERS = 20_000
# Replaced after rendering, since only a page with a formula needs the font.
MATH_STYLES_MARKER = "<!-- math styles -->"


@dataclass(frozen=True)
class QuestionFeedback:
    """A row of the page's table. `max_points` is None for a comment on a cell with no points."""

    question_id: str
    title: str
    points: float | None = None
    max_points: float | None = None
    is_manual: bool = False
    is_test: bool = False
    has_shared_title: bool = False
    hint: Hint | None = None
    """None if the question has its maximum points."""
    comments: list[str] = field(default_factory=list)
    """The marker's comments, in Markdown."""

    @property
    def has_max_points(self) -> bool:
        return self.points is not None and self.points >= (self.max_points or 0)

    @property
    def points_text(self) -> str:
        if self.max_points is None:
            return ""
        if self.points is None:
            return f"… / {format_points(self.max_points)}"
        symbol = "✓" if self.has_max_points else "◐" if self.points else "✗"
        return f"{symbol} {format_points(self.points)} / {format_points(self.max_points)}"

    @property
    def status_text(self) -> str:
        """How the points were decided, or empty if the hint says so."""
        if self.max_points is None:
            return ""
        if self.points is None:
            return "Awaiting marking."
        if self.is_manual:
            return "Marked by your instructor."
        if self.is_test and self.has_max_points:
            return "Passed."
        if self.hint:
            return ""
        return "Not passed." if self.is_test else "No answer."


@dataclass(frozen=True)
class Feedback:
    """All that a student is shown about one notebook.

    `files_directory` has the files that the student's Markdown may embed as images.
    """

    assignment: Assignment
    notebook_name: str
    row: StudentRow
    questions: list[QuestionFeedback]
    cells: list[SectionTitle | FeedbackCell]
    files_directory: Path

    @property
    def subtitle(self) -> str:
        suffix = f" on {self.notebook_name}.ipynb" if self.assignment.templates[1:] else ""
        return f"Feedback for {self.row.student_id}{suffix}"

    @property
    def score_suffix(self) -> str:
        """The words after the score, such as "of 20 points so far"."""
        text = f"of {format_points(self.assignment.max_score)} points"
        if None in self.row.points.values():
            text += " so far"
        return f"{text}, for all notebooks" if self.assignment.templates[1:] else text


def collect_feedback_cells(
    template: Template, steps: list[Step], run: NotebookRun
) -> list[SectionTitle | FeedbackCell]:
    """Return the section titles, the student's own cells, and the figures of all but the tests."""
    cells: list[SectionTitle | FeedbackCell] = []
    for step in steps:
        if step.role is Role.TEXT and step.slot:
            titles = find_headings(step.slot.released_source)
            cells += [SectionTitle(title, template.name) for title in titles]
        elif step.role is not Role.TEST and not (step.is_absent and step.is_blank):
            result = run.step_results.get(step)
            outputs = result.public_outputs if result else []
            cell = FeedbackCell(
                source=step.source[:MAX_SOURCE_CHARACTERS] if step.is_student_written else "",
                is_code=step.is_code,
                figures=[url for output in outputs if (url := get_image_url(output.get("data")))],
                hint=result.hint if result and step.is_student_written else None,
                notebook_name=template.name,
                attachments=step.attachments if step.is_student_written else {},
            )
            if cell.source or cell.figures:
                cells.append(cell)
    return cells


def collect_feedback(
    assignment: Assignment,
    template: Template,
    row: StudentRow,
    grades: SubmissionGrades,
    result: GradingResult,
    files_directory: Path,
) -> Feedback:
    """Return the feedback on the notebook `template`."""
    if row.score is None:
        return Feedback(assignment, template.name, row, [], [], files_directory)
    first_name = assignment.templates[0].name
    cells = [
        cell
        for cell in result.feedback_cells
        if (cell.notebook_name or first_name) == template.name
    ]
    questions = _collect_questions(assignment, template, row, grades, result)
    return Feedback(assignment, template.name, row, questions, cells, files_directory)


def render_feedback_page(feedback: Feedback) -> str:
    """Return a self-contained HTML page that runs no script."""
    embedder = ImageEmbedder(feedback.files_directory)

    def render_cell(cell: FeedbackCell) -> str:
        resolver = partial(embedder.resolve_image, cell.attachments)
        return render_untrusted_markdown(cell.source, resolver)

    page = render_template(
        "feedback.html",
        feedback=feedback,
        render_cell=render_cell,
        render_comment=lambda comment: render_untrusted_markdown(comment, lambda _: None),
        render_title=render_title,
    )
    styles = f"<style>{build_standalone_stylesheet()}</style>" if "<math" in page else ""
    return page.replace(MATH_STYLES_MARKER, styles, 1)


def _collect_questions(
    assignment: Assignment,
    template: Template,
    row: StudentRow,
    grades: SubmissionGrades,
    result: GradingResult,
) -> list[QuestionFeedback]:
    """Return a row for each graded cell, titled by the nearest heading above it.

    A comment on an answer cell that has no points goes to the next graded cell of its section.
    """
    questions: list[QuestionFeedback] = []
    title = ""
    comments: dict[str, str] = {}

    def flush_comments() -> None:
        for cell_id, comment in comments.items():
            questions.append(QuestionFeedback(cell_id, title, comments=[comment]))
        comments.clear()

    for slot, slot_title in get_slot_titles(template).items():
        if slot_title != title:
            flush_comments()
            title = slot_title
        question_id = assignment.get_question_id(template.name, str(slot.grade_id))
        if slot.grade_id and (comment := grades.comments.get(question_id)):
            comments[slot.grade_id] = comment
        if slot.is_graded:
            question = QuestionFeedback(
                str(slot.grade_id),
                title,
                points=row.points.get(question_id),
                max_points=slot.points,
                is_manual=grades.questions[question_id].is_manual,
                is_test=slot.role is Role.TEST,
                hint=result.hints.get(question_id),
                comments=list(comments.values()),
            )
            questions.append(replace(question, hint=None) if question.has_max_points else question)
            comments.clear()
    flush_comments()
    title_counts = Counter(question.title for question in questions)
    return [
        replace(question, has_shared_title=title_counts[question.title] > 1)
        for question in questions
    ]
