"""Read the lecture notebooks, and reject those that must not be published."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from treewidgets.errors import CommandError

# The traits of each widget, by model id.
type WidgetStates = dict[str, dict[str, Any]]

_SOLUTION_DELIMITER = re.compile(r"^\W*BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)\W*$", re.MULTILINE)


@dataclass
class Lecture:
    """A notebook and, once it has been executed, a snapshot of its widgets after each cell."""

    path: Path
    notebook: nbformat.NotebookNode
    widget_states_by_cell: list[WidgetStates] = field(default_factory=list)

    @property
    def page_filename(self) -> str:
        return f"{self.path.stem}.html"

    def make_cell_error(self, cell_index: int, cause: str) -> CommandError:
        """Return an error whose message identifies this notebook and the cell."""
        first_line = self.notebook.cells[cell_index].source.strip().partition("\n")[0][:60]
        return CommandError(f"{self.path.name}, cell {cell_index + 1} (`{first_line}`): {cause}")

    @contextmanager
    def attribute_errors_to_cell(self, cell_index: int) -> Iterator[None]:
        """Add this notebook and the cell to the message of a `CommandError` raised in the block."""
        try:
            yield
        except CommandError as error:
            raise self.make_cell_error(cell_index, str(error)) from error


def read_lectures(directory: Path) -> list[Lecture]:
    """Read the notebooks directly in `directory`, ordering "2 Pruning" before "10 Review"."""
    paths = [path for path in directory.glob("*.ipynb") if not path.name.startswith(".")]
    if not paths:
        raise CommandError(
            f"no notebook in {directory}. Set --lectures to the directory that contains them."
        )
    return [_read_lecture(path) for path in sorted(paths, key=_make_natural_sort_key)]


def _make_natural_sort_key(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), path.stem.casefold())


def _read_lecture(path: Path) -> Lecture:
    if path.stem.casefold() == "index":
        raise CommandError(f"{path.name} would replace the site's own index. Rename it.")
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0]
        raise CommandError(
            f"{path.name} is not a readable notebook ({cause}). Save it again from JupyterLab."
        ) from error
    lecture = Lecture(path, notebook)
    for index, cell in enumerate(notebook.cells):
        nbgrader_metadata = cell.metadata.get("nbgrader", {})
        if nbgrader_metadata.get("solution") or _SOLUTION_DELIMITER.search(cell.source):
            raise lecture.make_cell_error(
                index,
                "this is an assignment, whose answers must not be published. "
                "Move it out of the lectures directory.",
            )
    return lecture
