"""The zip of `treewidgets export-gradescope`, and the results that its grading code reports."""

import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version

import pytest

from support.commands import read_files, run_command
from support.grading_course import (
    FULL_POINTS,
    SECRET_STRINGS,
    make_course,
    make_homework,
    make_setup_cell,
    make_submission,
    make_test_cell,
    wrap_hidden_tests,
    write_file,
)
from treewidgets import cli
from treewidgets.grading.errors import GradingError
from treewidgets.grading.gradescope.runs import grade_submission
from treewidgets.grading.gradescope.snapshot import load_snapshot

CONFIGURATION = 'c.Execute.timeout = 45\nc.CourseDirectory.db_url = "sqlite:///private-url"\n'
# Passes the released check of `double`, and fails its hidden test.
HARD_CODED_ANSWER = "def double(x):\n    assert x == 2, x\n    return 4"


def run_in_thread(function, *arguments):
    """Use another thread, because Playwright leaves an event loop running in the main one."""
    return ThreadPoolExecutor(1).submit(function, *arguments).result()


def export_autograder(course, path):
    return run_in_thread(cli.main, ["export-gradescope", "hw1", str(path), "--course", str(course)])


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    directory = tmp_path_factory.mktemp("gradescope")
    hidden_test = make_test_cell("hidden", 0.5, wrap_hidden_tests("assert is_even(0)"))
    cells = [*make_homework(), make_setup_cell("import helpers", "helpers"), hidden_test]
    course = make_course(directory / "course", cells)
    write_file(course / "nbgrader_config.py", CONFIGURATION)
    write_file(course / "source/hw1/helpers.py", "import iniconfig")
    write_file(course / "submitted/student/hw1/hw1.ipynb", "private-submission")
    assert export_autograder(course, directory / "out.zip") == 0
    with zipfile.ZipFile(directory / "out.zip") as archive:
        yield archive


@pytest.fixture(scope="module")
def source_directory(archive, tmp_path_factory):
    archive.extractall(directory := tmp_path_factory.mktemp("source"))
    return directory


@pytest.fixture(scope="module")
def snapshot(source_directory):
    return load_snapshot(source_directory)


def test_scripts_are_executable_at_root(archive, source_directory):
    for name in ("setup.sh", "run_autograder"):
        assert archive.getinfo(name).external_attr >> 16 == 0o100755
        assert archive.read(name).startswith(b"#!")
        run_command("bash", "-n", source_directory / name)


def test_zip_has_nothing_else_of_course(source_directory, snapshot):
    files = read_files(source_directory)
    assert {name for name in files if not name.startswith("package/treewidgets/")} == {
        *("setup.sh", "run_autograder", "assignment.json", "files/helpers.py"),
        *("python-version.txt", "requirements.txt", "constraints.txt"),
    }
    assert [name for name in files if name.endswith((".ipynb", ".pyc"))] == []
    for text in (b"private-url", b"private-submission", b"halve(x)"):
        assert text not in b"".join(files.values())
    assert snapshot.timeout == 45


def test_package_in_zip_finds_its_data_sets(source_directory):
    code = "from treewidgets.bundle import DATA_DIRECTORY; print(*DATA_DIRECTORY.glob('boston*'))"
    directory = source_directory / "package"
    output = run_command(sys.executable, "-B", "-c", code, cwd=directory).stdout
    assert output.strip() == str(directory / "treewidgets/bundled/data/boston.csv")


def test_requirements_are_pinned_to_environment(archive):
    requirements, constraints = (
        archive.read(name).decode() for name in ("requirements.txt", "constraints.txt")
    )
    assert "iniconfig" in requirements.splitlines()
    for name in ("iniconfig", "numpy", "nbgrader", "traitlets"):
        assert f"{name}=={version(name)}" in constraints.splitlines()
    assert "treewidgets" not in requirements + constraints
    assert "://" not in requirements + constraints + archive.read("setup.sh").decode()


def test_failing_model_answer_keeps_earlier_zip(tmp_path, capsys):
    course = make_course(tmp_path, [*make_homework(), make_test_cell("broken", 1, "assert False")])
    path = write_file(tmp_path / "out.zip", "earlier")
    assert export_autograder(course, path) == 1
    assert "lose points on broken" in capsys.readouterr().err
    assert path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("source/hw2/out.zip", "given to students"),
        ("release/hw1/out.zip", "given to students"),
        ("gradebook.db", "a .zip file"),
    ],
)
def test_unsafe_output_path_is_refused(tmp_path, capsys, name, expected_message):
    assert export_autograder(make_course(tmp_path), tmp_path / name) == 1
    assert expected_message in capsys.readouterr().err
    assert not (tmp_path / name).exists()


def test_visible_results_do_not_depend_on_hidden_tests(snapshot, tmp_path):
    cells = make_submission(double=HARD_CODED_ANSWER, sign="def sign(x):\n    return 1")
    write_file(tmp_path / "project/hw1 (1).ipynb", cells)
    results = run_in_thread(grade_submission, snapshot, tmp_path, None)

    assert "score" not in results
    assert {results[key] for key in results if key.endswith("_format")} == {"text"}
    assert "Graded by hand, and not by the autograder: In words (essay)." in results["output"]
    visible = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert [(test["name"], test["status"], test["score"]) for test in visible] == [
        ("Released check: Doubling", "passed", 0),
        ("Released check: The total", "passed", 0),
        ("Released check: The dearest", "passed", 0),
        ("Released check: Signs", "failed", 0),
        ("Released check: Parity", "passed", 0),
    ]
    scored = [test for test in results["tests"] if test["max_score"]]
    assert {test["visibility"] for test in scored} == {"after_published"}
    assert [(test["name"], test["score"], test["max_score"]) for test in scored] == [
        ("Doubling", 0, 2),
        ("The total", 1, 1),
        ("The dearest", 1, 1),
        ("Signs", 1, 3),
        ("Parity", 1, 1),
        ("In words (hidden)", 0.5, 0.5),
    ]
    assert scored[0]["output"] == "Your code raised AssertionError.\nassert x == 2, x"
    assert [text for text in SECRET_STRINGS if text in str(results)] == []


def test_submission_is_scored_after_released_checks_time_out(snapshot, tmp_path):
    write_file(tmp_path / "hw1.ipynb", make_submission())
    results = run_in_thread(grade_submission, snapshot, tmp_path, None, 0)
    assert "took too long" in results["output"]
    assert sum(test["score"] for test in results["tests"]) == sum(FULL_POINTS.values()) + 0.5


def test_link_and_checkpoint_are_not_graded(snapshot, tmp_path):
    checkpoint = write_file(tmp_path / ".ipynb_checkpoints/hw1.ipynb", make_submission())
    (tmp_path / "hw1.ipynb").symlink_to(checkpoint)
    results = grade_submission(snapshot, tmp_path, None)
    assert results["score"] == 0
    assert "has no notebook" in results["output"]


def test_failing_model_answer_gives_no_results(snapshot, tmp_path):
    write_file(tmp_path / "submission/hw1.ipynb", make_submission())
    broken_module = write_file(tmp_path / "helpers.py", "import os\nos._exit(1)")
    [template] = snapshot.assignment.templates
    *slots, test = template.slots
    slots.append(replace(test, reference_source="import helpers"))
    assignment = replace(
        snapshot.assignment,
        templates=[replace(template, slots=slots)],
        files={"helpers.py": broken_module},
    )
    with pytest.raises(GradingError, match="lose points on hidden"):
        run_in_thread(
            grade_submission,
            replace(snapshot, assignment=assignment),
            tmp_path / "submission",
            None,
        )
