"""`treewidgets release` checks an assignment, and regenerates it as nbgrader would."""

import contextlib
import io
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.commands import run_command
from support.grading_course import (
    grade_notebooks,
    make_answer_cell,
    make_cell,
    make_course,
    make_homework,
    make_markdown_cell,
    make_submission,
    make_test_cell,
    run_grade_command,
    set_manual_score,
    wrap_hidden_tests,
    write_file,
)
from support.grading_scenarios import ESSAY, remove_cells, replace_source
from support.sample_answers import ASSIGNMENTS, COURSE_DIRECTORY
from treewidgets import cli

MODEL_DOUBLE = "def double(x):\n    twice_over = x + x\n    return twice_over"
HIDDEN_DOUBLE = """secret_input = 7919
assert np.allclose(double(secret_input), 15838), "the oracle disagrees: 15838"
"""


def run_release_command(course, *options, assignment="hw1"):
    """Return the exit code and the output."""
    output = io.StringIO()
    arguments = ["release", assignment, "--course", str(course), *options]
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        # Use another thread, because Playwright leaves an event loop running in the main one.
        exit_code = ThreadPoolExecutor(1).submit(cli.main, arguments).result()
    return exit_code, output.getvalue()


def read_tree(directory):
    return {
        path.relative_to(directory): (path.is_file() and path.read_bytes(), path.stat().st_mode)
        for path in directory.rglob("*")
    }


def test_release_after_grading_equals_nbgraders_and_keeps_marks(tmp_path):
    course = grade_notebooks(tmp_path, {"ana": make_submission(essay=ESSAY)}).course
    set_manual_score(course, "ana", "essay", 1.5)
    added_test = make_test_cell("more", 5, wrap_hidden_tests("assert sign(2) == 1"))
    make_course(course, [*remove_cells(make_homework(), "even"), added_test])
    write_file(course / "source/hw1/data/prices.csv", "price\n3\n")
    write_file(course / "release/hw1/obsolete.txt", "")

    exit_code, output = run_release_command(course)

    assert exit_code == 0 and "(changed)" in output, output
    shutil.copytree(course / "source", tmp_path / "stock/source")
    run_command(
        sys.executable, "-m", "nbgrader", "generate_assignment", "hw1", cwd=tmp_path / "stock"
    )
    assert read_tree(course / "release") == read_tree(tmp_path / "stock/release")
    assert run_grade_command(course, tmp_path / "in").rows["ana"]["score"] == "13.5"


@pytest.mark.parametrize(
    ("source", "files", "expected_message"),
    [
        pytest.param(
            replace_source(make_homework(), "total-answer", "result = 0"),
            {},
            "The model answers lose points on total.",
            id="wrong-model-answer",
        ),
        pytest.param(
            [*make_homework(), make_cell("cube = 27"), make_test_cell("cube", 1, "cube == 27")],
            {},
            "cube: the students' copy earns points",
            id="answer-not-in-answer-cell",
        ),
        pytest.param(
            [*make_homework(), make_cell(MODEL_DOUBLE)],
            {},
            "double-answer: its model answer is in cell 20 of hw1.ipynb",
            id="copied-answer",
        ),
        pytest.param(
            [*make_homework(), make_markdown_cell(HIDDEN_DOUBLE)],
            {},
            "double: its hidden test is in cell 20",
            id="copied-hidden-test",
        ),
        pytest.param(
            replace_source(make_homework(), "even", "## Begin hidden test\nis_even(2)"),
            {},
            "even: cell 17 of hw1.ipynb still has the delimiter",
            id="misspelt-delimiter",
        ),
        pytest.param(
            make_homework(),
            {"notes/solution.py": MODEL_DOUBLE},
            "its model answer is in notes/solution.py",
            id="answer-in-file",
        ),
        pytest.param(
            [*make_homework(), make_answer_cell("more", "### BEGIN SOLUTION\nx = 1")],
            {},
            "no end solution statement",
            id="invalid-source",
        ),
    ],
)
def test_failed_check_leaves_earlier_release(tmp_path, source, files, expected_message):
    make_course(tmp_path, source)
    for name, content in files.items():
        write_file(tmp_path / "source/hw1" / name, content)
    write_file(tmp_path / "release/hw1/hw1.ipynb", "The earlier release")
    expected_tree = read_tree(tmp_path / "release")

    exit_code, output = run_release_command(tmp_path)

    assert exit_code == 1 and expected_message in output
    assert read_tree(tmp_path / "release") == expected_tree
    assert not (tmp_path / "gradebook.db").exists()


@pytest.mark.slow
def test_intended_leak_can_be_allowed(tmp_path):
    make_course(tmp_path, [*make_homework(), make_markdown_cell(MODEL_DOUBLE)])
    for expected_change in ("(new)", "(unchanged)"):
        assert expected_change in run_release_command(tmp_path, "--allow-leak", "double-answer")[1]
    assert "twice_over" in (tmp_path / "release/hw1/hw1.ipynb").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_bundled_assignment_passes_checks(tmp_path, assignment):
    shutil.copytree(COURSE_DIRECTORY / "source", tmp_path / "source")
    shutil.copy(COURSE_DIRECTORY / "nbgrader_config.py", tmp_path)
    exit_code, output = run_release_command(tmp_path, assignment=assignment)
    assert exit_code == 0, output
    path = f"release/{assignment}/{assignment}.ipynb"
    assert (tmp_path / path).read_bytes() == (COURSE_DIRECTORY / path).read_bytes()
