"""Tests of the `treewidgets` command's help, usage errors and lazy imports."""

import sys

import pytest

from support.commands import run_command, run_treewidgets

SLOW_IMPORTS = {"shap", "xgboost", "nbgrader", "sklearn", "pandas", "jupyterlab", "nbconvert"}


def list_imported_modules(statement):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {statement}"
    return set(run_command(sys.executable, "-c", script).stdout.splitlines()[-1].split())


@pytest.mark.parametrize("command", [[], ["lab"], ["release"], ["grade"], ["publish"]])
def test_help_imports_no_slow_library(command):
    modules = list_imported_modules(
        f"from treewidgets.cli import main; main({[*command, '--help']})"
    )
    assert "treewidgets.cli" in modules
    assert not modules & SLOW_IMPORTS


def test_public_api_does_not_import_shap_xgboost_or_nbgrader():
    modules = list_imported_modules("from treewidgets import *")
    assert "anywidget" in modules
    assert not modules & {"shap", "xgboost", "nbgrader"}


def test_no_arguments_lists_subcommands():
    assert {"lab", "grade", "publish"} <= set(run_treewidgets().stdout.split())


@pytest.mark.parametrize(
    ("command_arguments", "expected_message"),
    [
        (["teach"], "invalid choice"),
        (["publish"], "OUT"),
        (["publish", "site", "--port", "1"], "unrecognized"),
        (["publish", "site", "--timeout", "-1"], "whole number of seconds"),
    ],
)
def test_invalid_arguments_print_usage(command_arguments, expected_message, tmp_path):
    process = run_treewidgets(*command_arguments, check=False, cwd=tmp_path)
    assert process.returncode == 2
    assert process.stderr.startswith("usage: treewidgets")
    assert expected_message in process.stderr
