"""Listing a directory, zip file or single notebook, without extracting or following links."""

import contextlib
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from io import FileIO
from pathlib import Path
from typing import Any

from treewidgets.grading import limits
from treewidgets.grading.errors import GradingError

IGNORED_FILENAMES = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
# Some browsers append .json or .txt when they save a notebook.
NOTEBOOK_SUFFIX_PATTERN = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)


@dataclass(frozen=True)
class ArchiveEntry:
    """A file or directory at the relative path `parts`.

    `open` is None for a directory, and for a symbolic link, which could point at the solutions.
    """

    parts: tuple[str, ...]
    size: int = 0
    modified_time: float = 0.0
    open: Callable[[], Any] | None = None
    is_directory: bool = False

    @property
    def is_notebook(self) -> bool:
        return not self.is_directory and bool(NOTEBOOK_SUFFIX_PATTERN.search(self.parts[-1]))


@contextlib.contextmanager
def open_archive(path: Path | None) -> Iterator[list[ArchiveEntry]]:
    """Yield the entries at `path`, omitting checkpoints and hidden files in a directory or zip."""
    if path is None:
        yield []
    elif path.is_dir():
        yield _collect_within_size_limit(path, _iter_directory(path, ()))
    elif not path.exists():
        raise GradingError(f"{path} does not exist. Pass the directory or zip file of submissions.")
    elif NOTEBOOK_SUFFIX_PATTERN.search(path.name):
        yield [_create_file_entry((_replace_undecodable_bytes(path.name),), path)]
    else:
        with _open_zip(path) as archive:
            yield _collect_within_size_limit(path, _iter_zip(path, archive))


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        # macOS writes UTF-8 names without setting the UTF-8 flag. A name in a legacy code page is
        # refused: the zip does not say which one, and a wrong guess would garble a student's id.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise GradingError(
            f"{path} has a file name that is not UTF-8: {error.object.decode(errors='replace')!r}. "
            "Extract the zip file, and pass the extracted directory instead."
        ) from None
    except zipfile.BadZipFile, NotImplementedError:
        raise GradingError(
            f"{path} is not a directory, a notebook or a complete zip file. Download it again, or "
            "pass the directory that contains the submissions."
        ) from None


def _iter_directory(directory: Path, parent_parts: tuple[str, ...]) -> Iterator[ArchiveEntry]:
    for child in sorted(os.scandir(directory), key=lambda child: child.name):
        if _is_ignored(child.name):
            continue
        parts = (*parent_parts, _replace_undecodable_bytes(child.name))
        if child.is_dir(follow_symlinks=False):
            yield ArchiveEntry(parts, is_directory=True)
            with contextlib.suppress(PermissionError):
                yield from _iter_directory(Path(child), parts)
        elif child.is_file(follow_symlinks=False):
            yield _create_file_entry(parts, Path(child))
        else:
            yield ArchiveEntry(parts, is_directory=child.is_dir())


def _create_file_entry(parts: tuple[str, ...], path: Path) -> ArchiveEntry:
    stat = path.stat()
    return ArchiveEntry(parts, stat.st_size, stat.st_mtime, partial(FileIO, path))


def _iter_zip(path: Path, archive: zipfile.ZipFile) -> Iterator[ArchiveEntry]:
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        parts = tuple(
            _replace_undecodable_bytes(part) for part in name.split("/") if part not in ("", ".")
        )
        if ".." in parts or (parts and re.match(r"([A-Za-z]:)?/", name)):
            raise GradingError(
                f"{path} is refused: its entry {member.filename!r} points outside the archive. "
                "Remove that entry."
            )
        if not parts or any(map(_is_ignored, parts)):
            continue
        if name.endswith("/"):
            yield ArchiveEntry(parts, is_directory=True)
        else:
            open_member = partial(archive.open, member)
            yield ArchiveEntry(parts, member.file_size, _get_modified_time(member), open_member)


def _collect_within_size_limit(path: Path, entries: Iterator[ArchiveEntry]) -> list[ArchiveEntry]:
    collected, total_size = [], 0
    for entry in entries:
        collected.append(entry)
        total_size += entry.size
        if total_size > limits.MAX_UNPACKED_BYTES:
            largest_path = "/".join(max(collected, key=lambda entry: entry.size).parts)
            raise GradingError(
                f"{path} exceeds the limit of {limits.MAX_UNPACKED_BYTES // limits.GB} GB "
                f"unpacked. Its largest file is {largest_path}. Remove that, or grade in batches."
            )
    return collected


def _get_modified_time(member: zipfile.ZipInfo) -> float:
    try:
        return datetime(*member.date_time).timestamp()
    except ValueError:
        return 0.0


def _replace_undecodable_bytes(name: str) -> str:
    return name.encode(errors="replace").decode()


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or name in IGNORED_FILENAMES or name.endswith("-checkpoint.ipynb")
