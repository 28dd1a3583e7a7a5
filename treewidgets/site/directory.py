"""Write the site to its output directory, which may also contain the user's own files."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from treewidgets.errors import CommandError

MANIFEST_FILENAME = ".treewidgets-site.json"


class SiteDirectory:
    """An output directory in which only files listed in the manifest are replaced or removed.

    The manifest lists what the previous build wrote. All names are paths relative to `path`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._previous_names = self._read_manifest()

    def check_conflicts(self, names: Iterable[str]) -> None:
        """Raise `CommandError` if any of `names` collides with a user's file or directory."""
        for name in names:
            target = self.path / name
            conflicts = [parent for parent in target.parents if parent.is_file()]
            if target.is_dir() or (target.exists() and name not in self._previous_names):
                conflicts.append(target)
            if conflicts:
                raise CommandError(
                    f"{conflicts[0]} already exists, and was not written by this command. "
                    "Move it, or publish to another directory."
                )

    def write_files(self, files: Mapping[str, bytes]) -> None:
        """Write `files` in order, then remove the previous build's other files."""
        self.check_conflicts(files)
        self.path.mkdir(parents=True, exist_ok=True)
        # Stage every file before replacing any, so that a full disk leaves the previous site whole.
        with tempfile.TemporaryDirectory(dir=self.path, prefix=".treewidgets-") as directory:
            staging_directory = Path(directory)
            staged_paths = {
                name: staging_directory / str(index) for index, name in enumerate(files)
            }
            for name, content in files.items():
                staged_paths[name].write_bytes(content)
            # List both builds' files first, so that the next run may replace them all if this one
            # is killed.
            self._write_manifest(self._previous_names | set(files), staging_directory)
            for name, staged_path in staged_paths.items():
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                staged_path.replace(self.path / name)
            for name in self._previous_names - set(files):
                self._remove_stale_file(name, files)
            self._write_manifest(set(files), staging_directory)

    def _remove_stale_file(self, name: str, current_names: Iterable[str]) -> None:
        stale_path = self.path / name
        if not stale_path.is_file() or not stale_path.resolve().is_relative_to(self.path):
            return
        # On a case-insensitive file system, a page renamed only in case is still the same file.
        case_variants = [other for other in current_names if other.casefold() == name.casefold()]
        if not any(stale_path.samefile(self.path / other) for other in case_variants):
            stale_path.unlink()
            # Each download has its own directory.
            if not any(stale_path.parent.iterdir()):
                stale_path.parent.rmdir()

    def _read_manifest(self) -> set[str]:
        manifest_path = self.path / MANIFEST_FILENAME
        if not manifest_path.is_file():
            return set()
        try:
            return set(json.loads(manifest_path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise CommandError(
                f"{manifest_path} is not a valid JSON list of files. Publish to a new directory."
            ) from error

    def _write_manifest(self, names: set[str], staging_directory: Path) -> None:
        staged_path = staging_directory / MANIFEST_FILENAME
        staged_path.write_text(json.dumps(sorted(names), indent=0), encoding="utf-8")
        staged_path.replace(self.path / MANIFEST_FILENAME)
