"""Which row of the grade sheet a sequence of downloads resolves to."""

import unicodedata

import pytest

from support import canvas_platform as canvas
from support import moodle_platform as moodle
from support.grading_inputs import ANA, BO, CANVAS_PATH, MOODLE_PATH, PEOPLE, Person
from support.grading_intake import KernelFreeCourse, list_student
from treewidgets.grading.course.roster import Student
from treewidgets.grading.errors import GradingError

STUDENTS = [list_student(ANA, "ad1"), list_student(BO, "bl1", has_canvas_id=True)]
CANVAS_SHEET = canvas.export_gradebook(PEOPLE, {"HW1 (12)": "10.00"})


def read_canvas_grades(course):
    return {key: cell for (key, _), cell in canvas.import_gradebook(course.upload_path).items()}


@pytest.mark.parametrize(
    ("first_path", "second_path", "student_id"),
    [
        ("ad1.ipynb", CANVAS_PATH, "ad1"),
        (MOODLE_PATH, "ad1/hw1.ipynb", "ad1"),
        ("bl1.ipynb", "nickname_9_901_hw1.ipynb", "bl1"),
        ("wucy_5_901_hw1.ipynb", "wucy_5.ipynb", "wucy_5"),
        ("wucy_5.ipynb", "wucy_5_901_hw1.ipynb", "wucy_5"),
        ("anon_aB3xY_901_hw1.ipynb", "LATE_anon_aB3xY_902_hw1-1.ipynb", "anon_aB3xY"),
    ],
)
def test_second_submission_joins_row_of_same_student(tmp_path, first_path, second_path, student_id):
    course = KernelFreeCourse(tmp_path, STUDENTS)
    course.grade({first_path: "1"})
    assert course.grade({second_path: "2"}) == {student_id: 2}
    assert course.warnings == [f"A new attempt replaces the earlier one for {student_id}."]


@pytest.mark.parametrize("first_path", ["Ana Díaz.ipynb", "adiaz/hw1.ipynb", MOODLE_PATH])
def test_sheet_joins_layouts_that_names_alone_do_not(tmp_path, first_path):
    course = KernelFreeCourse(tmp_path)
    (student_id,) = course.grade({first_path: "1"})
    assert course.grade({CANVAS_PATH: "2"}, sheet=CANVAS_SHEET) == {student_id: 2}
    assert read_canvas_grades(course) == {7: "2"}


@pytest.mark.parametrize(
    ("first_path", "second_path", "is_noted"),
    [
        (CANVAS_PATH, "Ana Diaz.ipynb", True),
        (CANVAS_PATH, "newname_7_902_hw1.ipynb", True),
        (CANVAS_PATH, "diazana_8_902_hw1.ipynb", False),
        ("li.wei.ipynb", "wei.li.ipynb", False),
        ("Ana.ipynb", "ana.ipynb", False),
        ("anon_aB3xY_901_hw1.ipynb", "anon_ab3xy_902_hw1.ipynb", False),
    ],
)
def test_same_notebook_and_similar_name_do_not_merge(tmp_path, first_path, second_path, is_noted):
    course = KernelFreeCourse(tmp_path)
    course.grade({first_path: "0"})
    assert len(course.grade({second_path: "0"})) == 2
    assert len(course.duplicates) == 2 * is_noted


def test_reversed_names_are_two_students_across_assignments(tmp_path):
    course = KernelFreeCourse(tmp_path)
    course.grade({moodle.format_submission_path("Wei Li", 3, "hw1.ipynb"): "1"})
    course.grade({moodle.format_submission_path("Li Wei", 14, "a.ipynb"): "2"}, assignment="hw2")
    scores = course.grade(
        {moodle.format_submission_path("Wei Li", 13, "a.ipynb"): "3"}, assignment="hw2"
    )
    assert scores == {"Li Wei_14": 2, "Wei Li_3": 3}


def test_canvas_id_is_reused_in_next_assignment_and_namesake_is_not(tmp_path):
    course = KernelFreeCourse(tmp_path, STUDENTS)
    course.grade({CANVAS_PATH: "1"})
    assert course.grade({"diazana_8_950_a.ipynb": "2"}, assignment="hw2") == {"diazana_8": 2}
    assert course.grade({"diazana_7_951_a.ipynb": "3"}, assignment="hw2")["ad1"] == 3


@pytest.mark.parametrize(
    ("students", "student_id"),
    [
        ([Student("ad1", "Ana Díaz", "8")], "diazana_7"),
        ([Student("ad1", "Ana Díaz", "lti-5f2c")], "ad1"),
        ([Student("7", "Bo Li"), Student("8", "Ana Díaz")], "8"),
        ([Student("7")], "diazana_7"),
        ([Student("bl1", "Bo Li", "7"), Student("ad1", "Ana Díaz", "9")], "diazana_7"),
        ([Student("ad1", "Ana Díaz"), Student("ad2", "Ana Diaz")], "diazana_7"),
    ],
    ids=["other id", "other system", "numeric id", "bare number", "swapped ids", "namesakes"],
)
def test_student_list_is_matched_only_where_id_and_name_agree(tmp_path, students, student_id):
    assert KernelFreeCourse(tmp_path, students).grade({CANVAS_PATH: "1"}) == {student_id: 1}


def test_namesake_who_took_listed_id_before_sheet_gets_no_other_score(tmp_path):
    course = KernelFreeCourse(tmp_path, [list_student(ANA)])
    namesake_download = {"diazana_8_901_hw1.ipynb": "1"}
    course.grade(namesake_download)
    people = [ANA, Person("Ana", "Díaz", "adiaz2", 8, 4)]
    sheet = canvas.export_gradebook(people, {"HW1 (12)": "10.00"})
    course.grade({"adiaz.ipynb": "2"}, sheet=sheet)
    assert read_canvas_grades(course) == {}
    assert "Use --remove, and grade their files again" in course.notes["adiaz"]

    course.grade(None, "--remove", "adiaz")
    course.grade({"adiaz.ipynb": "2"})
    course.grade(namesake_download)
    assert read_canvas_grades(course) == {7: "2", 8: "1"}


def test_email_address_tells_namesakes_apart(tmp_path):
    people = [ANA, Person("Ana", "Díaz", "adiaz2", 8, 4)]
    students = [Student(f"s{p.user_id}", p.full_name, "", f"{p.login}@example.org") for p in people]
    files = {
        moodle.format_submission_path(p.full_name, p.participant, "hw1.ipynb"): str(p.participant)
        for p in people
    }
    scores = KernelFreeCourse(tmp_path, students).grade(
        files, sheet=moodle.export_worksheet(people)
    )
    assert scores == {"s7": 3, "s8": 4}


def test_listed_ids_that_differ_in_unicode_form_keep_their_rows(tmp_path):
    composed, decomposed = "José", unicodedata.normalize("NFD", "José")
    course = KernelFreeCourse(tmp_path, [Student(composed), Student(decomposed)])
    course.grade({f"{composed}/hw1.ipynb": "1"})
    assert course.grade({f"{decomposed}/hw1.ipynb": "2"}) == {composed: 1, decomposed: 2}


@pytest.mark.parametrize(
    ("anonymous_path", "named_path", "student_id"),
    [
        ("anon_aB3xY_901_hw1.ipynb", CANVAS_PATH, "anon_aB3xY"),
        (
            moodle.format_submission_path("Participant", 3, "hw1.ipynb"),
            MOODLE_PATH,
            "Participant_3",
        ),
    ],
)
def test_row_survives_revealing_of_identities(tmp_path, anonymous_path, named_path, student_id):
    course = KernelFreeCourse(tmp_path)
    course.grade({anonymous_path: "1"})
    assert course.grade({named_path: "1"}, sheet=CANVAS_SHEET) == {student_id: 1}
    assert read_canvas_grades(course) == {7: "1"}


@pytest.mark.parametrize(
    ("path", "note"),
    [
        ("libo_7_901_hw1.ipynb", "It has the id of Díaz, Ana_7, but the name of Li, Bo_9."),
        ("team_9_7_901_mine.ipynb", "Its file name fits two Canvas ids."),
        ("Wei Li.ipynb", "Its name fits Li, Wei_21 and Wei, Li_22."),
        ("7.ipynb", "No line has its name or login."),
        ("anon_12345_901_hw1.ipynb", "It is anonymous. Grade a download that shows the names."),
    ],
)
def test_uncertain_row_fills_no_line_until_assigned(tmp_path, path, note):
    course = KernelFreeCourse(tmp_path)
    (student_id,) = course.grade({path: "6"}, sheet=CANVAS_SHEET)
    assert (read_canvas_grades(course), course.notes) == ({}, {student_id: note})
    assert f"no line of the Canvas sheet: {student_id}." in course.warnings[0]

    course.grade(None, "--assign", student_id, "Wu, Cy_55")
    course.grade(None, "--assign", student_id, "bli")
    course.grade({path: "6"})
    assert (read_canvas_grades(course), course.warnings) == ({9: "6"}, [])


def test_assigned_row_takes_line_from_other_row(tmp_path):
    course = KernelFreeCourse(tmp_path)
    course.grade({"wucy_55_901_hw1.ipynb": "8", "Cy Wu.ipynb": "5"}, sheet=CANVAS_SHEET)
    assert read_canvas_grades(course) == {}
    assert "Cy Wu and wucy_55 match that line" in course.warnings[0]
    course.grade(None, "--assign", "Cy Wu", "cwu")
    assert read_canvas_grades(course) == {55: "5"}


@pytest.mark.parametrize("label", ["Li, Bo_9", "libo_9", "Bo Li", "BLI", "0090"])
def test_student_option_accepts_any_name_of_line(tmp_path, label):
    course = KernelFreeCourse(tmp_path)
    course.grade({"hw1.ipynb": "8"}, "--student", label, sheet=CANVAS_SHEET)
    assert read_canvas_grades(course) == {9: "8"}


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({CANVAS_PATH: "1", "libo_9_902_a.ipynb": "2"}, ["--student", "a"], "diazana_7 and libo_9"),
        ({"ad1/a.ipynb": "1", "bl1/a.ipynb": "2"}, ["--student", "a"], "from ad1 and bl1"),
        ({"x.ipynb": "1"}, ["--assign", "y", "bli"], "--assign 'y': no submission"),
        ({"x.ipynb": "1"}, ["--assign", "x", "nobody"], "to 'nobody'. No line has"),
        ({"x.ipynb": "1"}, ["--restore", "y"], "The removed students are: none"),
    ],
)
def test_invalid_correction_is_refused(tmp_path, files, arguments, message):
    with pytest.raises(GradingError, match=message):
        KernelFreeCourse(tmp_path, STUDENTS).grade(files, *arguments, sheet=CANVAS_SHEET)
