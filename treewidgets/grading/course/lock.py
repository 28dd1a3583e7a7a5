"""The file lock that lets one command at a time write to a course."""

import contextlib
import sys
from collections.abc import Iterator

from filelock import FileLock, Timeout

from treewidgets.grading.course.settings import Course


@contextlib.contextmanager
def lock_course(course: Course) -> Iterator[None]:
    """Hold the course's file lock, which the operating system releases if this process dies."""
    course.work_directory.mkdir(parents=True, exist_ok=True)
    lock = FileLock(course.work_directory / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another run that is grading in this course.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
