"""Grading of every scenario in `support.grading_scenarios`, in each layout of download."""

import zipfile

import pytest

from support.grading_course import (
    SECRET_STRINGS,
    make_course,
    run_grade_command,
    serialize_notebook,
    write_file,
)
from support.grading_scenarios import SCENARIOS

CELL_TIMEOUT = "2"
IGNORED_FILES = [
    "__MACOSX/._hw1.ipynb",
    ".DS_Store",
    "correct/.ipynb_checkpoints/hw1-checkpoint.ipynb",
]
# Layout -> the patterns for the path of a student's file and for the expected student id.
LAYOUTS = {
    "directories": ("{name}/{filename}", "{name}"),
    "files.zip": ("Homework 1/{name}.{extension}", "{name}"),
    "submitted": ("{name}/hw1/{filename}", "{name}"),
    "canvas.zip": ("{name}_{number}_9{number}_{filename}", "{name}_{number}"),
    "moodle.zip": (
        "Zoë {name}, Jr_{number}_assignsubmission_file/{filename}",
        "Zoë {name}, Jr_{number}",
    ),
}
# An unconfined kernel takes a second to start, so only the scenarios that may differ there run.
UNCONFINED_SCENARIOS = [
    "correct",
    "wrong",
    "untagged",
    "asks-for-input",
    "patches-numpy",
    "shell-commands",
    "answer-swallows-interrupt",
    "answer-kills-kernel",
    "answer-exhausts-memory",
]


def write_download(path, layout, scenario_names):
    """Write a download with one student for each scenario, and return their ids by scenario."""
    files, student_ids = dict.fromkeys(IGNORED_FILES, b"\0"), {}
    for number, name in enumerate(scenario_names, start=100):
        filename, content = SCENARIOS[name].filename, SCENARIOS[name].content
        fields = {"name": name, "number": number, "filename": filename}
        fields["extension"] = filename.rpartition(".")[2]
        relative_path, student_ids[name] = (pattern.format(**fields) for pattern in LAYOUTS[layout])
        files[relative_path] = serialize_notebook(content) if isinstance(content, list) else content
    if layout.endswith(".zip"):
        with zipfile.ZipFile(path, "w") as archive:
            for relative_path, content in files.items():
                archive.writestr(relative_path, content)
    else:
        for relative_path, content in files.items():
            write_file(path / relative_path, content)
    return student_ids


def snapshot_files(root):
    paths = [root] if root.is_file() else root.rglob("*")
    return {path: (path.is_file() and path.read_bytes(), path.stat().st_mtime) for path in paths}


def find_unexpected_rows(graded, student_ids):
    """Return the rows of the grade sheet that differ from their scenario's expectation."""
    rows, unexpected_rows = graded.rows, {}
    assert set(rows) == set(student_ids.values())
    for name, student_id in student_ids.items():
        scenario, row = SCENARIOS[name], rows[student_id]
        if scenario.expected_points is None:
            is_expected = (row["score"], row["status"], row["double"]) == ("", "not graded", "")
        else:
            is_expected = (
                graded.get_points(student_id) == scenario.expected_points
                and float(row["score"]) == sum(scenario.expected_points.values())
                and row["status"] == ("awaiting marking" if scenario.has_essay else "graded")
            )
        if not (is_expected and scenario.expected_note in row["note"] and row["max_score"] == "10"):
            unexpected_rows[name] = list(row.values())
    return unexpected_rows


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_scenario_gets_expected_grade(tmp_path, layout):
    course = make_course(tmp_path / "Économie 101" / "the course")
    # A top-level PDF cannot be distinguished from the instructor's own files.
    names = [name for name in SCENARIOS if (layout, name) != ("files.zip", "not-a-notebook")]
    student_ids = write_download(tmp_path / layout, layout, names)
    original_files = snapshot_files(tmp_path / layout)

    graded = run_grade_command(course, tmp_path / layout, "--timeout", CELL_TIMEOUT)

    assert find_unexpected_rows(graded, student_ids) == {}
    assert snapshot_files(tmp_path / layout) == original_files
    for student_id in student_ids.values():
        page = graded.read_feedback(student_id)
        assert [secret for secret in SECRET_STRINGS if secret in page] == []
    autograded_paths = (course / "autograded").rglob("*.ipynb")
    assert max(path.stat().st_size for path in autograded_paths) < 100_000


def test_unconfined_kernels_give_same_grades(tmp_path):
    student_ids = write_download(tmp_path / "in", "directories", UNCONFINED_SCENARIOS)
    course = make_course(tmp_path / "course")
    graded = run_grade_command(course, tmp_path / "in", "--timeout", CELL_TIMEOUT, "--unconfined")
    assert find_unexpected_rows(graded, student_ids) == {}
