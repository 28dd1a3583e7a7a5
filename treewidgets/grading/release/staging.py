"""Generating the students' copy beside `release/` with nbgrader, and moving it into place."""

import contextlib
import copy
import io
import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from treewidgets.grading.course.plugins import use_course_directory
from treewidgets.grading.course.settings import Course
from treewidgets.grading.errors import GradingError


@contextlib.contextmanager
def stage_release(course: Course, name: str) -> Iterator[Path]:
    """Yield a temporary directory with the output of `nbgrader generate_assignment`.

    The gradebook is not used. The caller must hold the course's lock.
    """
    config = copy.deepcopy(course.config)
    step = str(course.work_directory.relative_to(course.root) / ".release")
    config.CourseDirectory.update(assignment_id=name, release_directory=step)
    config.GenerateAssignment.update(force=True, no_database=True)
    config.SaveCells.enabled = False
    layout = CourseDirectory(config=config)
    directory = Path(os.path.normpath(layout.format_path(step, ".", name)))
    log, logger = io.StringIO(), logging.Logger(__name__, logging.ERROR)
    logger.addHandler(logging.StreamHandler(log))
    try:
        try:
            with use_course_directory(course.root):
                GenerateAssignment(layout, config=config, log=logger).start()
        except NbGraderException as error:
            raise GradingError(f"nbgrader cannot generate {name}:\n{log.getvalue()}") from error
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)
        with contextlib.suppress(OSError):
            os.removedirs(directory.parent)


def replace_directory(directory: Path, staged_directory: Path) -> None:
    """Move `staged_directory` to `directory`. If that fails, the old content is put back."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    # A sibling is on the same file system, so that the two renames cannot stop halfway.
    new_directory, old_directory = (
        directory.with_name(f".{directory.name}.{suffix}") for suffix in ("new", "old")
    )
    for path in (new_directory, old_directory):
        shutil.rmtree(path, ignore_errors=True)
    shutil.move(staged_directory, new_directory)
    try:
        if directory.exists():
            directory.rename(old_directory)
        new_directory.rename(directory)
    finally:
        if old_directory.exists() and not directory.exists():
            old_directory.rename(directory)
        for path in (new_directory, old_directory):
            shutil.rmtree(path, ignore_errors=True)
