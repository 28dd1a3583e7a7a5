"""Check that released notebooks contain no solutions, and that source notebooks are consistent."""

import re

import pytest

from support.sample_answers import (
    ASSIGNMENTS,
    WRITTEN_QUESTION,
    get_graded_cells,
    get_question_points,
    read_notebook,
)

pytestmark = pytest.mark.parametrize("assignment", ASSIGNMENTS)

SECRET_REGION = re.compile(r"### BEGIN (?:SOLUTION|HIDDEN TESTS)\n(.*?)### END", re.DOTALL)


def test_release_contains_no_solution_or_hidden_test(assignment):
    source = read_notebook(assignment)
    regions = [region for cell in source.cells for region in SECRET_REGION.findall(cell.source)]
    assert len(regions) == 2 * len(get_question_points(assignment))

    regions.append(get_graded_cells(source)[WRITTEN_QUESTION].source)
    released = "\n".join(cell.source for cell in read_notebook(assignment, "release").cells)
    # Short lines, such as imports, legitimately occur in both notebooks.
    secrets = [line for line in map(str.strip, "\n".join(regions).splitlines()) if len(line) > 50]
    assert [line for line in secrets if line in released] == []


def test_source_is_stored_without_outputs(assignment):
    code = [cell for cell in read_notebook(assignment).cells if cell.cell_type == "code"]
    assert {(cell.execution_count, len(cell.outputs)) for cell in code} == {(None, 0)}


def test_stated_points_match_nbgrader_points(assignment):
    notebook = read_notebook(assignment)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    written_points = get_graded_cells(notebook)[WRITTEN_QUESTION].metadata.nbgrader.points
    awarded_points = [*get_question_points(assignment).values(), written_points]

    assert [
        int(n) for n in re.findall(r"^## .*\((\d+) points\)$", text, re.MULTILINE)
    ] == awarded_points
    assert f"worth {sum(awarded_points)} points" in text
    rubric = text[text.index("| Rubric |") :]
    assert sum(map(int, re.findall(r"\| (\d+) \|$", rubric, re.MULTILINE))) == written_points


def test_only_checks_are_collapsed(assignment):
    cells = read_notebook(assignment, "release").cells
    collapsed = [cell for cell in cells if cell.metadata.get("jupyter", {}).get("source_hidden")]
    questions = list(get_question_points(assignment))
    assert [cell.metadata.nbgrader.grade_id for cell in collapsed] == questions
    for number, (cell, question) in enumerate(zip(collapsed, questions, strict=True), start=1):
        # JupyterLab displays the first line of a collapsed cell.
        assert cell.source.startswith(f"# Run this cell to check question {number}, {question}\n")
        assert f"with tw.show_hint():\n    check_{question}()" in cell.source
