"""The process that starts and stops kernels for a `launcher.KernelLauncher`.

Each line of its standard input is a JSON array of a `KernelBackend` method's name and argument.
Only `start_kernel` gets a response: a line with the kernel's PID. The input closes when the command
exits or is killed, and the supervisor then stops all kernels and deletes its working directory.

Its arguments are none, `--confined`, or `--confined USER`.
"""

import contextlib
import json
import os
import sys
from pathlib import Path
from typing import Protocol

from treewidgets.grading.execution.kernel.directories import KernelDirectories, remove_directory
from treewidgets.grading.execution.kernel.subprocess_backend import SubprocessBackend


class KernelBackend(Protocol):
    """A way to create kernel processes."""

    def hide_paths(self, private_paths: list[Path]) -> None:
        """Make `private_paths` unreadable for kernels that start later."""

    def preload_modules(self, names: list[str]) -> None:
        """Import modules once for all kernels that start later."""

    def start_kernel(self, directories: KernelDirectories) -> int:
        """Start a kernel, and return its PID."""

    def stop_kernel(self, pid: int) -> None:
        """Kill a kernel and its descendants."""


def serve_requests(confined: bool, user: str | None, temporary_directory: Path) -> None:
    """Handle requests until the standard input closes, and then clean up."""
    # Responses use a copy of the standard output, because a library may print when it is imported.
    responses = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    backend = _create_backend(confined, user)
    directory_by_pid: dict[int, Path] = {}
    try:
        for line in sys.stdin:
            match json.loads(line):
                case ["hide_paths", paths]:
                    backend.hide_paths([Path(path) for path in paths])
                case ["preload_modules", names]:
                    backend.preload_modules(names)
                case ["start_kernel", root]:
                    pid = backend.start_kernel(KernelDirectories(Path(root)))
                    directory_by_pid[pid] = Path(root)
                    print(pid, file=responses, flush=True)
                case ["stop_kernel", pid]:
                    backend.stop_kernel(pid)
                    remove_directory(directory_by_pid.pop(pid))
                case request:
                    raise ValueError(f"Unknown supervisor request: {request!r}")
    finally:
        for pid in directory_by_pid:
            backend.stop_kernel(pid)
        os.chdir(temporary_directory.parent)
        remove_directory(temporary_directory)


def _create_backend(confined: bool, user: str | None) -> KernelBackend:
    if not confined:
        return SubprocessBackend()
    # This module can be imported only on Linux.
    from treewidgets.grading.execution.kernel.fork_backend import ForkBackend

    return ForkBackend(user)


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        serve_requests("--confined" in sys.argv, next(iter(sys.argv[2:]), None), Path.cwd())
    # Skip the interpreter's finalization, which takes 0.3 s with the preloaded libraries.
    os._exit(0)
