"""The outcome of one request, parsed from a kernel's untrusted reply."""

from dataclasses import dataclass, field

from treewidgets.grading import limits
from treewidgets.grading.execution.kernel.protocol import (
    IMAGE_MEDIA_TYPES,
    WIDGET_DIGEST_MEDIA_TYPE,
    Output,
    Reply,
)
from treewidgets.grading.execution.watchdog import MEMORY_VIOLATION

# The two streams, the displayed values and an error each have their own limit in the kernel.
MAX_REPLY_CHARACTERS = 4 * limits.MAX_CELL_TEXT_CHARACTERS


@dataclass(frozen=True)
class Failure:
    """An exception that a cell raised.

    `exception_name` is that of the nearest built-in class. `frames` has a step index and a line
    number for each frame, outermost first. The index is None for a frame outside the notebook.
    """

    exception_name: str
    message: str
    frames: list[tuple[int | None, int]] = field(default_factory=list)


@dataclass
class Outcome:
    """The outputs of a request, and the fields of its `Reply`.

    If `stop_reason` is set, the kernel cannot be used again. It completes "This cell ...".
    """

    outputs: list[Output] = field(default_factory=list)
    failure: Failure | None = None
    stop_reason: str | None = None
    test_value: bool | float | None = None
    mutated_names: list[str] = field(default_factory=list)
    module_names: list[str] = field(default_factory=list)
    has_skipped_line: bool = False
    test_stderr: str = ""
    seconds: float = 0.0
    """The time that counted against the timeout, to the nearest poll."""
    is_timeout: bool = False
    endless_loops: frozenset[str] = frozenset()
    """The ids of the loops that were stalled when the kernel was stopped."""


class ReplyParser:
    """Parses one kernel's replies. It keeps only images and plain text, and never HTML."""

    def __init__(self) -> None:
        self._remaining_image_bytes = limits.MAX_NOTEBOOK_IMAGE_BYTES
        self._remaining_characters = 0

    def parse_reply(self, reply: Reply) -> Outcome:
        """Convert `reply` to an `Outcome`. A malformed reply may raise any exception."""
        self._remaining_characters = MAX_REPLY_CHARACTERS
        # One more output is allowed for an error.
        outputs = list(map(self._parse_output, reply["outputs"][: limits.MAX_CELL_OUTPUTS + 1]))
        outcome = Outcome(
            outputs,
            mutated_names=[str(name) for name in reply.get("mutated_names", [])],
            module_names=reply.get("module_names", []),
            has_skipped_line=bool(reply.get("has_skipped_line")),
            test_stderr=_sanitize_text(reply.get("test_stderr", "")),
        )
        if (value := reply.get("test_value")) is not None:
            outcome.test_value = value if isinstance(value, bool) else float(value)
        if failure := reply.get("failure"):
            if failure["is_out_of_memory"]:
                return Outcome(stop_reason=MEMORY_VIOLATION)
            frames = [
                (None if step_index is None else int(step_index), int(line_number))
                for step_index, line_number in failure["frames"]
            ]
            name, message = map(_sanitize_text, (failure["exception_name"], failure["message"]))
            outcome.failure = Failure(name, message, frames)
        # A cell magic such as %%capture displays an exception without raising it.
        elif error := next((output for output in outputs if "ename" in output), None):
            outcome.failure = Failure("Exception", f"{error['ename']}: {error['evalue']}")
        return outcome

    def _parse_output(self, output: Output) -> Output:
        """Return a valid nbformat output with the permitted content of `output`."""
        if output["output_type"] == "stream":
            name = "stderr" if output["name"] == "stderr" else "stdout"
            return {"output_type": "stream", "name": name, "text": self._take_text(output["text"])}
        if output["output_type"] == "error":
            name, message = self._take_text(output["ename"]), self._take_text(output["evalue"])
            return {"output_type": "error", "ename": name, "evalue": message, "traceback": []}
        data = {"text/plain": self._take_text(output["data"]["text/plain"])}
        for media_type in (*IMAGE_MEDIA_TYPES, WIDGET_DIGEST_MEDIA_TYPE):
            if isinstance(content := output["data"].get(media_type), str):
                self._remaining_image_bytes -= len(content)
                if self._remaining_image_bytes >= 0:
                    data[media_type] = content.encode(errors="replace").decode()
        parsed: Output = {"output_type": "display_data", "data": data, "metadata": {}}
        if output["output_type"] == "execute_result":
            parsed |= {"output_type": "execute_result", "execution_count": None}
        return parsed

    def _take_text(self, text: object) -> str:
        """Return as much of `text` as the cell may still output, and count it against the limit."""
        truncated = _sanitize_text(text)[: self._remaining_characters]
        self._remaining_characters -= len(truncated)
        return truncated


def get_images(output: Output) -> dict[str, str]:
    """Return the images of a cell output, by media type."""
    data = output.get("data", {})
    return {media_type: data[media_type] for media_type in IMAGE_MEDIA_TYPES if media_type in data}


def _sanitize_text(text: object) -> str:
    """Return `text` within the limit, and without lone surrogates, which cannot be encoded."""
    return str(text)[: limits.MAX_CELL_TEXT_CHARACTERS].encode(errors="replace").decode()
