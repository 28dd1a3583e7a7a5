"""Checking whether submitted notebooks belong to the assignment, without running them."""

import tempfile
from pathlib import Path

from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.errors import UngradableError
from treewidgets.grading.notebooks.cells import read_cells
from treewidgets.grading.notebooks.selection import select_notebooks
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.store import SubmissionStore
from treewidgets.grading.submissions.uploads import Batch


def find_problem(
    assignment: Assignment, store: SubmissionStore, record: SubmissionRecord
) -> str | None:
    """Return why the attempt `record` cannot be graded, or None if it can."""
    try:
        candidates = store.get_candidates(record)
        select_notebooks(candidates, assignment.templates, assignment.other_assignments)
    except UngradableError as error:
        return str(error)
    except RecursionError:
        return "The code is nested too deeply to be read."
    return None


def find_download_problem(assignment: Assignment, batch: Batch) -> str | None:
    """Return one student's problem if `batch` is the download of another assignment.

    It is if nobody's work can be graded, although several students' notebooks are readable.
    """
    problems = []
    with tempfile.TemporaryDirectory() as directory:
        store = SubmissionStore(Path(directory))
        for index, (sender, uploads) in enumerate(batch.uploads.items()):
            notebooks = [upload for upload in uploads if upload.entry.is_notebook]
            record = store.get_copies(str(index)).copy_uploads(sender, notebooks)
            if not (problem := find_problem(assignment, store, record)):
                return None
            if _has_readable_notebooks(store, record):
                problems.append(problem)
    return problems[0] if problems[1:] else None


def _has_readable_notebooks(store: SubmissionStore, record: SubmissionRecord) -> bool:
    try:
        return all(read_cells(candidate.path) for candidate in store.get_candidates(record))
    except UngradableError, RecursionError:
        return False
