"""Selection, merging and planning on randomly edited notebooks, run with `exec` for speed."""

import contextlib
import copy
import random

import pytest

from support.grading_course import (
    FULL_POINTS,
    get_grade_id,
    make_cell,
    make_course,
    make_submission,
    write_file,
)
from support.grading_scenarios import (
    DOUBLE_USING_HELPER,
    ESSAY,
    HELPER_DEFINITION,
    WRONG_DOUBLE,
    strip_metadata,
)
from treewidgets.grading.course.assignment import load_assignment
from treewidgets.grading.course.settings import Course
from treewidgets.grading.notebooks.planning import build_execution_plan
from treewidgets.grading.notebooks.selection import NotebookCandidate, select_notebooks
from treewidgets.grading.notebooks.template import Role

WRONG_ANSWERS = {"double": WRONG_DOUBLE, "total": "result = 12", "dearest": "result = 8"}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return load_assignment(Course(make_course(tmp_path_factory.mktemp("course"))), "hw1")


def apply_random_edits(cells, generator):
    """Move, paste, delete and add cells in ways that leave every answer identifiable."""
    is_stripped = generator.random() < 0.5
    for _ in range(generator.randint(1, 5)):
        cell = generator.choice(cells)
        is_answer = (get_grade_id(cell) or "").endswith(("-answer", "essay"))
        # Without metadata, only its index shows which question an essay or a `result` answers.
        is_pinned = is_stripped and (cell["cell_type"] != "code" or "result" in cell["source"])
        index = generator.randrange(len(cells))
        match generator.choice(["move", "paste", "delete", "scratch"]):
            case "move" if not is_pinned and not (is_stripped and not is_answer):
                cells.remove(cell)
                cells.insert(index, cell)
            case "paste" if cell["cell_type"] == "code":
                cells.insert(cells.index(cell), copy.deepcopy(cell))
            case "delete" if not is_answer and get_grade_id(cell):
                cells.remove(cell)
            case "scratch":
                cells.insert(index, make_cell(generator.choice(["print(prices)", "z = 1", "oops"])))
    return strip_metadata(cells) if is_stripped else cells


def find_passing_tests(steps):
    namespace, grade_ids = {}, set()
    for step in steps:
        with contextlib.suppress(Exception):
            exec(step.source if step.is_code else "", namespace)
            if step.role is Role.TEST:
                grade_ids.add(step.slot.grade_id)
    return grade_ids


def test_random_cell_edits_do_not_change_results(assignment, tmp_path):
    (template,) = assignment.templates
    for seed in range(400):
        generator = random.Random(seed)
        wrong_answers = {
            question: code for question, code in WRONG_ANSWERS.items() if generator.random() < 0.3
        }
        cells = make_submission(**{"double": DOUBLE_USING_HELPER, "essay": ESSAY} | wrong_answers)
        cells.insert(generator.randrange(len(cells)), make_cell(HELPER_DEFINITION))
        path = write_file(tmp_path / "hw1.ipynb", apply_random_edits(cells, generator))

        candidates = [NotebookCandidate(path, 0, 0)]
        selection = select_notebooks(candidates, [template], assignment.other_assignments)
        _, steps = selection.selected[template]
        plan = build_execution_plan(steps, template)

        assert find_passing_tests(plan.steps) == set(FULL_POINTS) - set(wrong_answers), seed
        essays = [step.source for step in steps if step.role is Role.ANSWER and not step.is_code]
        assert essays == [ESSAY], seed
