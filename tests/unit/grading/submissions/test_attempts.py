"""Which of a student's attempts counts."""

import json

import pytest

from support.grading_course import write_file
from support.grading_inputs import ANA, CANVAS_PATH, MOODLE_PATH
from support.grading_intake import KernelFreeCourse, list_student

RESUBMITTED_PATH = "diazana_LATE_7_902_hw1-1.ipynb"


def make_exchange_files(score, day):
    return {"adiaz/hw1/hw1.ipynb": score, "adiaz/hw1/timestamp.txt": f"2026-03-0{day} 10:00:00 UTC"}


@pytest.fixture
def course(tmp_path):
    return KernelFreeCourse(tmp_path, [list_student(ANA)])


@pytest.mark.parametrize(
    ("downloads", "expected_score"),
    [
        ([{MOODLE_PATH: "1"}, {MOODLE_PATH: "2"}], 2),
        ([{MOODLE_PATH: "1"}, {MOODLE_PATH: "2"}, {MOODLE_PATH: "1"}], 2),
        ([{RESUBMITTED_PATH: "2"}, {CANVAS_PATH: "1"}], 2),
        ([{CANVAS_PATH: "1"}, {RESUBMITTED_PATH: "2"}, {"diazana_7_903_hw1-2.ipynb": "1"}], 1),
        ([make_exchange_files("2", day=2), make_exchange_files("1", day=1)], 2),
        ([{CANVAS_PATH: "1"}, {"adiaz.ipynb": "2"}, {CANVAS_PATH: "1"}], 2),
        ([{CANVAS_PATH: "1"}, {"adiaz.ipynb": "2"}, {RESUBMITTED_PATH: "3"}], 3),
        ([{"adiaz.ipynb": "1"}, {"adiaz.ipynb": "2"}, {"adiaz/renamed.ipynb": "1"}], 2),
        ([{CANVAS_PATH: "1"}, {"diazana_7_950_hw2.ipynb": "other"}, {RESUBMITTED_PATH: "2"}], 2),
        ([{"adiaz.ipynb": "1"}, {"adiaz/report.pdf": ""}], 1),
    ],
)
def test_latest_gradable_attempt_counts(course, downloads, expected_score):
    for files in downloads:
        scores = course.grade(files)
    assert scores == course.grade() == {"adiaz": expected_score}


def test_ungradable_attempt_is_noted_on_every_run(course):
    course.grade({CANVAS_PATH: "1"})
    course.grade({RESUBMITTED_PATH: "{"})
    course.grade()
    note = "An earlier attempt counts, as the latest cannot be graded: It is unreadable."
    assert course.notes == {"adiaz": note}
    assert not course.store.records["adiaz"].is_late


def test_undoing_edit_in_directory_restores_attempt(course, tmp_path):
    for score in [1, 2, 1]:
        path = write_file(tmp_path / "in/adiaz.ipynb", str(score))
        assert course.grade(path.parent) == {"adiaz": score}


def test_replace_option_restores_earlier_attempt(course):
    course.grade({CANVAS_PATH: "1"})
    course.grade({RESUBMITTED_PATH: "2"})
    assert course.grade({CANVAS_PATH: "1"}) == {"adiaz": 2}
    assert "for adiaz. To make them count, add --replace." in course.warnings[0]
    assert course.grade({CANVAS_PATH: "1"}, "--replace") == {"adiaz": 1}
    assert course.grade({RESUBMITTED_PATH: "2"}) == {"adiaz": 1}


def test_single_notebook_restores_its_whole_attempt(course, tmp_path):
    course.grade({RESUBMITTED_PATH: "1", "diazana_LATE_7_903_data.csv": "x"})
    course.grade({"diazana_7_904_hw1-2.ipynb": "2"})
    assert course.grade(write_file(tmp_path / "adiaz.ipynb", "1")) == {"adiaz": 1}
    record = course.store.records["adiaz"]
    assert record.is_late and "data.csv" in record.files


def test_removed_student_returns_with_restore_or_with_files(course):
    course.grade({MOODLE_PATH: "1"})
    course.grade({MOODLE_PATH: "2"})
    assert course.grade(None, "--remove", "adiaz") == course.grade() == {}
    assert course.grade(None, "--restore", "adiaz") == {"adiaz": 2}
    course.grade(None, "--remove", "adiaz")
    assert course.grade({MOODLE_PATH: "1"}) == {"adiaz": 1}


def test_same_notebook_on_platform_keeps_timestamp_of_exchange(course):
    for files in [make_exchange_files("1", day=2), {CANVAS_PATH: "1"}, {CANVAS_PATH: "1"}]:
        course.grade(files)
    assert course.store.records["adiaz"].timestamp == "2026-03-02T10:00:00"


def write_receipt_of_release_0_1(course, student_id, digest, sender, **fields):
    """Replace a student's history by a receipt with only the keys that release 0.1 wrote."""
    directory = course.store.directory / "students" / student_id
    attempts = json.loads((directory / "attempts.json").read_bytes())["attempts"]
    (receipt,) = (attempt for attempt in attempts if attempt["digest"] == digest)
    del receipt["aliases"], receipt["seconds_late"]
    receipt["sender"] = dict(zip(["label", "platform", "number", "name"], sender, strict=True))
    (directory / "receipt.json").write_text(json.dumps(receipt | fields))
    (directory / "attempts.json").unlink()


@pytest.mark.parametrize(("second_content", "expected_score"), [("2", 2), ("other", 1)])
def test_history_is_rebuilt_from_copies_of_release_0_1(course, second_content, expected_score):
    course.grade({"adiaz/hw1.ipynb": "1"})
    course.grade({"adiaz/hw1.ipynb": second_content})
    digest = course.store.histories["adiaz"].attempts[-1].digest
    write_receipt_of_release_0_1(course, "adiaz", digest, ["adiaz", "", "", ""])
    assert course.grade() == {"adiaz": expected_score}
    assert course.grade({"adiaz/hw1.ipynb": "1"}) == {"adiaz": expected_score}


@pytest.mark.parametrize(
    ("path", "stored_sender", "next_path"),
    [
        (
            "anon_aB3xY_901_hw1.ipynb",
            ["anon_aB3xY_901_hw1", "", "", ""],
            "anon_aB3xY_902_hw1-1.ipynb",
        ),
        (
            "wu_cy5_question_55_901_hw1.ipynb",
            ["wu_cy5_question_55", "Canvas", "55", ""],
            "wu_cy5_question_55_902_hw1.ipynb",
        ),
    ],
    ids=["anonymous", "quiz"],
)
def test_sender_that_earlier_release_misread_keeps_row(course, path, stored_sender, next_path):
    (student_id,) = course.grade({path: "1"})
    digest = course.store.records[student_id].digest
    write_receipt_of_release_0_1(course, student_id, digest, stored_sender)
    assert course.grade({next_path: "2"}) == {student_id: 2}
    assert course.store.records[student_id].aliases == []
