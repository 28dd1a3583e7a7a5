"""Check the structure of every lecture notebook, without running it."""

import re
from pathlib import Path

import nbformat
import pytest

from treewidgets.bundle import LECTURES_DIRECTORY, STUDENT_ASSIGNMENTS_DIRECTORY
from treewidgets.site.markdown import MarkdownRenderer

LECTURE_PATHS = sorted(LECTURES_DIRECTORY.glob("*.ipynb"))
# The first notebook is the tour, which is not taught in class.
CLASS_LECTURE_PATHS = LECTURE_PATHS[1:]
FUNCTION_DEFINITION = re.compile(r"^\s*def (\w+)", re.MULTILINE)
WIDGET_CALL = re.compile(r"\btw\.[A-Z]\w+\(")


def parametrize_by_path(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def read_cells(path):
    return nbformat.read(path, as_version=4).cells


def read_source(path):
    return "\n\n".join(cell.source for cell in read_cells(path))


def test_every_lecture_has_test_module():
    modules = sorted(path.stem for path in Path(__file__).parent.glob("test_[0-9]*.py"))
    assert len(modules) == 10
    assert modules == [f"test_{path.stem.replace('-', '_')}" for path in LECTURE_PATHS]


@parametrize_by_path(LECTURE_PATHS)
def test_lecture_is_stored_without_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert "widgets" not in notebook.metadata
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@parametrize_by_path(CLASS_LECTURE_PATHS)
def test_lecture_has_required_sections_and_answered_exercises(path):
    source = read_source(path)
    required_sections = [
        "**Goals.**",
        "**Prerequisites.**",
        "## What to remember",
        "## Exercises",
        "## References",
    ]
    assert [section for section in required_sections if section not in source] == []
    exercises = re.findall(r"^\*\*\d\.\*\*", source, re.MULTILINE)
    assert len(exercises) == source.count("<details>") == source.count("</details>") >= 4


@parametrize_by_path(CLASS_LECTURE_PATHS)
def test_collapsed_answer_ends_its_cell(path):
    # JupyterLab leaves no gap below <details>, so the answer would seem to belong to the next text.
    trailing_texts = [cell.source.partition("</details>")[2] for cell in read_cells(path)]
    assert not any(trailing_texts)


@parametrize_by_path(LECTURE_PATHS)
def test_widget_has_guess_before_and_suggestions_after(path):
    code_sources = [cell.source if cell.cell_type == "code" else "" for cell in read_cells(path)]
    widget_indices = [
        index for index, source in enumerate(code_sources) if WIDGET_CALL.search(source)
    ]
    assert widget_indices
    all_sources = [cell.source for cell in read_cells(path)]
    for index in widget_indices:
        assert "**Guess first.**" in all_sources[index - 1]
        assert all_sources[index + 1].startswith("**Try this.**")


@parametrize_by_path(LECTURE_PATHS)
def test_links_point_to_lectures(path):
    targets = set(re.findall(r"\[[^\]]+\]\(([^)]+)\)", read_source(path)))
    assert targets
    assert targets <= {other.name for other in LECTURE_PATHS}


@parametrize_by_path(LECTURE_PATHS)
def test_all_math_converts_to_mathml(path):
    renderer = MarkdownRenderer()
    for cell in read_cells(path):
        if cell.cell_type == "markdown":
            assert "$" not in renderer.render_markdown(cell.source)


def test_no_lecture_defines_graded_function():
    graded_names = {
        name
        for path in STUDENT_ASSIGNMENTS_DIRECTORY.glob("*/*.ipynb")
        for cell in read_cells(path)
        if cell.metadata.get("nbgrader", {}).get("solution")
        for name in FUNCTION_DEFINITION.findall(cell.source)
    }
    assert {"split_rss", "boost"} <= graded_names
    assert graded_names.isdisjoint(
        name for path in LECTURE_PATHS for name in FUNCTION_DEFINITION.findall(read_source(path))
    )
