"""Placeholders in `submitted/` for the submissions that did not come through nbgrader.

Formgrader counts submissions by the directories in `submitted/`, and lists a submission as graded
only if the `timestamp.txt` there equals the gradebook's timestamp.
"""

import contextlib
from datetime import datetime
from pathlib import Path

from treewidgets.files import write_atomically
from treewidgets.grading.course.settings import Course

PLACEHOLDER_FILENAME = "README-treewidgets.txt"
TIMESTAMP_FILENAME = "timestamp.txt"
_PLACEHOLDER_TEXT = (
    "This directory makes Formgrader count a submission that `treewidgets grade` read from\n"
    "another location. The submitted files are in grades/.work/.\n"
)


def write_placeholder(
    course: Course, student_id: str, assignment_name: str, timestamp: datetime | None
) -> None:
    """Create or update a student's placeholder, unless the directory has a real submission."""
    directory = _get_submitted_directory(course, student_id, assignment_name)
    if directory.exists() and not _is_placeholder(directory):
        return
    write_atomically(directory / PLACEHOLDER_FILENAME, _PLACEHOLDER_TEXT)
    if timestamp:
        write_atomically(directory / TIMESTAMP_FILENAME, f"{timestamp} UTC")
    else:
        (directory / TIMESTAMP_FILENAME).unlink(missing_ok=True)


def remove_placeholder(course: Course, student_id: str, assignment_name: str) -> None:
    """Delete a student's placeholder, if they have one."""
    directory = _get_submitted_directory(course, student_id, assignment_name)
    if _is_placeholder(directory):
        for path in directory.iterdir():
            path.unlink()
        directory.rmdir()
        with contextlib.suppress(OSError):
            directory.parent.rmdir()


def _get_submitted_directory(course: Course, student_id: str, assignment_name: str) -> Path:
    layout = course.layout
    return Path(layout.format_path(layout.submitted_directory, student_id, assignment_name))


def _is_placeholder(directory: Path) -> bool:
    return {path.name for path in directory.glob("*")} - {TIMESTAMP_FILENAME} == {
        PLACEHOLDER_FILENAME
    }
