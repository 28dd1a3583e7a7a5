"""Start the supervisor process (`kernel.supervisor`), and ask it to start and stop kernels."""

import contextlib
import itertools
import json
import os
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import platformdirs

from treewidgets.grading.errors import GradingError
from treewidgets.grading.execution.kernel.directories import (
    TRAVERSE_ONLY_MODE,
    KernelDirectories,
    remove_directory,
)

SUPERVISOR_MODULE = "treewidgets.grading.execution.kernel.supervisor"
# Python may need these to start. A kernel inherits no other environment variable.
INHERITED_VARIABLES = (
    "PYTHONPATH",
    "PYTHONHOME",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "SYSTEMROOT",
)
# Kernels already run in parallel, and a forked child hangs if its parent has used OpenMP threads.
SINGLE_THREADED_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")


class KernelLauncher:
    """A context manager that owns all kernels. They are stopped even if this process is killed.

    With `working_directory`, unconfined kernels run in that directory instead of a temporary one.
    With `user`, confined kernels run as that Unix account, and file permissions take the place of
    Landlock: the caller must be root, and must make private files unreadable for the account.
    """

    def __init__(
        self, confined: bool, working_directory: Path | None = None, user: str | None = None
    ) -> None:
        if confined and working_directory:
            raise ValueError("working_directory requires confined=False.")
        if user and not confined:
            raise ValueError("user requires confined=True.")
        if confined and not user:
            _check_confinement_available()
        self.confined = confined
        self.working_directory = working_directory and working_directory.resolve()
        self._temporary_directory = Path(tempfile.mkdtemp(prefix="treewidgets-")).resolve()
        options = ["--confined"] if confined else []
        if user:
            self._temporary_directory.chmod(TRAVERSE_ONLY_MODE)
            options.append(user)
        self._kernel_numbers = itertools.count()
        self._has_started_kernel = False
        self._supervisor = subprocess.Popen(
            [sys.executable, "-P", "-m", SUPERVISOR_MODULE, *options],
            cwd=self._temporary_directory,
            env=_build_environment(self._temporary_directory),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl+C must not reach the supervisor, which still has to stop the kernels.
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # With no kernel to stop, there is no need to wait for the preloading to finish.
        if not self._has_started_kernel:
            self._supervisor.kill()
        with contextlib.suppress(BrokenPipeError):
            self._supervisor.communicate()
        remove_directory(self._temporary_directory)

    def hide_paths(self, private_paths: Iterable[Path]) -> None:
        """Hide `private_paths` from confined kernels, even inside a readable directory."""
        paths = [*private_paths, self._temporary_directory]
        self._send_request("hide_paths", [str(path.resolve()) for path in paths])

    def preload_modules(self, names: Iterable[str]) -> None:
        """Import modules in the background, for all confined kernels that start later."""
        self._send_request("preload_modules", list(names))

    def create_kernel_directories(self) -> KernelDirectories:
        directories = KernelDirectories(self._temporary_directory / str(next(self._kernel_numbers)))
        directories.create_directories()
        return directories

    def create_private_directory(self) -> Path:
        """Return a new directory that no confined kernel can access. It is deleted on exit."""
        return Path(tempfile.mkdtemp(dir=self._temporary_directory))

    def start_kernel(self, directories: KernelDirectories) -> int:
        """Start a kernel, and return its PID."""
        self._has_started_kernel = True
        self._send_request("start_kernel", str(directories.root))
        assert self._supervisor.stdout
        if response := self._supervisor.stdout.readline():
            return int(response)
        raise GradingError("The process that starts kernels has exited. Run the command again.")

    def stop_kernel(self, pid: int) -> None:
        """Kill a kernel and its descendants, and delete its directories."""
        self._send_request("stop_kernel", pid)

    def _send_request(self, method_name: str, argument: object) -> None:
        assert self._supervisor.stdin
        # If the supervisor has exited, the next `start_kernel` reports it.
        with contextlib.suppress(BrokenPipeError):
            self._supervisor.stdin.write(json.dumps([method_name, argument]).encode() + b"\n")
            self._supervisor.stdin.flush()


def _check_confinement_available() -> None:
    try:
        if sys.platform != "linux":
            raise OSError("it needs Linux")
        # The import fails if libseccomp is not installed.
        from treewidgets.grading.execution.kernel import sandbox

        sandbox.check_landlock_version()
    except Exception as error:
        raise GradingError(
            f"Students' code cannot be confined on this computer: {error}. Grade on a recent "
            "Linux, or add --unconfined to run their code with all the permissions of your account."
        ) from error


def _build_environment(home_directory: Path) -> dict[str, str]:
    """Return the environment of the supervisor, which the kernels inherit."""
    return {
        **{name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in SINGLE_THREADED_LIBRARIES},
        **dict.fromkeys(["HOME", "USERPROFILE"], str(home_directory)),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONBREAKPOINT": "0",
        "JOBLIB_MULTIPROCESSING": "0",
        "PIP_NO_INDEX": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        # Keep matplotlib's font cache between runs, because building it takes seconds.
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("treewidgets") / "matplotlib"),
        "NBGRADER_EXECUTION": "autograde",
    }
