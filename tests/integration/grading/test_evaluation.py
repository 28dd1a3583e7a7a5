"""Grading of one submission without a gradebook, as Validate and Gradescope's autograder do."""

from concurrent.futures import ThreadPoolExecutor

from support.grading_course import (
    make_course,
    make_homework,
    make_submission,
    release_cells,
    write_file,
)
from support.grading_scenarios import ESSAY, WRONG_DOUBLE
from treewidgets.grading.course.assignment import load_assignment, load_released_assignment
from treewidgets.grading.course.settings import Course
from treewidgets.grading.pipeline.evaluation import grade_notebooks


def grade_in_thread(*arguments, **options):
    """Return the results by question id. Playwright leaves an event loop in the main thread."""
    evaluation = ThreadPoolExecutor(1).submit(grade_notebooks, *arguments, **options).result()
    return {question.question_id: question for question in evaluation.questions}


def test_source_grades_hidden_tests_with_supporting_files(tmp_path):
    assignment = load_assignment(Course(make_course(tmp_path / "course")), "hw1")
    write_file(tmp_path / "in/mine.py", "total = 8")
    cells = make_submission(
        double=WRONG_DOUBLE, total="import mine\nresult = mine.total", essay=ESSAY
    )
    path = write_file(tmp_path / "in/hw1.ipynb", cells)
    results = grade_in_thread(assignment, [path], confined=True)
    assert [result.points for result in results.values()] == [0, 1, 1, 3, 1, None]
    assert [result.max_points for result in results.values()] == [2, 1, 1, 3, 1, 2]
    assert "A hidden check failed" in results["double"].hint.text
    assert not (tmp_path / "course/gradebook.db").exists()


def test_release_grades_released_checks_in_working_directory(tmp_path):
    release_path = write_file(tmp_path / "release/hw1/hw1.ipynb", release_cells(make_homework()))
    write_file(tmp_path / "home/total.txt", "8")
    cells = make_submission(
        double=WRONG_DOUBLE, total="result = int(open('../total.txt').read())", even=None
    )
    path = write_file(tmp_path / "home/hw1/hw1.ipynb", cells)
    assignment = load_released_assignment([release_path])
    results = grade_in_thread(assignment, [path], confined=False, working_directory=path.parent)
    assert [result.points for result in results.values()] == [2, 1, 1, 3, 0, 0]
    assert list(path.parent.iterdir()) == [path]
