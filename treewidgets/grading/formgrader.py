"""Plugins that make nbgrader's commands and Formgrader's buttons safe for a graded course.

A course names them in its `nbgrader_config.py`, so this module's path and their names must not
change. A converter creates its `exporter_class` after finding its notebooks and before deleting
its old output, which is earlier than any of nbgrader's hooks. An exporter that does the
converter's work empties `converter.assignments`, which leaves nbgrader nothing to convert.
"""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import BaseConverter, NbGraderException

from treewidgets.grading.course.assignment import load_assignment
from treewidgets.grading.course.gradebook import open_gradebook
from treewidgets.grading.course.lock import lock_course
from treewidgets.grading.course.settings import Course
from treewidgets.grading.errors import GradingError
from treewidgets.grading.reports.feedback_files import write_feedback
from treewidgets.grading.reports.marking_view import sanitize_notebook
from treewidgets.grading.reports.marking_warnings import format_marking_warnings
from treewidgets.grading.submissions.store import SubmissionStore


class MarkingPreprocessor(Preprocessor):
    """For `HTMLExporter`: the marking page typesets answers, and runs no student's script."""

    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        sanitize_notebook(nb, Path(resources["metadata"]["path"]))
        return nb, resources


class FeedbackExporter(NotebookExporter):
    """For `GenerateFeedback`: writes treewidgets' pages, which show no hidden test."""

    def __init__(self, *, parent: BaseConverter, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        with _open_course(parent) as course, lock_course(course):
            for name, student_ids in _get_student_ids(parent).items():
                assignment = load_assignment(course, name)
                store = SubmissionStore(course.work_directory / name)
                with open_gradebook(course, assignment) as gradebook:
                    student_ids &= gradebook.read_submitted_ids() - course.excluded_student_ids
                    rows = [
                        write_feedback(course, assignment, store, gradebook, student_id)
                        for student_id in sorted(student_ids)
                    ]
                    for warning in format_marking_warnings(rows, gradebook):
                        parent.log.warning(warning)
                parent.log.info(
                    f"Updated the feedback for {name} (students: {len(rows)}). Run "
                    "`treewidgets grade` again to update the grade sheet too."
                )
        parent.assignments = {}


class AssignmentExporter(NotebookExporter):
    """For `GenerateAssignment`: validates the source and updates the gradebook's questions first.

    nbgrader deletes the old release and then stops if either would fail.
    """

    def __init__(self, *, parent: BaseConverter, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        if parent.no_database:
            return
        with _open_course(parent) as course, lock_course(course):
            for name in _get_student_ids(parent):
                with open_gradebook(course, load_assignment(course, name)) as gradebook:
                    for warning in format_marking_warnings([], gradebook):
                        parent.log.warning(warning)


class AutogradeExporter(NotebookExporter):
    """For `Autograde`: Formgrader's button runs `treewidgets grade` on `submitted/`.

    The button would otherwise run a student's code unconfined, and replace the graded notebook.
    The command `nbgrader autograde` is unchanged.
    """

    def __init__(self, *, parent: BaseConverter, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        if not isinstance(parent.parent, NbGraderAPI):
            return
        layout = parent.coursedir
        directory = Path(layout.root, layout.submitted_directory)
        arguments = ["grade", f"--course={layout.root}", "--", layout.assignment_id, str(directory)]
        process = subprocess.run(
            [sys.executable, "-P", "-m", "treewidgets", *arguments],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if process.returncode:
            parent.log.error(process.stderr)
            raise NbGraderException(process.stderr)
        parent.log.info(process.stdout)
        parent.assignments = {}


@contextlib.contextmanager
def _open_course(converter: BaseConverter) -> Iterator[Course]:
    """Yield the course with the converter's settings, and report errors as nbgrader does."""
    try:
        course = Course(Path(converter.coursedir.root))
        course.config.merge(converter.config)
        course.layout = converter.coursedir
        yield course
    except GradingError as error:
        converter.log.error(str(error))
        raise NbGraderException(str(error)) from None


def _get_student_ids(converter: BaseConverter) -> dict[str, set[str]]:
    """Return the ids of the students whose directories `converter` selected, by assignment."""
    student_ids: dict[str, set[str]] = {}
    for notebook_paths in converter.assignments.values():
        resources = converter.init_single_notebook_resources(notebook_paths[0])["nbgrader"]
        student_ids.setdefault(resources["assignment"], set()).add(resources["student"])
    return student_ids
