"""Build the content of `results.json`, in the format of Gradescope's autograder specification."""

from typing import Any

from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.notebooks.parsing import parse_statements
from treewidgets.grading.notebooks.template import Role
from treewidgets.grading.pipeline.evaluation import Evaluation, QuestionResult

type Results = dict[str, Any]

# Hints quote students' code, which Gradescope must not render as HTML or Markdown.
COMMON_FIELDS = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "stdout_visibility": "hidden",
}
RELEASED_CHECKS_MESSAGE = (
    "The released checks carry no points. Your score, which may include hidden tests, is shown "
    "when grades are published."
)
RELEASED_CHECKS_TIMEOUT_MESSAGE = (
    "The released checks took too long and were stopped. Look for an endless loop. Your notebook "
    "was still graded, and your score is shown when grades are published."
)


def build_results(
    assignment: Assignment, released: Evaluation | None, scored: Evaluation
) -> Results:
    """Return results that show `released` at once, and `scored` once grades are published.

    `released` is the run without hidden tests, or None if it timed out.
    """
    titles, slots = assignment.get_question_titles(), assignment.questions
    tests = [
        _build_test(f"Released check: {titles[question.question_id]}", question)
        | {"score": 0, "max_score": 0, "visibility": "visible"}
        for question in (released.questions if released else [])
        # A test that is entirely hidden would pass with any answer.
        if question.is_test and parse_statements(slots[question.question_id].released_source)
    ]
    tests += [
        _build_test(titles[question.question_id], question)
        for question in scored.questions
        if question.is_test
    ]
    if scored.notes:
        notes = {"name": "Notes on grading", "output": "\n".join(scored.notes)}
        tests.append(notes | {"score": 0, "max_score": 0, "visibility": "after_published"})

    lines = [RELEASED_CHECKS_MESSAGE if released else RELEASED_CHECKS_TIMEOUT_MESSAGE]
    if manual_titles := [titles[key] for key, slot in slots.items() if slot.role is not Role.TEST]:
        lines.append(f"Graded by hand, and not by the autograder: {'; '.join(manual_titles)}.")
    lines += released.notes if released else []
    # There is no top-level score: Gradescope adds up the tests, and withholds the total with them.
    return COMMON_FIELDS | {"output": "\n".join(lines), "tests": tests}


def build_ungradable_results(assignment: Assignment, reason: str) -> Results:
    """Return results that tell the student at once why the submission cannot be graded."""
    filenames = ", ".join(f"{template.name}.ipynb" for template in assignment.templates)
    output = f"This submission cannot be graded. {reason}\nSubmit your completed {filenames}."
    return COMMON_FIELDS | {"score": 0, "output": output}


def _build_test(name: str, question: QuestionResult) -> Results:
    hint = question.hint
    return {
        "name": name,
        "score": question.points,
        "max_score": question.max_points,
        "status": "passed" if question.points == question.max_points and not hint else "failed",
        "output": f"{hint.text}\n{hint.line}".strip() if hint else "",
        "visibility": "after_published",
    }
