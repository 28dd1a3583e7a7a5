"""The record, in a student's course directory, of the files that were delivered to it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Self

from treewidgets.files import write_atomically

STATE_DIRECTORY_NAME = ".treewidgets"


@dataclass
class Manifest:
    """Each mapping is keyed by a path relative to the course directory, with forward slashes."""

    # The hash of the bytes that were last delivered.
    versions: dict[str, str] = field(default_factory=dict)
    # The `compute_fingerprint` of every version that the student may have received, latest last.
    fingerprints: dict[str, list[str]] = field(default_factory=dict)
    # What the student has yet to be told.
    notices: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, course_directory: Path) -> Self:
        """Read the manifest. Without one, assume the files of 0.1.0 or 0.2.0, which wrote none."""
        try:
            return cls(**json.loads(_get_path(course_directory).read_bytes()))
        except FileNotFoundError:
            known = (files("treewidgets.kit") / "unrecorded_releases.json").read_bytes()
            return cls(fingerprints=json.loads(known))

    def write(self, course_directory: Path) -> None:
        write_atomically(_get_path(course_directory), json.dumps(asdict(self), indent=1).encode())


def take_notices(course_directory: Path) -> list[str]:
    """Return the pending notices, and remove them from the manifest."""
    manifest = Manifest.read(course_directory)
    notices, manifest.notices = manifest.notices, []
    if notices:
        manifest.write(course_directory)
    return notices


def compute_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def compute_fingerprint(name: str, content: bytes) -> str:
    """Return a hash that changes when the file is edited, but not when a notebook is only run."""
    if name.endswith(".ipynb"):
        try:
            cells = [
                (cell["cell_type"], "".join(cell["source"]))
                for cell in json.loads(content)["cells"]
            ]
        except ValueError, LookupError, TypeError:
            return compute_hash(content)
        # Running the last cell with Shift+Enter appends an empty one.
        content = json.dumps([cell for cell in cells if cell[1].strip()]).encode()
    return compute_hash(content)


def _get_path(course_directory: Path) -> Path:
    return course_directory / STATE_DIRECTORY_NAME / "manifest.json"
