"""Tests of the argument parsing of `treewidgets lab`."""

from pathlib import Path

import pytest

from treewidgets.kit.lab import parse_lab_arguments


@pytest.mark.parametrize(
    ("command_line", "expected_directory", "expected_options"),
    [
        ("", "~/treewidgets-course", ""),
        ("--port 9000", "~/treewidgets-course", "--port 9000"),
        ("--port 9000 mine", "mine", "--port 9000"),
        ("--port=9000 mine", "mine", "--port=9000"),
        ("--no-browser mine -y", "mine", "--no-browser -y"),
        ("~/mine --ServerApp.base_url /x/", "~/mine", "--ServerApp.base_url /x/"),
    ],
)
def test_parse_lab_arguments_separates_directory_from_options(
    command_line, expected_directory, expected_options
):
    directory, options = parse_lab_arguments(command_line.split())
    assert directory == Path(expected_directory).expanduser().resolve()
    assert options == expected_options.split()
