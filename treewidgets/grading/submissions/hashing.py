"""Content hashes of uploaded and stored files."""

import hashlib
import zipfile
import zlib
from pathlib import Path

from treewidgets.grading import limits
from treewidgets.grading.errors import UngradableError
from treewidgets.grading.submissions.archive import ArchiveEntry

# zipfile raises RuntimeError for an encrypted member.
ARCHIVE_READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def hash_entry(entry: ArchiveEntry) -> bytes:
    """Return the SHA-256 digest of an entry's content.

    If it cannot be read, raise `UngradableError` with a phrase that follows the file's name.
    """
    if entry.open is None:
        raise UngradableError("is a link, not a file")
    if entry.is_notebook and entry.size > limits.MAX_NOTEBOOK_BYTES:
        max_megabytes = limits.MAX_NOTEBOOK_BYTES // limits.MB
        raise UngradableError(f"is refused: it is larger than the limit of {max_megabytes} MB")
    try:
        with entry.open() as file:
            return hashlib.file_digest(file, "sha256").digest()
    except ARCHIVE_READ_ERRORS:
        raise UngradableError("is damaged, encrypted or may not be read") from None


def hash_file(path: Path) -> bytes:
    """Return the SHA-256 digest of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
