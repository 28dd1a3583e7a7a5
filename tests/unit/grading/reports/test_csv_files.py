"""Escaping formulas in CSV files."""

import pytest

from support.grading_inputs import read_csv_lines
from treewidgets.grading.reports.csv_files import write_csv


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_write_csv_escapes_formulas_for_any_delimiter(tmp_path, delimiter):
    write_csv(tmp_path / "a.csv", [["a", "b;=1", "c\t@d", " =2", "e\n=3", 'f;"=4', "-1.5"]])
    cells = [
        cell.strip() for line in read_csv_lines(tmp_path / "a.csv", delimiter) for cell in line
    ]
    assert [cell for cell in cells if cell.startswith(("=", "+", "@"))] == []
    assert read_csv_lines(tmp_path / "a.csv")[0][-1] == "-1.5"
