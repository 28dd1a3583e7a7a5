"""Build the hint that a student sees for a failed cell, without revealing a hidden test.

A step is *exposed* once a hidden test has run in its kernel: any text that it produces could
contain that test. Its hint quotes only the student's own lines and the released ones.
"""

import builtins
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from treewidgets.grading.execution.outcome import Failure, Outcome
from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.template import Role, Template

MAX_MESSAGE_LENGTH = 600
# A shorter line of a hidden test, such as `else:`, may occur in a message by chance.
MIN_QUOTED_LINE_LENGTH = 12
NAME_ERROR_PATTERN = re.compile(r"NameError: name '(\w+)' is not defined")


@dataclass(frozen=True)
class Hint:
    """An explanation, and the line of code that it refers to."""

    text: str
    line: str = ""
    is_redacted: bool = field(default=False, compare=False)
    """Whether a message was left out because the step is exposed."""


@dataclass(frozen=True)
class ExecutedStep:
    """A step, the source that ran for it, and whether that source has hidden code."""

    step: Step
    source: str
    has_hidden_code: bool


@dataclass(frozen=True)
class Frame:
    """A traceback frame in one of the notebook's cells. `line_number` is 1-based."""

    step: Step
    line_number: int
    line: str
    is_in_hidden_cell: bool

    @property
    def is_hidden(self) -> bool:
        """Whether the line may belong to the hidden part of a test."""
        slot = self.step.slot
        if not self.is_in_hidden_cell or not slot or not slot.hidden_lines:
            return self.is_in_hidden_cell
        # If a reduced source ran instead of the step's, the line number cannot be trusted.
        lines = self.step.source.split("\n")
        is_rewritten = lines[self.line_number - 1 : self.line_number] != [self.line]
        n_visible_lines = slot.reference_source.count("\n") + 1 - len(slot.hidden_lines)
        return is_rewritten or self.line_number > n_visible_lines


class HintBuilder:
    """Builds the hints for the steps that run in one kernel.

    `executed_steps` is by step index. The caller adds to it as the steps run.
    """

    def __init__(self, template: Template, executed_steps: Mapping[int, ExecutedStep]) -> None:
        self._template = template
        self._executed_steps = executed_steps

    def build_hint(self, step: Step, outcome: Outcome, is_exposed: bool) -> Hint | None:
        """Return the reason why `step` failed, or None if it did not."""
        is_test = step.role is Role.TEST
        if outcome.stop_reason:
            subject = "The test" if is_test else "This cell"
            return Hint(f"{subject} {outcome.stop_reason}, and was stopped.")
        if not (failure := outcome.failure):
            return None
        if failure.exception_name == "NotImplementedError":
            return Hint("No answer yet: the code raises NotImplementedError.")
        frames = self.resolve_frames(failure)
        student_frames = [frame for frame in frames if frame.step.is_student_written]
        if is_test and not student_frames:
            return self._build_test_hint(step, failure, frames, is_exposed)
        frame = (student_frames or frames)[-1] if frames else None
        line = frame.line.strip() if frame and not frame.is_hidden else ""
        subject = "Your code" if is_test else "This cell"
        message = self._describe_name_error(failure) if is_exposed else failure.message
        description = (message or f"{_get_safe_exception_name(failure)}.")[-MAX_MESSAGE_LENGTH:]
        if line and frame and _is_syntax_error(failure):
            description += f" (line {frame.line_number})"
        return Hint(f"{subject} raised {description}", line, is_redacted=not message)

    def build_stderr_hint(self, test_stderr: str, is_exposed: bool) -> Hint:
        """Return the hint for a test that reported its failure on the standard error."""
        if is_exposed:
            return Hint("The check reported a failure.", is_redacted=True)
        return Hint(f"The check reported: {test_stderr.strip()[-MAX_MESSAGE_LENGTH:]}")

    def resolve_frames(self, failure: Failure) -> list[Frame]:
        """Return the frames of `failure` that are in the notebook's cells, outermost first."""
        frames = []
        for step_index, line_number in failure.frames:
            if step_index is not None and step_index in self._executed_steps:
                executed = self._executed_steps[step_index]
                lines = executed.source.split("\n")
                # IPython removes a cell's leading blank lines before it numbers the rest.
                line_number += next((index for index, line in enumerate(lines) if line.strip()), 0)
                line = "".join(lines[line_number - 1 : line_number])
                frames.append(Frame(executed.step, line_number, line, executed.has_hidden_code))
        return frames

    def _build_test_hint(
        self, test: Step, failure: Failure, frames: list[Frame], is_exposed: bool
    ) -> Hint:
        """Explain a failure whose traceback does not pass through the student's code."""
        is_hidden = (
            any(f.is_hidden for f in frames) if frames else is_exposed and test.has_hidden_code
        )
        # An assertion in a library, such as `np.testing`, prints the values that it compared.
        is_raised_in_notebook = bool(failure.frames) and failure.frames[-1][0] is not None
        is_assertion = failure.exception_name == "AssertionError" and is_raised_in_notebook
        is_permitted = is_hidden and self._template.shows_hidden_hints
        is_message_public = is_assertion and (not is_exposed or is_permitted)
        message = failure.message.removeprefix("AssertionError").removeprefix(":").strip()
        if is_message_public and message and not self._has_hidden_line(message):
            return Hint(message[:MAX_MESSAGE_LENGTH])
        if name_error := self._describe_name_error(failure):
            return Hint(
                f"{name_error} Check its spelling, and that its cell runs without an error."
            )
        if is_hidden:
            text = "A hidden check failed. Try your answer on other inputs and on edge cases."
            return Hint(text, is_redacted=True)
        description = f"{_get_safe_exception_name(failure)}." if is_exposed else failure.message
        verdict = "failed." if is_assertion else f"raised {description[-MAX_MESSAGE_LENGTH:]}"
        line = frames[-1].line.strip() if frames else ""
        return Hint(f"This check {verdict}", line, is_redacted=is_exposed)

    def _describe_name_error(self, failure: Failure) -> str | None:
        """Return the message of a `NameError`, if the name occurs in text that the student has."""
        if match := NAME_ERROR_PATTERN.match(failure.message):
            sources = [slot.released_source for slot in self._template.slots]
            executed_steps = self._executed_steps.values()
            sources += [item.source for item in executed_steps if item.step.is_student_written]
            if any(re.search(rf"\b{match[1]}\b", source) for source in sources):
                return f"{match[0]}."
        return None

    def _has_hidden_line(self, message: str) -> bool:
        """Return whether `message` quotes a hidden test, as a student's return value might."""
        lines = (line.strip() for slot in self._template.slots for line in slot.hidden_lines)
        return any(len(line) >= MIN_QUOTED_LINE_LENGTH and line in message for line in lines)


def _is_syntax_error(failure: Failure) -> bool:
    return failure.exception_name in ("SyntaxError", "IndentationError", "TabError")


def _get_safe_exception_name(failure: Failure) -> str:
    """Return the name only if it is a built-in's, because a kernel can report any text."""
    return failure.exception_name if hasattr(builtins, failure.exception_name) else "an error"
