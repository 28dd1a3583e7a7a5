"""The context in which a course's own Python code runs: its configuration and its plugins."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def use_course_directory(root: Path) -> Iterator[None]:
    """Make `root` the working directory and importable, as it is for nbgrader's commands."""
    sys.path.insert(0, str(root))
    try:
        with contextlib.chdir(root):
            yield
    finally:
        sys.path.remove(str(root))
