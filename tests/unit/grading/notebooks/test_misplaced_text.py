"""A written answer is blank only if no text that the student added could be it."""

import pytest

from support.grading_course import (
    CORRECT_ANSWERS,
    make_cell,
    make_course,
    make_markdown_cell,
    make_submission,
    write_file,
)
from support.grading_scenarios import HELPER_DEFINITION, insert_after, strip_metadata
from treewidgets.grading.course.assignment import load_assignment
from treewidgets.grading.course.settings import Course
from treewidgets.grading.notebooks.cells import read_cells
from treewidgets.grading.notebooks.merging import merge_cells

TEXT = "Prices rise because demand outruns the supply of goods"
ANSWER_CELLS = {
    "markdown": make_markdown_cell(TEXT),
    "raw": make_cell(TEXT, cell_type="raw"),
    "print": make_cell(f'print("{TEXT}")'),
    "f-string": make_cell(f'print(f"{TEXT}: {{rate}}")'),
    "string": make_cell(f'"""\n{TEXT}\n"""'),
    "assignment": make_cell(f'answer = "{TEXT}"'),
    "comment": make_cell(f"# {TEXT}"),
    "comment-beside-code": make_cell(f"x = 1  # {TEXT}"),
    "not-code": make_cell(f"{TEXT}, doesn't it?"),
}


@pytest.fixture(scope="module")
def merge_essay(tmp_path_factory):
    """A function from a student's cells to the step of their written answer."""
    directory = tmp_path_factory.mktemp("course")
    (template,) = load_assignment(Course(make_course(directory)), "hw1").templates

    def merge(cells):
        steps = merge_cells(read_cells(write_file(directory / "in.ipynb", cells)), template)
        return next(step for step in steps if step.slot is template.slots[-1])

    return merge


@pytest.mark.parametrize("name", ANSWER_CELLS)
def test_new_cell_reaches_the_answer_from_every_index(merge_essay, name):
    for index in range(len(make_submission()) + 1):
        cells = make_submission()
        cells.insert(index, ANSWER_CELLS[name])
        for variant in (cells, strip_metadata(cells)):
            essay = merge_essay(variant)
            assert not essay.is_blank and TEXT in essay.source, index


@pytest.mark.parametrize("line", [f"# {TEXT}", f"print({TEXT!r})", f'"""\n{TEXT}\n"""'])
def test_text_added_to_any_cell_reaches_the_answer(merge_essay, line):
    for index in range(len(make_submission())):
        cells = make_submission()
        cells[index]["source"] += f"\n{line}"
        essay = merge_essay(cells)
        assert not essay.is_blank and TEXT in essay.source, index


def test_one_word_in_the_question_cell_reaches_the_answer(merge_essay):
    cells = make_submission()
    cells[-2]["source"] += " Demand."
    assert "Demand." in merge_essay(cells).source


def test_code_without_prose_leaves_the_answer_blank(merge_essay):
    cells = make_submission(double=f"{CORRECT_ANSWERS['double']}  # twice x\nlen({TEXT!r})")
    insert_after(cells, "setup", HELPER_DEFINITION, "print(prices)", "label = 'price'")
    assert merge_essay(cells).is_blank
