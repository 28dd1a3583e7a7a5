"""The copy of a merged notebook that its own cells may read. It has no hidden test."""

import json
from collections.abc import Iterable
from typing import Any

from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.template import Role, Template


def serialize_released_copy(steps: Iterable[Step], template: Template) -> bytes:
    """Return a notebook file with the student's cells and the instructor's released ones."""
    cells = []
    for index, step in enumerate(steps):
        slot = None if step.role is Role.EXTRA else step.slot
        metadata = dict(slot.cell.metadata) if slot else {}
        if slot and slot.nbgrader_metadata:
            # The checksum covers the hidden tests.
            metadata["nbgrader"] = {**slot.nbgrader_metadata}
            metadata["nbgrader"].pop("checksum", None)
        cell: dict[str, Any] = {
            "id": f"cell-{index}",
            "cell_type": "code" if step.is_code else "markdown",
            "metadata": metadata,
            "source": step.released_source.splitlines(keepends=True),
        }
        cells.append(cell | {"outputs": [], "execution_count": None} if step.is_code else cell)
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": template.metadata, "cells": cells}
    return json.dumps(notebook, indent=1).encode()
