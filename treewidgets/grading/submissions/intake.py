"""Applying a download and the instructor's corrections to the store, without running any code."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from treewidgets.grading.errors import GradingError
from treewidgets.grading.options import GradeOptions
from treewidgets.grading.submissions.archive import NOTEBOOK_SUFFIX_PATTERN, ArchiveEntry
from treewidgets.grading.submissions.attempts import AttemptHistory, ProblemFinder
from treewidgets.grading.submissions.class_list import ClassList
from treewidgets.grading.submissions.identity import (
    IdentityResolver,
    collect_course_facts,
    match_rows,
    reparse_stored_senders,
)
from treewidgets.grading.submissions.layouts import group_as_student, group_by_sender
from treewidgets.grading.submissions.platforms.base import CourseFacts
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.store import SubmissionStore
from treewidgets.grading.submissions.uploads import Batch


@dataclass
class IntakeReport:
    """What the instructor should know: `notes` by student id, and `warnings` about the class."""

    notes: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Intake:
    """Updates `store`. `other_stores` are those of the course's other assignments."""

    store: SubmissionStore
    class_list: ClassList
    facts: CourseFacts
    find_problem: ProblemFinder
    other_stores: Collection[SubmissionStore] = ()
    excluded_ids: Collection[str] = ()

    def receive(self, options: GradeOptions, entries: list[ArchiveEntry]) -> IntakeReport:
        """Add `entries`, apply the corrections in `options`, and select the attempts that count."""
        facts = collect_course_facts(self.facts, self.class_list, self.store)
        reparse_stored_senders(self.store, facts)
        self._restore_students(options.restore)
        self.store.select_attempts(self.find_problem)
        previous_records = dict(self.store.records)

        batch = build_batch(entries, options.student, facts)
        resolver = IdentityResolver(batch, self.class_list, self.store, self.other_stores)
        student_ids = {
            sender: student_id
            for sender, student_id in resolver.resolve_ids().items()
            if student_id not in self.excluded_ids
        }
        self._remove_students(options.remove, student_ids.values())
        # A notebook that is passed by itself is the instructor's choice for that student.
        source = str(options.submissions.resolve()) if options.submissions else ""
        is_single_notebook = bool(NOTEBOOK_SUFFIX_PATTERN.search(source))
        received = []
        for sender, student_id in student_ids.items():
            record = self.store.add_attempt(student_id, sender, batch.uploads[sender], source)
            if options.replace or options.student or is_single_notebook:
                self.store.histories[student_id].make_latest(record.digest)
            received.append(record)
        self._assign_rows(options.assign)
        skipped_problems = self.store.select_attempts(self.find_problem)
        if options.sheet and self._copy_lateness_from_sheet():
            self.store.select_attempts(self.find_problem)

        notes = {
            student_id: f"An earlier attempt counts, as the latest cannot be graded: {problem}"
            for student_id, problem in skipped_problems.items()
        }
        warnings = _format_batch_warnings(batch)
        warnings += self._format_attempt_warnings(options, received, previous_records)
        return IntakeReport(notes, warnings)

    def _restore_students(self, student_ids: Iterable[str]) -> None:
        for student_id in student_ids:
            if student_id not in self.store.histories:
                removed_ids = sorted(self.store.histories.keys() - self.store.records.keys())
                raise GradingError(
                    f"Cannot --restore {student_id!r}: no submission had that id. The removed "
                    f"students are: {'; '.join(removed_ids) or 'none'}."
                )
            self.store.histories[student_id].removed_digests.clear()

    def _remove_students(self, student_ids: Iterable[str], batch_ids: Collection[str]) -> None:
        for student_id in student_ids:
            if student_id in batch_ids:
                raise GradingError(
                    f"Cannot --remove {student_id!r}: the student is in this download. Run the "
                    "command without SUBMISSIONS."
                )
            history = self._get_history("--remove", student_id)
            history.removed_digests = {record.digest for record in history.attempts}

    def _assign_rows(self, pairs: list[list[str]]) -> None:
        for student_id, label in pairs:
            history = self._get_history("--assign", student_id)
            if not self.class_list.sheet:
                raise GradingError("--assign chooses a line of the sheet. Pass it with --sheet.")
            if not (match := self.class_list.match_label(label)).students:
                raise GradingError(
                    f"Cannot --assign to {label!r}. {match.remark} Give the student's login, or "
                    "the id of their missing row in the grade sheet."
                )
            history.assigned_labels = [other for row_id, other in pairs if row_id == student_id]

    def _get_history(self, option: str, student_id: str) -> AttemptHistory:
        if student_id not in self.store.histories:
            raise GradingError(
                f"Cannot {option} {student_id!r}: no submission has that id. Copy the id from the "
                "grade sheet's first column."
            )
        return self.store.histories[student_id]

    def _copy_lateness_from_sheet(self) -> bool:
        """Record the sheet's lateness on each row's latest attempt. Return whether it had any."""
        sheet, has_lateness = self.class_list.sheet, False
        for student_id, match in match_rows(self.class_list, self.store).items():
            history = self.store.histories[student_id]
            attempts = [
                record
                for record in history.active_attempts
                if sheet and record.sender.platform == sheet.platform
            ]
            # A member with an extension has another due date, and the group gets the latest.
            known = [line.lateness for line in match.students if line.lateness]
            if attempts and known:
                lateness = min(known, key=lambda item: (item.is_late, item.seconds_late or 0))
                history.update_attempt(
                    replace(
                        attempts[-1], is_late=lateness.is_late, seconds_late=lateness.seconds_late
                    )
                )
                has_lateness = True
        return has_lateness

    def _format_attempt_warnings(
        self,
        options: GradeOptions,
        received: list[SubmissionRecord],
        previous_records: dict[str, SubmissionRecord],
    ) -> list[str]:
        replaced_ids, outdated_ids = [], []
        for record in received:
            student_id = record.student_id
            current = self.store.records[student_id]
            if self._has_other_notebooks(record, current):
                if not self.find_problem(record):
                    outdated_ids.append(student_id)
            elif self._has_other_notebooks(previous_records.get(student_id, current), current):
                replaced_ids.append(student_id)
        warnings = []
        if replaced_ids:
            warnings.append(
                f"A new attempt replaces the earlier one for {'; '.join(replaced_ids)}."
            )
        if outdated_ids:
            warnings.append(
                f"Kept newer stored submissions; ignored those in {options.submissions} for "
                f"{'; '.join(outdated_ids)}. To make them count, add --replace."
            )
        return warnings

    def _has_other_notebooks(self, record: SubmissionRecord, current: SubmissionRecord) -> bool:
        hash_notebooks = self.store.get_copies(record.student_id).hash_notebooks
        return record.digest != current.digest and hash_notebooks(record) != hash_notebooks(current)


def build_batch(entries: list[ArchiveEntry], student: str | None, facts: CourseFacts) -> Batch:
    """Group `entries` by sender, or give them all to the `student` that `--student` names."""
    return group_as_student(entries, student, facts) if student else group_by_sender(entries, facts)


def format_unnamed_message(filenames: list[str]) -> str:
    return (
        f"Whose is {' and '.join(filenames)}? The name identifies no student. Pass each such "
        "notebook by itself, with --student ID."
    )


def _format_batch_warnings(batch: Batch) -> list[str]:
    warnings = []
    if batch.ignored_filenames:
        filenames = ", ".join(batch.ignored_filenames)
        warnings.append(f"Ignored files that belong to no student: {filenames}.")
    if batch.unnamed_filenames:
        warnings.append(format_unnamed_message(batch.unnamed_filenames))
    return warnings
