"""Install this checkout into .venv, with the versions in requirements.lock, and run one task.

  python run.py lab                open the course in JupyterLab
  python run.py validate           run a problem set's released checks
  python run.py release            write the students' version of a problem set
  python run.py grade              grade a class
  python run.py export-gradescope  write a Gradescope autograder
  python run.py publish            write the lectures as a static site
  python run.py test               run the tests, browser tests included
  python run.py slow               run the slow checks: installs, JupyterHub, other browsers
  python run.py lint               check style, types and the direction of imports
  python run.py bench              time every feature beside its baseline

Further arguments go to the task, as in `python run.py lab --port 9000`.
"""

import os
import platform
import signal
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 14):
    sys.exit(f"treewidgets needs Python 3.14 or later, and this is {platform.python_version()}.")

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
# Each task's extras from pyproject.toml, and its commands.
TASKS = {
    "lab": ("", ["treewidgets lab"]),
    "validate": ("", ["treewidgets validate"]),
    "release": ("", ["treewidgets release"]),
    "grade": ("", ["treewidgets grade"]),
    "export-gradescope": ("", ["treewidgets export-gradescope"]),
    "publish": ("", ["treewidgets publish"]),
    "test": ("[test]", ["pytest -n 2 --dist loadfile"]),
    "slow": ("[test,slow]", ["pytest -m slow -n 2 --dist loadfile"]),
    "lint": ("[lint]", ["ruff check", "ruff format --check", "mypy", "lint-imports"]),
    "bench": ("[test]", ["python -m benchmarks"]),
}


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in TASKS:
        print(__doc__)
        return 0 if arguments in ([], ["-h"], ["--help"]) else 2
    extras, commands = TASKS[arguments[0]]
    try:
        install_checkout(extras)
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        sys.exit("Set-up did not finish. Fix any error above, and run the command again.")
    os.environ["PATH"] = os.pathsep.join([str(SCRIPTS), *os.get_exec_path()])
    if extras:
        # Development tasks run in the checkout. The others take paths relative to the caller.
        os.chdir(ROOT)
    return max(run_command([*command.split(), *arguments[1:]]) for command in commands)


def install_checkout(extras: str) -> None:
    """Create .venv unless it matches this Python and path, then install whatever is missing."""

    def run_module(*arguments: str, stdin: bytes | None = None) -> None:
        subprocess.run([SCRIPTS / "python", "-m", *arguments], input=stdin, cwd=ROOT, check=True)

    config = (VENV / "pyvenv.cfg").read_text("utf-8") if any(SCRIPTS.glob("uv*")) else ""
    if f"version = {platform.python_version()}\n" not in config or f" {VENV}\n" not in config:
        print(f"Creating {VENV}. The first run takes a few minutes.", flush=True)
        is_active = Path(sys.prefix).resolve() == VENV
        venv.create(VENV, clear=not is_active, symlinks=os.name != "nt", with_pip=True)
        run_module("pip", "install", "--quiet", "--constraint=requirements.lock", "uv")
    options = ["--quiet", "--compile-bytecode", "--constraints=requirements.lock"]
    # uv reinstalls a path that is given as an argument every time, which needs the network.
    run_module("uv", "pip", "install", *options, "-r", "-", stdin=f"-e .{extras}".encode())
    if "test" in extras:
        run_module("tools.install_test_programs", *(["--slow"] if "slow" in extras else []))


def run_command(command: list[str]) -> int:
    """Run a program from .venv, and return its exit status."""
    with subprocess.Popen([SCRIPTS / command[0], *command[1:]]) as process:
        # The terminal sends Ctrl+C to the child too. SIGTERM has to be forwarded.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        return abs(process.wait())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
