"""Generate and autograde the assignments with nbgrader's own commands and real kernels."""

import shutil
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from support.commands import run_command
from support.sample_answers import (
    ASSIGNMENTS,
    COURSE_DIRECTORY,
    WRITTEN_QUESTION,
    get_alternative_answers,
    get_graded_cells,
    get_model_answers,
    get_question_points,
    make_submission,
    read_notebook,
    read_samples,
)

WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
# How many wrong submissions to autograde, by default 2. Each needs a kernel, so the rest are left
# to the slow test. test_questions.py runs every wrong sample without a kernel.
TYPICAL_BATCH_COUNTS = {"ps1-splits": 4, "ps4-boosting": 3}


def run_nbgrader(course, *arguments):
    run_command(sys.executable, "-m", "nbgrader", *arguments, cwd=course)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A copy of the course, with release/ and the gradebook regenerated."""
    course = tmp_path_factory.mktemp("course")
    shutil.copytree(COURSE_DIRECTORY / "source", course / "source")
    shutil.copy(COURSE_DIRECTORY / "nbgrader_config.py", course)
    run_nbgrader(course, "generate_assignment", "*")
    return course


def autograde_submissions(course, assignment, submissions):
    """Grade {student: notebook}, and return {student: {question: points}}."""
    shutil.rmtree(course / "submitted", ignore_errors=True)
    for student, notebook in submissions.items():
        directory = course / "submitted" / student / assignment
        directory.mkdir(parents=True)
        nbformat.write(notebook, directory / f"{assignment}.ipynb")
    run_nbgrader(course, "autograde", assignment, "--force")
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        graded = {
            student: gradebook.find_submission_notebook(assignment, assignment, student)
            for student in submissions
        }
        return {
            student: {grade.name: grade.score for grade in notebook.grades}
            for student, notebook in graded.items()
        }


def get_expected_scores(assignment, failed_questions=()):
    """Return full points except for `failed_questions` and the manually graded written answer."""
    scores = {
        question: 0 if question in failed_questions else points
        for question, points in get_question_points(assignment).items()
    }
    return scores | {WRITTEN_QUESTION: 0}


def batch_wrong_answers(assignment):
    """Pack every wrong sample, typical ones first, into a list of (student, {question: code}).

    Each of the first batches omits one question, to test that a right answer keeps its points
    among wrong ones.
    """
    remaining = {
        question: list(codes.values())
        for question, codes in read_samples(assignment, "wrong").items()
    }
    omitted_questions = iter(list(remaining)[1:])
    batches = {}
    while any(remaining.values()):
        omitted_question = next(omitted_questions, None)
        wrong = {
            question: codes.pop(0)
            for question, codes in remaining.items()
            if codes and question != omitted_question
        }
        batches[f"wrong{len(batches)}"] = wrong
    return list(batches.items())


def make_minimal_submission(assignment, answers):
    """Return a submission with only its nbgrader cells, which halves its running time."""
    notebook = make_submission(assignment, answers)
    notebook.cells = list(get_graded_cells(notebook).values())
    return notebook


def make_wrong_submissions(assignment, batches):
    """Return {student: notebook}, with model answers except for each batch's wrong answers."""
    model = get_model_answers(assignment)
    return {
        student: make_minimal_submission(assignment, model | wrong) for student, wrong in batches
    }


def get_typical_batches(assignment):
    return batch_wrong_answers(assignment)[: TYPICAL_BATCH_COUNTS.get(assignment, 2)]


# Stock nbgrader takes half a minute for each assignment.
@pytest.fixture(
    scope="module",
    params=[
        ASSIGNMENTS[0],
        *(pytest.param(name, marks=pytest.mark.slow) for name in ASSIGNMENTS[1:]),
    ],
)
def assignment(request):
    return request.param


@pytest.fixture(scope="module")
def grades(course, assignment):
    submissions = {
        "model": make_submission(assignment, get_model_answers(assignment)),
        "other": make_minimal_submission(assignment, get_alternative_answers(assignment)),
        "blank": make_minimal_submission(assignment, {}),
    }
    return autograde_submissions(
        course,
        assignment,
        submissions | make_wrong_submissions(assignment, get_typical_batches(assignment)),
    )


@pytest.mark.parametrize("assignment", ASSIGNMENTS, scope="module")
def test_release_is_up_to_date(course, assignment):
    regenerated = nbformat.read(
        course / "release" / assignment / f"{assignment}.ipynb", as_version=4
    )
    remedy = f"Run: treewidgets release {assignment}"
    assert read_notebook(assignment, "release") == regenerated, remedy


def test_right_answers_get_full_points(assignment, grades):
    assert grades["model"] == grades["other"] == get_expected_scores(assignment)


def test_blank_submission_gets_zero(assignment, grades):
    assert grades["blank"] == get_expected_scores(
        assignment, failed_questions=get_question_points(assignment)
    )


def test_typical_mistakes_fail_only_their_own_question(assignment, grades):
    for student, wrong in get_typical_batches(assignment):
        assert grades[student] == get_expected_scores(assignment, failed_questions=wrong)


@pytest.mark.usefixtures("grades")
def test_solved_notebook_displays_widget_without_error_or_warning(course, assignment):
    path = course / "autograded" / "model" / assignment / f"{assignment}.ipynb"
    code = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert [
        output for output in outputs if "ename" in output or output.get("name") == "stderr"
    ] == []
    assert any(WIDGET_VIEW_MIME_TYPE in output.get("data", {}) for output in outputs)


@pytest.mark.slow
def test_rare_mistakes_fail_only_their_own_question(course, assignment):
    rare_batches = batch_wrong_answers(assignment)[len(get_typical_batches(assignment)) :]
    expected = {
        student: get_expected_scores(assignment, failed_questions=wrong)
        for student, wrong in rare_batches
    }
    assert (
        autograde_submissions(course, assignment, make_wrong_submissions(assignment, rare_batches))
        == expected
    )
