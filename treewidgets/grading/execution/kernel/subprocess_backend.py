"""Start each kernel as a new, unconfined Python process. This works on every platform."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from treewidgets.grading.execution.kernel.directories import KernelDirectories

KERNEL_MODULE = "treewidgets.grading.execution.kernel.app"


class SubprocessBackend:
    """The `supervisor.KernelBackend` for `--unconfined`."""

    def __init__(self) -> None:
        self._process_by_pid: dict[int, subprocess.Popen[bytes]] = {}

    def hide_paths(self, private_paths: list[Path]) -> None:
        """Do nothing: an unconfined kernel can read every path."""

    def preload_modules(self, names: list[str]) -> None:
        """Do nothing: a new process inherits no modules."""

    def start_kernel(self, directories: KernelDirectories) -> int:
        with directories.log_file.open("wb") as log_file:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", KERNEL_MODULE, directories.root],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log_file,
                start_new_session=True,
            )
        self._process_by_pid[process.pid] = process
        return process.pid

    def stop_kernel(self, pid: int) -> None:
        process = self._process_by_pid.pop(pid)
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    child.kill()
        # Orphaned descendants are not among the children, but are still in the process group.
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        process.kill()
        process.wait()
