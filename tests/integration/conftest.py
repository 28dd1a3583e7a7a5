"""Fixtures that copy the checkout and build its distributions."""

import sys

import pytest

from support.commands import copy_checkout, run_command

# Files that accumulate in an instructor's checkout during a term.
STUDENT_DATA_PATHS = [
    "assignments/gradebook.db",
    "assignments/grades/ps1-splits.csv",
    "assignments/submitted/student/ps1-splits/notes.txt",
    "assignments/release/ps1-splits/.ipynb_checkpoints/notes.txt",
]


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A fresh clone, at a path with a space and non-ASCII characters."""
    return copy_checkout(tmp_path_factory.mktemp("clone") / "mon dépôt")


@pytest.fixture(scope="session")
def distributions(tmp_path_factory):
    """The wheel and the sdist, built from a checkout that contains student data."""
    repository = copy_checkout(tmp_path_factory.mktemp("repository"))
    for name in STUDENT_DATA_PATHS:
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text("student data")
    run_command(
        sys.executable, "-m", "build", "--no-isolation", "--sdist", "--wheel", cwd=repository
    )
    return {
        "wheel": next(repository.glob("dist/*.whl")),
        "sdist": next(repository.glob("dist/*.tar.gz")),
    }
