"""Canvas's file names, gradebook and feedback zip, against `support.canvas_platform`."""

import pytest

from support import canvas_platform as canvas
from support.grading_inputs import ANA, BO, CY, PEOPLE, Person, read_csv_lines
from support.grading_intake import KernelFreeCourse
from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.platforms import parse_platform_sheet

COLUMN, OTHER_COLUMN = "HW1 (12)", "Midterm (7)"
SHEET = canvas.export_gradebook(PEOPLE, {OTHER_COLUMN: "100.00", COLUMN: "10.00"})


def make_download(scores):
    return {
        canvas.format_submission_name(
            p.sortable_name, p.user_id, 900 + p.user_id, "hw1.ipynb"
        ): text
        for p, text in scores.items()
    }


def get_supporting_files(course):
    (record,) = course.store.records.values()
    files = course.store.get_supporting_files(record, course.store.get_candidates(record)[0].path)
    return {name: path.read_text() for name, path in files.items()}


@pytest.mark.parametrize("is_sheet_late", [False, True])
@pytest.mark.parametrize(
    "path",
    [
        canvas.format_quiz_name("Díaz, Ana", 7, 901, "hw1.ipynb", question_id=55),
        canvas.format_submission_name("team_9", 7, 901, "hw1.ipynb"),
        canvas.format_submission_name("team_9", 7, 901, "mine.ipynb", is_late=True),
        canvas.format_submission_name("team_3", 7, 901, "mine.ipynb"),
        canvas.format_submission_name("Díaz, Ana", 7, 9, "55_hw1.ipynb"),
    ],
)
def test_other_numbers_in_file_name_are_not_taken_for_user_id(tmp_path, path, is_sheet_late):
    course = KernelFreeCourse(tmp_path)
    if is_sheet_late:
        course.grade({path: "6"})
    assert len(course.grade({path: "6"}, sheet=SHEET)) == 1
    assert canvas.import_gradebook(course.upload_path) == {(7, COLUMN): "6"}


def test_group_number_is_not_taken_for_user_id_if_sender_is_not_on_sheet(tmp_path):
    course = KernelFreeCourse(tmp_path)
    path = canvas.format_submission_name("team_9", 7, 901, "hw1.ipynb")
    course.grade({path: "6"}, sheet=canvas.export_gradebook([BO, CY], {COLUMN: "10.00"}))
    assert canvas.import_gradebook(course.upload_path) == {}
    assert list(course.notes.values()) == ["Its file name fits two Canvas ids."]


def test_chosen_column_applies_to_new_sheet_that_has_it(tmp_path):
    course, download = KernelFreeCourse(tmp_path), make_download({ANA: "6"})
    sheet = canvas.export_gradebook(PEOPLE, {"Trees (3)": "10.00", COLUMN: "10.00"})
    course.grade(download, "--column", "Trees", sheet=sheet)
    course.grade(download, sheet=sheet)
    assert canvas.import_gradebook(course.upload_path) == {(7, "Trees (3)"): "6"}
    course.grade(download, sheet=SHEET)
    assert canvas.import_gradebook(course.upload_path) == {(7, COLUMN): "6"}


def test_quiz_name_that_ends_in_digit_is_split_by_sheet(tmp_path):
    people = [Person("Kim 2", "Li", "a", 17, 1), Person("Bo", "Li", "b", 217, 2)]
    course = KernelFreeCourse(tmp_path)
    path = canvas.format_quiz_name("Li, Kim 2", 17, 901, "hw1.ipynb")
    course.grade({path: "6"}, sheet=canvas.export_gradebook(people, {COLUMN: "10.00"}))
    assert canvas.import_gradebook(course.upload_path) == {(17, COLUMN): "6"}


@pytest.mark.parametrize("prefix", ["diazana_7", "team_9_7", "LATE_anon_aB3xY"])
def test_renamed_files_are_available_under_original_names(tmp_path, prefix):
    """The suffixes are those of `make_unique_filename` in app/models/attachment.rb."""
    uuid = "0b0e7c2e-5b1f-4c3a-9d57-3f6a1c2b4d5e"
    filenames = ["hw1-1.ipynb", "helpers-1.py", f"model-{uuid}.tar.gz", "data.csv", "data-2.csv"]
    course = KernelFreeCourse(tmp_path)
    course.grade({f"{prefix}_90{i}_{name}": str(i) for i, name in enumerate(filenames)})
    files = get_supporting_files(course)
    expected = {"helpers.py": "1", "model.tar.gz": "2", "data.csv": "3", "data-2.csv": "4"}
    assert expected.items() <= files.items()
    assert [record.is_late for record in course.store.records.values()] == ["LATE" in prefix]


@pytest.mark.parametrize("has_split_names", [False, True])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_upload_changes_only_graded_cells(tmp_path, has_split_names, delimiter):
    people = [*PEOPLE, Person("Test", "Student", "a1b2", 99, 0)]
    exported = {(7, OTHER_COLUMN): "50.00", (9, COLUMN): "EX", (55, COLUMN): "9.00"}
    columns = {OTHER_COLUMN: "100.00", COLUMN: "20.00"}
    sheet = canvas.export_gradebook(people, columns, exported, has_split_names, delimiter)
    course = KernelFreeCourse(tmp_path)

    course.grade(make_download({ANA: "7.5", BO: "1", CY: "2"}), sheet=sheet)

    current = exported | {(7, OTHER_COLUMN): "88.50", (9, OTHER_COLUMN): "70", (21, COLUMN): "3"}
    expected = current | {(7, COLUMN): "15", (55, COLUMN): "4"}
    assert canvas.import_gradebook(course.upload_path, current) == expected
    assert course.missing_labels == ["Li, Wei_21", "Wei, Li_22"]
    assert course.warnings == [
        "Left as they are on the Canvas sheet: Li, Bo_9 (EX).",
        "The upload changes scores that the Canvas sheet already has: Wu, Cy_55 (9.00 becomes 4).",
        "Scores on the Canvas sheet are scaled to its 20 points.",
    ]


def test_upload_uses_decimal_comma_of_other_column(tmp_path):
    columns, grades = {OTHER_COLUMN: "100", COLUMN: "25"}, {(9, OTHER_COLUMN): "93,25"}
    course = KernelFreeCourse(tmp_path)
    course.grade(
        make_download({ANA: "3"}),
        sheet=canvas.export_gradebook(PEOPLE, columns, grades, False, ";"),
    )
    expected_line = ["Díaz, Ana", "7", "0070", "adiaz", "Section 1", "7,5"]
    assert read_csv_lines(course.upload_path, ";")[-1] == expected_line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (canvas.export_gradebook(PEOPLE, {OTHER_COLUMN: "9"}), r"--column .*: 'Midterm \(7\)'"),
        (SHEET.encode("cp1252"), "save it as CSV UTF-8"),
        ("name,grade\nAna,", "neither a Canvas"),
        ("", "neither a Canvas"),
        (SHEET.replace("10.00", "1E+01"), "maximum score as '1E"),
        (SHEET.replace("10.00", '"1,000"'), "maximum score as '1,000'"),
        (SHEET.replace(",55,", ",5.5E+01,"), r"ID of 'Wu, Cy' as '5.5E\+01'"),
        (SHEET.replace(",55,", ",7,"), "2 lines with the id 7"),
        (SHEET.replace('Cy",', "Cy,"), "not valid CSV"),
    ],
    ids=range(9),
)
def test_invalid_sheet_is_refused_with_cause(content, message):
    content = content.encode() if isinstance(content, str) else content
    with pytest.raises(GradingError, match=message):
        parse_platform_sheet("sheet.csv", content, "hw1", None)


def test_feedback_zip_names_attachment_of_latest_attempt(tmp_path):
    course = KernelFreeCourse(tmp_path)
    course.grade(
        {
            canvas.format_submission_name("Díaz, Ana", 7, 901, "hw1.ipynb"): "1",
            canvas.format_submission_name("Li, Bo", 9, 902, "hw1.ipynb"): "2",
            canvas.format_submission_name("Li, Bo", 9, 906, "plot.png"): "",
            canvas.format_submission_name("Wu, Cy", 55, 907, "hw1.pdf"): "",
            canvas.format_submission_name("12", 21, 903, "hw1.ipynb", is_late=True): "3",
            canvas.format_anonymous_name("aB3xY", 904, "hw1.ipynb", is_late=True): "4",
        }
    )
    unreadable_path = canvas.format_submission_name("Díaz, Ana", 7, 905, "hw1-1.ipynb")
    course.grade({unreadable_path: "{", "libo_9.ipynb": "5"})
    # The feedback takes the attachment's name, so only a notebook can receive it.
    attachment_ids = {7: [905], 9: [902], 55: [907], 21: [903], "aB3xY": [904]}
    received = canvas.reupload_submissions(course.feedback_path, attachment_ids)
    assert received == {7: "1.0", 9: "5.0", 21: "3.0", "aB3xY": "4.0"}
