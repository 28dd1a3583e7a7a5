"""Build a small nbgrader course, unrelated to the shipped one, and run `grade` on it."""

import contextlib
import csv
import io
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from treewidgets import cli

GRADE_COMMAND = [sys.executable, "-m", "treewidgets", "grade"]
# Text from the hidden tests and reference solutions, which no feedback page may contain.
SECRET_STRINGS = [
    "7919",
    "15838",
    "secret_input",
    "the oracle disagrees",
    "twice_over",
    "model essay",
]
QUESTION_IDS = ["double", "total", "dearest", "sign", "even"]
FULL_POINTS = {"double": 2, "total": 1, "dearest": 1, "sign": 3, "even": 1}
CORRECT_ANSWERS = {
    "double": "def double(x):\n    return 2 * x",
    "total": "result = sum(prices)",
    "dearest": "result = rate * max(prices)",
    "sign": "def sign(x):\n    return (x > 0) - (x < 0)",
    "even": "def is_even(n):\n    return n % 2 == 0",
}
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def make_cell(source, grade_id=None, cell_type="code", **nbgrader_metadata):
    cell = {"cell_type": cell_type, "source": source, "metadata": {}}
    if cell_type == "code":
        cell |= {"outputs": [], "execution_count": None}
    if grade_id:
        cell["metadata"]["nbgrader"] = {
            **dict.fromkeys(["grade", "solution", "locked", "task"], False),
            "grade_id": grade_id,
            "schema_version": 3,
            **nbgrader_metadata,
        }
    return cell


def make_markdown_cell(text):
    return make_cell(text, cell_type="markdown")


def make_setup_cell(source, grade_id="setup"):
    return make_cell(source, grade_id, locked=True)


def make_answer_cell(question_id, source):
    return make_cell(source, f"{question_id}-answer", solution=True)


def make_test_cell(question_id, points, source):
    return make_cell(source, question_id, grade=True, locked=True, points=points)


def wrap_hidden_tests(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def make_homework():
    """Return the source cells of hw1: five autograded questions and a written answer."""
    return [
        make_markdown_cell("# Homework 1\n\nPrices and parity."),
        make_setup_cell("import math\nimport numpy as np\n\nprices = [3, 1, 4]\nrate = 3"),
        make_markdown_cell("## Doubling\n\nWrite `double(x)`."),
        make_answer_cell("double", "def double(x):\n    twice_over = x + x\n    return twice_over"),
        make_test_cell(
            "double",
            2,
            'assert np.allclose(double(2), 4), "Two doubled is four."\n'
            + wrap_hidden_tests(
                "secret_input = 7919\n"
                'assert np.allclose(double(secret_input), 15838), "the oracle disagrees: 15838"'
            ),
        ),
        make_markdown_cell("## The total\n\nSet `result` to the sum of the prices."),
        make_answer_cell("total", "result = prices[0] + prices[1] + prices[2]"),
        make_test_cell("total", 1, "assert math.isclose(result, sum(prices))"),
        make_markdown_cell(
            "## The dearest\n\nNow make `result` the highest price, times the rate."
        ),
        make_answer_cell("dearest", "result = sorted(prices)[-1] * rate"),
        make_test_cell("dearest", 1, "assert abs(result - rate * prices[2]) < 1e-9"),
        make_markdown_cell("## Signs\n\nWrite `sign(x)`. Each case earns a point."),
        make_answer_cell("sign", "def sign(x):\n    return int(np.sign(x))"),
        make_test_cell(
            "sign", 3, "np.sum([sign(-5) == -1, sign(0) == 0, sign(8) == 1], dtype=float)"
        ),
        make_markdown_cell("## Parity\n\nWrite `is_even(n)`."),
        make_answer_cell("even", "def is_even(n):\n    return not n & 1"),
        make_test_cell("even", 1, "bool(is_even(10) and not is_even(7))"),
        make_markdown_cell("## In words\n\nWhy do prices rise?"),
        make_cell("A model essay.", "essay", "markdown", grade=True, solution=True, points=2),
    ]


def make_other_homework():
    """Return the source cells of hw2, which shares a setup cell and some ids with hw1."""
    return [
        make_markdown_cell("# Homework 2\n\nHalving things."),
        make_homework()[1],
        make_markdown_cell("## Halving\n\nWrite `halve(x)`, and say what it does to a price."),
        make_answer_cell("double", "def halve(x):\n    return x / 2"),
        make_test_cell("double", 2, "assert halve(5) == 2.5"),
    ]


def serialize_notebook(cells, **metadata):
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": kernel | metadata, "cells": cells}
    return json.dumps(notebook).encode()


def write_file(path, content):
    """Write text, bytes, or a list of cells as a notebook, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = serialize_notebook(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def make_course(root, cells=None, **metadata):
    """Write hw1 and hw2 under `root`. `cells` and `metadata` replace the defaults of hw1."""
    write_file(
        root / "source/hw1/hw1.ipynb", serialize_notebook(cells or make_homework(), **metadata)
    )
    write_file(root / "source/hw2/hw2.ipynb", make_other_homework())
    return root


def get_grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def release_cells(cells):
    """Replace solutions by stubs and remove hidden tests, in place, and return `cells`."""
    for cell in cells:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = CODE_STUB if cell["cell_type"] == "code" else "YOUR ANSWER HERE"
        cell["source"] = cell["source"].partition("### BEGIN HIDDEN")[0].removesuffix("\n")
    return cells


def fill_answers(cells, **answers):
    """Release `cells` in place, and fill in `answers` by question id. None leaves the stub."""
    for cell in release_cells(cells):
        grade_id = get_grade_id(cell) or ""
        if grade_id.endswith("-answer") or grade_id == "essay":
            cell["source"] = answers.get(grade_id.removesuffix("-answer")) or cell["source"]
    return cells


def make_submission(**answers):
    """Return a student's cells for hw1, with correct code wherever `answers` has no entry."""
    return fill_answers(make_homework(), **CORRECT_ANSWERS | answers)


def set_manual_score(course, student, question, points, comment=None):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.find_grade(question, "hw1", "hw1", student).manual_score = points
        if comment:
            gradebook.find_comment(question, "hw1", "hw1", student).manual_comment = comment
        gradebook.db.commit()


def wait_until(condition, timeout=180):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@dataclass
class GradeCommandResult:
    """The exit code and output of one run of the command, with access to the files it wrote."""

    course: Path
    assignment: str
    exit_code: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        """The rows of the grade sheet, by student id."""
        assert self.exit_code == 0, self.stderr
        path = self.course / "grades" / f"{self.assignment}.csv"
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def get_points(self, student, questions=QUESTION_IDS):
        row = self.rows[student]
        return {column: float(row[column]) if row[column] else None for column in questions}

    def read_feedback(self, student):
        (page,) = (self.course / "feedback" / student / self.assignment).glob("*.html")
        return page.read_text(encoding="utf-8")


def run_grade_command(course, submissions, *options, assignment="hw1"):
    """Run the command in this process, which avoids importing nbgrader for each run."""
    stdout, stderr = io.StringIO(), io.StringIO()
    arguments = [*map(str, ["grade", assignment, submissions, "--course", course, *options])]
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        # Use another thread, because Playwright leaves an event loop running in the main one.
        exit_code = ThreadPoolExecutor(1).submit(cli.main, arguments).result()
    return GradeCommandResult(course, assignment, exit_code, stdout.getvalue(), stderr.getvalue())


def grade_notebooks(directory, notebooks, *options, source=None, **metadata):
    """Create or update the course in `directory`, and grade `notebooks`: student id -> cells.

    `source` and `metadata` are the cells and the notebook metadata of the instructor's hw1.
    """
    for student, cells in notebooks.items():
        write_file(directory / "in" / f"{student}.ipynb", cells)
    course = make_course(directory / "course", source, **metadata)
    return run_grade_command(course, directory / "in", *options)
