"""Decide how long each step may run, so that one endless loop costs one timeout.

After a timeout, a step gets less time in two cases only: it is stalled in the loop that exceeded
the timeout, or it calls the functions that did and cannot affect a score.
"""

import math
from dataclasses import dataclass

from treewidgets.grading.execution.outcome import Outcome
from treewidgets.grading.notebooks.dependencies import find_display_steps, find_read_names
from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.planning import ExecutionPlan

REPEATED_TIMEOUT_REASON = "ran code that had already exceeded the timeout"
# The time limit in those two cases, as a fraction of the timeout and at least in seconds.
REPEATED_TIMEOUT_FRACTION = 1 / 30
MIN_REPEATED_TIMEOUT = 1
# A step is slow after these seconds plus this multiple of the reference solution's time.
SLOW_SECONDS = 1
SLOW_FACTOR = 3


@dataclass(frozen=True)
class CellLimits:
    """The time limits of one request, in seconds."""

    timeout: int
    slow_seconds: float = math.inf
    """After this time, the job gives its slot to the next student."""
    endless_loops: frozenset[str] = frozenset()
    """The ids of the loops that were stalled when an earlier step exceeded the timeout."""
    is_expendable: bool = False
    """Whether the step calls a function that exceeded the timeout, and cannot affect a score."""

    def is_repeated_timeout(self, seconds: float, stalled_loops: frozenset[str]) -> bool:
        """Return whether to stop a step that has run for `seconds`, before the timeout."""
        is_repeated = self.is_expendable or bool(stalled_loops & self.endless_loops)
        limit = max(self.timeout * REPEATED_TIMEOUT_FRACTION, MIN_REPEATED_TIMEOUT)
        return is_repeated and seconds > limit


class TimeoutPolicy:
    """The limits of the steps of `plan`, over all of its runs."""

    def __init__(self, plan: ExecutionPlan, timeout: int) -> None:
        self._plan = plan
        self._timeout = timeout
        self._endless_loops: frozenset[str] = frozenset()
        self._expendable_steps: set[Step] = set()
        self.timed_out_steps: set[Step] = set()

    def get_limits(self, step: Step, reference_seconds: float) -> CellLimits:
        slow_seconds = SLOW_SECONDS + SLOW_FACTOR * reference_seconds
        is_expendable = step in self._expendable_steps
        return CellLimits(self._timeout, slow_seconds, self._endless_loops, is_expendable)

    def record_timeout(self, step: Step, outcome: Outcome) -> None:
        steps = self._plan.steps
        self.timed_out_steps.add(step)
        self._endless_loops |= outcome.endless_loops
        functions = {name for s in steps if s.is_student_written for name in s.names.defined}
        functions &= find_read_names(step, steps)
        self._expendable_steps |= {
            other
            for other in find_display_steps(steps, self._plan.scratch_steps)
            if functions & find_read_names(other, steps)
        }
