"""Tests of how `treewidgets publish` validates lectures and handles errors and interrupts."""

import signal
import subprocess

import psutil
import pytest

from support.commands import (
    get_command_error,
    make_code_cell,
    make_markdown_cell,
    read_files,
    run_treewidgets,
    write_notebook,
)
from support.sites import write_previous_site
from tools.jupyter_server import TREEWIDGETS_EXECUTABLE, wait_until

SLEEPING_CELL = (
    "import os, time; print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(999)"
)


@pytest.fixture
def site(tmp_path):
    return write_previous_site(tmp_path / "site")


def test_conflict_with_user_file_fails_before_execution(site, tmp_path):
    (site / "notes.html").write_text("mine")
    write_notebook(tmp_path / "notes.ipynb", make_code_cell("open('ran', 'w')"))
    files_before = read_files(site)
    assert "notes.html already exists, and was not written by this command" in get_command_error(
        "publish", site, "--lectures", tmp_path
    )
    assert read_files(site) == files_before
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("source", "options", "expected_message"),
    [
        ("1 / 0", [], "ZeroDivisionError: division by zero"),
        ("import os; os._exit(1)", [], "the kernel died"),
        ("import time; time.sleep(999)", ["--timeout", "2"], "timed out after 2 s"),
    ],
)
def test_cell_error_names_cell_and_keeps_previous_site(
    site, tmp_path, source, options, expected_message
):
    write_notebook(
        tmp_path / "2 pruning.ipynb", make_markdown_cell("# Pruning"), make_code_cell(source)
    )
    files_before = read_files(site)
    message = get_command_error("publish", site, "--lectures", tmp_path, *options)
    assert message.startswith(
        f"treewidgets publish: 2 pruning.ipynb, cell 2 (`{source}`): {expected_message}"
    )
    assert read_files(site) == files_before


def test_cell_error_cancels_other_lectures(site, tmp_path):
    write_notebook(tmp_path / "1.ipynb", make_code_cell("1 / 0"))
    write_notebook(tmp_path / "2.ipynb", make_code_cell(SLEEPING_CELL))
    assert "1.ipynb, cell 1" in get_command_error(
        "publish", site, "--lectures", tmp_path, timeout=300
    )


def test_interrupt_stops_kernel_and_keeps_previous_site(site, tmp_path):
    write_notebook(tmp_path / "long.ipynb", make_code_cell(SLEEPING_CELL))
    files_before, pid_path = read_files(site), tmp_path / "pid"
    command = [TREEWIDGETS_EXECUTABLE, "publish", site, "--lectures", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        kernel_pid = int(
            wait_until(lambda: pid_path.exists() and pid_path.read_text(), "the cell to start")
        )
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "treewidgets publish: interrupted.\n"
    assert not psutil.pid_exists(kernel_pid)
    assert read_files(site) == files_before


def test_markdown_is_validated_before_execution(site, tmp_path):
    write_notebook(tmp_path / "1.ipynb", make_code_cell("open('ran', 'w')"))
    write_notebook(tmp_path / "2.ipynb", make_markdown_cell("![](tree.png)"))
    assert "2.ipynb, cell 1" in get_command_error("publish", site, "--lectures", tmp_path)
    assert not (tmp_path / "ran").exists()


def test_markdown_may_use_image_or_macro_created_by_code(site, tmp_path):
    write_notebook(
        tmp_path / "talk.ipynb",
        make_code_cell("print('<svg/>', file=open('made.svg', 'w'), flush=True)"),
        make_markdown_cell("![](made.svg)"),
        make_code_cell("%%latex\n$\\newcommand{\\loss}{L}$"),
        make_markdown_cell(r"$\loss$"),
    )
    run_treewidgets("publish", site, "--lectures", tmp_path)
    assert b"<svg/>\n" in read_files(site).values()
    assert b"<mi>L</mi>" in read_files(site)["talk.html"]
