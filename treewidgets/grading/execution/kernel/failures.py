"""Serialize the exception that a cell raised."""

import contextlib
import traceback
from collections.abc import Mapping

from treewidgets.grading.execution.kernel.protocol import SerializedFailure

MAX_MESSAGE_LENGTH = 2_000
MAX_FRAMES = 50
MAX_CONTEXT_DEPTH = 50


def serialize_failure(
    error: BaseException, step_index_by_filename: Mapping[str, int]
) -> SerializedFailure:
    """Describe `error`, with the outermost `MAX_FRAMES` frames and the innermost one."""
    frames = [
        (step_index_by_filename.get(frame.f_code.co_filename), line_number or 0)
        for frame, line_number in traceback.walk_tb(error.__traceback__)
    ]
    if (
        isinstance(error, SyntaxError)
        and (filename := str(error.filename)) in step_index_by_filename
    ):
        frames.append((step_index_by_filename[filename], error.lineno or 0))
    # Use the nearest built-in base class: the name of a student's class could quote a hidden test.
    name = next(cls.__name__ for cls in type(error).__mro__ if cls.__module__ == "builtins")
    return {
        "exception_name": name,
        "message": _format_message(error, name)[-MAX_MESSAGE_LENGTH:].strip(),
        "frames": frames[:MAX_FRAMES] + frames[MAX_FRAMES:][-1:],
        "is_out_of_memory": _is_caused_by_memory_error(error),
    }


def _format_message(error: BaseException, exception_name: str) -> str:
    """Return the last lines of the traceback, or as much of them as can be formatted."""
    if isinstance(error, SyntaxError):
        # `traceback` would add the file name, the line and a marker.
        with contextlib.suppress(BaseException):
            return f"{exception_name}: {error.msg}"
    # `traceback` calls the exception's methods, and it imports modules and lists directories to
    # suggest corrections. Any of that may raise.
    with contextlib.suppress(BaseException):
        return "".join(traceback.format_exception_only(error))
    with contextlib.suppress(BaseException):
        return f"{exception_name}: {error}"
    return exception_name


def _is_caused_by_memory_error(error: BaseException | None) -> bool:
    # The depth is bounded, because `__context__` can form a cycle.
    for _ in range(MAX_CONTEXT_DEPTH):
        if error is None or isinstance(error, MemoryError):
            return error is not None
        error = error.__context__
    return False
