"""The temporary directory tree of one kernel."""

import contextlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

# Other users can reach a known entry of such a directory, but cannot list or change its entries.
TRAVERSE_ONLY_MODE = 0o711


@dataclass(frozen=True)
class KernelDirectories:
    """The paths under a kernel's `root` directory."""

    root: Path

    @property
    def writable(self) -> Path:
        """The only directory in which a confined kernel may create regular files."""
        return self.root / "writable"

    @property
    def working(self) -> Path:
        """The notebook's working directory."""
        return self.writable / "work"

    @property
    def home(self) -> Path:
        """The home directory, which also holds temporary files."""
        return self.writable / "home"

    @property
    def sockets(self) -> Path:
        return self.root / "sockets"

    @property
    def socket_file(self) -> Path:
        return self.sockets / "kernel"

    @property
    def connection_file(self) -> Path:
        """The kernel's port and key, in a file that exists once the kernel is listening."""
        return self.writable / "connection.json"

    @property
    def log_file(self) -> Path:
        """The kernel process's standard error."""
        return self.root / "log"

    def create_directories(self) -> None:
        for directory in (self.working, self.home, self.sockets):
            directory.mkdir(parents=True)
        self.log_file.touch()

    def grant_access(self, user_id: int, group_id: int) -> None:
        """Make an account the owner of `writable` and `sockets`, before any of its code runs."""
        self.root.chmod(TRAVERSE_ONLY_MODE)
        for path in [*self.writable.rglob("*"), self.writable, self.sockets]:
            os.chown(path, user_id, group_id, follow_symlinks=False)


def remove_directory(directory: Path) -> None:
    """Delete as much of `directory` as possible. A student's files must not stop the command."""
    with contextlib.suppress(RecursionError):
        shutil.rmtree(directory, ignore_errors=True)
