"""One endless loop costs one timeout and holds up nobody, and slow code gets its full time."""

import copy
import json

import pytest

from support.grading_course import (
    fill_answers,
    grade_notebooks,
    make_answer_cell,
    make_cell,
    make_test_cell,
    wrap_hidden_tests,
    write_file,
)
from support.grading_scenarios import insert_after

TIMEOUT = 4
FULL_TIMEOUT_TEXT = f"ran for more than {TIMEOUT} s"
TEST_IDS = ["large", "again", "small", "other"]
SOURCE_CELLS = [
    make_answer_cell("count", "def count(n):\n    return n"),
    make_test_cell("large", 1, wrap_hidden_tests("assert count(9) == 9")),
    make_cell("print(count(7))"),
    make_test_cell("again", 1, "assert count(8) == 8"),
    make_test_cell("small", 1, "assert count(1) == 1"),
    make_answer_cell("other", "def other():\n    return 0"),
    make_test_cell("other", 1, "assert other() == 0"),
]
# The loops sleep, so that they use no CPU time.
STALLED_COUNT = """import time as clock
def count(n):
    i = total = 1
    while i < n:
        clock.sleep(0.01)
        total += 1
    return i"""
# This exceeds the timeout for n = 9 only, and takes half of it for n = 8.
SLOW_COUNT = """import time as clock
def count(n):
    i = 0
    while i < {9: 9999, 8: 200}.get(n, 0):
        clock.sleep(0.01)
        i += 1
    return n"""
FAST_OTHER = "def other():\n    return 0"
SLOW_OTHER = "def other():\n    __import__('time').sleep(2)\n    return 0"


def make_solution(count, other=FAST_OTHER):
    return fill_answers(copy.deepcopy(SOURCE_CELLS), count=count, other=other)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    directory = tmp_path_factory.mktemp("timeouts")
    write_file(directory / "course/nbgrader_config.py", f"c.Execute.timeout = {TIMEOUT}")
    notebooks = {
        "a-stalled": insert_after(
            make_solution(STALLED_COUNT, SLOW_OTHER), "large", "[].append(count(5))"
        ),
        "b-slow": make_solution(SLOW_COUNT),
        "c-correct": make_solution("count = lambda n: n"),
    }
    return grade_notebooks(directory, notebooks, "--jobs", "1", source=SOURCE_CELLS)


def get_notebook_path(graded, student):
    return graded.course / "autograded" / student / "hw1/hw1.ipynb"


def test_endless_loop_exceeds_the_courses_timeout_once(graded):
    cells = json.loads(get_notebook_path(graded, "a-stalled").read_bytes())["cells"]
    messages = [output.get("evalue", "") for cell in cells for output in cell["outputs"]]
    assert sum(FULL_TIMEOUT_TEXT in message for message in messages) == 1
    assert sum("already exceeded the timeout" in message for message in messages) == 3


def test_other_inputs_and_slow_answers_pass_after_an_endless_loop(graded):
    assert list(graded.get_points("a-stalled", TEST_IDS).values()) == [0, 0, 1, 1]


def test_loop_that_makes_progress_gets_its_full_time_after_a_timeout(graded):
    assert list(graded.get_points("b-slow", TEST_IDS).values()) == [0, 1, 1, 1]


def test_only_job_slot_passes_to_later_students(graded):
    times = {name: get_notebook_path(graded, name).stat().st_mtime for name in graded.rows}
    assert min(times, key=times.get) == "c-correct"


def test_long_timeout_applies_to_later_runs(tmp_path):
    write_file(tmp_path / "course/nbgrader_config.py", "c.Execute.timeout = 1")
    notebooks = {"ana": make_solution("count = lambda n: n", SLOW_OTHER)}
    for options, expected_score in [
        (["--timeout", "30"], "4"),
        ([], "4"),
        (["--timeout", "1"], "3"),
    ]:
        run = grade_notebooks(tmp_path, notebooks, *options, source=SOURCE_CELLS)
        assert run.rows["ana"]["score"] == expected_score
