"""The submissions and results of one assignment, stored in `grades/.work/<assignment>/`.

students/<id>/attempts.json   the `AttemptHistory`
students/<id>/receipt.json    the `SubmissionRecord` of the attempt that counts
students/<id>/result.json     its `GradingResult`
students/<id>/<digest>/       a copy of the files of each attempt
"""

import json
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from treewidgets.files import write_atomically
from treewidgets.grading.errors import UngradableError
from treewidgets.grading.notebooks.selection import NotebookCandidate
from treewidgets.grading.result import GradingResult
from treewidgets.grading.submissions.attempts import AttemptHistory, ProblemFinder
from treewidgets.grading.submissions.copies import EXCHANGE_FILENAMES, AttemptCopies
from treewidgets.grading.submissions.platforms import PLATFORMS
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.serialization import (
    JSONObject,
    deserialize_history,
    deserialize_receipt_as_history,
    deserialize_record,
    deserialize_result,
    serialize_history,
    serialize_record,
    serialize_result,
)
from treewidgets.grading.submissions.uploads import Sender, Upload

HISTORY_FILENAME = "attempts.json"
RECORD_FILENAME = "receipt.json"
RESULT_FILENAME = "result.json"


class SubmissionStore:
    """The store in `directory`. `records` has the attempt that counts, by student id.

    Changes to `histories` take effect, and are saved, when `select_attempts` is called.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._students_directory = directory / "students"
        self.records: dict[str, SubmissionRecord] = {}
        for path in sorted(self._students_directory.glob(f"*/{RECORD_FILENAME}")):
            record = deserialize_record(json.loads(path.read_bytes()))
            self.records[record.student_id] = record

    @cached_property
    def histories(self) -> dict[str, AttemptHistory]:
        """The attempts by student id, including those of removed students."""
        histories = {}
        for path in sorted(self._students_directory.glob(f"*/{HISTORY_FILENAME}")):
            history = deserialize_history(json.loads(path.read_bytes()))
            histories[history.attempts[0].student_id] = history
        for student_id, record in self.records.items():
            if student_id not in histories:
                path = self._students_directory / student_id / RECORD_FILENAME
                history = deserialize_receipt_as_history(json.loads(path.read_bytes()))
                history.attempts[:0] = self.get_copies(student_id).read_other_attempts(record)
                histories[student_id] = history
        return histories

    def get_copies(self, student_id: str) -> AttemptCopies:
        return AttemptCopies(self._students_directory / student_id)

    def add_attempt(
        self, student_id: str, sender: Sender, uploads: list[Upload], source: str
    ) -> SubmissionRecord:
        """Copy `uploads` from the download at the path `source`, and return their attempt.

        Files that the student has already submitted are that earlier attempt, wherever they come
        from. They count as received anew only if `source` held other files in between.
        """
        history = self.histories.setdefault(student_id, AttemptHistory())
        if not history.active_attempts:
            history.senders, history.assigned_labels = [], []
        record = self.get_copies(student_id).copy_uploads(sender, uploads)
        has_source_changed = history.has_source_changed(source, record.digest)
        history.digests_by_source[source] = record.digest
        record = self._merge_with_known_attempt(record, history, has_source_changed)
        history.add_attempt(record, is_received_anew=has_source_changed)
        history.add_sender(sender)
        return record

    def select_attempts(self, find_problem: ProblemFinder) -> dict[str, str]:
        """Save the histories, and update `records` to the attempts that count.

        Return, by student id, the problem of each latest attempt that does not count.
        """
        skipped_problems = {}
        for student_id, history in self.histories.items():
            directory = self._students_directory / student_id
            _save_json(directory / HISTORY_FILENAME, serialize_history(history))
            if history.active_attempts:
                self.records[student_id], problem = history.select_attempt(find_problem)
                _save_json(directory / RECORD_FILENAME, serialize_record(self.records[student_id]))
                if problem:
                    skipped_problems[student_id] = problem
            elif self.records.pop(student_id, None):
                for filename in (RESULT_FILENAME, RECORD_FILENAME):
                    (directory / filename).unlink(missing_ok=True)
        return skipped_problems

    def load_result(self, student_id: str) -> GradingResult:
        """Return a student's saved result, or an empty one if there is none."""
        path = self._students_directory / student_id / RESULT_FILENAME
        if not path.exists():
            return GradingResult()
        return deserialize_result(json.loads(path.read_bytes()))

    def save_result(self, student_id: str, result: GradingResult) -> None:
        path = self._students_directory / student_id / RESULT_FILENAME
        write_atomically(path, json.dumps(serialize_result(result)))

    def get_candidates(self, record: SubmissionRecord) -> list[NotebookCandidate]:
        """Return a submission's notebooks. Raise `UngradableError` if it has none."""
        if not record.notebooks:
            filenames = ", ".join(record.files[:5])
            content = f"only {filenames}" if record.files else "an empty directory"
            raise UngradableError(" ".join(record.problems) or f"No notebook was sent, {content}.")
        directory = self.get_copies(record.student_id).get_directory(record)
        return [
            NotebookCandidate(directory / notebook.path, notebook.attempt, notebook.modified_time)
            for notebook in record.notebooks
        ]

    def get_supporting_files(
        self, record: SubmissionRecord, notebook_path: Path
    ) -> dict[str, Path]:
        """Return the modules and data in the directory of `notebook_path`, by relative path.

        A file that the platform renamed is also listed under its original name.
        """
        directory = self.get_copies(record.student_id).get_directory(record)
        notebook_names = {notebook.path for notebook in record.notebooks}
        paths = [directory / name for name in record.files if name not in notebook_names]
        files = {
            path.relative_to(notebook_path.parent).as_posix(): path
            for path in paths
            if path.is_relative_to(notebook_path.parent) and path.name not in EXCHANGE_FILENAMES
        }
        platform = PLATFORMS.get(record.sender.platform)
        return platform.add_original_filenames(files) if platform else files

    def copy_exchange_files(self, record: SubmissionRecord, target_directory: Path) -> None:
        copies = self.get_copies(record.student_id)
        for filename, path in copies.find_exchange_files(record).items():
            write_atomically(target_directory / filename, path.read_bytes())

    def _merge_with_known_attempt(
        self, new: SubmissionRecord, history: AttemptHistory, has_source_changed: bool
    ) -> SubmissionRecord:
        """Return `new`, with what other downloads of the same files said about them."""
        copies = self.get_copies(new.student_id)
        for known in history.attempts:
            if known.digest == new.digest:
                return replace(
                    new,
                    sender=new.sender if new.sender.platform else known.sender,
                    is_late=known.is_late or new.is_late,
                    seconds_late=known.seconds_late,
                    timestamp=known.timestamp,
                )
        may_be_copy = history.attempts and new.files and not (has_source_changed or new.problems)
        new_hashes = copies.hash_files(new, new.files) if may_be_copy else set()
        for known in reversed(history.active_attempts):
            if new.sender.platform:
                # The exchange's timestamp also dates a platform's copy of the same notebooks.
                if known.timestamp and copies.hash_notebooks(new) == copies.hash_notebooks(known):
                    return replace(new, timestamp=known.timestamp)
            elif may_be_copy and new_hashes <= copies.hash_files(known, known.files):
                return known
        return new


def _save_json(path: Path, data: JSONObject) -> None:
    text = json.dumps(data)
    if not path.exists() or path.read_text() != text:
        write_atomically(path, text)
