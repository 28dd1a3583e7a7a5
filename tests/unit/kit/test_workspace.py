"""Tests of delivering the course, and its corrections, to a student's directory."""

import json
import random

import nbformat
import pytest

from support.commands import ASSIGNMENTS, LECTURES, ROOT, TOUR, read_files
from support.leaks import find_leaks
from treewidgets.kit.manifest import take_notices
from treewidgets.kit.workspace import copy_course

NAME, COPY = "lecture.ipynb", "lecture (updated).ipynb"
RELEASED_IN_0_2_0 = ROOT / "tests/fixtures/ps1-splits-0.2.0.json"


def read_visible_files(directory):
    return {name: data for name, data in read_files(directory).items() if name[0] != "."}


class Course:
    """One lecture, as its instructor releases it and as a student changes it."""

    def __init__(self, directory):
        self.source, self.student = directory / "source", directory / "student"
        self.source.mkdir()

    def release(self, text):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text)])
        nbformat.write(notebook, self.source / NAME)
        return self.start_lab()

    def start_lab(self):
        return copy_course(self.student, {".": self.source})

    def run_cells(self, name=NAME):
        notebook = nbformat.read(self.student / name, 4)
        notebook.cells[0].update(execution_count=1, outputs=[nbformat.v4.new_output("stream")])
        notebook.cells.append(nbformat.v4.new_code_cell(""))
        notebook.metadata["widgets"] = {}
        nbformat.write(notebook, self.student / name)

    def edit(self, text, name=NAME):
        notebook = nbformat.read(self.student / name, 4)
        notebook.cells[0].source = text
        nbformat.write(notebook, self.student / name)

    def read_texts(self):
        files = read_visible_files(self.student)
        return {
            name: "".join(json.loads(data)["cells"][0]["source"]) for name, data in files.items()
        }


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    assert course.release("v1") == []
    return course


def test_copy_course_copies_lectures_and_assignments_without_solutions(tmp_path):
    copy_course(tmp_path)
    expected = {TOUR, *LECTURES, *(f"assignments/{name}/{name}.ipynb" for name in ASSIGNMENTS)}
    assert set(read_visible_files(tmp_path)) == expected
    assert find_leaks(read_files(tmp_path)) == []


def test_notebook_that_was_only_run_is_kept_until_corrected(course):
    course.run_cells()
    with_outputs = (course.student / NAME).read_bytes()
    assert course.start_lab() == []
    assert (course.student / NAME).read_bytes() == with_outputs
    assert course.release("v2") == [f"{NAME} was updated."]
    assert course.read_texts() == {NAME: "v2"}
    assert (course.student / ".treewidgets/replaced" / NAME).read_bytes() == with_outputs


def test_edited_notebook_gets_new_version_beside_it_once(course):
    course.edit("mine")
    assert course.start_lab() == []
    [message] = course.release("v2")
    assert COPY in message
    assert course.read_texts() == {NAME: "mine", COPY: "v2"}
    assert take_notices(course.student) == [message] and take_notices(course.student) == []
    (course.student / COPY).unlink()
    assert course.start_lab() == []
    assert course.read_texts() == {NAME: "mine"}


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b'{"cells": [1]}', b"\xff\xfe"])
def test_unreadable_notebook_counts_as_edited(course, content):
    (course.student / NAME).write_bytes(content)
    course.release("v2")
    assert (course.student / NAME).read_bytes() == content
    assert (course.student / COPY).read_bytes() == (course.source / NAME).read_bytes()


@pytest.mark.parametrize("is_edited", [False, True])
def test_directory_of_0_2_0_gets_correction_without_manifest(course, tmp_path, is_edited):
    name = "assignments/ps1-splits/ps1-splits.ipynb"
    (course.source / NAME).rename(course.source / "ps1-splits.ipynb")
    (path := tmp_path / "old" / name).parent.mkdir(parents=True)
    content = RELEASED_IN_0_2_0.read_bytes()
    path.write_bytes(content := content.replace(b"YOUR CODE", b"Mine") if is_edited else content)
    [message] = copy_course(tmp_path / "old", {"assignments/ps1-splits": course.source})
    assert (path.read_bytes() == content) == ("(updated)" in message) == is_edited


@pytest.mark.parametrize("seed", range(15))
def test_random_term_loses_no_edit_and_delivers_every_correction(course, seed):
    generator, edits, latest = random.Random(seed), {}, "v1"
    for step in range(20):
        name = generator.choice(sorted(course.read_texts()))
        match generator.choice(["release", "run", "edit", "delete"]):
            case "release":
                course.release(latest := f"v{step + 2}")
                assert latest in course.read_texts().values()
            case "run":
                course.run_cells(name)
            case "edit":
                course.edit(edits.setdefault(name, f"edit {step}"), name)
            case "delete":
                (course.student / name).unlink()
                edits.pop(name, None)
        assert course.start_lab() == []
        texts = course.read_texts()
        assert texts.items() >= edits.items()
        assert texts[NAME] == edits.get(NAME, latest)
