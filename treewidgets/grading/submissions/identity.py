"""Resolving senders to student ids, which name the rows of the grade sheet.

A sender joins an existing row or list entry only on evidence that fits no other student. Any
other sender gets a new row, so that nobody's work replaces another's.
"""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import PurePath

from treewidgets.grading.errors import UngradableError
from treewidgets.grading.submissions.archive import ArchiveEntry
from treewidgets.grading.submissions.class_list import ClassList
from treewidgets.grading.submissions.hashing import hash_entry
from treewidgets.grading.submissions.ids import create_student_ids, is_safe_id
from treewidgets.grading.submissions.names import NameIndex, normalize_name
from treewidgets.grading.submissions.platforms import (
    PLATFORMS,
    has_account_id,
    parse_platform_entries,
)
from treewidgets.grading.submissions.platforms.base import CourseFacts
from treewidgets.grading.submissions.platforms.sheets import LineMatch, SheetStudent
from treewidgets.grading.submissions.store import SubmissionStore
from treewidgets.grading.submissions.uploads import Batch, Sender, Upload


def collect_course_facts(
    facts: CourseFacts, class_list: ClassList, store: SubmissionStore
) -> CourseFacts:
    """Return `facts` with the ids and names of the students."""
    students, sheet = class_list.students.values(), class_list.sheet
    lines = sheet.students if sheet else []
    has_account_ids = sheet is not None and PLATFORMS[sheet.platform].has_account_ids
    accounts = [(student.name, student.lms_user_id) for student in students]
    accounts += [(line.full_name, line.user_id if has_account_ids else "") for line in lines]
    labels = {sender.label for record in store.records.values() for sender in record.senders}
    return replace(
        facts,
        account_ids={account_id for _, account_id in accounts if account_id.isdecimal()},
        account_ids_by_name=NameIndex(accounts),
        student_ids={*class_list.students, *labels},
    )


def reparse_stored_senders(store: SubmissionStore, facts: CourseFacts) -> None:
    """Read the stored notebooks' names again, since a sheet may have settled their reading."""
    for history in store.histories.values():
        for record in history.attempts:
            old_sender = record.sender
            entries = [
                ArchiveEntry((notebook.path,))
                for notebook in record.notebooks
                if "/" not in notebook.path
                if old_sender.platform or PurePath(notebook.path).stem == old_sender.label
            ]
            parsed = [
                (sender, upload)
                for sender, upload in parse_platform_entries(entries, facts).values()
                if old_sender.platform in ("", sender.platform)
            ]
            if not parsed:
                continue
            sender, upload = max(parsed, key=lambda pair: pair[1].attempt)
            # The attempt's other files, whose full names are not stored, ruled this reading out.
            is_ruled_out = old_sender.user_id and old_sender.label.startswith(f"{sender.label}_")
            if is_ruled_out or (sender == old_sender and record.attempt):
                continue
            history.update_attempt(
                replace(record, sender=sender, attempt=upload.attempt, is_late=upload.is_late)
            )
            if all(attempt.sender != old_sender for attempt in history.attempts):
                history.senders = [other for other in history.senders if other != old_sender]
            history.add_sender(sender)


def match_rows(class_list: ClassList, store: SubmissionStore) -> dict[str, LineMatch]:
    """Return the lines of the platform's sheet that belong to each stored student."""
    return {
        student_id: class_list.match_row(
            student_id, record.senders, store.histories[student_id].assigned_labels
        )
        for student_id, record in store.records.items()
    }


class IdentityResolver:
    """Identifies the senders of `batch`, for the assignment in `store`.

    `other_stores` are those of the course's other assignments, whose ids are reused.
    """

    def __init__(
        self,
        batch: Batch,
        class_list: ClassList,
        store: SubmissionStore,
        other_stores: Iterable[SubmissionStore],
    ) -> None:
        self._batch = batch
        self._class_list = class_list
        self._store = store
        records = sorted(store.records.values(), key=lambda record: record.attempt)
        self._ids_by_sender = {
            sender: record.student_id for record in records for sender in record.senders
        }
        self._other_assignment_ids = {
            sender: student_id
            for other_store in other_stores
            for student_id, record in other_store.records.items()
            for sender in record.senders
            if has_account_id(sender)
        }
        self._name_counts = Counter(
            (sender.platform, normalize_name(sender.label_name))
            for sender in {*batch.uploads, *self._ids_by_sender}
        )
        self._row_ids_by_line: dict[SheetStudent, list[str]] = defaultdict(list)
        for student_id, match in match_rows(class_list, store).items():
            if match.students and not match.is_group:
                self._row_ids_by_line[match.students[0]].append(student_id)

    def resolve_ids(self) -> dict[Sender, str]:
        """Return the student id of each sender in the batch."""
        senders = self._batch.uploads
        ids = {
            sender: self._ids_by_sender[sender] for sender in senders & self._ids_by_sender.keys()
        }
        self._claim_ids(ids, senders, self._find_by_label)
        matches = {sender: self._class_list.match_sender(sender) for sender in senders}
        consistent = [sender for sender in senders if not matches[sender].is_conflict]
        self._claim_ids(ids, consistent, self._find_by_upload)
        individuals = [sender for sender in consistent if not matches[sender].is_group]
        for find_ids in (self._find_by_line, self._find_by_account, self._find_by_name):
            self._claim_ids(ids, individuals, find_ids)
        labels = {sender: sender.label for sender in senders if sender not in ids}
        used_ids = [*ids.values(), *self._store.records]
        # The list has an entry for each row of an earlier assignment, under its sender's label.
        used_ids += self._class_list.students.keys() - labels.values()
        ids |= create_student_ids(labels, used_ids)
        return {sender: ids[sender] for sender in senders}

    def _claim_ids(
        self,
        ids: dict[Sender, str],
        senders: Collection[Sender],
        find_ids: Callable[[Sender], list[str]],
    ) -> None:
        """Add to `ids` each sender who fits exactly one free id, which no other sender fits."""
        candidates = {sender: find_ids(sender) for sender in senders if sender not in ids}
        claim_counts = Counter(ids.values())
        for student_ids in candidates.values():
            claim_counts.update(student_ids)
        for sender, student_ids in candidates.items():
            if len(student_ids) == 1 == claim_counts[student_ids[0]] and is_safe_id(student_ids[0]):
                ids[sender] = student_ids[0]

    def _find_by_label(self, sender: Sender) -> list[str]:
        """A plain file that is named after a student id belongs to that student."""
        is_known = sender.label in self._store.records or sender.label in self._class_list.students
        if sender.platform:
            # Such a file may also have preceded the platform's download.
            is_known = self._ids_by_sender.get(Sender(sender.label)) == sender.label
        return [sender.label] if is_known else []

    def _find_by_upload(self, sender: Sender) -> list[str]:
        """A platform lists one upload under two names before and after it reveals identities."""
        uploads = self._batch.uploads[sender]
        attempt = max((upload.attempt for upload in uploads), default=0)
        student_ids = {
            student_id
            for student_id, history in self._store.histories.items()
            for record in history.active_attempts
            if sender.platform and record.sender.platform == sender.platform
            if (record.attempt == attempt if attempt else record.sender.user_id == sender.user_id)
            if not sender.is_distinct_from(record.sender)
            or record.sender.label_name == sender.label_name
            if (hashes := self._store.get_copies(student_id).hash_notebooks(record))
            if hashes == _hash_notebooks(uploads)
        }
        return list(student_ids)

    def _find_by_line(self, sender: Sender) -> list[str]:
        """Return the rows, or else the list entries, that have the sender's line of the sheet."""
        if not (lines := self._class_list.match_sender(sender).students):
            return []
        return self._row_ids_by_line.get(lines[0]) or [
            student_id
            for student_id, line in self._class_list.lines_by_student_id.items()
            if line is lines[0] and self._can_join_row(sender, student_id)
        ]

    def _find_by_account(self, sender: Sender) -> list[str]:
        """Match `lms_user_id` unless the name is another student's, or else another assignment."""
        if not has_account_id(sender):
            return []
        namesake_ids = self._find_namesake_ids(sender)
        student_ids = [
            student.id
            for student in self._class_list.students.values()
            if student.lms_user_id == sender.user_id
            if student.id in namesake_ids or not namesake_ids
        ]
        if not student_ids and sender in self._other_assignment_ids:
            student_ids = [self._other_assignment_ids[sender]]
        return [student_id for student_id in student_ids if self._can_join_row(sender, student_id)]

    def _find_by_name(self, sender: Sender) -> list[str]:
        """Match a name that only one sender has, unless the sheet or an account id says more."""
        name_key = sender.platform, normalize_name(sender.label_name)
        if not sender.user_id or self._name_counts[name_key] > 1:
            return []
        student_ids = self._find_namesake_ids(sender)
        if len(student_ids) != 1 or self._class_list.match_sender(sender).students:
            return []
        student = self._class_list.students[student_ids[0]]
        has_other_account = has_account_id(sender) and (
            student.lms_user_id.isdecimal() or student.id in self._other_assignment_ids.values()
        )
        if has_other_account or student.id in self._class_list.lines_by_student_id:
            return []
        return student_ids if self._can_join_row(sender, student.id) else []

    def _find_namesake_ids(self, sender: Sender) -> list[str]:
        order = PLATFORMS[sender.platform].name_order
        students = self._class_list.students_by_name.find_items(sender.label_name, order)
        return [student.id for student in students]

    def _can_join_row(self, sender: Sender, student_id: str) -> bool:
        record = self._store.records.get(student_id)
        return not (record and any(map(sender.is_distinct_from, record.senders)))


def _hash_notebooks(uploads: list[Upload]) -> set[bytes]:
    hashes = set()
    for upload in uploads:
        if upload.entry.is_notebook:
            with contextlib.suppress(UngradableError):
                hashes.add(hash_entry(upload.entry))
    return hashes
