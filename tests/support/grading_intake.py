"""Run the stages of `grade` that decide identity, with no kernel and no gradebook.

A notebook's content is its score, such as "7.5". Any other content cannot be graded.
"""

import argparse
import itertools

from support.grading_course import write_file
from support.grading_inputs import write_zip
from treewidgets.grading import command
from treewidgets.grading.course.roster import Student
from treewidgets.grading.errors import UngradableError
from treewidgets.grading.options import GradeOptions
from treewidgets.grading.reports.feedback_zip import write_feedback_zip
from treewidgets.grading.reports.rows import Status, StudentRow
from treewidgets.grading.reports.upload import match_lines, write_upload_sheet
from treewidgets.grading.submissions.archive import open_archive
from treewidgets.grading.submissions.class_list import ClassList
from treewidgets.grading.submissions.duplicates import find_possible_duplicates
from treewidgets.grading.submissions.intake import Intake
from treewidgets.grading.submissions.platforms.base import CourseFacts
from treewidgets.grading.submissions.sheet_cache import load_platform_sheet
from treewidgets.grading.submissions.store import SubmissionStore

PARSER = argparse.ArgumentParser()
command.add_arguments(PARSER)


class KernelFreeCourse:
    """A course in `directory`. Its attributes describe the last call of `grade`."""

    def __init__(self, directory, students=()):
        self.directory = directory
        self.students = {student.id: student for student in students}
        self.upload_path = directory / "upload.csv"
        self.feedback_path = directory / "feedback.zip"
        self._download_numbers = itertools.count()

    def grade(self, download=None, *arguments, sheet=None, assignment="hw1"):
        """Grade `download`: a path, or the {name: content} of a new zip file. Return the scores."""
        self.directory.mkdir(exist_ok=True, parents=True)
        if isinstance(download, dict):
            download = write_zip(self.directory / f"{next(self._download_numbers)}.zip", download)
        if sheet:
            arguments = [*arguments, "--sheet", write_file(self.directory / "sheet.csv", sheet)]
        arguments = map(str, [assignment, *[download] * bool(download), *arguments])
        options = GradeOptions(**vars(PARSER.parse_args([*arguments])))

        self.store = SubmissionStore(self.directory / assignment)
        self.sheet = load_platform_sheet(
            self.store.directory, options.sheet, assignment, options.column
        )
        other_names = {"hw1", "hw2"} - {assignment}
        intake = Intake(
            self.store,
            ClassList(self.students.values(), self.sheet),
            CourseFacts([assignment], other_names),
            lambda record: None if self._read_score(record) is not None else "It is unreadable.",
            [SubmissionStore(self.directory / name) for name in other_names],
        )
        with open_archive(download) as entries:
            report = intake.receive(options, entries)
        self.notes, self.warnings = report.notes, report.warnings
        scores = {key: self._read_score(record) for key, record in self.store.records.items()}
        self._write_reports(scores)
        return scores

    def _read_score(self, record):
        try:
            return float(self.store.get_candidates(record)[-1].path.read_text())
        except ValueError, UngradableError:
            return None

    def _write_reports(self, scores):
        for student_id, record in self.store.records.items():
            self.students.setdefault(student_id, record.student)
        class_list = ClassList(self.students.values(), self.sheet)
        rows = [StudentRow(key, Status.GRADED, score) for key, score in scores.items()]
        matches = match_lines(rows, class_list, self.store)
        self.notes |= {key: match.remark for key, match in matches.items() if match.remark}
        self.duplicates = find_possible_duplicates(
            scores if self.sheet else self.students, class_list, self.store
        )
        if self.sheet:
            upload = write_upload_sheet(self.upload_path, self.sheet, rows, matches, 10)
            self.warnings += upload.warnings
            self.missing_labels = [line.label for line in upload.missing_students]
        pages = {
            key: [write_file(self.directory / "pages" / key / "hw1.html", str(score))]
            for key, score in scores.items()
        }
        for (page,) in pages.values():
            page.copy(page.with_suffix(".ipynb"))
        write_feedback_zip(self.feedback_path, pages, self.store, self.sheet, matches)


def list_student(person, student_id=None, has_canvas_id=False):
    """Return `person` as an entry of nbgrader's student list."""
    return Student(
        student_id or person.login, person.full_name, str(person.user_id) * has_canvas_id
    )
