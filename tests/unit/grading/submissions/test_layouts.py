"""Grouping the entries of a download by sender."""

import unicodedata

import pytest

from support.grading_inputs import write_zip
from treewidgets.grading.course.placeholders import PLACEHOLDER_FILENAME
from treewidgets.grading.submissions.archive import open_archive
from treewidgets.grading.submissions.layouts import group_by_sender
from treewidgets.grading.submissions.platforms.base import CourseFacts

MOODLE_SUFFIX = "_assignsubmission_file"
DECOMPOSED_NAME = unicodedata.normalize("NFD", "José")


@pytest.mark.parametrize(
    ("names", "expected_labels"),
    [
        (["ana/hw1.ipynb"], ["ana"]),
        (["ana/mine.ipynb"], ["ana"]),
        (["ana/hw1/hw1.ipynb"], ["ana"]),
        (["ana/work/hw1.ipynb"], ["ana"]),
        (["ana/hw1.ipynb", "ana/hw1 (1).ipynb"], ["ana"]),
        (["submissions/ana.ipynb"], ["ana"]),
        (["hw1/ana/hw1.ipynb"], ["ana"]),
        (["week 1/ana/x.ipynb", "week 1/bo/y.ipynb", "week 1/notes.txt"], ["ana", "bo"]),
        (["econ/submitted/ana/hw1/hw1.ipynb", "econ/submitted/bo/hw2/hw2.ipynb"], ["ana"]),
        (["ana/", "ana/hw1/", "ana/hw1/hw1.ipynb", "bo/", "bo/hw2/"], ["ana"]),
        (["ana/hw1/hw1.ipynb", "bo/hw1.ipynb", "cy/"], ["ana", "bo", "cy"]),
        (["ana/hw1.ipynb", "bo/", "index.html"], ["ana", "bo"]),
        (["ana\\hw1.ipynb", "./bo/hw1.IPYNB", "cy.ipynb.json"], ["ana", "bo", "cy"]),
        ([f"{DECOMPOSED_NAME}.ipynb"], ["José"]),
        ([f"{DECOMPOSED_NAME}/x.ipynb", "José/x.ipynb"], [DECOMPOSED_NAME, "José"]),
        (["ana/hw1/hw1.ipynb", "bo/", f"bo/hw1/{PLACEHOLDER_FILENAME}", "bo/hw1/x.txt"], ["ana"]),
        ([f"bo/hw1/{PLACEHOLDER_FILENAME}", "bo/hw1/hw1.ipynb"], ["bo"]),
        (["ana.ipynb", "hw1.ipynb", "HW1 (2).ipynb", "hw1-Copy1.ipynb", "Untitled.ipynb"], ["ana"]),
        (["hw1-ana.ipynb", "hw1-1234.ipynb"], ["hw1-ana", "hw1-1234"]),
        (
            ["diazana_7_901_hw_1_2_x.ipynb", "diazana_LATE_8_902_hw1.ipynb"],
            ["diazana_7", "diazana_8"],
        ),
        (["w/LATE_anon_7_901_hw1.ipynb", "w/anon_7_900_hw1.ipynb"], ["anon_7"]),
        (["diazana_7_text.html"], ["diazana_7"]),
        (
            [f"Ana Díaz_7{MOODLE_SUFFIX}_/a.ipynb", f"Ana Díaz_8{MOODLE_SUFFIX}/a.ipynb"],
            ["Ana Díaz_7", "Ana Díaz_8"],
        ),
        (
            [f"Ana_7{MOODLE_SUFFIX}_hw1.ipynb", "Bo_8_assignsubmission_onlinetext/t.html"],
            ["Ana_7", "Bo_8"],
        ),
        ([f"Ana_7{MOODLE_SUFFIX}/a.ipynb", f"Ana_7{MOODLE_SUFFIX}/b.ipynb"], ["Ana_7"]),
    ],
)
def test_group_by_sender_recognizes_layout(tmp_path, names, expected_labels):
    with open_archive(write_zip(tmp_path / "in.zip", dict.fromkeys(names, ""))) as entries:
        batch = group_by_sender(entries, CourseFacts(["hw1"], ["hw2"]))
    assert [sender.label for sender in batch.uploads] == expected_labels
