"""Running the command again: later batches, resubmissions, source edits and interruptions."""

import contextlib
import os
import sqlite3
import subprocess

import psutil
import pytest
from nbgrader.api import Gradebook

from support.grading_course import (
    FULL_POINTS,
    GRADE_COMMAND,
    GradeCommandResult,
    fill_answers,
    grade_notebooks,
    make_answer_cell,
    make_cell,
    make_course,
    make_homework,
    make_markdown_cell,
    make_submission,
    make_test_cell,
    run_grade_command,
    set_manual_score,
    wait_until,
    write_file,
)
from support.grading_scenarios import (
    ESSAY,
    POINTS_WITHOUT_DOUBLE,
    WRONG_DOUBLE,
    insert_after,
    make_submission_running,
    remove_cells,
    replace_source,
)
from treewidgets.grading.pipeline import autograded


def get_autograded_mtime(course, student):
    return (course / "autograded" / student / "hw1/hw1.ipynb").stat().st_mtime_ns


def test_later_batch_grades_only_new_submissions(tmp_path):
    course = make_course(tmp_path / "course")
    for batch, students in [("first", "ab"), ("second", "bc")]:
        for student in students:
            write_file(tmp_path / batch / f"{student}.ipynb", make_submission())
    run_grade_command(course, tmp_path / "first")
    expected_mtime = get_autograded_mtime(course, "a"), get_autograded_mtime(course, "b")

    run = run_grade_command(course, tmp_path / "second")

    assert [run.get_points(student) for student in run.rows] == [FULL_POINTS] * 3
    assert (get_autograded_mtime(course, "a"), get_autograded_mtime(course, "b")) == expected_mtime
    assert "1/1" in run.stderr


def test_resubmission_keeps_marks_of_unchanged_answers(tmp_path):
    students = ["fixes", "rewrites", "loses", "corrupts"]
    first_versions = dict.fromkeys(students, make_submission(double=WRONG_DOUBLE, essay=ESSAY))
    course = grade_notebooks(tmp_path, first_versions).course
    for student in students:
        set_manual_score(course, student, "essay", 1.5, "Say <more>.")
        set_manual_score(course, student, "double", 0.5)
    run = grade_notebooks(tmp_path, {})
    assert {(row["score"], row["status"]) for row in run.rows.values()} == {("8", "graded")}
    assert "Say &lt;more&gt;." in run.read_feedback("fixes")

    run = grade_notebooks(
        tmp_path,
        {
            "fixes": make_submission(essay=ESSAY),
            "rewrites": make_submission(double=WRONG_DOUBLE, essay="Money."),
            "loses": remove_cells(first_versions["loses"], "sign-answer", "sign", "essay"),
            "corrupts": b"{",
        },
    )

    question_ids = ["double", "sign", "essay"]
    assert run.get_points("fixes", question_ids) == {"double": 2, "sign": 3, "essay": 1.5}
    assert run.get_points("rewrites", question_ids) == {"double": 0.5, "sign": 3, "essay": None}
    assert run.get_points("loses", question_ids) == {"double": 0.5, "sign": 0, "essay": 0}
    assert "changed after it was marked 1.5" in run.rows["rewrites"]["note"]
    assert "Say" not in run.read_feedback("rewrites")
    assert run.rows["corrupts"]["score"] == "8"
    assert "An earlier attempt counts" in run.rows["corrupts"]["note"]


def test_source_edit_regrades_every_batch_and_keeps_marks(tmp_path):
    weak_source = replace_source(make_homework(), "double", "assert double(2) == 4")
    course = grade_notebooks(
        tmp_path, {"ana": make_submission(double=WRONG_DOUBLE, essay=ESSAY)}, source=weak_source
    ).course
    set_manual_score(course, "ana", "essay", 2)
    (tmp_path / "in/ana.ipynb").unlink()

    corrected = insert_after(
        remove_cells(make_homework(), "even"),
        "sign",
        make_test_cell("more", 5, "assert sign(2) == 1"),
    )
    run = grade_notebooks(tmp_path, {"bo": make_submission()}, source=corrected)

    assert run.get_points("ana", ["double", "more", "essay"]) == {
        "double": 0,
        "more": 5,
        "essay": 2,
    }
    assert (run.rows["ana"]["score"], run.rows["ana"]["max_score"]) == ("12", "14")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        submission = gradebook.find_submission("hw1", "ana")
        assert (submission.score, submission.max_score) == (12, 14)


def test_older_download_does_not_replace_newer_attempt(tmp_path):
    course = make_course(tmp_path / "course")
    write_file(tmp_path / "new/diazana_LATE_7_902_hw1-1.ipynb", make_submission())
    write_file(tmp_path / "old/diazana_7_901_hw1.ipynb", make_submission(double=WRONG_DOUBLE))
    run_grade_command(course, tmp_path / "new")
    run = run_grade_command(course, tmp_path / "old")
    assert run.get_points("diazana_7") == FULL_POINTS
    assert run.rows["diazana_7"]["note"] == "Submitted late."


def test_unseeded_random_numbers_are_reproducible(tmp_path):
    expressions = [
        "random.random()",
        "random.Random().random()",
        "np.random.rand()",
        "np.random.default_rng().random()",
        "np.random.RandomState().rand()",
        "hash('text') % 997 / 997",
    ]
    source = [make_answer_cell("draw", "import random\nimport numpy as np")]
    source += [
        make_test_cell(f"draw{index}", 1, expression)
        for index, expression in enumerate(expressions)
    ]
    source += [make_test_cell("differ", 1, f"assert {expressions[3]} != {expressions[3]}")]
    cells = fill_answers([dict(cell) for cell in source], draw=source[0]["source"])
    confined = grade_notebooks(tmp_path / "1", {"a": cells, "b": cells}, source=source).rows
    unconfined = grade_notebooks(tmp_path / "2", {"a": cells}, "--unconfined", source=source).rows
    assert confined["b"] | {"student": "a"} == confined["a"] == unconfined["a"]
    assert 1 < float(confined["a"]["score"]) < 7 and confined["a"]["differ"] == "1"


def has_exited(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["confined", "unconfined"])
def test_killed_run_cleans_up_and_resumes(tmp_path, options):
    course, temp_directory = (
        make_course(tmp_path / "course"),
        tmp_path / ("a long name " * 10).strip(),
    )
    temp_directory.mkdir()
    write_file(tmp_path / "in/a.ipynb", make_submission())
    blocking_code = "import subprocess\nchild = subprocess.Popen(['sleep', '600'])\n"
    blocking_code += "open('started', 'w')\nchild.wait()"
    write_file(tmp_path / "in/b.ipynb", make_submission_running(blocking_code))
    command_arguments = [
        *GRADE_COMMAND,
        "hw1",
        tmp_path / "in",
        "--course",
        course,
        "--jobs",
        "1",
        *options,
    ]
    command = psutil.Popen(command_arguments, env=os.environ | {"TMPDIR": str(temp_directory)})
    try:
        wait_until(lambda: any("started" in files for _, _, files in os.walk(temp_directory)))
        descendants = command.children(recursive=True)
    finally:
        command.kill()
        command.wait()

    assert len(descendants) == 3
    wait_until(lambda: all(map(has_exited, descendants)), timeout=30)
    assert list(temp_directory.iterdir()) == []
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    expected_mtime = get_autograded_mtime(course, "a")
    write_file(tmp_path / "in/b.ipynb", make_submission(double=WRONG_DOUBLE))
    run = run_grade_command(course, tmp_path / "in", *options)
    assert [run.get_points("a"), run.get_points("b")] == [FULL_POINTS, POINTS_WITHOUT_DOUBLE]
    assert get_autograded_mtime(course, "a") == expected_mtime


def test_interrupt_between_writes_causes_regrade(tmp_path, monkeypatch):
    """The first version is submitted again after the second was only partly saved."""
    course = grade_notebooks(tmp_path, {"ana": make_submission()}).course

    def raise_interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(autograded, "save_notebook", raise_interrupt)
        run = grade_notebooks(tmp_path, {"ana": make_submission(double=WRONG_DOUBLE)})
        assert run.exit_code != 0
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        assert gradebook.find_submission("hw1", "ana").score == 6
    assert grade_notebooks(tmp_path, {"ana": make_submission()}).get_points("ana") == FULL_POINTS


def test_concurrent_runs_are_serialized(tmp_path):
    course = make_course(tmp_path / "course")
    processes = []
    for batch in "xy":
        for student in range(3):
            write_file(tmp_path / batch / f"{batch}{student}.ipynb", make_submission())
        processes.append(
            subprocess.Popen([*GRADE_COMMAND, "hw1", tmp_path / batch, "--course", course])
        )
    assert [process.wait() for process in processes] == [0, 0]
    run = GradeCommandResult(course, "hw1", 0, "", "")
    assert [run.get_points(student) for student in run.rows] == [FULL_POINTS] * 6


def test_student_data_is_ignored_by_git(tmp_path):
    course = make_course(tmp_path)
    write_file(course / ".gitignore", "*.bak")
    write_file(course / "week 1/ana.ipynb", make_submission())
    subprocess.run(["git", "init", "-q"], cwd=course, check=True)
    assert run_grade_command(course, course / "week 1").get_points("ana") == FULL_POINTS
    git_command = ["git", "ls-files", "--others", "--exclude-standard"]
    untracked_files = subprocess.run(
        git_command, cwd=course, capture_output=True, text=True
    ).stdout.split()
    assert untracked_files == [".gitignore", "source/hw1/hw1.ipynb", "source/hw2/hw2.ipynb"]
    assert (course / ".gitignore").read_text().startswith("*.bak\n")


def test_cpu_contention_does_not_cause_timeout(tmp_path):
    """The cell takes four times as long, because it shares its core with three busy processes."""
    spin_code = (
        "import time\nstart = time.thread_time()\nwhile time.thread_time() < start + 0.7: pass"
    )
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    fork_code = (
        "import os\nfor _ in range(3):\n    if not os.fork():\n        BUSY\n        os._exit(0)"
    )
    try:
        fork_code = fork_code.replace("BUSY", f"exec({spin_code!r})")
        cells = make_submission(total=f"{fork_code}\n{spin_code}\nresult = sum(prices)")
        run = grade_notebooks(tmp_path, {"ana": cells}, "--timeout", "2")
    finally:
        os.sched_setaffinity(0, cores)
    assert run.get_points("ana") == FULL_POINTS and run.rows["ana"]["note"] == ""


def test_installing_missing_package_regrades_student(tmp_path, monkeypatch):
    notebooks = {"ana": make_submission(double="from twice import double"), "bo": make_submission()}
    run = grade_notebooks(tmp_path, notebooks)
    assert run.rows["ana"]["note"] == "The code imports twice, which is not installed."
    package_directory = write_file(
        tmp_path / "site-packages/twice.py", "double = lambda x: 2 * x"
    ).parent
    monkeypatch.syspath_prepend(package_directory)
    monkeypatch.setenv("PYTHONPATH", str(package_directory))
    run = grade_notebooks(tmp_path, {})
    assert run.get_points("ana") == FULL_POINTS and "1/1" in run.stderr


def test_rewording_task_keeps_its_marks(tmp_path):
    def make_source_with_task(text):
        return [
            *make_homework(),
            make_cell(text, "task", "markdown", task=True, locked=True, points=3),
        ]

    original_source = make_source_with_task(
        "Discuss, at whatever length you see fit, why prices rise."
    )
    notebooks = {"ana": [*make_submission(), original_source[-1], make_markdown_cell(ESSAY)]}
    set_manual_score(
        grade_notebooks(tmp_path, notebooks, source=original_source).course, "ana", "task", 2.5
    )
    run = grade_notebooks(tmp_path, {}, source=make_source_with_task("Why do prices rise?"))
    assert run.get_points("ana", ["task"]) == {"task": 2.5}


def test_cell_that_breaks_kernel_does_not_block_grading(tmp_path):
    notebooks = {
        "ana": insert_after(make_submission(), "sign", "import sys\nsys.settrace = None"),
        "bo": make_submission(),
    }
    run = grade_notebooks(tmp_path, notebooks)
    assert run.get_points("ana") == run.get_points("bo") == FULL_POINTS
