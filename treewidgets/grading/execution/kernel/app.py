"""Run a kernel in this process: accept the client's connection, and answer its requests.

`python -m` on this module, with the kernel's root directory as its argument, starts an unconfined
kernel. A confined kernel is forked, and calls `run_kernel`.
"""

import asyncio
import json
import os
import secrets
import socket
import sys
import tempfile
import threading
from pathlib import Path
from typing import BinaryIO

from treewidgets.files import write_atomically
from treewidgets.grading.execution.kernel.directories import KernelDirectories
from treewidgets.grading.execution.kernel.handler import RequestHandler
from treewidgets.grading.execution.kernel.protocol import Message, parse_request
from treewidgets.grading.execution.kernel.stalled_loops import start_loop_monitor

# The environment variables that point to the kernel's own home directory.
HOME_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "IPYTHONDIR", "PIP_TARGET")


def run_kernel(directories: KernelDirectories, confined: bool) -> None:
    """Serve requests until the client disconnects."""
    os.chdir(directories.working)
    os.environ.update(dict.fromkeys(HOME_VARIABLES, str(directories.home)))
    # Clear the cached directory, so that `tempfile` reads TMPDIR again.
    tempfile.tempdir = None
    handler = RequestHandler(directories)
    # As in Jupyter, cells run inside an event loop, so that they can use `await`.
    asyncio.run(_serve_requests(handler, *_accept_client(directories, confined)))


def _accept_client(
    directories: KernelDirectories, confined: bool
) -> tuple[socket.socket, BinaryIO]:
    """Write the connection file, and return the first connection that sends the key in it."""
    if confined:
        # The path is relative, because that of a Unix socket is limited to about 100 bytes.
        path = os.path.relpath(directories.socket_file)
        listener, port = socket.create_server(path, family=socket.AF_UNIX), None
    else:
        listener = socket.create_server(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    key = secrets.token_hex()
    write_atomically(directories.connection_file, json.dumps({"port": port, "key": key}))
    with listener:
        while True:
            connection, _ = listener.accept()
            reader = connection.makefile("rb")
            if secrets.compare_digest(reader.readline(len(key) + 1), f"{key}\n".encode()):
                return connection, reader


async def _serve_requests(
    handler: RequestHandler, connection: socket.socket, reader: BinaryIO
) -> None:
    kernel_pid, lock, encode = os.getpid(), threading.Lock(), json.JSONEncoder().encode

    def send_message(message: Message) -> None:
        with lock:
            connection.sendall(encode(message).encode() + b"\n")

    start_loop_monitor(lambda loops: send_message({"stalled_loops": loops}))
    for line in reader:
        reply = await handler.handle_request(parse_request(line))
        # A child that a cell forked has reached the end of that cell.
        if os.getpid() != kernel_pid:
            os._exit(0)
        send_message({"reply": reply})


if __name__ == "__main__":
    run_kernel(KernelDirectories(Path(sys.argv[1])), confined=False)
