"""The arguments that the instructor's commands share, and the parsed ones of `grade`."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from treewidgets.errors import CommandError


@dataclass(frozen=True)
class GradeOptions:
    """One field for each argument that `command.add_arguments` declares."""

    assignment: str
    submissions: Path | None
    course: Path
    timeout: int | None
    jobs: int
    unconfined: bool
    sheet: Path | None
    column: str | None
    student: str | None
    replace: bool
    assign: list[list[str]]
    remove: list[str]
    restore: list[str]


def add_assignment_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare ASSIGNMENT and `--course` on `parser`."""
    parser.add_argument(
        "assignment", metavar="ASSIGNMENT", help="the assignment's name, such as ps1-splits"
    )
    parser.add_argument(
        "--course",
        metavar="DIR",
        type=Path,
        default=Path("assignments"),
        help="the nbgrader course directory (default: assignments)",
    )


def check_course_directory(course: Path) -> None:
    if not course.is_dir():
        raise CommandError(
            f"The course directory {course} does not exist. Pass its path with --course."
        )
