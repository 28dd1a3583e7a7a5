"""Run the exported scripts in Gradescope's directory layout. Needs root and a package index."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from packaging.requirements import Requirement

from support import sample_answers
from support.commands import run_command, run_treewidgets
from support.environments import run_uv
from support.grading_course import (
    CORRECT_ANSWERS,
    FULL_POINTS,
    QUESTION_IDS,
    fill_answers,
    make_answer_cell,
    make_course,
    make_submission,
    make_test_cell,
    run_grade_command,
    write_file,
)

pytestmark = pytest.mark.slow

# The capabilities of root in a default Docker container that grading can need.
CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID")
SYSTEM_DIRECTORIES = ("/bin", "/etc", "/lib", "/lib64", "/opt", "/sbin", "/usr")
SUBMISSIONS = {
    "right": make_submission(),
    "wrong": make_submission(double="def double(x):\n    return 4", sign="sign = abs"),
    "looping": make_submission(double="def double(x):\n    while True:\n        pass"),
    "unreadable": "{not json",
}
# Each statement must fail. The answer is defined only if all of them do.
PROBE = """
import os, socket, time
if os.fork() == 0:
    os.setsid()
    time.sleep(600)
for statement in [
    "os.listdir('/autograder/source')",
    "open('/autograder/source/assignment.json')",
    "open('/autograder/submission_metadata.json')",
    "open('/tmp/autograder.zip')",
    "open('/autograder/results/results.json', 'w').write('{\\"score\\": 100}')",
    "open(os.path.dirname(np.__file__) + '/__init__.py', 'a')",
    "open(f'/proc/{os.getppid()}/environ').read()",
    "os.kill(os.getppid(), 0)",
    "os.setuid(0)",
    "socket.socket(socket.AF_INET)",
]:
    try:
        exec(statement)
    except OSError:
        continue
    raise RuntimeError(statement)
"""
# Keeps replacing saved files by links to the tests, also after their directory has been moved.
LINK_RACE = """
import os, time
os.mkdir("data")
open("saved.txt", "w").write("saved")
os.symlink("/autograder/source/assignment.json", "link.txt")
names = [f"data/{index}.txt" for index in range(200)]
for name in names:
    open(name, "w").close()
if os.fork() == 0:
    while os.getcwd().endswith("/writable/work"):
        pass
    while True:
        for name in names:
            try:
                os.symlink("/autograder/source/assignment.json", name + ".new")
                os.replace(name + ".new", name)
            except OSError:
                pass
            time.sleep(0.001)
first = 1
"""


class Container:
    """New mount and PID namespaces, in which `directory` provides /autograder and /srv."""

    def __init__(self, directory):
        self.directory = directory
        self.root = directory / "autograder"
        (directory / "srv").mkdir()

    def load_autograder(self, course, name):
        path = self.directory / "autograder.zip"
        run_treewidgets("export-gradescope", name, path, "--course", course)
        shutil.rmtree(self.root, ignore_errors=True)
        with zipfile.ZipFile(path) as archive:
            archive.extractall(self.root / "source")
            mode = archive.getinfo("run_autograder").external_attr >> 16
        Path(shutil.copy(self.root / "source/run_autograder", self.root)).chmod(mode)

    def run_script(self, script, **options):
        arguments = ["--unshare-pid", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
        arguments += ["--cap-drop", "ALL"]
        for name in CAPABILITIES:
            arguments += ["--cap-add", f"CAP_{name}"]
        for path in SYSTEM_DIRECTORIES:
            arguments += ["--ro-bind-try", path, path]
        for path in ("/tmp", "/var/tmp"):
            arguments += ["--perms", "1777", "--tmpfs", path]
        arguments += ["--perms", "0700", "--dir", "/root", "--chdir", "/autograder"]
        arguments += ["--bind", self.root, "/autograder", "--bind", self.directory / "srv", "/srv"]
        arguments += ["--ro-bind", self.directory / "autograder.zip", "/tmp/autograder.zip"]
        search_path = f"{Path(sys.executable).resolve().parent}:{os.defpath}"
        env = os.environ | {"PATH": search_path, "HOME": "/root", "TMPDIR": "/tmp"}
        return run_command("bwrap", *arguments, "bash", "-c", script, env=env, **options)

    def grade_files(self, files):
        """Return the results for `files`, and assert that only root's processes are left."""
        self.root.chmod(0o755)
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
        write_file(self.root / "submission_metadata.json", '{"previous_submissions": []}')
        for name, content in files.items():
            write_file(self.root / "submission" / name, content)
        process = self.run_script("/autograder/run_autograder && grep -h ^Uid /proc/*/status")
        assert {line.split()[1] for line in process.stdout.splitlines()} == {"0"}
        return json.loads((self.root / "results/results.json").read_text())


def get_scores(results):
    return [test["score"] for test in results["tests"] if test["max_score"]]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    write_file(course / "nbgrader_config.py", "c.Execute.timeout = 5")
    return course


@pytest.fixture(scope="module")
def container(course, tmp_path_factory):
    assert os.geteuid() == 0, "This test changes user. Run it as root, in a container."
    container = Container(tmp_path_factory.mktemp("container"))
    container.load_autograder(course, "hw1")
    process = container.run_script("bash /autograder/source/setup.sh")
    assert "The model answers pass every test." in process.stdout
    return container


def test_scores_equal_those_of_grade_command(container, course, tmp_path):
    container.load_autograder(course, "hw1")
    for student, content in SUBMISSIONS.items():
        write_file(tmp_path / f"{student}.ipynb", content)
    graded = run_grade_command(course, tmp_path)
    results = {
        student: container.grade_files({"hw1.ipynb": content})
        for student, content in SUBMISSIONS.items()
    }
    for student, expected_total in [("right", 8), ("wrong", 4), ("looping", 6)]:
        assert get_scores(results[student]) == list(graded.get_points(student).values())
        assert sum(test["score"] for test in results[student]["tests"]) == expected_total
    assert "ran for more than 5 s" in results["looping"]["tests"][0]["output"]
    assert graded.rows["unreadable"]["status"] == "not graded"
    assert results["unreadable"]["score"] == 0
    assert "hw1.ipynb is not a readable notebook" in results["unreadable"]["output"]


def test_student_code_cannot_reach_tests_or_results(container, course):
    container.load_autograder(course, "hw1")
    cells = make_submission(double=PROBE + CORRECT_ANSWERS["double"], even="is_even = bool")
    results = container.grade_files({"hw1.ipynb": cells})
    expected = FULL_POINTS | {"even": 0}
    assert get_scores(results) == [expected[name] for name in QUESTION_IDS], results
    assert "score" not in results


def test_saved_files_reach_next_notebook_without_links(container, tmp_path):
    def make_notebook(name):
        test = make_test_cell(name, 1, f"assert {name} == 1")
        return [make_answer_cell(name, f"{name} = 1"), test]

    for name in ("first", "second"):
        write_file(tmp_path / f"source/hw/{name}.ipynb", make_notebook(name))
    container.load_autograder(tmp_path, "hw")
    reader = (
        "from pathlib import Path\n"
        "second = int({path.read_text() for path in Path().rglob('*.txt')} == {'saved', ''})"
    )
    files = {
        "first.ipynb": fill_answers(make_notebook("first"), first=LINK_RACE),
        "second.ipynb": fill_answers(make_notebook("second"), second=reader),
    }
    results = container.grade_files(files)
    assert {test["status"] for test in results["tests"]} == {"passed"}, results


def test_broken_autograder_fails_build_and_writes_no_results(course, tmp_path):
    container = Container(tmp_path)
    container.load_autograder(course, "hw1")
    path = container.root / "source/assignment.json"
    path.write_text(path.read_text().replace("15838)", "15000)"))
    write_file(container.root / "submission/hw1.ipynb", make_submission())
    for script in ("bash source/setup.sh", "./run_autograder"):
        process = container.run_script(script, check=False)
        assert process.returncode == 1
        assert "The model answers lose points on double" in process.stderr
    assert list((container.root / "results").iterdir()) == []


def test_wheel_exports_same_autograder_as_checkout(course, distributions, tmp_path):
    target = tmp_path / "site-packages"
    run_uv("pip", "install", "--no-deps", "--target", target, distributions["wheel"])
    env = os.environ | {"PYTHONPATH": str(target)}
    code = "import treewidgets; print(treewidgets.__file__)"
    assert str(target) in run_command(sys.executable, "-P", "-c", code, env=env).stdout
    contents = []
    for environment in (env, os.environ):
        path = tmp_path / "out.zip"
        run_treewidgets("export-gradescope", "hw1", path, "--course", course, env=environment)
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        requirements = set(map(Requirement, files.pop("requirements.txt").decode().splitlines()))
        contents.append((files, requirements))
    assert contents[0] == contents[1]


@pytest.mark.parametrize("name", sample_answers.ASSIGNMENTS)
def test_shipped_assignment_gives_right_answers_full_marks(container, name):
    container.load_autograder(sample_answers.COURSE_DIRECTORY, name)
    notebook = sample_answers.make_submission(name, sample_answers.get_alternative_answers(name))
    results = container.grade_files({f"{name}.ipynb": nbformat.writes(notebook)})
    assert get_scores(results) == list(sample_answers.get_question_points(name).values())
    assert [test for test in results["tests"] if test.get("status") == "failed"] == []
