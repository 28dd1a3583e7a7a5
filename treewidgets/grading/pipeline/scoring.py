"""Collecting the scores and hints of a student's executed notebooks by question."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.execution.hints import Hint
from treewidgets.grading.execution.results import NotebookRun
from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.template import Role, Template

ABSENT_QUESTION_HINT = Hint("Your notebook does not have this question.")


@dataclass(frozen=True)
class ExecutedNotebook:
    """A student's merged version of `template`, with the results of running it."""

    template: Template
    steps: list[Step]
    run: NotebookRun

    @property
    def has_lost_points(self) -> bool:
        return any(map(self.run.has_lost_points, self.run.test_results))


@dataclass
class Scores:
    """Automatic scores by question id. An answer that needs a manual mark is not in `points`."""

    points: dict[str, float] = field(default_factory=dict)
    hints: dict[str, Hint | None] = field(default_factory=dict)
    blank_ids: set[str] = field(default_factory=set)


def compute_scores(assignment: Assignment, notebooks: Iterable[ExecutedNotebook]) -> Scores:
    """Return the points of each test. A blank answer, or a test that did not run, scores 0."""
    scores = Scores()
    for notebook in notebooks:
        for step in notebook.steps:
            if step.role is Role.EXTRA or not (step.slot and step.slot.grade_id):
                continue
            question_id = assignment.get_question_id(notebook.template.name, step.slot.grade_id)
            if step.is_blank:
                scores.blank_ids.add(question_id)
            if test_result := notebook.run.test_results.get(step.slot):
                scores.points[question_id] = test_result.points
                scores.hints[question_id] = test_result.hint
            elif step.is_blank or step.role is Role.TEST:
                scores.points[question_id] = 0.0
            if step.is_absent and step.slot.is_graded and scores.points.get(question_id) == 0:
                scores.hints[question_id] = ABSENT_QUESTION_HINT
    return scores
