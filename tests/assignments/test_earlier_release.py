"""Grade a notebook that a student filled in from the copy released with version 0.2.0."""

import shutil

import nbformat

from support.commands import ROOT
from support.grading_course import run_grade_command, write_file
from support.sample_answers import (
    COURSE_DIRECTORY,
    get_graded_cells,
    get_model_answers,
    get_question_points,
)


def test_notebook_from_earlier_release_gets_full_points(tmp_path):
    assignment = "ps1-splits"
    notebook = nbformat.read(ROOT / "tests/fixtures/ps1-splits-0.2.0.json", as_version=4)
    for question, code in get_model_answers(assignment).items():
        get_graded_cells(notebook)[f"{question}-answer"].source = code
    write_file(tmp_path / "submissions/student.ipynb", nbformat.writes(notebook))
    shutil.copytree(COURSE_DIRECTORY / "source", tmp_path / "course/source")

    run = run_grade_command(tmp_path / "course", tmp_path / "submissions", assignment=assignment)

    points = get_question_points(assignment)
    assert run.get_points("student", points) == points
