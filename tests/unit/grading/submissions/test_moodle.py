"""Moodle's file names, worksheet and feedback zip, against `support.moodle_platform`."""

from dataclasses import replace

import pytest

from support import moodle_platform as moodle
from support.grading_inputs import ANA, BO, CY, MOODLE_PATH, PEOPLE, read_csv_lines
from support.grading_intake import KernelFreeCourse
from treewidgets.grading.errors import GradingError

GROUPS = {3: "Team_B", 4: "Team A", 5: "Team A", 6: "Default group", 7: "Team_B"}
UNKNOWN_LANGUAGE = replace(moodle.GERMAN, titles="|".join("ABCDEFGHIJK"))


def make_download(scores):
    return {
        moodle.format_submission_path(person.full_name, person.participant, "hw1.ipynb"): text
        for person, text in scores.items()
    }


@pytest.mark.parametrize("is_blind", [False, True])
@pytest.mark.parametrize("language", [moodle.ENGLISH, moodle.JAPANESE, UNKNOWN_LANGUAGE])
def test_every_member_gets_score_and_feedback_of_group(tmp_path, language, is_blind):
    groups = [("Team A", 3, "8"), ("Team_B", 4, "5"), ("Default group", None, "2")]
    files = {
        moodle.format_submission_path(name, key, "a.ipynb"): text for name, key, text in groups
    }
    course = KernelFreeCourse(tmp_path)

    course.grade(files, sheet=moodle.export_worksheet(PEOPLE, language, GROUPS, is_blind=is_blind))

    assert moodle.import_worksheet(course.upload_path, language)[0] == {
        3: 5,
        4: 8,
        5: 8,
        6: 2,
        7: 5,
    }
    assert course.missing_labels == course.warnings == []
    received = moodle.upload_feedback_files(course.feedback_path, {3: [4, 5], 4: [3, 7]})
    assert received == {4: "8.0", 5: "8.0", 3: "5.0", 7: "5.0"}


def test_group_files_of_older_moodle_go_to_each_member(tmp_path):
    """Before 4.1, `download_submissions` in mod/assign/locallib.php copied them for each."""
    course = KernelFreeCourse(tmp_path)
    files = {"Team A-Bo Li_4_assignsubmission_file_/hw1.ipynb": "8"}
    course.grade(files, sheet=moodle.export_worksheet(PEOPLE, groups=GROUPS))
    assert moodle.import_worksheet(course.upload_path)[0] == {4: 8}


def test_emailed_notebook_gets_feedback_only_outside_group_assignment(tmp_path):
    course = KernelFreeCourse(tmp_path / "individual")
    course.grade({MOODLE_PATH: "1", "bli.ipynb": "2"}, sheet=moodle.export_worksheet(PEOPLE))
    assert moodle.upload_feedback_files(course.feedback_path, {4: ["Bo"]}) == {"Bo": "2.0"}

    course = KernelFreeCourse(tmp_path / "group")
    files = {moodle.format_submission_path("Team_B", 9, "hw1.ipynb"): "1", "bli.ipynb": "2"}
    course.grade(files, sheet=moodle.export_worksheet(PEOPLE, groups=GROUPS))
    assert moodle.upload_feedback_files(course.feedback_path, {4: ["group 4"]}) == {}


def test_number_that_belongs_to_other_name_fills_no_line(tmp_path):
    swapped = [replace(ANA, participant=4), replace(BO, participant=3), CY]
    course = KernelFreeCourse(tmp_path)
    course.grade(
        make_download({ANA: "1", BO: "2", CY: "3"}), sheet=moodle.export_worksheet(swapped)
    )
    assert moodle.import_worksheet(course.upload_path)[0] == {5: 3}
    assert course.notes["Ana Díaz_3"] == "The worksheet gives the number 3 to Bo Li."
    assert moodle.upload_feedback_files(course.feedback_path, {3: ["Bo"], 4: ["Ana"]}) == {}


@pytest.mark.parametrize(
    ("language", "expected_cell"),
    [(moodle.ENGLISH, "7.5"), (moodle.GERMAN, "7,5"), (moodle.JAPANESE, "7.5")],
)
def test_upload_passes_cells_through_and_caps_score(tmp_path, language, expected_cell):
    comments = {3: "- cite the data; -1", 4: '=1+1\r\n"quoted" ', 5: "An old comment"}
    course = KernelFreeCourse(tmp_path)
    sheet = moodle.export_worksheet(PEOPLE, language, comments=comments)

    course.grade(make_download({ANA: "7.5", BO: "11"}), sheet=sheet)

    expected_lines = read_csv_lines(tmp_path / "sheet.csv")[:3]
    expected_lines[1][4], expected_lines[2][4] = expected_cell, "10"
    assert read_csv_lines(course.upload_path) == expected_lines
    assert moodle.import_worksheet(course.upload_path, language)[0] == {3: 7.5, 4: 10}
    assert course.warnings[0].endswith("Moodle skips a score above it: Bo Li_4 (11).")


@pytest.mark.parametrize(
    ("language", "detail", "expected"),
    [
        (moodle.ENGLISH, "2 days 3 hours late - Graded", (True, 51 * 3600)),
        (moodle.ENGLISH, "1 min 5 secs late", (True, 65)),
        (moodle.ENGLISH, "1 year 2 days late", (True, None)),
        (moodle.GERMAN, "1 Tag 2 Stunden zu spät", (True, 26 * 3600)),
        (moodle.ENGLISH, "", (False, 0)),
        (moodle.ENGLISH, "Extension granted until: Monday, 9 March 2026, 9:00 AM", (False, 0)),
        (moodle.ENGLISH, None, (False, None)),
        (UNKNOWN_LANGUAGE, "1 Tag zu spät", (False, None)),
    ],
)
def test_lateness_is_read_from_status(tmp_path, language, detail, expected):
    """The statuses are those of `col_status` in mod/assign/gradingtable.php."""
    course = KernelFreeCourse(tmp_path)
    sheet = moodle.export_worksheet(PEOPLE, language, details={3: detail})
    course.grade({MOODLE_PATH: "1"}, sheet=sheet)
    course.grade({MOODLE_PATH: "1"})
    record = course.store.records["Ana Díaz_3"]
    assert (record.is_late, record.seconds_late) == expected


def test_cached_worksheet_does_not_date_later_attempt(tmp_path):
    course = KernelFreeCourse(tmp_path)
    course.grade({MOODLE_PATH: "1"}, sheet=moodle.export_worksheet(PEOPLE))
    course.grade({MOODLE_PATH: "2"})
    assert course.store.records["Ana Díaz_3"].seconds_late is None


@pytest.mark.parametrize(
    ("template", "message"),
    [("{}Average,,,,5", "starts with 'Average'"), ("Week 1,,,,\r\n{}", "above the column titles")],
)
def test_added_line_is_refused(tmp_path, template, message):
    sheet = template.format(moodle.export_worksheet(PEOPLE))
    with pytest.raises(GradingError, match=message):
        KernelFreeCourse(tmp_path).grade({MOODLE_PATH: "1"}, sheet=sheet)
