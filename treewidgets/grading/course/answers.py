"""Hashing the answers in an autograded notebook, to tell whether a manual mark still applies."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treewidgets.grading.notebooks.cells import remove_whitespace

type NotebookJSON = dict[str, Any]


def get_cell_key(notebook_name: str, grade_id: str) -> str:
    """Return a cell's key, which unlike a question id does not depend on the other notebooks."""
    return f"{notebook_name}/{grade_id}"


def hash_answers(
    notebooks: Mapping[str, NotebookJSON], files: Mapping[str, Path]
) -> dict[str, str]:
    """Return the digest of each answer in `notebooks` by cell key. `files` are beside them."""
    return {
        get_cell_key(name, grade_id): hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
        for name, notebook in notebooks.items()
        for grade_id, content in _extract_answers(notebook, files).items()
    }


def hash_saved_answers(directory: Path) -> dict[str, str]:
    """Return `hash_answers` of a student's directory in `autograded/`, which the marker sees."""
    notebooks = {path.stem: json.loads(path.read_bytes()) for path in directory.glob("*.ipynb")}
    return hash_answers(notebooks, list_files(directory))


def list_files(directory: Path) -> dict[str, Path]:
    """Return the files below `directory` by relative path."""
    paths = filter(Path.is_file, directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path for path in paths}


def _extract_answers(notebook: NotebookJSON, files: Mapping[str, Path]) -> dict[str, list[str]]:
    """Return, for each grade id, the student's content that a manual mark on that cell refers to.

    For an answer cell, that is its source and images. For a test, it is the last group of code
    answers above it. For a task, it is the student's cells up to the next task.
    """
    answers: dict[str, list[str]] = {}
    code_group: list[str] = []
    task_contents: list[str] = []
    is_group_tested = False
    for cell in notebook["cells"]:
        metadata = cell["metadata"].get("nbgrader", {})
        is_code = cell["cell_type"] == "code"
        source = "".join(cell["source"])
        if metadata.get("task"):
            task_contents = answers[metadata["grade_id"]] = []
        elif metadata.get("solution") or cell["metadata"].get("extra"):
            contents = [source.strip()] if is_code else _describe_text(source, cell, files)
            task_contents += contents
            if "grade_id" in metadata:
                answers[metadata["grade_id"]] = contents
                if is_code:
                    code_group = contents if is_group_tested else [*code_group, *contents]
                    is_group_tested = False
        elif metadata.get("grade"):
            answers[metadata["grade_id"]] = code_group
            is_group_tested = True
    return answers


def _describe_text(source: str, cell: dict[str, Any], files: Mapping[str, Path]) -> list[str]:
    """Return a text cell's source, its attachments and the digests of the files that it embeds."""
    file_digests = [
        hashlib.sha256(files[name].read_bytes()).hexdigest()
        for name in sorted(files)
        if name in source and not name.endswith(".ipynb")
    ]
    return [remove_whitespace(source), json.dumps(cell.get("attachments") or {}), *file_digests]
