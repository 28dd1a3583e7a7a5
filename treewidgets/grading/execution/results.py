"""The results of running a notebook's steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from treewidgets.grading.execution.hints import Hint
from treewidgets.grading.execution.kernel.protocol import Output
from treewidgets.grading.execution.outcome import Outcome
from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.template import Slot


@dataclass(frozen=True)
class StepResult:
    """The result of one step.

    `outputs` are for the autograded notebook, and may reveal hidden tests. `hint` is for the
    student, and is None if the step succeeded. Only a test earns `points`.
    """

    outcome: Outcome
    outputs: list[Output]
    hint: Hint | None
    points: float = 0.0
    is_exposed: bool = False
    """Whether the step is a hidden test, or ran where one had run."""
    public_outputs: list[Output] = field(default_factory=list)
    """The outputs that the student may see."""


@dataclass
class NotebookRun:
    """The first result of each step, the best result of each test, and the grade sheet's notes."""

    step_results: dict[Step, StepResult] = field(default_factory=dict)
    test_results: dict[Slot, StepResult] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    stop_counts: dict[Step, int] = field(default_factory=dict)
    """How often each step stopped a kernel. 1 reduces it to its definitions, and 2 skips it."""
    saved_files: dict[str, Path] = field(default_factory=dict)
    """The files that the run created or changed, if it was asked to keep them."""

    def has_lost_points(self, slot: Slot) -> bool:
        """Return whether the test `slot` ran and earned less than its full points."""
        return slot in self.test_results and self.test_results[slot].points < slot.points

    def keep_better_results(self, results: Mapping[Slot, StepResult]) -> list[Slot]:
        """Adopt the `results` that earn more than the current ones, and return their slots."""
        improved = {
            slot: result
            for slot, result in results.items()
            if result.points > self.test_results[slot].points
        }
        self.test_results |= improved
        return list(improved)
