"""Connect to a kernel process that is starting."""

import asyncio
import json
import os

from treewidgets.grading import limits
from treewidgets.grading.errors import GradingError
from treewidgets.grading.execution.kernel.directories import KernelDirectories
from treewidgets.grading.execution.watchdog import Watchdog

# Both are in seconds.
STARTUP_TIMEOUT = 120
STARTUP_POLL_INTERVAL = 0.01
MAX_LOG_EXCERPT_LENGTH = 2_000
# A reply holds a cell's images and text, in JSON.
MAX_MESSAGE_BYTES = 2 * limits.MAX_NOTEBOOK_IMAGE_BYTES

type Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def connect_to_kernel(directories: KernelDirectories, watchdog: Watchdog) -> Connection:
    """Wait until the kernel is listening, and return a connection to it."""
    while not directories.connection_file.exists():
        if watchdog.has_exited() or watchdog.get_timeout_violation():
            raise build_startup_error(directories)
        await asyncio.sleep(STARTUP_POLL_INTERVAL)
    address = json.loads(directories.connection_file.read_text())
    if port := address["port"]:
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=MAX_MESSAGE_BYTES)
    else:
        # The path of a Unix socket is limited to about 100 bytes, so use a short alias.
        descriptor = os.open(directories.sockets, os.O_RDONLY)
        try:
            path = f"/proc/self/fd/{descriptor}/{directories.socket_file.name}"
            reader, writer = await asyncio.open_unix_connection(path, limit=MAX_MESSAGE_BYTES)
        finally:
            os.close(descriptor)
    writer.write(f"{address['key']}\n".encode())
    return reader, writer


def build_startup_error(directories: KernelDirectories) -> GradingError:
    """Return the error for a kernel that did not start, with the end of its log."""
    log = directories.log_file.read_text(errors="replace")
    return GradingError(f"A kernel did not start.\n{log[-MAX_LOG_EXCERPT_LENGTH:]}")
