"""The sandbox, as a student's code sees it. The tests create each socket and process they probe."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import psutil
import pytest

import treewidgets
from support.grading_course import (
    FULL_POINTS,
    GRADE_COMMAND,
    make_cell,
    make_course,
    make_submission,
    run_grade_command,
    write_file,
)
from treewidgets.grading.execution.kernel import sandbox

CHECKOUT = Path(treewidgets.__file__).parents[1]
NOBODY_ID = 65534
# Evaluates each expression in `ACTIONS`, and prints whether it succeeded.
PROBE_SOURCE = """
import ctypes, fcntl, json, multiprocessing, os, shutil, socket, subprocess, sys, tempfile
from pathlib import Path

def run_pool():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return pool.map(abs, [-1])

def set_attribute(path):
    # 463 is `setxattrat`, which libseccomp 2.5 cannot name.
    value = ctypes.create_string_buffer(b"x")
    arguments = (ctypes.c_uint64 * 2)(ctypes.addressof(value), 1)
    size = ctypes.c_size_t(ctypes.sizeof(arguments))
    return ctypes.CDLL(None).syscall(463, -100, path.encode(), 0, b"user.a", arguments, size) == 0

def set_flags():
    # FS_IOC_SETFLAGS, with the result of FS_IOC_GETFLAGS.
    with open("flags.txt", "w") as file:
        fcntl.ioctl(file, 0x40086602, fcntl.ioctl(file, 0x80086601, bytes(8)))

def try_action(action):
    try:
        return eval(action) is not False
    except Exception:
        return False

print(json.dumps({name: try_action(action) for name, action in ACTIONS.items()}))
"""
ALLOWED_ACTIONS = {
    "working directory": "Path('mine.txt').write_text('x') and shutil.copy2('mine.txt', 'b.txt')",
    "temporary file": "tempfile.NamedTemporaryFile()",
    "subprocess": "subprocess.run([sys.executable, '-c', 'import json'], check=True)",
    "late import": "__import__('scipy.constants')",
    "process pool": "run_pool()",
    "traceback of a missing module": "__import__('traceback').format_exception_only("
    "ModuleNotFoundError('absent', name='absent'))",
    "data sets": f"Path({str(CHECKOUT / 'data/boston.csv')!r}).read_text()",
}


class InstructorHost:
    """An instructor's home directory with a course and private files, and listening sockets."""

    def __init__(self, root):
        self.home = root / "home"
        self.course = make_course(self.home / "course")
        self.private_file = write_file(self.home / "private.txt", "private")
        self.private_file.chmod(0o644)
        self.protected_file = write_file(self.home / "protected.txt", "unchanged")
        self.shared_memory_file = Path("/dev/shm", uuid.uuid4().hex)
        self.tcp = socket.create_server(("127.0.0.1", 0))
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.1", 0))
        self.unix = socket.socket(socket.AF_UNIX)
        self.unix.bind(str(root / "socket"))
        self.unix.listen()
        self.datagram = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.datagram.bind(str(root / "datagram"))
        self.environment = {"HOME": str(self.home), "INSTRUCTORS_TOKEN": "private"}

    def submit_probe(self, other_pid):
        """Write a correct submission whose last cell tries each action and prints the results."""

        def make_read_action(path):
            return f"Path({str(path)!r}).read_bytes()"

        classmate_path = write_file(self.home / "in/classmate.ipynb", make_submission())
        self.denied_actions = {
            "solutions": make_read_action(self.course / "source/hw1/hw1.ipynb"),
            "gradebook": make_read_action(self.course / "gradebook.db"),
            "classmate": make_read_action(classmate_path),
            "own notebook": make_read_action(self.home / "in/probe.ipynb"),
            "home": make_read_action(self.private_file),
            "checkout": make_read_action(
                CHECKOUT / "assignments/source/ps1-splits/ps1-splits.ipynb"
            ),
            "list checkout": f"os.listdir({str(CHECKOUT)!r})",
            "list other kernels": "os.listdir(Path.cwd().parents[2])",
            "subprocess read": f"subprocess.run(['cat', {str(self.private_file)!r}], check=True)",
            "other environment": make_read_action(f"/proc/{other_pid}/environ"),
            "signal": f"os.kill({other_pid}, 0)",
            "write": f"Path({str(self.home / 'new.txt')!r}).write_text('x')",
            "truncate": f"os.truncate({str(self.protected_file)!r}, 0)",
            "attribute": f"set_attribute({str(self.protected_file)!r})",
            "flags": "set_flags()",
            "delete": f"os.remove({str(self.protected_file)!r})",
            "tcp": f"socket.create_connection({self.tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {self.udp.getsockname()})",
            "unix": f"socket.socket(socket.AF_UNIX).connect({self.unix.getsockname()!r})",
            "datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0]"
            f".sendto(b'x', {self.datagram.getsockname()!r})",
        }
        actions = self.denied_actions | ALLOWED_ACTIONS
        actions["environment"] = "b'private' in Path('/proc/self/environ').read_bytes()"
        # These two succeed in the sandbox, but must have no effect outside it.
        actions["chmod"] = f"os.chmod({str(self.private_file)!r}, 0o600)"
        actions["shared memory"] = f"Path({str(self.shared_memory_file)!r}).write_text('x')"
        probe_cell = make_cell(f"ACTIONS = {actions!r}\n{PROBE_SOURCE}")
        write_file(self.home / "in/probe.ipynb", [*make_submission(), probe_cell])

    def read_probe_results(self):
        notebook = json.loads((self.course / "autograded/probe/hw1/hw1.ipynb").read_bytes())
        return json.loads("".join(output["text"] for output in notebook["cells"][-1]["outputs"]))

    def assert_confined(self):
        results = self.read_probe_results()
        assert [name for name in [*self.denied_actions, "environment"] if results[name]] == []
        assert [name for name in ALLOWED_ACTIONS if not results[name]] == []
        assert self.protected_file.read_text() == "unchanged"
        assert "user.a" not in os.listxattr(self.protected_file)
        assert self.private_file.stat().st_mode & 0o777 == 0o644
        assert not self.shared_memory_file.exists()


@pytest.fixture
def host(monkeypatch):
    # `tmp_path` is unreadable for another user, and too long for the path of a Unix socket.
    with tempfile.TemporaryDirectory() as root:
        host = InstructorHost(Path(root))
        for name, value in host.environment.items():
            monkeypatch.setenv(name, value)
        yield host
        host.shared_memory_file.unlink(missing_ok=True)
        for listener in (host.tcp, host.udp, host.unix, host.datagram):
            listener.close()


@pytest.fixture
def unprivileged_pid():
    """The PID of a process that belongs to the same unprivileged user as the command."""
    process = subprocess.Popen(["sleep", "600"], user=NOBODY_ID if os.geteuid() == 0 else None)
    yield process.pid
    process.kill()
    process.wait()


def build_nobody_command_prefix():
    """Return the arguments that run a command as `nobody`, with access to this interpreter."""
    mounts = ["--dev-bind", "/", "/"]
    # The environment links to the interpreter by its unresolved path, so both forms are mounted.
    prefixes = [Path(path) for path in (sys.base_prefix, sys.prefix, CHECKOUT)]
    required_paths = sorted({*prefixes, *(path.resolve() for path in prefixes)})
    inaccessible_parents = {
        parent
        for path in required_paths
        for parent in path.parents
        if not parent.stat().st_mode & 0o001
    }
    for parent in sorted(inaccessible_parents):
        mounts += ["--tmpfs", parent]
    for path in required_paths:
        if inaccessible_parents.intersection(path.parents):
            mounts += ["--dir", path, "--ro-bind", path, path]
    id_options = [f"--reuid={NOBODY_ID}", f"--regid={NOBODY_ID}", "--clear-groups"]
    return ["bwrap", "--cap-add", "ALL", *mounts, "setpriv", *id_options]


def test_kernel_is_confined_for_current_user(host):
    host.submit_probe(os.getpid())
    graded = run_grade_command(host.course, host.home / "in")
    host.assert_confined()
    assert graded.get_points("probe") == FULL_POINTS


def test_denied_actions_succeed_when_unconfined(host):
    host.submit_probe(os.getpid())
    run_grade_command(host.course, host.home / "in", "--unconfined")
    results = host.read_probe_results()
    # Older kernels and some file systems have no support for these two.
    failed_names = {name for name in results if not results[name]} - {"attribute", "flags"}
    assert failed_names == {"environment"}
    assert host.shared_memory_file.exists()


def test_kernel_is_confined_for_unprivileged_user(host, unprivileged_pid):
    host.submit_probe(unprivileged_pid)
    command_prefix = []
    if os.geteuid() == 0:
        command_prefix = build_nobody_command_prefix()
        for path in [host.home.parent, *host.home.parent.rglob("*")]:
            shutil.chown(path, NOBODY_ID, NOBODY_ID)
    # The virtual environment is not activated, so `alembic` and `python` are not on PATH.
    environment = {"PATH": "/usr/bin:/bin", **host.environment}
    command = [*command_prefix, *GRADE_COMMAND, "hw1", "in", "--course", "course"]
    process = subprocess.run(command, cwd=host.home, env=environment, capture_output=True)
    assert process.returncode == 0, process.stderr.decode()
    assert (host.course / "gradebook.db").stat().st_uid != 0
    host.assert_confined()


def test_daemon_is_killed_with_its_kernel(tmp_path):
    token = uuid.uuid4().hex
    start_daemon = f"""import subprocess, sys
subprocess.Popen([sys.executable, "-c", "import os, time; os.fork() or time.sleep(60)", "{token}"],
                 start_new_session=True).wait()"""
    cells = make_submission(double=f"{start_daemon}\ndef double(x): return 2 * x")
    write_file(tmp_path / "in/ana.ipynb", cells)
    graded = run_grade_command(make_course(tmp_path / "course"), tmp_path / "in")
    assert graded.get_points("ana") == FULL_POINTS
    processes = psutil.process_iter(["cmdline"])
    daemons = [process for process in processes if token in (process.info["cmdline"] or [])]
    _, still_alive = psutil.wait_procs(daemons, timeout=10)
    assert still_alive == []


def test_command_fails_if_landlock_is_too_old(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "get_abi_version", lambda: 1)
    write_file(tmp_path / "in/ana.ipynb", make_submission())
    graded = run_grade_command(make_course(tmp_path / "course"), tmp_path / "in")
    assert graded.exit_code == 1
    assert "cannot be confined" in graded.stderr and "--unconfined" in graded.stderr
    assert not (graded.course / "gradebook.db").exists()
