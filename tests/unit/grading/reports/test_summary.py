"""The class summary's histogram and list of students to review."""

from types import SimpleNamespace

import pytest

from treewidgets.grading.reports.rows import Status, StudentRow
from treewidgets.grading.reports.summary import ClassSummary


def make_summary(rows, max_score=20):
    questions = {"gini": SimpleNamespace(points=max_score)}
    assignment = SimpleNamespace(name="hw1", max_score=max_score, questions=questions)
    return ClassSummary(assignment, rows, [])


def make_row(student_id, score, *notes):
    return StudentRow(student_id, Status.GRADED, score, {"gini": score}, list(notes))


def test_note_that_whole_class_shares_hides_no_other():
    rows = [make_row(f"s{index}", 20, "It lacks a question.") for index in range(200)]
    summary = make_summary([*rows, make_row("zoe", 20, "It timed out.")])
    assert summary.to_text().endswith(
        "  s0; s1; s2; s3; s4 and 195 more: It lacks a question.\n  zoe: It timed out."
    )
    assert ">s199<" in summary.to_html()


def test_class_without_scores_has_no_pass_rates():
    summary = make_summary([])
    assert summary.to_text() == "hw1: no submissions.\nNo scores yet."
    assert "Awaits marking" not in summary.to_html()


@pytest.mark.parametrize(
    ("max_score", "last_label"),
    [(1, "0.9–1"), (7, "6–7"), (20, "18–20"), (24, "22–24"), (27, "25–27"), (100, "90–100")],
)
def test_histogram_has_round_edges_and_ends_at_maximum(max_score, last_label):
    histogram = make_summary([make_row("a", 0), make_row("b", max_score)], max_score).histogram
    assert (histogram[0][1], histogram[-1]) == (1, (last_label, 1))
