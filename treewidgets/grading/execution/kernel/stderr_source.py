"""Tell the text that a test writes to the standard error from that of students and libraries."""

import sys
import sysconfig
from collections.abc import Collection
from pathlib import Path
from types import CodeType, FrameType

import IPython

WARNINGS_MODULES = ("warnings", "_py_warnings")
# Frames in these directories only pass on their caller's text, as `logging` and `%%bash` do.
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_TRANSPARENT_DIRECTORIES = (str(Path(IPython.__file__).parent), str(Path(__file__).parent))


def is_written_by_instructor(instructor_filenames: Collection[str], test_runner: CodeType) -> bool:
    """Return whether only the instructor's code lies between `test_runner` and the caller.

    A warning counts only if that code calls `warn` itself. NumPy's do not.
    """
    frame: FrameType | None = sys._getframe(1)
    is_warning = False
    while frame and frame.f_code is not test_runner:
        if frame.f_code.co_filename in instructor_filenames:
            if is_warning and "warn" not in frame.f_code.co_names:
                return False
            is_warning = False
        elif not _is_transparent(frame.f_code.co_filename):
            return False
        is_warning |= frame.f_globals.get("__name__") in WARNINGS_MODULES
        frame = frame.f_back
    return frame is not None


def _is_transparent(filename: str) -> bool:
    is_standard = filename.startswith(_STANDARD_LIBRARY) and "-packages" not in filename
    return is_standard or filename.startswith(_TRANSPARENT_DIRECTORIES)
