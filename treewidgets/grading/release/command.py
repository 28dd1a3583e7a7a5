"""The `treewidgets release` command."""

import argparse
import sys

from treewidgets.errors import CommandError
from treewidgets.grading.errors import GradingError
from treewidgets.grading.options import add_assignment_arguments, check_course_directory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments on `parser`."""
    add_assignment_arguments(parser)
    parser.add_argument(
        "--allow-leak",
        metavar="ID",
        action="append",
        default=[],
        help="accept the leak that was reported under this id, because it is intended",
    )
    parser.add_argument(
        "--unconfined",
        action="store_true",
        default=sys.platform != "linux",
        help="run the model answers without confinement, as `grade --unconfined` would (always so "
        "on macOS and Windows)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Release the assignment, print what was done and return the exit status."""
    check_course_directory(arguments.course)
    # Imported here, so that `--help` does not wait for nbgrader.
    from treewidgets.grading.release.workflow import release_assignment

    try:
        summary = release_assignment(
            arguments.course, arguments.assignment, arguments.allow_leak, not arguments.unconfined
        )
    except GradingError as error:
        raise CommandError(f"{error}\nThe students' copy was not changed.") from error
    print(summary)
    return 0
