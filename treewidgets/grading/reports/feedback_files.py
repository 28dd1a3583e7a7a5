"""Writing a student's directory in `feedback/`, in the layout that nbgrader's exchange expects."""

import secrets
from pathlib import Path, PurePosixPath

from treewidgets.files import write_atomically
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.course.gradebook import Gradebook
from treewidgets.grading.course.placeholders import TIMESTAMP_FILENAME
from treewidgets.grading.course.settings import Course
from treewidgets.grading.reports.feedback import collect_feedback, render_feedback_page
from treewidgets.grading.reports.feedback_notebook import render_feedback_notebook
from treewidgets.grading.reports.rows import StudentRow, build_student_row
from treewidgets.grading.submissions.platforms import PLATFORMS
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.store import SubmissionStore

SECRET_FILENAME = "submission_secret.txt"


def write_feedback(
    course: Course,
    assignment: Assignment,
    store: SubmissionStore,
    gradebook: Gradebook,
    student_id: str,
) -> StudentRow:
    """Write a page for each notebook from the gradebook, and return the student's row.

    The page of a student whom `nbgrader autograde` graded has only points and comments.
    """
    record, result = store.records.get(student_id), store.load_result(student_id)
    grades = gradebook.compute_grades(student_id, _get_reported_seconds_late(record))
    row = build_student_row(student_id, result, grades)
    autograded_directory = course.get_autograded_directory(student_id, assignment.name)
    notebook_feedback = [
        collect_feedback(assignment, template, row, grades, result, autograded_directory)
        for template in assignment.templates
    ]
    pages = {item.notebook_name: render_feedback_page(item) for item in notebook_feedback}
    # `nbgrader list` and `fetch_feedback` look for a page named after each submitted notebook.
    first_page = next(iter(pages.values()))
    pages = dict.fromkeys(_list_exchange_notebooks(record), first_page) | pages

    directory = course.get_feedback_directory(student_id, assignment.name)
    files = {f"{name}.html": page for name, page in pages.items()}
    if record and _needs_feedback_notebook(store.histories[student_id].active_attempts):
        for item in notebook_feedback:
            files[f"{item.notebook_name}.ipynb"] = render_feedback_notebook(item)
    for path in [*directory.glob("*.html"), *directory.glob("*.ipynb")]:
        if path.name not in files:
            path.unlink()
    for filename, content in files.items():
        write_atomically(directory / filename, content)
    _write_exchange_files(autograded_directory, directory)
    return row


def _needs_feedback_notebook(attempts: list[SubmissionRecord]) -> bool:
    platform_names = {attempt.sender.platform for attempt in attempts} - {""}
    return any(PLATFORMS[name].feedback_suffix == ".ipynb" for name in platform_names)


def _get_reported_seconds_late(record: SubmissionRecord | None) -> float | None:
    """Return the lateness that the learning platform reports. None means an unknown time."""
    return record.seconds_late if record and record.is_late else 0.0


def _list_exchange_notebooks(record: SubmissionRecord | None) -> list[str]:
    """Return the names, without extension, of the notebooks that were sent to the exchange."""
    paths = [PurePosixPath(name) for name in record.files] if record else []
    directories = {path.parent for path in paths if path.name == SECRET_FILENAME}
    return [path.stem for path in paths if path.suffix == ".ipynb" and path.parent in directories]


def _write_exchange_files(autograded_directory: Path, feedback_directory: Path) -> None:
    """Write the two files without which `nbgrader release_feedback` stops for the whole class.

    A student who sent a later version another way keeps the secret of their last submission to the
    exchange. One who never used the exchange gets a random secret, which nobody can fetch.
    """
    for filename, default in [(TIMESTAMP_FILENAME, ""), (SECRET_FILENAME, secrets.token_hex(32))]:
        source_path, path = autograded_directory / filename, feedback_directory / filename
        if source_path.exists():
            write_atomically(path, source_path.read_bytes())
        elif not path.exists():
            write_atomically(path, default)
