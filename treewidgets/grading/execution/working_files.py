"""The files in a kernel's working directory: those that it gets, and those that it saves."""

import contextlib
import filecmp
import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from treewidgets.grading import limits

# Relative POSIX path -> the file to copy there, or its content.
type Files = Mapping[str, Path | bytes]


def copy_files(files: Files, directory: Path) -> None:
    """Write `files` under `directory`. Of a file and a directory with one name, the first stays."""
    for relative_path, source in files.items():
        target_path = directory / relative_path
        with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            target_path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, bytes):
                target_path.write_bytes(source)
            else:
                shutil.copyfile(source, target_path)


def take_saved_files(directory: Path, files: Files, private_directory: Path) -> dict[str, Path]:
    """Move a kernel's working `directory` away, and return its files that differ from `files`.

    The kernel cannot write in `private_directory`, so it cannot replace a file by a link after the
    check. Links, notebooks and whatever exceeds `limits.MAX_WRITTEN_FILE_BYTES` in total are left
    out.
    """
    root = private_directory / directory.name
    saved_files: dict[str, Path] = {}
    remaining_bytes = limits.MAX_WRITTEN_FILE_BYTES
    with contextlib.suppress(OSError):
        directory.rename(root)
    if not root.is_dir(follow_symlinks=False):
        return {}
    _take_ownership(root)
    for parent, directory_names, filenames in root.walk():
        directory_names[:] = [name for name in directory_names if name != "__pycache__"]
        for directory_name in directory_names:
            _take_ownership(parent / directory_name)
        for path in (parent / filename for filename in sorted(filenames)):
            name = path.relative_to(root).as_posix()
            is_readable = os.access(path, os.R_OK)
            if not (path.is_file(follow_symlinks=False) and is_readable) or name.endswith(".ipynb"):
                continue
            original, size = files.get(name), path.stat().st_size
            is_unchanged = isinstance(original, Path) and filecmp.cmp(original, path, shallow=False)
            if not is_unchanged and size <= remaining_bytes:
                remaining_bytes -= size
                saved_files[name] = path
    return saved_files


def _take_ownership(directory: Path) -> None:
    """Give `directory` to its parent's owner. Call this before listing it.

    A kernel that runs as another user could otherwise change its entries through a descriptor.
    """
    owner_id = directory.parent.stat().st_uid
    if directory.stat().st_uid != owner_id:
        os.chown(directory, owner_id, -1)
        directory.chmod(stat.S_IRWXU)
