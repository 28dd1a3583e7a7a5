"""The copies of one student's files, with a directory for each attempt. None is ever deleted."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from nbgrader.utils import parse_utc

from treewidgets.grading.errors import UngradableError
from treewidgets.grading.submissions.archive import ArchiveEntry, open_archive
from treewidgets.grading.submissions.hashing import hash_entry, hash_file
from treewidgets.grading.submissions.records import StoredNotebook, SubmissionRecord
from treewidgets.grading.submissions.uploads import Sender, Upload

# `nbgrader collect` writes these beside the notebooks, and `release_feedback` requires them.
EXCHANGE_FILENAMES = ("timestamp.txt", "submission_secret.txt")


class AttemptCopies:
    """The copies in `directory`, whose name is the student's id."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def get_directory(self, record: SubmissionRecord) -> Path:
        return self._directory / record.digest

    def copy_uploads(self, sender: Sender, uploads: list[Upload]) -> SubmissionRecord:
        """Copy `uploads`, and return the record of that attempt."""
        uploads = sorted(uploads, key=lambda upload: (upload.attempt, upload.entry.parts))
        digest, readable, problems = _hash_uploads(uploads)
        copied = []
        for name, upload in readable.items():
            try:
                _copy_entry(upload.entry, self._directory / digest / name)
            except OSError as error:
                problems.append(f"{name} could not be copied: {error.strerror}.")
            else:
                copied.append(upload)
        record = replace(self._build_record(sender, digest, copied), problems=problems)
        if not uploads:
            return record
        return replace(record, attempt=uploads[-1].attempt, is_late=uploads[-1].is_late)

    def read_other_attempts(self, record: SubmissionRecord) -> list[SubmissionRecord]:
        """Rebuild a record for each copy except that of `record`, oldest first."""
        directories = [path for path in self._directory.iterdir() if path.is_dir()]
        records = []
        for directory in sorted(directories, key=lambda path: (path.stat().st_mtime, path.name)):
            if directory.name != record.digest:
                with open_archive(directory) as entries:
                    uploads = [Upload(entry) for entry in entries if not entry.is_directory]
                records.append(self._build_record(record.sender, directory.name, uploads))
        return records

    def hash_files(self, record: SubmissionRecord, names: Iterable[str]) -> set[bytes]:
        paths = (self.get_directory(record) / name for name in names)
        return {hash_file(path) for path in paths if path.is_file()}

    def hash_notebooks(self, record: SubmissionRecord) -> set[bytes]:
        return self.hash_files(record, (notebook.path for notebook in record.notebooks))

    def find_exchange_files(self, record: SubmissionRecord) -> dict[str, Path]:
        paths = [self.get_directory(record) / name for name in record.files if name.count("/") <= 1]
        return {path.name: path for path in paths if path.name in EXCHANGE_FILENAMES}

    def _build_record(self, sender: Sender, digest: str, uploads: list[Upload]) -> SubmissionRecord:
        uploads_by_name = {"/".join(upload.entry.parts): upload for upload in uploads}
        notebooks = [
            StoredNotebook(name, upload.attempt, upload.entry.modified_time)
            for name, upload in uploads_by_name.items()
            if upload.entry.is_notebook
        ]
        record = SubmissionRecord(
            self._directory.name, sender, digest, [*uploads_by_name], notebooks
        )
        timestamp_path = self.find_exchange_files(record).get("timestamp.txt")
        return replace(record, timestamp=_read_timestamp(timestamp_path))


def _hash_uploads(uploads: list[Upload]) -> tuple[str, dict[str, Upload], list[str]]:
    """Return the digest of `uploads`, the readable ones by path, and a problem for each other."""
    digest = hashlib.sha256()
    readable, problems = {}, []
    for upload in uploads:
        name = "/".join(upload.entry.parts)
        try:
            digest.update(name.encode() + hash_entry(upload.entry))
        except UngradableError as error:
            problems.append(f"{name} {error}.")
        else:
            readable[name] = upload
    return digest.hexdigest()[:16], readable, problems


def _copy_entry(entry: ArchiveEntry, target: Path) -> None:
    # A copy that was interrupted has a different size, and is written again.
    if target.is_file() and target.stat().st_size == entry.size:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    assert entry.open
    with entry.open() as source_file, target.open("wb") as target_file:
        shutil.copyfileobj(source_file, target_file)


def _read_timestamp(path: Path | None) -> str:
    try:
        return parse_utc(path.read_text().strip()).isoformat() if path else ""
    except ValueError, OverflowError:
        return ""
