"""Manual marks belong to the answer that they were given for, and the late policy applies."""

import contextlib
import shutil
import sqlite3
from datetime import timedelta

import pytest
from nbgrader.api import Gradebook

from support.grading_course import (
    grade_notebooks,
    make_course,
    make_homework,
    make_submission,
    run_grade_command,
    set_manual_score,
    write_file,
)
from support.grading_scenarios import ESSAY, remove_cells
from treewidgets.grading.course.assignment import load_assignment
from treewidgets.grading.course.gradebook import open_gradebook
from treewidgets.grading.course.settings import Course
from treewidgets.grading.pipeline import autograded

# The plugin in nbgrader's documentation deducts a point for each hour.
HOURLY_PLUGIN = """
from nbgrader.plugins import BasePlugin

class SubMarks(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return round(total_seconds_late / 3600, 0)
"""


def connect_gradebook(course):
    return Gradebook(f"sqlite:///{course}/gradebook.db")


def read_essay_mark(course, student="ana"):
    with connect_gradebook(course) as gradebook:
        grade = gradebook.find_grade("essay", "hw1", "hw1", student)
        comment = gradebook.find_comment("essay", "hw1", "hw1", student)
        return grade.manual_score, comment.manual_comment


@pytest.fixture(scope="module")
def marked_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("marked")
    course = grade_notebooks(directory, {"ana": make_submission(essay=ESSAY)}).course
    set_manual_score(course, "ana", "essay", 1.5, "Cite the data.")
    return directory


@pytest.fixture
def course(marked_directory, tmp_path):
    """A course in `tmp_path` in which ana has 8 automatic points and a marked essay."""
    shutil.copytree(marked_directory, tmp_path, dirs_exist_ok=True)
    return tmp_path / "course"


def test_each_answer_gets_its_own_mark_back(course, tmp_path, monkeypatch):
    run = grade_notebooks(tmp_path, {"ana": make_submission(essay="Money.")})
    assert read_essay_mark(course) == (None, None)
    assert run.rows["ana"]["status"] == "awaiting marking"
    set_manual_score(course, "ana", "essay", 0.5, "Too short.")

    # Another cell differs from the first submission, and the first run is interrupted.
    first_essay = {"ana": make_submission(essay=ESSAY, even="is_even = lambda n: not n % 2")}

    def raise_interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(autograded, "save_notebook", raise_interrupt)
        assert grade_notebooks(tmp_path, first_essay).exit_code != 0
    run = grade_notebooks(tmp_path, {})
    assert read_essay_mark(course) == (1.5, "Cite the data.")
    assert run.rows["ana"]["score"] == "9.5" and "changed" not in run.rows["ana"]["note"]

    grade_notebooks(tmp_path, {"ana": make_submission(essay="Money.", total="result = 8")})
    assert read_essay_mark(course) == (0.5, "Too short.")


@pytest.mark.slow
def test_mark_returns_with_removed_student(course, tmp_path):
    bo_path = write_file(tmp_path / "bo.ipynb", make_submission())
    assert "ana" not in run_grade_command(course, bo_path, "--remove", "ana").rows
    assert not (course / "submitted/ana").exists()

    assert run_grade_command(course, bo_path, "--restore", "ana").rows["ana"]["score"] == "9.5"
    assert read_essay_mark(course) == (1.5, "Cite the data.")


def test_mark_returns_with_removed_question(course, tmp_path):
    run = grade_notebooks(tmp_path, {}, source=remove_cells(make_homework(), "essay"))
    assert (run.rows["ana"]["score"], run.rows["ana"]["max_score"]) == ("8", "8")
    assert "not in the source do not count: hw1/essay" in run.stdout

    assert grade_notebooks(tmp_path, {}).rows["ana"]["score"] == "9.5"
    assert read_essay_mark(course) == (1.5, "Cite the data.")


def test_scores_return_with_notebook_that_was_renamed_and_never_regraded(course):
    source_path = course / "source/hw1/hw1.ipynb"
    for name in ("renamed.ipynb", "hw1.ipynb"):
        source_path = source_path.rename(source_path.with_name(name))
        settings = Course(course)
        with open_gradebook(settings, load_assignment(settings, "hw1")):
            pass
    with connect_gradebook(course) as gradebook:
        assert gradebook.find_submission("hw1", "ana").score == 9.5


def test_extra_credit_without_mark_counts_and_is_explained(course, tmp_path):
    with connect_gradebook(course) as gradebook:
        grade = gradebook.find_grade("essay", "hw1", "hw1", "ana")
        grade.manual_score, grade.extra_credit = None, 1
        gradebook.db.commit()
    row = grade_notebooks(tmp_path, {}).rows["ana"]
    assert (row["score"], row["status"]) == ("9", "awaiting marking")
    assert row["note"] == "essay has 1 in extra credit, but no mark yet."


def test_old_gradebook_names_upgrade_command(course, tmp_path):
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        database.execute("alter table student drop column lms_user_id")
    run = grade_notebooks(tmp_path, {})
    assert run.exit_code == 1 and "`nbgrader db upgrade`" in run.stderr


def test_late_policy_with_and_without_time_of_submission(tmp_path):
    course = make_course(tmp_path / "course")
    config_path = course / "nbgrader_config.py"
    write_file(course / "hourly.py", HOURLY_PLUGIN)
    write_file(config_path, "c.AssignLatePenalties.plugin_class = 'hourly.SubMarks'")
    write_file(course / "submitted/bo/hw1/hw1.ipynb", make_submission(total="result = 8"))
    write_file(course / "submitted/bo/hw1/timestamp.txt", "2030-01-01 14:00:00 UTC")
    write_file(tmp_path / "canvas/diazana_LATE_7_901_hw1.ipynb", make_submission())
    run_grade_command(course, course / "submitted")
    with connect_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment("hw1", duedate="2030-01-01 12:00:00 UTC")

    run = run_grade_command(course, tmp_path / "canvas")
    assert (run.rows["bo"]["score"], run.rows["diazana_7"]["score"]) == ("6", "8")
    assert "the policy needs the time" in run.rows["diazana_7"]["note"]
    assert "these students were late: diazana_7." in run.stdout
    with connect_gradebook(course) as gradebook:
        assert gradebook.find_submission("hw1", "bo").late_submission_penalty == 2

    write_file(config_path, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    run = run_grade_command(course, tmp_path / "canvas")
    assert (run.rows["bo"]["score"], run.rows["diazana_7"]["score"]) == ("0", "0")

    with connect_gradebook(course) as gradebook:
        for student in ("bo", "diazana_7"):
            gradebook.find_submission("hw1", student).extension = timedelta(days=1)
        gradebook.db.commit()
    run = run_grade_command(course, tmp_path / "canvas")
    assert (run.rows["bo"]["score"], run.rows["bo"]["note"]) == ("8", "")
    assert "the policy needs the time" in run.rows["diazana_7"]["note"]

    write_file(config_path, "c.AssignLatePenalties.plugin_class = 'misspelt.SubMarks'")
    with connect_gradebook(course) as gradebook:
        gradebook.find_submission("hw1", "bo").extension = None
        gradebook.db.commit()
    run = run_grade_command(course, tmp_path / "canvas")
    assert run.exit_code == 1 and "The late policy cannot be loaded" in run.stderr
