"""The Validate button and command, and the notice of a correction, as a student meets them."""

import json

import nbformat
from playwright.sync_api import expect

from support.commands import TOUR, get_command_error, run_treewidgets
from support.sample_answers import get_graded_cells, get_model_answers, make_submission
from support.student_view import assert_no_errors, click_validate
from tools.browser import TIMEOUT_MS, open_notebook
from tools.jupyter_server import run_treewidgets_lab
from treewidgets.kit.workspace import copy_course

NAME = "assignments/ps1-splits/ps1-splits.ipynb"
WRONG_ANSWER = "def split_rss(x, y, s):\n    return 77.2"


def make_careless_submission():
    """Return ps1 with a wrong answer, a pasted cell, an emptied check and no written answer."""
    answers = get_model_answers("ps1-splits") | {"split_rss": WRONG_ANSWER}
    notebook = make_submission("ps1-splits", answers, written="")
    cells = get_graded_cells(notebook)
    pasted = nbformat.from_dict(cells["best_split-answer"] | {"id": "pasted"})
    notebook.cells.insert(notebook.cells.index(cells["best_split-answer"]), pasted)
    cells["split_rss"].source = ""
    return notebook


def test_button_shows_each_question_after_notice_of_new_version(browser, tmp_path):
    # The student has worked on an earlier release, in which one check was different.
    earlier = make_submission("ps1-splits", {})
    notebook = make_careless_submission()
    for version in (earlier, notebook):
        get_graded_cells(version)["setup"].source += "\n# Earlier."
        get_graded_cells(version)["setup"].metadata.nbgrader.checksum = "earlier"
    (tmp_path / "earlier/ps1-splits").mkdir(parents=True)
    nbformat.write(earlier, tmp_path / "earlier/ps1-splits/ps1-splits.ipynb")
    copy_course(course := tmp_path / "course", {"assignments": tmp_path / "earlier"})
    nbformat.write(notebook, course / NAME)

    with run_treewidgets_lab(course) as server, open_notebook(browser, server, NAME) as lab:
        dialog = lab.page.locator(".jp-Dialog")
        expect(dialog).to_contain_text(
            "beside it as ps1-splits (updated).ipynb", timeout=TIMEOUT_MS
        )
        dialog.get_by_role("button", name="OK").click()
        lines = [line for line in click_validate(lab).splitlines() if len(line) > 1]
        assert lines[1] == "2 of 5 questions need more work."
        assert "out of date" in lines[2]
        assert lines[3:5] == [
            "1. The RSS of a split: Failed",
            "Measure each side from its own mean, not the overall mean.",
        ]
        assert sum(line.endswith(": Passed") for line in lines) == 3
        assert sum(line.endswith(": No written answer") for line in lines) == 1
        assert_no_errors(lab)

        url = f"{server.url}assignments/validate"
        assert lab.page.request.post(url, data={"path": NAME}).status == 403
        for path, expected in [(TOUR, "is not a problem set"), ("../x.ipynb", "is outside")]:
            response = lab.page.request.post(f"{url}?token={server.token}", data={"path": path})
            assert expected in response.text()


def test_command_passes_renamed_notebook_without_metadata(tmp_path):
    notebook = make_submission("ps1-splits", get_model_answers("ps1-splits"), written="Because.")
    for cell in notebook.cells:
        cell.metadata = {}
    nbformat.write(notebook, path := tmp_path / "homework (1).ipynb")
    output = run_treewidgets("validate", path).stdout
    assert output.startswith("Every released check passes.") and "out of date" not in output
    assert output.count(": Passed") == 4 and ": To be marked" in output


def test_command_uses_notebooks_own_checks_without_a_release(tmp_path):
    cells = []
    for index, (answer, check) in enumerate(
        [("a = 1", "assert a == 1"), ("b = 1", "assert b == 2, 'Add 1.'")]
    ):
        common = {"schema_version": 3, "locked": False}
        metadata = [
            {"grade_id": f"answer{index}", "solution": True, "grade": False},
            {"grade_id": f"check{index}", "solution": False, "grade": True, "points": 1},
        ]
        for source, nbgrader in zip([answer, check], metadata, strict=True):
            cells += [
                nbformat.v4.new_code_cell(source, metadata={"nbgrader": nbgrader | common})
                for _ in range(2)
            ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path := tmp_path / "other.ipynb")
    process = run_treewidgets("validate", "--json", path, check=False)
    assert process.returncode == 1
    report = json.loads(process.stdout)
    assert [(each["title"], each["result"], each["hint"]) for each in report["questions"]] == [
        ("check0", "Passed", ""),
        ("check1", "Failed", "Add 1."),
    ]
    assert "checks in your notebook were used" in report["warnings"][0]


def test_command_names_unreadable_notebook(tmp_path):
    (path := tmp_path / "ps1.ipynb").write_text("{")
    assert get_command_error("validate", path).endswith("ps1.ipynb is not a readable notebook.")
