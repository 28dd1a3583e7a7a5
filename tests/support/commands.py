"""Run commands, write small notebooks, and copy the checkout for tests."""

import shutil
import subprocess
from pathlib import Path

import nbformat

from tools.jupyter_server import TREEWIDGETS_EXECUTABLE

ROOT = Path(__file__).parents[2]
TOUR = "00-tour.ipynb"
LECTURES = sorted(path.name for path in (ROOT / "course").glob("*.ipynb"))
ASSIGNMENTS = sorted(path.name for path in (ROOT / "assignments" / "release").glob("ps*"))

make_code_cell, make_markdown_cell = nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell


def write_notebook(path, *cells, kernel="python3"):
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"kernelspec": {"name": kernel, "display_name": kernel, "language": "python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=list(cells), metadata=metadata), path)
    return path


def run_command(*command, check=True, **options):
    """Run `command` with captured output. With `check`, assert that it exits with status 0."""
    process = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", **options
    )
    assert not check or process.returncode == 0, f"{command}\n{process.stdout}\n{process.stderr}"
    return process


def run_treewidgets(*arguments, **options):
    return run_command(TREEWIDGETS_EXECUTABLE, *arguments, **options)


def get_command_error(*arguments, **options):
    """Run `treewidgets`, assert that it fails with a one-line message, and return that line."""
    process = run_treewidgets(*arguments, check=False, **options)
    assert process.returncode == 1
    [line] = process.stderr.splitlines()
    return line


def read_files(directory):
    """Return {relative path: content} for every file under `directory`."""
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


def copy_checkout(directory):
    """Commit this checkout's tracked and unignored files to a new git repository in `directory`."""
    listing = run_command(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT
    )
    for name in filter(None, listing.stdout.split("\0")):
        if (ROOT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, directory / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for git_arguments in (["init"], ["add", "."], [*identity, "commit", "--message", "Copy"]):
        run_command("git", *git_arguments, cwd=directory)
    return directory
