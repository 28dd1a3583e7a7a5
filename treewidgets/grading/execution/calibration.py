"""What the reference solution shows about how to run and score a template."""

import math
import re
from dataclasses import dataclass, field

from treewidgets.grading.errors import GradingError
from treewidgets.grading.execution.kernel.protocol import WIDGET_DIGEST_MEDIA_TYPE
from treewidgets.grading.execution.name_protection import build_name_protections
from treewidgets.grading.execution.outcome import Outcome, get_images
from treewidgets.grading.execution.results import NotebookRun
from treewidgets.grading.notebooks.dependencies import find_read_names
from treewidgets.grading.notebooks.template import Role, Slot, Template

# unittest's runner writes to the standard error whether or not its tests pass.
UNITTEST_FAILURE_PATTERN = re.compile(r"^FAILED \(", re.MULTILINE)
# With stubs for answers, a setup cell raises these although it is correct.
STUB_EXCEPTION_NAMES = ("NameError", "NotImplementedError")


@dataclass
class Calibration:
    """The facts about `template`. They have safe defaults until the reference runs are added."""

    template: Template
    module_names: list[str] = field(default_factory=list)
    """The libraries that the instructor's cells import."""
    seconds_by_slot: dict[Slot, float] = field(default_factory=dict)
    previews: dict[str, dict[str, str]] = field(default_factory=dict)
    """The images of each widget that the reference solution displays, by its state's digest."""
    public_images: set[str] = field(default_factory=set)
    """The images that the reference solution displays where no hidden test has run."""

    def __post_init__(self) -> None:
        # The tests whose last line is a number that is only displayed, and is not partial credit.
        self._pass_fail_tests: set[Slot] = set()
        # The tests that write to the standard error although the answer is right.
        self._verbose_tests: set[Slot] = set()
        self._build_protections({}, self.template.slots if self.template.is_release else [])

    def add_scoring_run(self, run: NotebookRun) -> list[Slot]:
        """Learn from the reference solution's `run`, and return the tests that it fails.

        Raise `GradingError` if a setup cell makes all tests fail.
        """
        outcomes = {step.slot: r.outcome for step, r in run.step_results.items() if step.slot}
        self.seconds_by_slot = {slot: outcome.seconds for slot, outcome in outcomes.items()}
        tests = {slot: result.outcome for slot, result in run.test_results.items()}
        # A test of a stub rightly reports a failure.
        if not self.template.has_stub_answers:
            self._verbose_tests = {slot for slot, outcome in tests.items() if outcome.test_stderr}
        self._pass_fail_tests = {
            slot
            for slot, outcome in tests.items()
            if isinstance(outcome.test_value, float) and not 0 <= outcome.test_value <= slot.points
        }
        failed_tests = [
            slot
            for slot, outcome in tests.items()
            if self.compute_points(slot, outcome) < slot.points
        ]
        has_no_solution = bool(failed_tests) and len(failed_tests) == len(tests)
        if has_no_solution:
            self._check_setup_cells(run)
        mutated_names = {slot: outcome.mutated_names for slot, outcome in outcomes.items()}
        self._build_protections(
            mutated_names, self.template.slots if has_no_solution else failed_tests
        )
        return failed_tests

    def add_public_run(self, run: NotebookRun) -> None:
        """Record the images of a `run` of the reference solution in which no hidden test ran."""
        for result in run.step_results.values():
            for output in result.outcome.outputs:
                images = get_images(output)
                self.public_images.update(images.values())
                if images and (digest := output["data"].get(WIDGET_DIGEST_MEDIA_TYPE)):
                    self.previews[digest] = images

    def has_reported_failure(self, test: Slot, outcome: Outcome) -> bool:
        """Return whether `test` reported a failure on the standard error, as nbgrader allows."""
        if test in self._verbose_tests:
            return bool(UNITTEST_FAILURE_PATTERN.search(outcome.test_stderr))
        return bool(outcome.test_stderr)

    def compute_points(self, test: Slot, outcome: Outcome) -> float:
        value = outcome.test_value
        has_failed = outcome.failure or outcome.stop_reason or value is False
        if has_failed or self.has_reported_failure(test, outcome):
            return 0.0
        if value is None or value is True or test in self._pass_fail_tests:
            return test.points
        return 0.0 if math.isnan(value) else min(max(value, 0.0), test.points)

    def _build_protections(
        self, mutated_names: dict[Slot, list[str]], unsolved_slots: list[Slot]
    ) -> None:
        self.protections = build_name_protections(self.template, mutated_names, is_public=False)
        self.public_protections = build_name_protections(
            self.template, mutated_names, is_public=True
        )
        # Without a passing solution, it is unknown which variables an answer should change.
        for slot in self.protections.keys() & set(unsolved_slots):
            self.protections[slot]["restored_names"] = []
            self.public_protections[slot]["restored_names"] = []

    def _check_setup_cells(self, run: NotebookRun) -> None:
        """Raise `GradingError` for a setup cell that fails by itself and is needed later."""
        steps = list(run.step_results)
        answer_names = {name for slot in self.template.slots for name in slot.expected_names}
        for index, (step, result) in enumerate(run.step_results.items()):
            failure = result.outcome.failure
            if not (step.role is Role.SETUP and step.slot and result.hint):
                continue
            needs_answer = find_read_names(step, steps) & answer_names or (
                failure and failure.exception_name in STUB_EXCEPTION_NAMES
            )
            is_needed = step.names.has_star_import or any(
                step.names.bound & later.names.read for later in steps[index + 1 :]
            )
            is_intended = "raises-exception" in step.slot.tags
            if is_needed and not needs_answer and not is_intended:
                raise GradingError(
                    f"No test can pass: with the model answers, cell {step.slot.index + 1} of "
                    f"{self.template.name}.ipynb {result.outcome.stop_reason or 'fails'}. "
                    f"{failure.message if failure else ''}\nInstall what it imports and keep its "
                    "data in the assignment's directory. Confined code has no network access."
                )
