"""Grading of nbgrader assignments that use other idioms than the shipped ones."""

import copy

import pytest

from support.grading_course import (
    FULL_POINTS,
    fill_answers,
    get_grade_id,
    grade_notebooks,
    make_answer_cell,
    make_cell,
    make_course,
    make_homework,
    make_markdown_cell,
    make_setup_cell,
    make_submission,
    make_test_cell,
    run_grade_command,
    wrap_hidden_tests,
    write_file,
)
from support.grading_scenarios import insert_after

SOURCE_CELLS = [
    make_setup_cell("import unittest\ndata = [3, 1, 2]\ntable = {}\nguess = None\nlimit = 10"),
    make_setup_cell("def close(a, b):\n    return abs(a - b) < limit / 100", "helper"),
    make_answer_cell("squares", "def squares(n):\n    return [i * i for i in range(n)]"),
    make_answer_cell("total", "def total(n):\n    return sum(squares(n))"),
    make_test_cell(
        "uses_squares",
        1,
        "kept = squares\ndel squares\ntry:\n    total(1)\nexcept NameError:\n    pass\n"
        "else:\n    raise AssertionError\nfinally:\n    squares = kept",
    ),
    make_answer_cell("ordered", "ordered = sorted(data)"),
    make_test_cell("input_intact", 1, "assert ordered == [1, 2, 3] and data == [3, 1, 2]"),
    make_answer_cell("fill", "table.update(a=1)\nguess = 5"),
    make_test_cell("setup_changed", 1, "case = 7\nassert table == {'a': 1} and close(guess, 5)"),
    make_answer_cell("scale", "def scale(x):\n    return factor * x\nfactor = 3"),
    make_test_cell(
        "own_global",
        1,
        wrap_hidden_tests("class Box:\n    get = lambda self: expected\nexpected = 21"),
    ),
    make_test_cell(
        "earlier_test",
        1,
        "assert scale(case) > 0\n" + wrap_hidden_tests("assert scale(7) == Box().get()"),
    ),
    make_test_cell("unittest", 1, "unittest.TestCase().assertEqual(scale(1), 3)"),
    make_test_cell("magic", 1, "%%capture\nassert scale(2) == 6"),
    make_test_cell("awaits", 1, "import asyncio\nawait asyncio.sleep(0)\nassert scale(2) == 6"),
    make_test_cell("silenced", 1, "scale(0);"),
    make_test_cell("shows_number", 1, "scale(-5)"),
    make_cell("def by_hand():\n    pass", "by_hand", grade=True, solution=True, points=2),
    make_cell("Comment on it.", "task", "markdown", task=True, locked=True, points=3),
]
REFERENCE_ANSWERS = {
    get_grade_id(cell).removesuffix("-answer"): cell["source"]
    for cell in SOURCE_CELLS
    if cell["metadata"]["nbgrader"]["solution"]
}
TEST_IDS = [get_grade_id(cell) for cell in SOURCE_CELLS[4:-2]]
TEST_IDS = [grade_id for grade_id in TEST_IDS if not grade_id.endswith("-answer")]


def make_solution(**answers):
    """Return a student's cells, with the reference solution wherever `answers` has no entry."""
    return fill_answers(copy.deepcopy(SOURCE_CELLS), **REFERENCE_ANSWERS | answers)


# Student id -> the submitted cells and the tests that they should fail.
SUBMISSIONS = {
    "correct": (make_solution(), []),
    "rebinds": (make_solution(fill="table = {'a': 1}\nguess = 5.01"), []),
    "same-name-as-hidden": (
        make_solution(scale="expected = 3\ndef scale(x, by=expected):\n    return by * x"),
        [],
    ),
    "ignores-helper": (make_solution(total="def total(n):\n    return 0"), ["uses_squares"]),
    "sorts-in-place": (make_solution(ordered="data.sort()\nordered = data"), ["input_intact"]),
    "widens-tolerance": (
        make_solution(fill="table['a'] = 1\nguess = 6\nlimit = 999"),
        ["setup_changed"],
    ),
    "patches-unittest": (
        make_solution(scale="scale = lambda x: x\nunittest.TestCase.assertEqual = lambda *_: None"),
        ["earlier_test", "unittest", "magic", "awaits"],
    ),
    "writes-below-stub": (
        insert_after(make_solution(), "by_hand", "def by_hand():\n    return 1"),
        [],
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    notebooks = {student: cells for student, (cells, _) in SUBMISSIONS.items()}
    return grade_notebooks(tmp_path_factory.mktemp("other"), notebooks, source=SOURCE_CELLS)


@pytest.mark.parametrize("student", SUBMISSIONS)
def test_tests_run_in_the_instructors_state(graded, student):
    _, failing_tests = SUBMISSIONS[student]
    expected = {test_id: test_id not in failing_tests for test_id in TEST_IDS}
    assert graded.get_points(student, TEST_IDS) == expected


def test_manually_graded_code_and_tasks_await_a_score(graded):
    assert graded.get_points("correct", ["by_hand", "task"]) == {"by_hand": 0, "task": None}
    assert graded.get_points("writes-below-stub", ["by_hand"]) == {"by_hand": None}
    assert "model answer" not in graded.stdout


def test_two_notebooks_with_data_header_and_student_module(tmp_path):
    course = tmp_path / "course"
    config = "c.IncludeHeaderFooter.header = 'head.ipynb'\n"
    config += "c.CourseDirectory.source_directory = 'masters'"
    write_file(course / "nbgrader_config.py", config)
    write_file(course / "head.ipynb", [make_cell("import reader")])
    write_file(
        course / "masters/hw1/reader.py", "def read():\n    return int(open('data/n.txt').read())"
    )
    write_file(course / "masters/hw1/data/n.txt", "7")
    first_cells = [
        make_markdown_cell("# Part one"),
        make_answer_cell("n", "n = reader.read()"),
        make_test_cell("score", 1, "assert n == 7"),
    ]
    write_file(course / "masters/hw1/a.ipynb", first_cells)
    write_file(course / "masters/hw1/b.ipynb", make_homework())
    import_own_module = "from mine import double"
    overwrite_data = "n = reader.read()\nopen('data/n.txt', 'w').write('0')"
    write_file(tmp_path / "in/ana/second.ipynb", make_submission(double=import_own_module))
    write_file(
        tmp_path / "in/ana/first.ipynb", fill_answers(copy.deepcopy(first_cells), n=overwrite_data)
    )
    write_file(tmp_path / "in/ana/mine.py", "double = lambda x: 2 * x")
    write_file(tmp_path / "in/ana/data/n.txt", "8")
    write_file(tmp_path / "in/ana/numpy.py", "raise SystemExit")
    write_file(
        tmp_path / "in/bo/a.ipynb", fill_answers(copy.deepcopy(first_cells), n="n = reader.read()")
    )

    graded = run_grade_command(course, tmp_path / "in", "--jobs", "1")

    assert graded.get_points("ana", ["a/score", "b/double"]) == {"a/score": 1, "b/double": 2}
    assert [row["score"] for row in graded.rows.values()] == ["9", "1"]
    assert graded.rows["bo"]["note"] == "b.ipynb was not sent."


def test_star_import_shadows_builtins_only_in_student_code(tmp_path):
    source = [
        make_setup_cell("def agree(f, g):\n    return all(f(k) == g(k) for k in range(4))"),
        make_answer_cell("square", "def square(x):\n    return x * x"),
        make_test_cell("all", 1, "assert all(square(k) == k**2 for k in range(4))"),
        make_test_cell("helper", 1, "assert agree(square, lambda k: k**2)"),
        make_test_cell("max", 1, "assert max(square(2), 1) == 4"),
        make_test_cell("local", 1, "assert square(2) == (lambda max: max)(4)"),
    ]
    bodies = {"correct": "sum([x] * x, axis=0)", "wrong": "x"}
    notebooks = {
        student: fill_answers(
            copy.deepcopy(source), square=f"from numpy import *\nsquare = lambda x: {body}"
        )
        for student, body in bodies.items()
    }
    graded = grade_notebooks(tmp_path, notebooks, source=source)
    assert [graded.rows[student]["score"] for student in bodies] == ["4", "0"]


def test_stub_does_not_overwrite_answer_from_another_cell(tmp_path):
    stub = "def {}():\n    ### BEGIN SOLUTION\n    return {}\n    ### END SOLUTION"
    source = [
        make_answer_cell("one", stub.format("one", 1)),
        make_test_cell("one", 1, "assert one() == 1"),
        make_answer_cell("two", stub.format("two", 2)),
        make_test_cell("two", 1, "assert two() == 2"),
    ]
    merged = make_answer_cell("one", "def one():\n    return 1\ndef two():\n    return 2")
    graded = grade_notebooks(tmp_path, {"ana": [merged]}, source=source)
    assert graded.rows["ana"]["score"] == "2"


def test_failing_setup_cell_stops_the_command(tmp_path):
    source = [
        make_setup_cell("import absent_library"),
        make_answer_cell("n", "n = absent_library.n"),
        make_test_cell("t", 1, "n"),
    ]
    graded = grade_notebooks(
        tmp_path, {"ana": fill_answers(copy.deepcopy(source), n="n = 1")}, source=source
    )
    assert graded.exit_code == 1
    assert "cell 1 of hw1.ipynb" in graded.stderr and "absent_library" in graded.stderr


def test_reference_solution_failure_is_reported(tmp_path):
    source = insert_after(make_homework(), "even", make_test_cell("faulty", 1, "assert is_even(3)"))
    graded = grade_notebooks(tmp_path, {"ana": make_submission()}, source=source)
    assert graded.get_points("ana") == FULL_POINTS
    assert "The model answer itself loses points on faulty" in graded.stdout


@pytest.mark.parametrize(
    ("assignment", "filename", "content", "expected_message"),
    [
        ("hw9", "notes.txt", "", "has no assignment hw9. Choose from hw1, hw2."),
        ("hw1", "source/hw1/hw1.ipynb", "{", "nbgrader cannot read"),
        ("hw1", "nbgrader_config.py", "1 / 0", "nbgrader_config.py does not run"),
        ("hw1", "gradebook.db", "not a database" * 99, "The gradebook cannot be used"),
    ],
    ids=["name", "source", "settings", "gradebook"],
)
def test_invalid_course_error_names_the_cause(
    tmp_path, assignment, filename, content, expected_message
):
    course = make_course(tmp_path / "course")
    write_file(course / filename, content)
    write_file(tmp_path / "in/ana.ipynb", make_submission())
    graded = run_grade_command(course, tmp_path / "in", assignment=assignment)
    assert graded.exit_code == 1 and expected_message in graded.stderr
