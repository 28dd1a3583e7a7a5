"""Find the released notebook that a student's notebook is a copy of."""

from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import ClearSolutions

from treewidgets.grading.notebooks.cells import read_cells
from treewidgets.grading.notebooks.template import Template


def find_released_notebook(path: Path, release_directory: Path) -> Path | None:
    """Return the notebook in `release_directory/<assignment>/` that `path` most resembles.

    A file may have been renamed or stripped of its metadata. It is a copy if it has more than half
    of the released cells' ids, or more than half of their texts.
    """
    cells = read_cells(path)
    ids, texts = {cell.grade_id for cell in cells}, {cell.normalized_source for cell in cells}
    scores = {}
    for released_path in sorted(release_directory.glob("*/*.ipynb")):
        released = read_cells(released_path)
        id_share = _compute_share([cell.grade_id in ids for cell in released if cell.grade_id])
        text_share = _compute_share([cell.normalized_source in texts for cell in released])
        if max(id_share, text_share) > 0.5:
            scores[released_path] = text_share, id_share, released_path.name == path.name
    return max(scores, key=scores.__getitem__, default=None)


def _compute_share(flags: list[bool]) -> float:
    return sum(flags) / max(1, len(flags))


def reconstruct_release(path: Path) -> nbformat.NotebookNode:
    """Return the nbgrader cells and headings of the student's notebook, with the answers removed.

    Of a pasted cell and its original, which have the same id, the first is kept.
    """
    notebook = _read_notebook(path)
    cells, seen_ids, stubs = [], set(), ClearSolutions()
    for cell in notebook.cells:
        metadata = cell.metadata.get("nbgrader", {})
        grade_id = metadata.get("grade_id")
        if grade_id in seen_ids or (grade_id is None and cell.cell_type == "code"):
            continue
        if grade_id is not None:
            seen_ids.add(grade_id)
        if metadata.get("solution"):
            cell.source = stubs.code_stub["python"] if cell.cell_type == "code" else stubs.text_stub
        cells.append(cell)
    notebook.cells = cells
    return notebook


def is_outdated(path: Path, template: Template) -> bool:
    """Return whether `path` was copied from another version of the release `template`.

    nbgrader stores each cell's checksum on release, and a student's edits do not change it.
    """
    released = {slot.grade_id: slot.nbgrader_metadata.get("checksum") for slot in template.slots}
    metadata = (cell.metadata.get("nbgrader", {}) for cell in _read_notebook(path).cells)
    return any(
        each["checksum"] != released.get(each.get("grade_id"))
        for each in metadata
        if "checksum" in each
    )


def _read_notebook(path: Path) -> Any:
    return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
