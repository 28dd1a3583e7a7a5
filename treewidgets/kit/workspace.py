"""Deliver the lectures and assignments, and their corrections, to a student's course directory."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path, PurePosixPath

from treewidgets import bundle
from treewidgets.errors import CommandError
from treewidgets.files import write_atomically
from treewidgets.kit.manifest import (
    STATE_DIRECTORY_NAME,
    Manifest,
    compute_fingerprint,
    compute_hash,
)

DEFAULT_COURSE_DIRECTORY = Path("~/treewidgets-course")
# Source directories, by their relative path in the course directory.
LECTURES = {".": bundle.LECTURES_DIRECTORY}
WHOLE_COURSE = LECTURES | {"assignments": bundle.STUDENT_ASSIGNMENTS_DIRECTORY}


def copy_course(course_directory: Path, sources: Mapping[str, Path] = WHOLE_COURSE) -> list[str]:
    """Add missing files and deliver corrections. Return a message for each correction.

    A file that the student has not edited is replaced. An edited one is never touched: each new
    version is put beside it, once.
    """
    if course_directory.exists() and not course_directory.is_dir():
        raise CommandError(f"{course_directory} is a file. Specify a directory for the course.")
    if (course_directory / "assignments" / "source").exists():
        raise CommandError(
            f"{course_directory} contains the solutions (assignments/source). "
            "Specify another directory for the student's copy."
        )
    manifest = Manifest.read(course_directory)
    n_earlier_notices = len(manifest.notices)
    try:
        for destination, source in sources.items():
            for relative_path in _list_course_files(source):
                name = PurePosixPath(destination, relative_path.as_posix())
                _deliver_file(
                    course_directory, name, (source / relative_path).read_bytes(), manifest
                )
    finally:
        manifest.write(course_directory)
    return manifest.notices[n_earlier_notices:]


def _list_course_files(directory: Path) -> Iterator[Path]:
    """Yield the relative path of each file under `directory`, except hidden files and caches."""
    for path in sorted(directory.rglob("*")):
        relative_path = path.relative_to(directory)
        if path.is_file() and not any(part.startswith((".", "__")) for part in relative_path.parts):
            yield relative_path


def _deliver_file(directory: Path, name: PurePosixPath, content: bytes, manifest: Manifest) -> None:
    """Bring the file `name` in the course `directory` up to `content`, and record that."""
    key, version = str(name), compute_hash(content)
    fingerprint = compute_fingerprint(key, content)
    known = set(manifest.fingerprints.get(key, ()))
    # The texts from which an edited copy may derive. New metadata alone needs no copy.
    delivered = {manifest.fingerprints[key][-1]} if key in manifest.versions else known

    def read_fingerprint(name: PurePosixPath) -> str | None:
        return compute_fingerprint(key, (directory / name).read_bytes())

    if not (directory / name).exists(follow_symlinks=False):
        write_atomically(directory / name, content)
    elif manifest.versions.get(key) != version and (directory / name).read_bytes() != content:
        current = read_fingerprint(name)
        if current == fingerprint and key not in manifest.versions:
            # Its origin is unrecorded, but it has the current text, and perhaps outputs.
            pass
        elif current in {*known, fingerprint}:
            _replace_with_backup(directory, name, content)
            manifest.notices.append(f"{key} was updated.")
        elif delivered != {fingerprint}:
            copy_name = next(
                candidate
                for candidate in _iterate_copy_names(name)
                if not (directory / candidate).exists(follow_symlinks=False)
                or read_fingerprint(candidate) in {*known, fingerprint}
            )
            _replace_with_backup(directory, copy_name, content)
            manifest.notices.append(
                f"{key} has a new version. You have edited yours, so it was kept, and the new one "
                f"is beside it as {copy_name.name}."
            )
    manifest.versions[key] = version
    manifest.fingerprints[key] = [*sorted(known - {fingerprint}), fingerprint]


def _iterate_copy_names(name: PurePosixPath) -> Iterator[PurePosixPath]:
    yield name.with_stem(f"{name.stem} (updated)")
    for number in count(2):
        yield name.with_stem(f"{name.stem} (updated {number})")


def _replace_with_backup(directory: Path, name: PurePosixPath, content: bytes) -> None:
    """Write the file `name`. An earlier one may hold outputs and widget state, so keep a copy."""
    path = directory / name
    if path.exists():
        write_atomically(directory / STATE_DIRECTORY_NAME / "replaced" / name, path.read_bytes())
    write_atomically(path, content)
