"""The notebooks and supporting files in `autograded/`, which Formgrader shows."""

import copy
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treewidgets.files import write_atomically
from treewidgets.grading.course.answers import NotebookJSON
from treewidgets.grading.notebooks.template import Role
from treewidgets.grading.pipeline.scoring import ExecutedNotebook


def build_notebook(executed: ExecutedNotebook) -> NotebookJSON:
    """Return a notebook of the executed cells, with their outputs and the instructor's metadata."""
    cells = []
    for number, step in enumerate(executed.steps, start=1):
        slot = None if step.role is Role.EXTRA else step.slot
        cell: dict[str, Any] = {
            "id": f"cell-{number}",
            "cell_type": slot.cell.cell_type if slot else "code" if step.is_code else "markdown",
            "metadata": copy.deepcopy(slot.cell.metadata) if slot else {"extra": True},
            "source": step.source,
        }
        if step.is_code:
            if slot and slot.role is Role.TEST:
                result = executed.run.test_results.get(slot)
            else:
                result = executed.run.step_results.get(step)
            cell |= {"execution_count": number, "outputs": result.outputs if result else []}
        elif step.attachments:
            cell["attachments"] = step.attachments
        cells.append(cell)
    metadata = executed.template.metadata
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}


def save_notebook(path: Path, notebook: NotebookJSON) -> None:
    write_atomically(path, json.dumps(notebook, indent=1))


def replace_supporting_files(directory: Path, files: Mapping[str, Path]) -> None:
    """Replace everything in `directory` except its notebooks by `files`, given by relative path."""
    for path in directory.glob("*"):
        if path.is_dir(follow_symlinks=False):
            shutil.rmtree(path)
        elif path.suffix != ".ipynb":
            path.unlink()
    for name, source_path in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source_path, directory / name)
