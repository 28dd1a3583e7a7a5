"""The time that the watchdog counts against a cell's timeout."""

import os

from treewidgets.grading.execution import watchdog


def test_late_poll_counts_as_one_interval(monkeypatch):
    times = iter([0, 500, 501, 502])
    monkeypatch.setattr(watchdog, "read_run_queue_seconds", lambda pid: 0)
    monitor = watchdog.Watchdog(os.getpid(), timeout=2, clock=lambda: next(times))
    violations = [monitor.get_timeout_violation() for _ in range(3)]
    assert violations == [None, None, "ran for more than 2 s"]
