"""Tests of the filters on a cell's top-level statements."""

import pytest

from treewidgets.grading.notebooks.statements import extract_added_statements, extract_bindings


def test_added_statements_ignore_layout_and_comments():
    assert extract_added_statements("a=( 1 )  # one\nb = 2", "a = 1") == "b = 2"


@pytest.mark.parametrize(
    "expression", ["+".join(["1"] * 600), "0x" + "f" * 5000], ids=["long sum", "huge integer"]
)
def test_statement_that_cannot_be_unparsed_is_dropped_without_error(expression):
    source = f"a = 1\nb = {expression}\nc = 3"
    assert extract_bindings(source) == "a = 1\nc = 3"
    assert extract_added_statements(source, "a = 1") == "c = 3"
