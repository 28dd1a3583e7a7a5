"""How the instructor says whose a submission is, and takes that back."""

from nbgrader.api import Gradebook

from support.grading_course import (
    make_course,
    make_submission,
    run_grade_command,
    set_manual_score,
    write_file,
)
from support.grading_inputs import CANVAS_PATH
from support.grading_scenarios import ESSAY


def test_emailed_notebook_is_named_removed_and_restored_with_marks(tmp_path):
    course = make_course(tmp_path / "course")
    emailed_path = write_file(tmp_path / "hw1.ipynb", make_submission(essay=ESSAY))
    run = run_grade_command(course, emailed_path)
    assert run.exit_code == 1 and "Whose is hw1.ipynb?" in run.stderr
    assert list(run_grade_command(course, emailed_path, "--student", "ana").rows) == ["ana"]
    set_manual_score(course, "ana", "essay", 1.5, "Well argued.")
    run = run_grade_command(course, emailed_path, "--student", "ana", "--remove", "ana")
    assert "is in this download. Run the command without SUBMISSIONS" in run.stderr

    # With no path, the option takes the position of SUBMISSIONS.
    assert run_grade_command(course, "--remove=ana").rows == {}
    assert not list(course.glob("*/ana/hw1"))

    run = run_grade_command(course, "--restore=ana")
    assert (run.rows["ana"]["score"], run.rows["ana"]["status"]) == ("9.5", "graded")
    assert "Well argued." in run.read_feedback("ana")


def test_possible_duplicates_are_noted_and_excluded_students_are_skipped(tmp_path):
    course = make_course(tmp_path / "course")
    write_file(course / "nbgrader_config.py", 'c.CourseDirectory.student_id_exclude = "bl1,cw1"')
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.add_student("bl1", first_name="Bo", last_name="Li")
        gradebook.add_student("cw1")
    for name in ["Ana Díaz.ipynb", CANVAS_PATH, "libo_9_902_hw1.ipynb"]:
        write_file(tmp_path / "in" / name, make_submission())

    run = run_grade_command(course, tmp_path / "in")

    assert {student: row["note"] for student, row in run.rows.items()} == {
        "Ana Díaz": "May be the same student as diazana_7.",
        "diazana_7": "May be the same student as Ana Díaz.",
    }
    assert "A student may be listed twice" in run.stdout
    assert "diazana_7" not in run.read_feedback("Ana Díaz")
