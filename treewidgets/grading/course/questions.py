"""Synchronizing the gradebook's notebooks and cells with the assignment's source."""

import json
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode
from nbgrader import api
from sqlalchemy.orm import Session

from treewidgets.grading.course.answers import get_cell_key
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.notebooks.template import Template


def find_changed_cells(row: api.Assignment, assignment: Assignment) -> set[str]:
    """Return the keys of the markable cells that `sync_questions` would add, delete or replace."""
    recorded = {
        (get_cell_key(notebook.name, cell.name), type(cell))
        for notebook in row.notebooks
        for cell in get_markable_cells(notebook)
    }
    expected = {
        (get_cell_key(template.name, str(name)), row_class)
        for template in assignment.templates
        for row_class, name, _ in _iter_cell_rows(template)
        if row_class is not api.SourceCell
    }
    return {key for key, _ in recorded ^ expected}


def sync_questions(session: Session, row: api.Assignment, assignment: Assignment) -> None:
    """Add, update and delete the notebooks and cells of `row`, without committing.

    The grades and comments of a deleted cell are deleted too.
    """
    unmatched = {notebook.name: notebook for notebook in row.notebooks}
    for template in assignment.templates:
        notebook = unmatched.pop(template.name, None) or api.Notebook(name=template.name)
        notebook.assignment = row
        session.add(notebook)
        _sync_cells(session, notebook, template)
    for notebook in unmatched.values():
        _sync_cells(session, notebook, Template(notebook.name, [], NotebookNode()))
        for obsolete_row in [*notebook.submissions, notebook]:
            session.delete(obsolete_row)
    session.flush()
    session.expire_all()


def get_markable_cells(notebook: api.Notebook) -> list[Any]:
    """Return the cells that take a grade, a comment or both."""
    return [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]


def _sync_cells(session: Session, notebook: api.Notebook, template: Template) -> None:
    """Make the cell rows of `notebook` match `template`.

    nbgrader's own `SaveCells` refuses to add or delete a cell once there are submissions.
    """
    notebook.kernelspec = json.dumps(template.metadata.get("kernelspec", {}))
    unmatched = {
        (type(cell), cell.name): cell
        for cell in [*get_markable_cells(notebook), *notebook.source_cells]
    }
    for row_class, name, values in _iter_cell_rows(template):
        cell = unmatched.pop((row_class, name), None) or row_class(
            name=name, notebook=notebook, **values
        )
        for column, value in values.items():
            setattr(cell, column, value)
        session.add(cell)
    for cell in unmatched.values():
        grades = session.query(api.Grade).filter_by(cell_id=cell.id)
        for row in [*grades, *session.query(api.Comment).filter_by(cell_id=cell.id), cell]:
            session.delete(row)


def _iter_cell_rows(template: Template) -> Iterator[tuple[Any, str | None, dict[str, Any]]]:
    """Yield the ORM class, the name and the column values of each row that `template` needs."""
    for slot in template.slots:
        metadata, cell_type = slot.nbgrader_metadata, slot.cell.cell_type
        if metadata.get("grade"):
            yield api.GradeCell, slot.grade_id, {"max_score": slot.points, "cell_type": cell_type}
        if metadata.get("task"):
            yield api.TaskCell, slot.grade_id, {"max_score": slot.points, "cell_type": cell_type}
        if metadata.get("solution"):
            yield api.SolutionCell, slot.grade_id, {}
        if "checksum" in metadata or metadata.get("task"):
            values = {
                "locked": slot.is_locked,
                "source": slot.cell.source,
                "checksum": metadata.get("checksum"),
                "cell_type": cell_type,
            }
            yield api.SourceCell, slot.grade_id, values
