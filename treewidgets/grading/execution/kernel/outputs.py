"""Record what a cell prints and displays, within the limits."""

import base64
import io
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from treewidgets.grading import limits
from treewidgets.grading.execution.kernel.protocol import (
    IMAGE_MEDIA_TYPES,
    WIDGET_DIGEST_MEDIA_TYPE,
    Output,
)


class OutputRecorder:
    """The outputs of the current cell, in nbformat's structure. It keeps images and plain text."""

    def __init__(self) -> None:
        self._reset_cell()

    def add_text(self, stream_name: str, text: str) -> None:
        if not (text := self._truncate_text(stream_name, text)):
            return
        if self._outputs and self._outputs[-1].get("name") == stream_name:
            self._outputs[-1]["text"] += text
        else:
            self._add_output({"output_type": "stream", "name": stream_name, "text": text})

    def add_bundle(self, output_type: str, bundle: Mapping[str, Any]) -> None:
        data = {"text/plain": self._truncate_text("display", str(bundle.get("text/plain", "")))}
        for media_type in (*IMAGE_MEDIA_TYPES, WIDGET_DIGEST_MEDIA_TYPE):
            if isinstance(content := bundle.get(media_type), bytes):
                content = base64.b64encode(content).decode()
            if isinstance(content, str) and len(content) <= self._remaining_image_bytes:
                self._remaining_image_bytes -= len(content)
                data[media_type] = content
        self._add_output({"output_type": output_type, "data": data})

    def add_error(self, name: str, message: str) -> None:
        """Record a displayed exception. The first one is kept even beyond the output limit."""
        message = message[: limits.MAX_CELL_TEXT_CHARACTERS]
        if not any(output["output_type"] == "error" for output in self._outputs):
            self._outputs.append({"output_type": "error", "ename": name, "evalue": message})

    def clear_outputs(self) -> None:
        self._outputs.clear()

    def finish_cell(self) -> list[Output]:
        """Return the cell's outputs, and reset the limits for the next cell."""
        outputs = self._outputs
        self._reset_cell()
        return outputs

    def _reset_cell(self) -> None:
        self._outputs: list[Output] = []
        self._character_counts: Counter[str] = Counter()
        self._remaining_image_bytes = limits.MAX_NOTEBOOK_IMAGE_BYTES

    def _add_output(self, output: Output) -> None:
        if len(self._outputs) < limits.MAX_CELL_OUTPUTS:
            self._outputs.append(output)

    def _truncate_text(self, channel: str, text: str) -> str:
        """Return as much of `text` as `channel` may still output, and count it."""
        text = text[: limits.MAX_CELL_TEXT_CHARACTERS - self._character_counts[channel]]
        self._character_counts[channel] += len(text)
        return text


class RecordedStream(io.TextIOBase):
    """A `sys.stdout` or `sys.stderr` that passes its text to `on_write`."""

    encoding = "utf-8"

    def __init__(self, on_write: Callable[[str], None]) -> None:
        self._on_write = on_write

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._on_write(text)
        return len(text)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Ignore the call, because later cells need the stream."""
