"""Enforce the time, memory and process limits on a kernel, from outside its process."""

import contextlib
import math
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from treewidgets.grading import limits

MEMORY_VIOLATION = f"used more than {limits.MAX_MEMORY_BYTES // limits.GB} GB of memory"
EXIT_VIOLATION = "ended the Python process"
# A cell's wall-clock time is limited to this multiple of the timeout. Time in the run queue is
# otherwise not counted, and a cell could keep itself there with threads of its own.
MAX_WALL_TIME_FACTOR = 10
# In seconds: the time between two checks of a running cell, and the most that one check counts.
POLL_INTERVAL = 0.5
MAX_COUNTED_INTERVAL = 1


class Watchdog:
    """Monitors a process and its descendants.

    A violation is a phrase that completes "This cell ...". `timeout` is in seconds.
    """

    def __init__(self, pid: int, timeout: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._process = psutil.Process(pid)
        self._clock = clock
        self._max_memory_bytes = math.inf
        self.reset_timer(timeout)

    def limit_memory(self) -> None:
        """Limit memory, in addition to what the process already uses."""
        self._max_memory_bytes = self._process.memory_info().rss + limits.MAX_MEMORY_BYTES

    def reset_timer(self, timeout: int) -> None:
        self._timeout = timeout
        self.counted_seconds = 0.0
        self._last_poll_time = self._clock()
        self._last_queue_seconds = read_run_queue_seconds(self._process.pid)

    def get_limit_violation(self) -> str | None:
        """Return the reason why the kernel cannot continue, or None if it can."""
        with contextlib.suppress(psutil.NoSuchProcess):
            if not self.has_exited():
                return self.get_timeout_violation() or self._get_resource_violation()
        return EXIT_VIOLATION

    def has_exited(self) -> bool:
        try:
            return self._process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def get_timeout_violation(self) -> str | None:
        """Count the time since the last call, and return a violation if it exceeds the timeout.

        Time spent waiting for a CPU is not counted, so that a busy machine does not lower scores.
        """
        now, queue_seconds = self._clock(), read_run_queue_seconds(self._process.pid)
        elapsed = now - self._last_poll_time
        # Count one interval at most. A late poll means that this process was delayed, and the
        # kernel's reply may already be waiting.
        active_seconds = min(
            elapsed - (queue_seconds - self._last_queue_seconds), MAX_COUNTED_INTERVAL
        )
        min_seconds = min(elapsed, MAX_COUNTED_INTERVAL) / MAX_WALL_TIME_FACTOR
        self.counted_seconds += max(active_seconds, min_seconds)
        self._last_poll_time, self._last_queue_seconds = now, queue_seconds
        if self.counted_seconds > self._timeout:
            return f"ran for more than {self._timeout} s"
        return None

    def _get_resource_violation(self) -> str | None:
        children = self._process.children(recursive=True)
        if len(children) > limits.MAX_PROCESSES:
            return f"started more than {limits.MAX_PROCESSES} processes"
        memory_bytes = self._process.memory_info().rss
        for child in children:
            # The unique set size excludes the pages that a forked child shares with the kernel.
            with contextlib.suppress(psutil.Error):
                memory_bytes += child.memory_full_info().uss
        return MEMORY_VIOLATION if memory_bytes > self._max_memory_bytes else None


def read_run_queue_seconds(pid: int) -> float:
    """Return the total time that a process's threads have waited for a CPU, or 0 outside Linux."""
    nanoseconds = 0
    with contextlib.suppress(OSError):
        for thread_directory in Path(f"/proc/{pid}/task").iterdir():
            nanoseconds += int((thread_directory / "schedstat").read_text().split()[1])
    return nanoseconds / 1e9
