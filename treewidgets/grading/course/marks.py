"""Keeping each manual mark with its answer, by moving it between the gradebook and its history."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from treewidgets.grading.course.answers import hash_saved_answers
from treewidgets.grading.course.mark_history import Answer, Mark, MarkHistory
from treewidgets.grading.course.settings import Course


@dataclass
class CellRows:
    """A submission's `Grade` and `Comment` rows for one cell. A cell may lack either."""

    grade: Any = None
    comment: Any = None

    def read_mark(self) -> Mark:
        return Mark(
            self.grade and self.grade.manual_score,
            self.grade and self.grade.extra_credit,
            self.comment and (self.comment.manual_comment or None),
        )

    def write_mark(self, mark: Mark) -> None:
        if self.grade:
            self.grade.manual_score, self.grade.extra_credit = mark.score, mark.extra_credit
            self.write_auto_score(self.grade.auto_score)
        if self.comment:
            self.comment.manual_comment = mark.comment

    def write_auto_score(self, score: float | None) -> None:
        if self.grade:
            self.grade.auto_score = score
            self.grade.needs_manual_grade = score is None and self.grade.manual_score is None


class StudentMarks:
    """One student's marks for one assignment. The methods take the gradebook's rows by cell key.

    Each method saves the history before it changes a row, so an interrupted run loses no mark.
    """

    def __init__(self, course: Course, assignment_name: str, student_id: str) -> None:
        self._autograded_directory = course.get_autograded_directory(student_id, assignment_name)
        directory = course.work_directory / assignment_name / "marks"
        self._history = MarkHistory(directory / f"{student_id}.json")

    def assume_submission(self, submission_digest: str) -> None:
        """Set the digest of the marked submission, if the course predates the history."""
        self._history.submission_digest = self._history.submission_digest or submission_digest

    def archive_marks(self, rows_by_key: Mapping[str, CellRows]) -> None:
        """Archive the marks and automatic scores of rows that are about to be deleted."""
        for key, rows in rows_by_key.items():
            mark = replace(rows.read_mark(), auto_score=rows.grade and rows.grade.auto_score)
            self._history.archive_mark(key, self._get_marked_answer(key), mark)
        self._history.save()

    def restore_marks(self, rows_by_key: Mapping[str, CellRows]) -> None:
        """Fill new rows with what was archived for the answers in `autograded/`."""
        for key, rows in rows_by_key.items():
            mark = self._history.find_mark(key, self._get_marked_answer(key))
            rows.write_mark(mark)
            rows.write_auto_score(mark.auto_score)

    def replace_answers(
        self, rows_by_key: Mapping[str, CellRows], answers: Mapping[str, Answer]
    ) -> dict[str, float]:
        """Give each row the mark of its new answer, and return the scores that were withdrawn.

        Call `confirm_submission` after writing the gradebook and the autograded notebooks.
        """
        replaced_keys = list(self._find_replaced_keys(rows_by_key, answers))
        withdrawn_scores = {}
        for key in replaced_keys:
            mark = rows_by_key[key].read_mark()
            if mark != Mark() or key in self._saved_digests:
                self._history.archive_mark(key, self._get_marked_answer(key), mark)
            if mark.score is not None:
                withdrawn_scores[key] = mark.score
        if replaced_keys:
            self._history.pending_keys.update(replaced_keys)
            self._history.save()
        for key in replaced_keys:
            rows_by_key[key].write_mark(self._history.find_mark(key, answers[key]))
        return withdrawn_scores

    def confirm_submission(self, submission_digest: str) -> None:
        """Record that the gradebook and `autograded/` both hold the submission with this digest."""
        self._history.submission_digest = submission_digest
        self._history.pending_keys.clear()
        self._history.save()

    def _find_replaced_keys(
        self, rows_by_key: Mapping[str, CellRows], answers: Mapping[str, Answer]
    ) -> Iterable[str]:
        for key in rows_by_key.keys() & answers:
            marked_answer = self._get_marked_answer(key)
            has_mark = rows_by_key[key].read_mark() != Mark()
            if key in self._history.pending_keys:
                yield key
            elif key not in self._saved_digests and not has_mark:
                # The student or the question was removed, and may have an archived mark.
                yield key
            elif marked_answer != Answer() and not marked_answer.matches(answers[key]):
                yield key

    def _get_marked_answer(self, key: str) -> Answer:
        """Return the answer that the gradebook's mark in the cell `key` was given for."""
        if key in self._history.pending_keys:
            return Answer()
        return Answer(self._saved_digests.get(key, ""), self._history.submission_digest)

    @cached_property
    def _saved_digests(self) -> dict[str, str]:
        return hash_saved_answers(self._autograded_directory)
