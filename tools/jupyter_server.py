"""Run a Jupyter server, or another HTTP server, as a subprocess for the duration of a block."""

import os
import secrets
import shutil
import socket
import subprocess
import sysconfig
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil
import requests

TREEWIDGETS_EXECUTABLE = shutil.which("treewidgets", path=sysconfig.get_path("scripts"))
TIMEOUT_SECONDS = 180


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, description):
    """Poll `condition()` and return its first truthy value, or fail after `TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, (
            f"timed out after {TIMEOUT_SECONDS} s waiting for {description}"
        )
        time.sleep(0.05)
    return value


@dataclass
class Server:
    """A running server process and its output. `url` ends with a slash."""

    url: str
    token: str
    process: subprocess.Popen
    log_lines: list = field(default_factory=list)

    @property
    def log(self):
        return "".join(self.log_lines)

    def request_api(self, method, path):
        headers = {"Authorization": f"token {self.token}"}
        return requests.request(method, self.url + path, headers=headers, timeout=TIMEOUT_SECONDS)

    def stop_kernels(self):
        for session in self.request_api("GET", "api/sessions").json():
            self.request_api("DELETE", f"api/sessions/{session['id']}")

    def is_responding(self):
        """Return whether `url`, after any redirects, is served without an HTTP error.

        Accepting a connection is not enough: JupyterHub's proxy answers 404 until the hub is up.
        """
        assert self.process.poll() is None, f"the server exited:\n{self.log}"
        try:
            return requests.get(self.url, timeout=TIMEOUT_SECONDS).ok
        except requests.ConnectionError:
            return False


@contextmanager
def run_server(command, url, token="", *, env=None, cwd=None):
    """Start `command`, yield a `Server` once it responds at `url`, then stop its process tree."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, env=env, cwd=cwd, errors="replace", **pipes)
    server = Server(url, token, process)
    threading.Thread(
        target=_collect_lines, args=(process.stdout, server.log_lines), daemon=True
    ).start()
    try:
        wait_until(server.is_responding, url)
        yield server
    except Exception:
        print(server.log)
        raise
    finally:
        _stop_process_tree(process)


def _collect_lines(stream, lines):
    with stream:
        for line in stream:
            lines.append(line)


def _stop_process_tree(process):
    if process.poll() is not None:
        return
    descendants = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(timeout=30)
    process.kill()
    process.wait()
    for child in descendants:
        with suppress(psutil.NoSuchProcess):
            child.kill()


def make_isolated_environment(home):
    """Return environment variables that make Jupyter and IPython keep their files under `home`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("JUPYTER", "IPYTHON", "XDG_"))
    }
    return inherited | {"HOME": str(home), "USERPROFILE": str(home), "APPDATA": str(home)}


@contextmanager
def run_jupyter_server(command, *, env, prefix="/", cwd=None):
    """Run a Jupyter application on a free port, with a random token and the base URL `prefix`."""
    port, token = find_free_port(), secrets.token_hex(16)
    options = ["--no-browser", "--port", str(port), f"--ServerApp.base_url={prefix}"]
    url = f"http://localhost:{port}{prefix}"
    env = env | {"JUPYTER_TOKEN": token}
    with run_server([*command, *options], url, token, env=env, cwd=cwd) as server:
        yield server


@contextmanager
def run_treewidgets_lab(course_directory, *, program=TREEWIDGETS_EXECUTABLE, home=None):
    """Run the installed `treewidgets lab` on `course_directory`.

    Pass the same `home` to two runs to keep notebooks trusted between them.
    """
    with tempfile.TemporaryDirectory() as temporary_directory:
        env = make_isolated_environment(home or temporary_directory)
        with run_jupyter_server(
            [program, "lab", str(course_directory)], env=env, cwd=temporary_directory
        ) as server:
            yield server
