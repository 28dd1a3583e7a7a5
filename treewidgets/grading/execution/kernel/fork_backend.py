"""Fork confined kernels from the supervisor, which has already imported the libraries.

This works only on Linux.
"""

import contextlib
import gc
import os
import pwd
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from treewidgets.grading.execution.kernel.app import run_kernel
from treewidgets.grading.execution.kernel.directories import KernelDirectories
from treewidgets.grading.execution.kernel.preload import preload_modules
from treewidgets.grading.execution.kernel.readable_paths import find_readable_paths
from treewidgets.grading.execution.kernel.sandbox import confine_process, confine_process_as_user
from treewidgets.grading.execution.kernel.shell import get_shell


class ForkBackend:
    """The default `supervisor.KernelBackend`.

    Every kernel inherits this process's memory, so it receives module names but never a notebook.
    With `user`, kernels run as that account and without Landlock.
    """

    def __init__(self, user: str | None) -> None:
        self._account = pwd.getpwnam(user) if user else None
        self._private_paths: list[Path] = []
        self._readable_paths: list[Path] = []
        get_shell()

    def hide_paths(self, private_paths: list[Path]) -> None:
        self._private_paths = private_paths
        self._readable_paths = find_readable_paths(self._private_paths)

    def preload_modules(self, names: list[str]) -> None:
        gc.disable()
        preload_modules(names)
        # A collection writes to every tracked object, which would defeat copy-on-write in a kernel.
        gc.freeze()
        gc.enable()
        # The new modules may come from editable installs.
        self._readable_paths = find_readable_paths(self._private_paths)

    def start_kernel(self, directories: KernelDirectories) -> int:
        return os.fork() or self._run_child(directories)

    def stop_kernel(self, pid: int) -> None:
        # The process group does not exist until the child has called `setsid`.
        os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    def _run_child(self, directories: KernelDirectories) -> NoReturn:
        """Confine the forked process, and run a kernel in it."""
        try:
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(os.open(directories.log_file, os.O_WRONLY), 2)
            _disconnect_inherited_pipes()
            if account := self._account:
                directories.grant_access(account.pw_uid, account.pw_gid)
                confine_process_as_user(account.pw_uid, account.pw_gid)
            else:
                confine_process(self._readable_paths, directories.writable, directories.sockets)
            # Formatting a ModuleNotFoundError lists every directory on `sys.path`, and raises if
            # one cannot be listed. Nothing can be imported from such a directory.
            sys.path[:] = filter(_is_readable, sys.path)
            os.environ["MPLCONFIGDIR"] = str(directories.home)
            run_kernel(directories, confined=True)
        except BaseException:
            os.write(2, traceback.format_exc().encode())
        finally:
            os._exit(1)


def _is_readable(path: str) -> bool:
    """Return whether `path` opens. `os.access` does not apply Landlock's rules."""
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True


def _disconnect_inherited_pipes() -> None:
    """Point every pipe at the null device, so that a kernel cannot forge a supervisor response."""
    for link in list(Path("/proc/self/fd").iterdir()):
        if link.is_fifo():
            # The supervisor has redirected descriptor 1 to the null device.
            os.dup2(1, int(link.name))
