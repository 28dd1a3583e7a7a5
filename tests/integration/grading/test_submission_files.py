"""Which of the downloaded files the command grades, and which downloads it refuses."""

import os
import zipfile

import pytest

from support.grading_course import (
    FULL_POINTS,
    make_cell,
    make_course,
    make_homework,
    make_submission,
    release_cells,
    run_grade_command,
    serialize_notebook,
    write_file,
)
from support.grading_inputs import write_zip
from support.grading_scenarios import POINTS_WITHOUT_DOUBLE, WRONG_DOUBLE
from treewidgets.grading import limits


def test_latest_complete_attempt_is_graded(tmp_path):
    files = {
        "canvas_1_99_hw1.ipynb": make_submission(double=WRONG_DOUBLE),
        "canvas_1_100_hw1.ipynb": make_submission(),
        "canvas_1_101_scratch.ipynb": [make_cell(WRONG_DOUBLE)],
        "canvas_1_102_spare.ipynb": [*release_cells(make_homework()), make_cell("print(prices)")],
        "copies/hw1.ipynb": make_submission(double=WRONG_DOUBLE),
        "copies/hw1 (10).ipynb": make_submission(),
        "copies/hw1 (9).ipynb": make_submission(double=WRONG_DOUBLE),
        "dated/hw1.ipynb": make_submission(),
        "dated/hw1-Copy1.ipynb": make_submission(double=WRONG_DOUBLE),
        "spare/done.ipynb": make_submission(double=WRONG_DOUBLE),
        "spare/hw1.ipynb": release_cells(make_homework()),
        "spare/truncated.ipynb": "{",
    }
    for name, content in files.items():
        write_file(tmp_path / "in" / name, content)
    for name in files:
        os.utime(tmp_path / "in" / name, (0, 1e9 - 3600 * ("Copy" in name)))
    course = make_course(tmp_path / "course")
    (tmp_path / "in/link").mkdir()
    (tmp_path / "in/link/hw1.ipynb").symlink_to(course / "source/hw1/hw1.ipynb")

    run = run_grade_command(course, tmp_path / "in")

    for student in ("canvas_1", "copies", "dated"):
        assert run.get_points(student) == FULL_POINTS
    assert run.get_points("spare") == POINTS_WITHOUT_DOUBLE
    assert run.rows["copies"]["note"] == "Of 3 attempts, hw1 (10).ipynb was graded."
    assert run.rows["link"]["score"] == ""
    assert run.rows["link"]["note"] == "hw1.ipynb is a link, not a file."


def run_refused_command(tmp_path, submissions):
    """Assert that the command fails without writing anything, and return its message."""
    run = run_grade_command(make_course(tmp_path / "course"), submissions)
    assert run.exit_code == 1
    assert [path.name for path in run.course.iterdir()] == ["source"]
    return run.stderr


@pytest.mark.parametrize("name", ["../x.ipynb", "ana/../../x", "/x.ipynb", "..\\x", "C:\\x.ipynb"])
def test_zip_entry_outside_archive_is_refused(tmp_path, name):
    message = run_refused_command(
        tmp_path, write_zip(tmp_path / "in.zip", {"ana.ipynb": make_submission(), name: ""})
    )
    assert repr(name) in message and "points outside" in message


def test_submission_count_over_limit_is_refused(tmp_path):
    files = {f"{index}.ipynb": "" for index in range(limits.MAX_SUBMISSIONS + 1)}
    assert "2,001 submissions" in run_refused_command(
        tmp_path, write_zip(tmp_path / "in.zip", files)
    )


def test_unpacked_size_over_limit_is_refused_before_reading(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("ana/data.csv", "")
        archive.filelist[0].file_size = limits.MAX_UNPACKED_BYTES + 1
    message = run_refused_command(tmp_path, tmp_path / "in.zip")
    assert "4 GB" in message and "ana/data.csv" in message


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.zip", "absent.zip does not exist"),
        ("in/a.txt", "is not a directory"),
        ("in", "no submissions"),
    ],
)
def test_invalid_submissions_path_is_refused(tmp_path, name, message):
    write_file(tmp_path / "in/a.txt", "text")
    assert message in run_refused_command(tmp_path, tmp_path / name)


def test_oversized_or_corrupt_notebook_fails_only_its_student(tmp_path):
    path = tmp_path / "in.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for student in ("huge", "damaged", "Zoe"):
            archive.writestr(f"{student}/hw1.ipynb", serialize_notebook(make_submission()))
        archive.filelist[0].file_size = limits.MAX_NOTEBOOK_BYTES + 1
        archive.filelist[1].CRC = 0
    # A UTF-8 name without the UTF-8 flag, as macOS writes it.
    path.write_bytes(path.read_bytes().replace(b"Zoe/", "Zë/".encode()))
    rows = run_grade_command(make_course(tmp_path / "course"), path).rows
    assert {student: row["score"] for student, row in rows.items()} == {
        "damaged": "",
        "huge": "",
        "Zë": "8",
    }
    assert rows["huge"]["note"] == "hw1.ipynb is refused: it is larger than the limit of 50 MB."
