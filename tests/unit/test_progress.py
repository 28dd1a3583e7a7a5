"""The delayed progress bar and the interruptible thread pool."""

import _thread
import importlib
import threading
import time

import pytest

from treewidgets import progress


def wait_for_stderr(text, capsys):
    """Return the accumulated stderr once it contains `text`, or after 30 seconds."""
    output = ""
    for _ in range(600):
        if text in (output := output + capsys.readouterr().err):
            break
        time.sleep(0.05)
    return output


def test_no_bar_is_shown_before_delay(capsys, monkeypatch):
    monkeypatch.setattr(progress, "PROGRESS_DELAY_SECONDS", 600)
    assert progress.map_in_threads(abs, [-1, -2], "Quick") == [1, 2]
    assert capsys.readouterr() == ("", "")


def test_nested_progress_shows_only_outer_bar(capsys, monkeypatch):
    monkeypatch.setattr(progress, "PROGRESS_DELAY_SECONDS", 0)
    # A script may load ipykernel without running in it, and the bar must stay out of its stdout.
    importlib.import_module("ipykernel")
    with (
        progress.show_progress("Outer", 10, lambda: 4),
        progress.show_progress("Inner", 3, lambda: 1),
    ):
        output = wait_for_stderr("4/10", capsys)
    assert "Outer" in output
    assert "4/10" in output
    assert "Inner" not in output


def test_interrupt_does_not_wait_for_running_tasks():
    release, started = threading.Event(), []

    def interrupt_and_block(item):
        started.append(item)
        _thread.interrupt_main()
        release.wait(60)

    with pytest.raises(KeyboardInterrupt):
        progress.map_in_threads(interrupt_and_block, range(5), "Stuck", parallel=False)
    release.set()
    assert started == [0]


def test_elapsed_time_includes_delay(capsys, monkeypatch):
    monkeypatch.setattr(progress, "PROGRESS_DELAY_SECONDS", 1)
    # A script may load ipykernel without running in it, and the bar must stay out of its stdout.
    importlib.import_module("ipykernel")
    with progress.show_progress("Searching", None, lambda: 0):
        output = wait_for_stderr("Searching", capsys)
    assert "Searching: 00:" in output
    assert "00:00" not in output
    assert capsys.readouterr().err.endswith(" \r"), "the bar is cleared"
