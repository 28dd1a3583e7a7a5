"""One run of the command, from the downloaded submissions to the reports."""

import asyncio
import shutil
from dataclasses import replace
from functools import partial

from treewidgets.grading import limits
from treewidgets.grading.course.assignment import Assignment, load_assignment
from treewidgets.grading.course.gitignore import update_gitignore
from treewidgets.grading.course.gradebook import Gradebook, open_gradebook
from treewidgets.grading.course.lock import lock_course
from treewidgets.grading.course.settings import Course
from treewidgets.grading.errors import GradingError
from treewidgets.grading.execution.launcher import KernelLauncher
from treewidgets.grading.options import GradeOptions
from treewidgets.grading.pipeline.grader import Grader
from treewidgets.grading.pipeline.screening import find_download_problem, find_problem
from treewidgets.grading.pipeline.timeout_cache import resolve_timeout
from treewidgets.grading.reports.writing import write_reports
from treewidgets.grading.submissions.archive import ArchiveEntry
from treewidgets.grading.submissions.class_list import ClassList
from treewidgets.grading.submissions.intake import Intake, build_batch, format_unnamed_message
from treewidgets.grading.submissions.platforms import PLATFORMS
from treewidgets.grading.submissions.platforms.base import CourseFacts
from treewidgets.grading.submissions.sheet_cache import load_platform_sheet
from treewidgets.grading.submissions.store import SubmissionStore
from treewidgets.grading.submissions.uploads import Batch


def grade_batch(
    options: GradeOptions, entries: list[ArchiveEntry], launcher: KernelLauncher
) -> str:
    """Store the submissions in `entries`, grade what is new or stale, and write every report.

    Return the summary for the terminal.
    """
    course = Course(options.course)
    assignment = load_assignment(course, options.assignment)
    assignment_names = [assignment.name, *(template.name for template in assignment.templates)]
    facts = CourseFacts(assignment_names, assignment.other_assignments)
    batch = build_batch(entries, options.student, facts)
    _validate_batch(options, batch)
    input_paths = [path for path in (options.submissions, options.sheet) if path]
    launcher.hide_paths([*course.get_private_paths(), *input_paths])

    warnings = []
    if problem := find_download_problem(assignment, batch):
        warnings.append(
            f"Ignored {' and '.join(map(str, input_paths))}: none of the submissions is "
            f"{assignment.name}. For example, {problem}"
        )
        options, entries = replace(options, submissions=None, sheet=None, column=None), []
    with lock_course(course):
        update_gitignore(course, input_paths)
        store = SubmissionStore(course.work_directory / assignment.name)
        try:
            sheet = load_platform_sheet(
                store.directory, options.sheet, assignment.name, options.column
            )
        except GradingError as error:
            if options.sheet or options.column:
                raise
            # An earlier release may have accepted, and cached, a sheet whose column is uncertain.
            sheet = None
            warnings.append(f"No sheet for upload was written. {error}")
        with open_gradebook(course, assignment) as gradebook:
            class_list = ClassList(gradebook.read_roster(), sheet)
            other_stores = [
                SubmissionStore(course.work_directory / name)
                for name in assignment.other_assignments
            ]
            intake = Intake(
                store,
                class_list,
                facts,
                partial(find_problem, assignment, store),
                other_stores,
                course.excluded_student_ids,
            )
            report = intake.receive(options, entries)
            report.warnings[:0] = warnings
            for student_id in options.remove:
                _delete_grades(student_id, course, assignment, store, gradebook)

            timeout = resolve_timeout(store.directory, options.timeout, course.cell_timeout)
            grader = Grader(course, assignment, store, gradebook, launcher, timeout)
            asyncio.run(grader.grade_pending(options.jobs))
            return write_reports(course, assignment, store, gradebook, sheet, report)


def _validate_batch(options: GradeOptions, batch: Batch) -> None:
    if options.submissions is None:
        if options.student or options.replace:
            raise GradingError("--student and --replace apply to SUBMISSIONS. Pass that too.")
    elif batch.unnamed_filenames and not batch.uploads:
        raise GradingError(format_unnamed_message(batch.unnamed_filenames))
    elif not batch.uploads:
        raise GradingError(
            f"{options.submissions} contains no submissions of {options.assignment}. Expected "
            "<student>.ipynb, <student>/<any name>.ipynb, nbgrader's submitted/, or a download "
            f"from {' or '.join(sorted(PLATFORMS))}."
        )
    elif len(batch.uploads) > limits.MAX_SUBMISSIONS:
        raise GradingError(
            f"{options.submissions} contains {len(batch.uploads):,} submissions, and the limit is "
            f"{limits.MAX_SUBMISSIONS:,}. Grade it in batches."
        )


def _delete_grades(
    student_id: str,
    course: Course,
    assignment: Assignment,
    store: SubmissionStore,
    gradebook: Gradebook,
) -> None:
    """Take a removed student out of the gradebook, which archives their marks, and the reports."""
    gradebook.delete_submission(store.histories[student_id].attempts[0].student)
    for directory in (
        course.get_autograded_directory(student_id, assignment.name),
        course.get_feedback_directory(student_id, assignment.name),
    ):
        shutil.rmtree(directory, ignore_errors=True)
