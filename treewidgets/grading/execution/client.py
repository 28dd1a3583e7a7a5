"""Send requests to one kernel, and enforce the limits while it handles them."""

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from treewidgets.grading.execution.connection import (
    STARTUP_TIMEOUT,
    Connection,
    build_startup_error,
    connect_to_kernel,
)
from treewidgets.grading.execution.jobs import detach_current_job
from treewidgets.grading.execution.kernel.protocol import (
    InitializeRequest,
    Request,
    serialize_request,
)
from treewidgets.grading.execution.launcher import KernelLauncher
from treewidgets.grading.execution.outcome import Outcome, ReplyParser
from treewidgets.grading.execution.timeouts import REPEATED_TIMEOUT_REASON, CellLimits
from treewidgets.grading.execution.watchdog import EXIT_VIOLATION, POLL_INTERVAL, Watchdog
from treewidgets.grading.execution.working_files import Files, copy_files

STARTUP_LIMITS = CellLimits(STARTUP_TIMEOUT)
# A loop counts as endless if it is stalled for this fraction of a cell's time.
MIN_STALLED_FRACTION = 0.5


class KernelClient:
    """The connection to one kernel. `working_directory` is the kernel's temporary one."""

    def __init__(self, connection: Connection, watchdog: Watchdog, working_directory: Path) -> None:
        self._reader, self._writer = connection
        self._watchdog = watchdog
        self._parser = ReplyParser()
        self._stalled_seconds: dict[str, float] = {}
        self.working_directory = working_directory

    async def send_request(self, request: Request, limits: CellLimits = STARTUP_LIMITS) -> Outcome:
        """Wait until `request` completes, or until the kernel dies or violates a limit."""
        self._stalled_seconds = {}
        self._watchdog.reset_timer(limits.timeout)
        self._writer.write(serialize_request(request))
        start_time = time.monotonic()
        reading = asyncio.create_task(self._read_outcome())
        try:
            while not (await asyncio.wait([reading], timeout=POLL_INTERVAL))[0]:
                if stopped := self._check_limits(limits, time.monotonic() - start_time):
                    return stopped
            return replace(reading.result(), seconds=self._watchdog.counted_seconds)
        finally:
            reading.cancel()

    def _check_limits(self, limits: CellLimits, wall_seconds: float) -> Outcome | None:
        """Return the outcome of a request that has to be stopped, or None if it may continue."""
        endless_loops = frozenset(
            loop_id
            for loop_id, seconds in self._stalled_seconds.items()
            if seconds >= MIN_STALLED_FRACTION * wall_seconds
        )
        violation = self._watchdog.get_limit_violation()
        seconds = self._watchdog.counted_seconds
        if not violation and limits.is_repeated_timeout(seconds, endless_loops):
            return Outcome(stop_reason=REPEATED_TIMEOUT_REASON, is_timeout=True)
        if violation:
            is_timeout = seconds > limits.timeout
            return Outcome(
                stop_reason=violation, is_timeout=is_timeout, endless_loops=endless_loops
            )
        if seconds > limits.slow_seconds:
            detach_current_job()
        return None

    async def _read_outcome(self) -> Outcome:
        try:
            while line := await self._reader.readline():
                if "reply" in (message := json.loads(line)):
                    return self._parser.parse_reply(message["reply"])
                loops = message["stalled_loops"]
                self._stalled_seconds = {key: float(value) for key, value in loops.items()}
        except ConnectionError:
            pass
        except Exception:
            # The reply is null, or a message is malformed.
            return Outcome(stop_reason="broke the kernel")
        return Outcome(stop_reason=EXIT_VIOLATION)


@contextlib.asynccontextmanager
async def open_kernel(
    launcher: KernelLauncher, files: Files, request: InitializeRequest
) -> AsyncIterator[KernelClient]:
    """Start a kernel with `files` and initialize it, yield its client, and stop it on exit."""
    directories = launcher.create_kernel_directories()
    copy_files(files, directories.working)
    with contextlib.ExitStack() as cleanup:
        pid = launcher.start_kernel(directories)
        cleanup.callback(launcher.stop_kernel, pid)
        watchdog = Watchdog(pid, STARTUP_TIMEOUT)
        reader, writer = await connect_to_kernel(directories, watchdog)
        cleanup.callback(writer.transport.abort)
        client = KernelClient((reader, writer), watchdog, directories.working)
        if (await client.send_request(request)).stop_reason:
            raise build_startup_error(directories)
        watchdog.limit_memory()
        yield client
