"""Access to nbgrader's gradebook database, with one transaction for each student."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api, dbutil

from treewidgets.grading.course.answers import get_cell_key
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.course.late_policy import LatePolicy, UnknownLatenessError
from treewidgets.grading.course.mark_history import Answer, Mark
from treewidgets.grading.course.marks import CellRows, StudentMarks
from treewidgets.grading.course.placeholders import remove_placeholder
from treewidgets.grading.course.questions import (
    find_changed_cells,
    get_markable_cells,
    sync_questions,
)
from treewidgets.grading.course.roster import Student
from treewidgets.grading.course.settings import Course
from treewidgets.grading.errors import GradingError

# The rows that a submission has for each type of cell.
ROW_CLASSES_BY_CELL_CLASS = {
    api.GradeCell: [api.Grade],
    api.SolutionCell: [api.Comment],
    api.TaskCell: [api.Grade, api.Comment],
}


@dataclass(frozen=True)
class QuestionGrade:
    """One student's points for one question. `points` is None while it awaits marking."""

    points: float | None
    is_manual: bool
    unmarked_credit: float = 0.0
    """Extra credit that was entered without a mark, while `points` is None."""


@dataclass(frozen=True)
class SubmissionGrades:
    """One student's grades and comments by question id, and their lateness."""

    questions: dict[str, QuestionGrade]
    comments: dict[str, str]
    seconds_late: float | None
    """None if the submission is late by an unknown time."""
    late_penalty: float | None
    """None if the late policy needs the unknown time."""


@contextlib.contextmanager
def open_gradebook(course: Course, assignment: Assignment) -> Iterator[Gradebook]:
    """Open or create the course's gradebook, and synchronize its questions with `assignment`."""
    url = course.layout.db_url
    try:
        _stamp_schema_version_if_new(url)
        with api.Gradebook(url, course.layout.course_id or "default_course") as database:
            yield Gradebook(database, course, assignment)
    except sqlalchemy.exc.DatabaseError as error:
        raise GradingError(
            f"The gradebook cannot be used: {error.orig}. If an older nbgrader wrote it, run "
            "`nbgrader db upgrade` in the course directory. Otherwise close any program that has "
            "it open, or restore it from a backup."
        ) from error


class Gradebook:
    """The part of a gradebook that concerns one assignment."""

    def __init__(self, database: api.Gradebook, course: Course, assignment: Assignment) -> None:
        self._session = database.db
        self._course = course
        self._assignment = assignment
        self.late_policy = LatePolicy(course)
        self.removed_marked_keys: set[str] = set()
        """The cells that had manual marks and were found to be missing from the source."""
        row = self._session.query(api.Assignment).filter_by(name=assignment.name).one_or_none()
        row = row or api.Assignment(assignment.name, course_id=database.course_id)
        self._session.add(row)
        changed_keys = find_changed_cells(row, assignment)
        submissions = list(row.submissions) if changed_keys else []
        self._read_cells(row)
        for submission in submissions:
            rows_by_key = self._get_or_create_rows(submission, changed_keys)
            self.load_marks(submission.student_id).archive_marks(rows_by_key)
            self.removed_marked_keys.update(
                key for key, rows in rows_by_key.items() if rows.read_mark() != Mark()
            )
        sync_questions(self._session, row, assignment)
        self._assignment_id = row.id
        self._read_cells(row)
        self.removed_marked_keys -= self._question_ids.keys()
        for submission in submissions:
            rows_by_key = self._get_or_create_rows(submission, changed_keys)
            self.load_marks(submission.student_id).restore_marks(rows_by_key)
        self._session.commit()

    def read_roster(self) -> list[Student]:
        """Return nbgrader's student list."""
        rows = self._session.query(
            api.Student.id,
            api.Student.first_name,
            api.Student.last_name,
            api.Student.lms_user_id,
            api.Student.email,
        )
        return [
            Student(student_id, " ".join(filter(None, names)), lms_user_id or "", email or "")
            for student_id, *names, lms_user_id, email in rows
        ]

    def read_submitted_ids(self) -> set[str]:
        """Return the ids of the students who have a submission of this assignment."""
        query = self._session.query(api.SubmittedAssignment.student_id)
        return {student_id for (student_id,) in query.filter_by(assignment_id=self._assignment_id)}

    def load_marks(self, student_id: str) -> StudentMarks:
        return StudentMarks(self._course, self._assignment.name, student_id)

    def save_scores(
        self,
        student: Student,
        scores: Mapping[str, float],
        blank_ids: Collection[str],
        timestamp: datetime | None,
        marks: StudentMarks,
        answers: Mapping[str, Answer],
    ) -> dict[str, float]:
        """Replace a student's automatic scores, and return the manual marks that were withdrawn.

        `answers` are by cell key, and each gets its own mark from `marks`. Everything else is by
        question id. A question absent from `scores` has no automatic score. `blank_ids` were not
        answered.
        """
        self._add_student_if_new(student)
        submission = self._find_submission(student.id)
        if submission is None:
            submission = api.SubmittedAssignment(
                assignment_id=self._assignment_id, student_id=student.id
            )
            self._session.add(submission)
        submission.timestamp = timestamp
        rows_by_key = self._get_or_create_rows(submission)
        withdrawn_marks = marks.replace_answers(rows_by_key, answers)
        for key, rows in rows_by_key.items():
            question_id = self._question_ids[key]
            rows.write_auto_score(scores.get(question_id))
            if rows.comment:
                rows.comment.auto_comment = "No response." if question_id in blank_ids else None
        self._session.commit()
        return {self._question_ids[key]: score for key, score in withdrawn_marks.items()}

    def delete_submission(self, student: Student) -> None:
        """Delete a submission, and also its student if only that submission created them.

        Its marks are archived, which reads the student's notebooks in `autograded/`.
        """
        remove_placeholder(self._course, student.id, self._assignment.name)
        if submission := self._find_submission(student.id):
            self.load_marks(student.id).archive_marks(self._get_or_create_rows(submission))
            self._session.flush()
            for notebook in submission.notebooks:
                for row in [*notebook.grades, *notebook.comments, notebook]:
                    self._session.delete(row)
            self._session.delete(submission)
        remaining = self._session.query(api.SubmittedAssignment).filter_by(student_id=student.id)
        # A different name, an `lms_user_id` or an email address was entered by the instructor.
        if student in self.read_roster() and not remaining.count():
            self._session.query(api.Student).filter_by(id=student.id, email=None).delete()
        self._session.commit()

    def compute_grades(
        self, student_id: str, reported_seconds_late: float | None = 0.0
    ) -> SubmissionGrades:
        """Combine a student's automatic scores and manual marks, and update their late penalty.

        `reported_seconds_late` is from the learning platform, and None means late by an unknown
        time. It is used unless nbgrader has both a due date and the submission's timestamp.
        """
        submission = self._find_submission(student_id)
        questions, comments = {}, {}
        scores_by_notebook: defaultdict[Any, float] = defaultdict(float)
        for key, rows in self._get_or_create_rows(submission).items():
            question_id, mark = self._question_ids[key], rows.read_mark()
            if rows.grade:
                points = rows.grade.auto_score if mark.score is None else mark.score
                extra_credit = mark.extra_credit or 0.0
                if points is None:
                    questions[question_id] = QuestionGrade(None, False, extra_credit)
                else:
                    is_manual = mark.score is not None
                    questions[question_id] = QuestionGrade(points + extra_credit, is_manual)
                scores_by_notebook[rows.grade.notebook] += (points or 0.0) + extra_credit
            if mark.comment:
                comments[question_id] = mark.comment
        seconds_late = _get_seconds_late(submission, reported_seconds_late)
        late_penalty = self._apply_late_policy(submission, scores_by_notebook, seconds_late)
        self._session.commit()
        return SubmissionGrades(questions, comments, seconds_late, late_penalty)

    def _read_cells(self, assignment_row: api.Assignment) -> None:
        # Keep plain values: ORM objects expire at each commit, and every student's transaction
        # would load the cells again.
        self._question_ids: dict[str, str] = {}
        self._row_specs_by_notebook_id: dict[str, list[tuple[str, Any, str]]] = {}
        for notebook in assignment_row.notebooks:
            row_specs = self._row_specs_by_notebook_id[notebook.id] = []
            for cell in get_markable_cells(notebook):
                key = get_cell_key(notebook.name, cell.name)
                self._question_ids[key] = self._assignment.get_question_id(notebook.name, cell.name)
                row_classes = ROW_CLASSES_BY_CELL_CLASS[type(cell)]
                row_specs += [(key, row_class, cell.id) for row_class in row_classes]

    def _add_student_if_new(self, student: Student) -> None:
        if self._session.query(api.Student.id).filter_by(id=student.id).first() is None:
            first_name, _, last_name = student.name.rpartition(" ")
            self._session.add(
                api.Student(
                    id=student.id, first_name=first_name or None, last_name=last_name or None
                )
            )

    def _find_submission(self, student_id: str) -> Any:
        query = self._session.query(api.SubmittedAssignment)
        query = query.filter_by(assignment_id=self._assignment_id, student_id=student_id)
        return query.one_or_none()

    def _get_or_create_rows(
        self, submission: api.SubmittedAssignment, keys: Collection[str] | None = None
    ) -> dict[str, CellRows]:
        """Return the rows of `submission` by cell key, for all cells or only for `keys`."""
        rows_by_key: defaultdict[str, CellRows] = defaultdict(CellRows)
        notebooks = {notebook.notebook_id: notebook for notebook in submission.notebooks}
        for notebook_id, row_specs in self._row_specs_by_notebook_id.items():
            notebook = notebooks.get(notebook_id) or api.SubmittedNotebook(
                notebook_id=notebook_id, assignment=submission
            )
            self._session.add(notebook)
            existing_rows = {
                (type(row), row.cell_id): row for row in [*notebook.grades, *notebook.comments]
            }
            for key, row_class, cell_id in row_specs:
                if keys is not None and key not in keys:
                    continue
                row = existing_rows.get((row_class, cell_id)) or row_class(
                    cell_id=cell_id, notebook=notebook
                )
                self._session.add(row)
                if row_class is api.Grade:
                    rows_by_key[key].grade = row
                else:
                    rows_by_key[key].comment = row
        return dict(rows_by_key)

    def _apply_late_policy(
        self,
        submission: api.SubmittedAssignment,
        scores_by_notebook: Mapping[Any, float],
        seconds_late: float | None,
    ) -> float | None:
        """Store each notebook's penalty and return their sum, or None if it cannot be computed."""
        for notebook in submission.notebooks:
            notebook.late_submission_penalty = None
        # Without the time, it is unknown whether an extension covers the submission.
        if seconds_late is None and submission.extension and self.late_policy.is_configured:
            return None
        try:
            penalties = {
                notebook: self.late_policy.compute_penalty(
                    submission.student_id, score, seconds_late
                )
                for notebook, score in scores_by_notebook.items()
            }
        except UnknownLatenessError:
            return None
        for notebook, penalty in penalties.items():
            notebook.late_submission_penalty = penalty
        return sum(filter(None, penalties.values()))


def _get_seconds_late(
    submission: api.SubmittedAssignment, reported_seconds_late: float | None
) -> float | None:
    """Return how late `submission` is after any extension, or None if that is unknown."""
    if submission.timestamp and submission.assignment.duedate:
        return submission.total_seconds_late
    if reported_seconds_late and submission.extension:
        return max(0.0, reported_seconds_late - submission.extension.total_seconds())
    return reported_seconds_late


def _stamp_schema_version_if_new(url: str) -> None:
    """Record the current schema version in a new database.

    nbgrader would otherwise run the `alembic` program, which is slow and may not be on PATH.
    """
    engine = sqlalchemy.create_engine(url)
    with engine.begin() as connection:
        if not sqlalchemy.inspect(connection).has_table(api.Assignment.__tablename__):
            MigrationContext.configure(connection).stamp(
                ScriptDirectory(dbutil.ALEMBIC_DIR), "head"
            )
    engine.dispose()
