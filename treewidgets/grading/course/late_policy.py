"""The course's late policy, which is nbgrader's `AssignLatePenalties.plugin_class`."""

from functools import cached_property
from typing import Any

from nbgrader.preprocessors import AssignLatePenalties

from treewidgets.grading.course.plugins import use_course_directory
from treewidgets.grading.course.settings import CONFIG_FILENAME, Course
from treewidgets.grading.errors import GradingError


class UnknownLatenessError(Exception):
    """The policy depends on how late a submission is, and that is unknown."""


class LatePolicy:
    """Computes the penalties that `nbgrader autograde` would."""

    def __init__(self, course: Course) -> None:
        self._course = course

    @property
    def is_configured(self) -> bool:
        """Whether the course names a plugin or a method that can deduct points."""
        config = self._course.config
        method = config.LateSubmissionPlugin.get("penalty_method", "none")
        return method != "none" or "plugin_class" in config.AssignLatePenalties

    def compute_penalty(
        self, student_id: str, score: float, seconds_late: float | None
    ) -> float | None:
        """Return the penalty for one notebook's `score`, or None if the policy sets none.

        A `seconds_late` of None means late by an unknown time. Raise `UnknownLatenessError` if the
        policy then needs more than that.
        """
        if seconds_late == 0 or not self.is_configured:
            return None
        duration = _UnknownDuration() if seconds_late is None else seconds_late
        try:
            with use_course_directory(self._course.root):
                penalty = self._plugin.late_submission_penalty(student_id, score, duration)
            return None if penalty is None else float(max(min(penalty, score), 0))
        except GradingError:
            raise
        except Exception as error:
            if seconds_late is None:
                raise UnknownLatenessError from error
            raise GradingError(
                f"The late submission plugin raised {error!r} for {student_id}. Correct it, or "
                f"c.AssignLatePenalties.plugin_class in {CONFIG_FILENAME}."
            ) from error

    @cached_property
    def _plugin(self) -> Any:
        try:
            preprocessor = AssignLatePenalties(config=self._course.config)
            preprocessor.init_plugin()
        except Exception as error:
            raise GradingError(
                f"The late policy cannot be loaded: {error} Correct c.AssignLatePenalties and "
                f"c.LateSubmissionPlugin in {CONFIG_FILENAME}."
            ) from error
        return preprocessor.plugin_inst


class _UnknownDuration:
    """A positive number of seconds. Any use except a comparison with 0 raises `TypeError`."""

    def __eq__(self, other: object) -> bool:
        return not self > other

    def __le__(self, other: object) -> bool:
        return not self > other

    def __gt__(self, other: object) -> bool:
        if other != 0:
            raise TypeError("The duration is unknown.")
        return True
