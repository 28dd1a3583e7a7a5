"""Grade a notebook on the released checks, and describe each question's result to its student."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import nbformat

from treewidgets.grading.course.assignment import load_released_assignment
from treewidgets.grading.errors import UngradableError
from treewidgets.grading.execution.hints import Hint
from treewidgets.grading.pipeline.evaluation import QuestionResult, grade_notebooks
from treewidgets.grading.validation.releases import (
    find_released_notebook,
    is_outdated,
    reconstruct_release,
)

type Status = Literal["passed", "failed", "manual"]

_OUTDATED_WARNING = (
    "This notebook is out of date: the assignment has changed since you got it. These results use "
    "the current checks, as grading will. The new version is put beside yours when JupyterLab "
    "starts, with (updated) in its name. Copy your answers into it."
)
_MISPLACED_ANSWER_HINT = Hint("If you wrote it in another cell, move it into the answer cell.")
_NO_RELEASE_WARNING = (
    "The released copy of this assignment was not found, so the checks in your notebook were used."
)


@dataclass(frozen=True)
class QuestionReport:
    """One question. `result` is a few words, and `code` is the line that `hint` refers to."""

    title: str
    status: Status
    result: str
    hint: str
    code: str


@dataclass(frozen=True)
class ValidationReport:
    """What Validate shows. `warnings` need action, and `notes` say how the notebook was read."""

    summary: str
    warnings: list[str]
    questions: list[QuestionReport]
    notes: list[str]


def validate_notebook(path: Path, release_directory: Path, timeout: int) -> ValidationReport:
    """Run the notebook at `path` in its own directory. Raise `UngradableError` if that fails."""
    if released_path := find_released_notebook(path, release_directory):
        assignment = load_released_assignment([released_path])
        warnings = [_OUTDATED_WARNING] if is_outdated(path, assignment.templates[0]) else []
    else:
        with tempfile.TemporaryDirectory() as directory:
            nbformat.write(reconstruct_release(path), released_path := Path(directory, path.name))
            assignment = load_released_assignment([released_path])
        warnings = [_NO_RELEASE_WARNING]
    if not assignment.questions:
        raise UngradableError(f"{path.name} is not a problem set, so there is nothing to validate.")
    evaluation = grade_notebooks(
        assignment, [path], confined=False, timeout=timeout, working_directory=path.parent
    )
    titles = assignment.get_question_titles()
    # The marker is shown any text that could be such an answer, but the student should move it.
    misplaced = {step.slot for step in evaluation.notebooks[0].steps if step.is_collected}
    questions = []
    for question in evaluation.questions:
        title = titles[question.question_id]
        if assignment.questions[question.question_id] in misplaced:
            question = replace(question, points=0, hint=_MISPLACED_ANSWER_HINT)
        hint = question.hint or Hint("")
        questions.append(QuestionReport(title, *_describe_result(question), hint.text, hint.line))
    return ValidationReport(_summarize(questions), warnings, questions, evaluation.notes)


def _describe_result(question: QuestionResult) -> tuple[Status, str]:
    if question.points is None:
        return "manual", "To be marked by your instructor"
    if not question.is_test:
        return "failed", "No written answer"
    if question.points == question.max_points and question.hint is None:
        return "passed", "Passed"
    if question.points == 0:
        return "failed", "Failed"
    return "failed", f"{question.points:g} of {question.max_points:g} points"


def _summarize(questions: list[QuestionReport]) -> str:
    n_failed = sum(question.status == "failed" for question in questions)
    if not n_failed:
        return "Every released check passes. Grading may add hidden checks."
    return f"{n_failed} of {len(questions)} questions need{'s' * (n_failed == 1)} more work."
