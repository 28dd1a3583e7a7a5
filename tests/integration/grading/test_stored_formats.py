"""Courses that earlier releases graded keep their scores, marks and comments."""

import json
import tarfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from support.grading_course import make_submission, run_grade_command, write_file
from support.grading_inputs import read_csv_lines

FIXTURE_DIRECTORIES = sorted((Path(__file__).parents[2] / "fixtures").glob("course-*"))
COLUMNS = ["score", "status", "double", "total", "dearest", "sign", "even", "essay"]
EXPECTED_ROWS = {
    "G, Student_107": ["", "missing", "", "", "", "", "", ""],
    "student-a": ["10", "graded", "2", "1", "1", "3", "1", "2"],
    "student-b": ["8", "graded", "0.5", "1", "1", "3", "1", "1.5"],
    "student-c": ["8", "awaiting marking", "2", "1", "1", "3", "1", ""],
    "student-d": ["", "not graded", "", "", "", "", "", ""],
    "student-e": ["7", "graded", "2", "1", "1", "2", "1", "0"],
    "student-f": ["8", "graded", "2", "1", "1", "3", "0", "1"],
}
EXPECTED_NOTES = {
    "student-a": "",
    "student-b": "",
    "student-c": "Submitted late. The answer to essay changed after it was marked 0.5.",
    "student-d": "dstudent_104_904_hw1.ipynb is not a readable notebook.",
    "student-e": "The code imports absent_package, which is not installed. Submitted late.",
    "student-f": "",
}
EXPECTED_MANUAL_MARKS = {
    ("student-a", "essay"): 2,
    ("student-b", "double"): 0.5,
    ("student-b", "essay"): 1.5,
    ("student-f", "essay"): 1,
}
EXPECTED_COMMENTS = {
    ("student-a", "essay"): "Well argued.",
    ("student-b", "essay"): "Name the costs.",
}
EXPECTED_UPLOAD_LINES = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW1 (12)"],
    ["    Points Possible", "", "", "", "", "20.00"],
    ["A, Student", "101", "", "student-a", "1", "20"],
    ["B, Student", "102", "", "student-b", "1", "16"],
    ["C, Student", "103", "", "student-c", "1", "16"],
    ["E, Student", "105", "", "student-e", "1", "14"],
    ["F, Student", "106", "", "student-f", "1", "16"],
]


@pytest.fixture(params=FIXTURE_DIRECTORIES, ids=lambda directory: directory.name)
def course(request, tmp_path):
    """A copy of the stored course, without the reports that each run must write again."""
    with tarfile.open(request.param / "course.tar.xz") as archive:
        archive.extractall(tmp_path)
    course = tmp_path / "course"
    for report in [*course.glob("grades/hw1*"), *course.glob("feedback/*/hw1/hw1.html")]:
        report.unlink()
    return course


@pytest.fixture
def downloads(course):
    return course.parent / "downloads"


def get_rows(run):
    return {student: [row[column] for column in COLUMNS] for student, row in run.rows.items()}


def read_upload_lines(course):
    return read_csv_lines(course / "grades/hw1-upload.csv")


def read_work_files(course):
    paths = course.glob("grades/.work/hw1/students/*/*.json")
    contents = {path: json.loads(path.read_bytes()) for path in paths}
    for content in contents.values():
        # Drop the modification times, which for a zip member depend on the time zone.
        for notebook in content.get("notebooks", []):
            notebook.pop()
    return contents


def assert_marks_and_feedback_are_kept(run):
    marks, comments = {}, {}
    with Gradebook(f"sqlite:///{run.course}/gradebook.db") as gradebook:
        for notebook in gradebook.notebook_submissions("hw1", "hw1"):
            student = notebook.student.id
            marks |= {(student, row.name): row.manual_score for row in notebook.grades}
            comments |= {(student, row.name): row.manual_comment for row in notebook.comments}
    assert {key: mark for key, mark in marks.items() if mark is not None} == EXPECTED_MANUAL_MARKS
    assert {key: comment for key, comment in comments.items() if comment} == EXPECTED_COMMENTS
    assert {student: run.rows[student]["note"] for student in EXPECTED_NOTES} == EXPECTED_NOTES
    for (student, _), comment in EXPECTED_COMMENTS.items():
        assert comment in run.read_feedback(student)
    page = run.read_feedback("student-e")
    for text in ["<h3>Signs</h3>", "Only some of the checks", "IndexError", "data:image/png"]:
        assert text in page


def test_rerun_reuses_stored_results(course, downloads):
    # The first run regrades, because the scoring code has changed.
    run_grade_command(course, downloads / "batch-2.zip")
    work_files = read_work_files(course)

    run = run_grade_command(course, downloads / "batch-2.zip")

    assert get_rows(run) == EXPECTED_ROWS
    assert read_upload_lines(course) == EXPECTED_UPLOAD_LINES
    assert_marks_and_feedback_are_kept(run)
    assert "Grading" not in run.stderr
    assert read_work_files(course) == work_files


def test_regrade_from_stored_copies_keeps_marks(course, downloads):
    """Another timeout invalidates every result, and the first batch must not undo the second."""
    run = run_grade_command(course, downloads / "batch-1.zip", "--timeout", 59)

    assert "6/6" in run.stderr
    assert get_rows(run) == EXPECTED_ROWS
    assert read_upload_lines(course) == EXPECTED_UPLOAD_LINES
    assert_marks_and_feedback_are_kept(run)


def test_further_batch_adds_to_stored_course(course, tmp_path):
    write_file(
        tmp_path / "batch-3/bstudent_102_907_hw1.ipynb", make_submission(essay="Costs rise.")
    )
    write_file(tmp_path / "batch-3/gstudent_107_908_hw1.ipynb", make_submission())

    run = run_grade_command(course, tmp_path / "batch-3")

    expected_rows = EXPECTED_ROWS | {
        "student-b": ["9.5", "graded", "2", "1", "1", "3", "1", "1.5"],
        "student-g": ["8", "graded", "2", "1", "1", "3", "1", "0"],
    }
    del expected_rows["G, Student_107"]
    assert get_rows(run) == expected_rows
    scores = [line[-1] for line in read_upload_lines(course)[2:]]
    assert scores == ["20", "19", "16", "14", "16", "16"]
    assert "Name the costs." in run.read_feedback("student-b")
    assert "Well argued." in run.read_feedback("student-a")
