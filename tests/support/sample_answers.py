"""Read right and wrong sample answers to every question, and build submissions from them.

`tests/assignments/samples/<assignment>.toml` has a `right` and a `wrong` table of code for each
question, with the most typical mistakes first. A question's name is the grade id of its test cell,
and its answer cell has the id `<name>-answer`.
"""

import tomllib
from pathlib import Path

import nbformat

COURSE_DIRECTORY = Path(__file__).parents[2] / "assignments"
ASSIGNMENTS = sorted(path.name for path in (COURSE_DIRECTORY / "source").glob("ps*"))
WRITTEN_QUESTION = "written"


def read_notebook(assignment, directory="source"):
    """Read the instructor's notebook or, with directory="release", the student's."""
    return nbformat.read(
        COURSE_DIRECTORY / directory / assignment / f"{assignment}.ipynb", as_version=4
    )


def get_graded_cells(notebook):
    """Return {grade id: cell} for the nbgrader cells of `notebook`."""
    return {
        cell.metadata.nbgrader.grade_id: cell
        for cell in notebook.cells
        if "nbgrader" in cell.metadata
    }


def get_question_points(assignment):
    """Return {question: points} for the autograded questions, in order."""
    return {
        name: cell.metadata.nbgrader.points
        for name, cell in get_graded_cells(read_notebook(assignment)).items()
        if cell.metadata.nbgrader.grade and not cell.metadata.nbgrader.solution
    }


def read_samples(assignment, kind):
    """Return {question: {label: code}} for `kind` "right" or "wrong"."""
    path = Path(__file__).parents[1] / "assignments" / "samples" / f"{assignment}.toml"
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    return {question: tables[question][kind] for question in get_question_points(assignment)}


def get_model_answers(assignment):
    """Return {question: code} from the instructor's notebook."""
    source = get_graded_cells(read_notebook(assignment))
    return {
        question: source[f"{question}-answer"].source
        for question in get_question_points(assignment)
    }


def get_alternative_answers(assignment):
    """Return {question: code} of right answers that differ from the model answers."""
    right = read_samples(assignment, "right")
    return {question: next(iter(codes.values())) for question, codes in right.items()}


def make_submission(assignment, answers, written=None):
    """Return the released notebook with `answers`, {question: code}, and `written` filled in."""
    notebook = read_notebook(assignment, "release")
    cells = get_graded_cells(notebook)
    for question, code in answers.items():
        cells[f"{question}-answer"].source = code
    if written is not None:
        cells[WRITTEN_QUESTION].source = written
    return notebook
