"""Save a loaded assignment in a directory, and load it again without its course.

The course's configuration has already been applied, so none of its files is needed. They may hold
students' names or a database's password.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import nbformat

from treewidgets.grading.course.answers import list_files
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.execution.working_files import copy_files
from treewidgets.grading.notebooks.template import Role, Slot, Template

SNAPSHOT_FILENAME = "assignment.json"
FILES_DIRECTORY_NAME = "files"


@dataclass(frozen=True)
class Snapshot:
    """An assignment, and the course's time limit for one cell in seconds."""

    assignment: Assignment
    timeout: int


def save_snapshot(snapshot: Snapshot, directory: Path) -> None:
    """Write `snapshot` into `directory`, without the cells of the course's other assignments."""
    assignment = snapshot.assignment
    data = {
        "name": assignment.name,
        "timeout": snapshot.timeout,
        "editable_files": sorted(assignment.editable_files),
        "notebooks": [
            {
                "name": template.name,
                "metadata": template.metadata,
                "slots": list(map(_serialize_slot, template.slots)),
            }
            for template in assignment.templates
        ],
    }
    (directory / SNAPSHOT_FILENAME).write_text(json.dumps(data, indent=1), encoding="utf-8")
    copy_files(assignment.files, directory / FILES_DIRECTORY_NAME)


def load_snapshot(directory: Path) -> Snapshot:
    """Return the snapshot that `save_snapshot` wrote into `directory`."""
    data = nbformat.from_dict(json.loads((directory / SNAPSHOT_FILENAME).read_bytes()))
    templates = [
        Template(
            notebook.name,
            [
                Slot(index, Role[slot.role], slot.cell, slot.reference_source, slot.released_source)
                for index, slot in enumerate(notebook.slots)
            ],
            notebook.metadata,
        )
        for notebook in data.notebooks
    ]
    files = list_files(directory / FILES_DIRECTORY_NAME)
    assignment = Assignment(
        data.name, templates, files, frozenset(data.editable_files), other_assignments={}, digest=""
    )
    return Snapshot(assignment, data.timeout)


def _serialize_slot(slot: Slot) -> dict[str, object]:
    return {
        "role": slot.role.name,
        "cell": slot.cell,
        "reference_source": slot.reference_source,
        "released_source": slot.released_source,
    }
