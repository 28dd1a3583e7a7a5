"""Tests that depend on how stock nbgrader runs a notebook, compared with its own scores."""

import copy
import os
import subprocess
import sys
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from support.grading_course import (
    fill_answers,
    grade_notebooks,
    make_answer_cell,
    make_cell,
    make_setup_cell,
    make_test_cell,
    release_cells,
    run_grade_command,
    wrap_hidden_tests,
    write_file,
)

CHECKER = "import sys\ndef check(value):\n    if value != 6:\n        sys.stderr.write('Wrong.')"
READ_OWN_NOTEBOOK = """import json
cells = json.load(open("one.ipynb"))["cells"]
(cell,) = [c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == "total-answer"]
assert "sum(" in "".join(cell["source"])"""
SAVE_TOTAL = "with open('total.txt', 'w') as file:\n    file.write(str(total(values)))"
NOTEBOOKS = {
    "one": [
        make_setup_cell("import logging, sys, warnings\nimport checker\n%run helpers.ipynb"),
        make_answer_cell("total", "def total(values):\n    return sum(values)"),
        make_test_cell("history", 1, "assert 'sum(' in In[-2] and 'for ' not in _i"),
        make_test_cell("test_in_history", 1, "assert In[-2].startswith('assert')"),
        make_test_cell("print", 1, "if total(values) != 6:\n    print('No.', file=sys.stderr)"),
        make_test_cell("log", 1, "if total(values) != 6:\n    logging.error('No.')"),
        make_test_cell("warn", 1, "if total(values) != 6:\n    warnings.warn('No.')"),
        make_test_cell("module", 1, "checker.check(total(values))"),
        make_test_cell("own_notebook", 1, READ_OWN_NOTEBOOK),
        make_setup_cell(SAVE_TOTAL, "save"),
    ],
    "two": [
        make_answer_cell("saved", "saved = int(open('total.txt').read())"),
        make_test_cell("saved", 1, "assert saved == 6"),
    ],
    "helpers": [make_setup_cell("values = [1, 2, 3]", "values")],
}
LOOPING_TOTAL = "def total(values):\n    for value in values:\n        return value"
TOTALS = {"right": "def total(values):\n    return sum(values)", "wrong": LOOPING_TOTAL}
QUESTION_IDS = [
    *("one/history", "one/test_in_history", "one/print", "one/log", "one/warn", "one/module"),
    *("one/own_notebook", "two/saved"),
]
EXPECTED_POINTS = {
    "right": dict.fromkeys(QUESTION_IDS, 1),
    "wrong": dict.fromkeys(QUESTION_IDS, 0) | {"one/test_in_history": 1},
}
NOISY_TOTAL = """def total(values):
    print("Adding.", file=sys.stderr)
    logging.warning("Adding.")
    warnings.warn("Adding.", stacklevel=2)
    return sum(values)"""


def write_course(course, totals):
    write_file(course / "source/hw1/checker.py", CHECKER)
    for name, cells in NOTEBOOKS.items():
        write_file(course / f"source/hw1/{name}.ipynb", cells)
        for student, total in totals.items():
            saved = NOTEBOOKS["two"][0]["source"]
            answered = fill_answers(copy.deepcopy(cells), total=total, saved=saved)
            write_file(course / f"submitted/{student}/hw1/{name}.ipynb", answered)
    return course


def test_idioms_are_scored_and_students_own_warnings_cost_nothing(tmp_path):
    course = write_course(tmp_path, TOTALS | {"noisy": NOISY_TOTAL})
    graded = run_grade_command(course, course / "submitted")
    points = {student: graded.get_points(student, QUESTION_IDS) for student in graded.rows}
    assert points == EXPECTED_POINTS | {"noisy": EXPECTED_POINTS["right"]}
    assert "model answer" not in graded.stdout


@pytest.mark.slow
def test_stock_nbgrader_gives_the_expected_points(tmp_path):
    course = write_course(tmp_path, TOTALS)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command in ("generate_assignment", "autograde"):
        arguments = [sys.executable, "-m", "nbgrader", command, "hw1"]
        subprocess.run(arguments, cwd=course, env=os.environ | {"PATH": path}, check=True)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        points = {
            student: {
                question: gradebook.find_grade(*question.split("/")[::-1], "hw1", student).score
                for question in QUESTION_IDS
            }
            for student in TOTALS
        }
    assert points == EXPECTED_POINTS


def test_notebook_can_run_students_notebook_and_reads_no_hidden_test(tmp_path):
    source = [
        make_answer_cell("n", "n = 7"),
        make_test_cell("n", 1, wrap_hidden_tests("assert n == 7, 'con' 'cealed'")),
        make_test_cell("copy", 1, "assert 'ceal' + 'ed' not in open('hw1.ipynb').read()"),
        make_test_cell(
            "verbose",
            1,
            "import unittest\nclass Test(unittest.TestCase):\n"
            "    def test(self): assert n == 7\nunittest.main(argv=[''], exit=False);",
        ),
    ]
    write_file(tmp_path / "in/ana/mine.ipynb", [make_cell("seven = 7")])
    answers = {"ana/hw1": "%run mine.ipynb\nn = seven", "bo/hw1": "n = 8"}
    notebooks = {
        name: fill_answers(copy.deepcopy(source), n=code) for name, code in answers.items()
    }
    graded = grade_notebooks(tmp_path, notebooks, source=source)
    assert (graded.rows["ana"]["score"], graded.rows["ana"]["note"]) == ("3", "")
    assert graded.get_points("bo", ["copy", "verbose"]) == {"copy": 1, "verbose": 0}


def test_source_with_stubs_and_a_deliberate_error_is_graded(tmp_path):
    source = release_cells(
        [
            make_cell("print('unclosed'"),
            make_cell("1 / 0"),
            make_answer_cell("n", ""),
            make_cell("m = n + 1"),
            make_test_cell("raises", 1, "assert m == 8"),
            make_test_cell(
                "reports", 1, "import sys\nif globals().get('n') != 7: sys.stderr.write('No.')"
            ),
        ]
    )
    answers = {"right": "n = 7", "wrong": "n = 6"}
    notebooks = {
        name: fill_answers(copy.deepcopy(source), n=code) for name, code in answers.items()
    }
    graded = grade_notebooks(tmp_path, notebooks, source=source)
    assert [graded.rows[name]["score"] for name in answers] == ["2", "0"]


def test_autotests_file_is_found_in_the_course_directory(tmp_path):
    templates = """python3:
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    templates:
        default:
            - test: "{{snippet}}"
              fail: "wrong value"
"""
    write_file(tmp_path / "course/autotests.yml", templates)
    source = [make_answer_cell("n", "n = 7"), make_test_cell("n", 1, "### AUTOTEST n")]
    answers = {"right": "n = 7", "wrong": "n = 6"}
    notebooks = {
        name: fill_answers(copy.deepcopy(source), n=code) for name, code in answers.items()
    }
    graded = grade_notebooks(tmp_path, notebooks, source=source)
    assert [graded.rows[name]["score"] for name in answers] == ["1", "0"]


def test_old_schema_error_names_nbgrader_update(tmp_path):
    source = [
        make_answer_cell("n", "n = 7"),
        make_cell("n", "n", grade=True, points=1, schema_version=1),
    ]
    graded = grade_notebooks(tmp_path, {"ana": source}, source=source)
    assert graded.exit_code == 1 and "`nbgrader update .`" in graded.stderr
