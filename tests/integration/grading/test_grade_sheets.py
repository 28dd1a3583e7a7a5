"""The grade sheet, and the files that the command writes for Canvas and Moodle."""

import nbformat
import pandas as pd

from support import canvas_platform as canvas
from support import moodle_platform as moodle
from support.grading_course import (
    grade_notebooks,
    make_course,
    make_other_homework,
    make_submission,
    run_grade_command,
    write_file,
)
from support.grading_inputs import ANA, BO, CY, write_zip

COLUMN = "HW1 (12)"
ZERO_POLICY = 'c.LateSubmissionPlugin.penalty_method = "zero"'


def test_grade_sheet_loads_in_pandas_with_formulas_escaped(tmp_path):
    names = ["=1+1", "+x", "-x", "@x", "Díaz, Ana", "李 明"]
    notebooks = dict.fromkeys(names, b"") | {"ana": make_submission()}
    path = grade_notebooks(tmp_path, notebooks).course / "grades/hw1.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbfstudent,score,max_score,status,note,double,")
    sheet = pd.read_csv(path).set_index("student")
    assert set(sheet.index) == {"'=1+1", "'+x", "'-x", "'@x", "Díaz, Ana", "李 明", "ana"}
    assert sheet["score"].dropna().to_dict() == {"ana": 8}
    assert sheet.loc["'=1+1", "note"] == "'=1+1.ipynb is empty."


def test_class_goes_from_canvas_download_to_upload_and_feedback(tmp_path):
    course = make_course(tmp_path / "course")
    write_file(course / "nbgrader_config.py", ZERO_POLICY)
    importing = make_submission(double="from helpers import double")
    download = {
        canvas.format_submission_name("Díaz, Ana", 7, 901, "hw1-1.ipynb"): importing,
        canvas.format_submission_name("Díaz, Ana", 7, 902, "helpers-1.py"): "double = (2).__mul__",
        canvas.format_submission_name("Wu, Cy", 55, 903, "hw1.ipynb"): "{",
        canvas.format_submission_name("Stranger", 99, 904, "hw1.ipynb"): make_submission(),
    }
    sheet_text = canvas.export_gradebook([ANA, BO, CY], {"Quiz (11)": "5.00", COLUMN: "20.00"})
    sheet = write_file(tmp_path / "canvas.csv", sheet_text)

    run = run_grade_command(course, write_zip(tmp_path / "1.zip", download), "--sheet", sheet)

    assert canvas.import_gradebook(course / "grades/hw1-upload.csv") == {(7, COLUMN): "16"}
    assert sheet.read_bytes() == sheet_text.encode()
    assert "For upload, in the column 'HW1 (12)'" in run.stdout
    assert run.rows["Li, Bo_9"]["status"] == "missing"
    assert run.rows["stranger_99"]["note"] == "No line has the id 99."
    assert "no line of the Canvas sheet: stranger_99." in run.stdout

    other_download = {
        canvas.format_submission_name(p.sortable_name, p.user_id, 950 + p.user_id, "hw2.ipynb"): (
            make_other_homework()
        )
        for p in (ANA, BO)
    }
    mistaken_run = run_grade_command(course, write_zip(tmp_path / "hw2.zip", other_download))
    assert "none of the submissions is hw1" in mistaken_run.stdout
    assert list(mistaken_run.rows) == ["díazana_7", "Li, Bo_9", "stranger_99", "wucy_55"]

    late_download = {
        canvas.format_submission_name("Li, Bo", 9, 905, "hw1.ipynb", True): make_submission(),
        canvas.format_submission_name("Díaz, Ana", 7, 906, "a.ipynb", True): make_other_homework(),
    }
    run = run_grade_command(course, write_zip(tmp_path / "2.zip", late_download))
    assert "Li, Bo_9" not in run.rows
    assert "An earlier attempt counts" in run.rows["díazana_7"]["note"]
    grades = canvas.import_gradebook(course / "grades/hw1-upload.csv")
    assert grades == {(7, COLUMN): "16", (9, COLUMN): "0"}
    pages = canvas.reupload_submissions(course / "grades/hw1-feedback.zip", {7: [906], 9: [905]})
    for user_id, expected_text in {7: "**8** of 10 points", 9: "**0** of 10 points"}.items():
        notebook = nbformat.reads(pages[user_id], as_version=4)
        nbformat.validate(notebook)
        assert expected_text in notebook.cells[0].source
    assert "not applied" not in run.stdout

    emailed_path = write_file(tmp_path / "hw1.ipynb", make_submission())
    run = run_grade_command(course, emailed_path, "--student", CY.login)
    assert "The late policy is not applied to wucy_55:" in run.stdout


def test_groups_go_from_moodle_download_to_upload_and_feedback(tmp_path):
    course = make_course(tmp_path / "course")
    write_file(course / "nbgrader_config.py", ZERO_POLICY)
    download = {
        moodle.format_submission_path("Team A", 3, "hw1.ipynb"): make_submission(),
        moodle.format_submission_path("Team B", 4, "hw1.ipynb"): make_submission(),
    }
    path = write_zip(tmp_path / "in.zip", download)
    assert "not applied to Team A_3; Team B_4" in run_grade_command(course, path).stdout
    sheet_text = moodle.export_worksheet(
        [ANA, BO, CY],
        moodle.GERMAN,
        groups={3: "Team B", 4: "Team A", 5: "Team A"},
        details={3: "2 Stunden zu spät"},
    )

    run = run_grade_command(course, path, "--sheet", write_file(tmp_path / "a.csv", sheet_text))

    grades, _ = moodle.import_worksheet(course / "grades/hw1-upload.csv", moodle.GERMAN)
    assert grades == {3: 0, 4: 8, 5: 8}
    assert list(run.rows) == ["Team A_3", "Team B_4"]
    assert "2.0 hours" in run.rows["Team B_4"]["note"]
    assert "not applied" not in run.stdout and "Allow updating records" in run.stdout
    pages = moodle.upload_feedback_files(course / "grades/hw1-feedback.zip", {3: ["Bo", "Cy"]})
    assert pages == dict.fromkeys(["Bo", "Cy"], run.read_feedback("Team A_3"))
