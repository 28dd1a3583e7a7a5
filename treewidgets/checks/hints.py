"""Display a failed check in a notebook as a short hint instead of a traceback."""

import contextlib
import functools
import linecache
import traceback
import warnings
from collections.abc import Iterator
from types import TracebackType

_MAX_STUDENT_FRAMES = 3


@contextlib.contextmanager
def show_hint() -> Iterator[None]:
    """Run a problem set's check, and display a failure as a hint instead of a traceback.

    A failed `assert` displays its message. An error in the student's code displays its type, its
    message and the student's lines. The exception still propagates, so nbgrader scores the cell as
    usual. Warnings are ignored, because nbgrader gives 0 to a test that prints one.

    Examples
    --------
    >>> import treewidgets as tw
    >>> with tw.show_hint():
    ...     assert sum([1, 2]) == 4, "Add every row."
    Traceback (most recent call last):
    AssertionError: Add every row.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except BaseException as error:
        # The first entry is this generator's frame, and the second is the check's cell.
        if error.__traceback__ and (cell_traceback := error.__traceback__.tb_next):
            # IPython displays the lines that this method returns instead of the traceback.
            render = functools.partial(_format_hint, error, cell_traceback)
            vars(error)["_render_traceback_"] = render
        raise


def _format_hint(error: BaseException, cell_traceback: TracebackType) -> list[str]:
    """Return the lines that explain `error`. None of them quotes the check's source."""
    if isinstance(error, NotImplementedError):
        return [
            "No answer yet. Replace `raise NotImplementedError()` with your code, run that cell, "
            "and then run this check again."
        ]
    description = "".join(traceback.format_exception_only(error)).strip()
    if student_lines := _format_student_frames(cell_traceback):
        return [f"Your code raised {description}", *student_lines]
    if isinstance(error, AssertionError):
        return [f"Not right yet. {str(error).strip()}".strip()]
    if isinstance(error, NameError):
        return [description, "Keep the function's name, run its cell, and then run this check."]
    return [
        f"The check raised {description}",
        "Compare your function's arguments and result with those that the question describes.",
    ]


def _format_student_frames(cell_traceback: TracebackType) -> list[str]:
    """Return the innermost distinct frames that are in the notebook's other cells."""
    cell_frame = cell_traceback.tb_frame
    lines = []
    for frame, line_number in traceback.walk_tb(cell_traceback):
        code = frame.f_code
        is_in_notebook = frame.f_globals is cell_frame.f_globals
        if is_in_notebook and code.co_filename != cell_frame.f_code.co_filename:
            source = linecache.getline(code.co_filename, line_number).strip()
            lines.append(f"  line {line_number}, in {code.co_name}: {source}")
    return list(dict.fromkeys(lines))[-_MAX_STUDENT_FRAMES:]
