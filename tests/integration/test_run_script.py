"""Tests of run.py that need no installation. test_installs.py runs it in a fresh clone."""

import ast
import runpy
import sys

from support.commands import ROOT, run_command
from treewidgets.cli import SUBCOMMANDS


def test_older_python_gets_one_sentence():
    source = (ROOT / "run.py").read_text("utf-8")
    ast.parse(source, feature_version=(3, 7))
    script = (
        "import platform, runpy, sys; sys.version_info = (3, 13, 2); sys.argv[1:] = ['--help'];"
        "platform.python_version = lambda: '3.13.2'; runpy.run_path('run.py', run_name='__main__')"
    )
    process = run_command(sys.executable, "-c", script, cwd=ROOT, check=False)
    assert process.returncode == 1
    assert process.stderr == "treewidgets needs Python 3.14 or later, and this is 3.13.2.\n"


def test_unknown_task_lists_the_tasks():
    process = run_command(sys.executable, ROOT / "run.py", "teach", check=False)
    assert process.returncode == 2
    assert "python run.py lab" in process.stdout


def test_every_subcommand_is_a_documented_task():
    script = runpy.run_path(ROOT / "run.py")
    for name in SUBCOMMANDS:
        assert script["TASKS"][name] == ("", [f"treewidgets {name}"])
    for name in script["TASKS"]:
        assert f"python run.py {name} " in script["__doc__"]
