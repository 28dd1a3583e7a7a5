"""The `treewidgets export-gradescope` command."""

import argparse
import sys
from pathlib import Path

from treewidgets.errors import CommandError
from treewidgets.grading.errors import GradingError, UngradableError
from treewidgets.grading.options import add_assignment_arguments, check_course_directory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments on `parser`."""
    add_assignment_arguments(parser)
    parser.add_argument("output", metavar="OUT.zip", type=Path, help="the file to write")
    parser.add_argument(
        "--unconfined",
        action="store_true",
        default=sys.platform != "linux",
        help="check the model answers on this computer without confinement (always so on macOS "
        "and Windows); the autograder is the same",
    )


def run(arguments: argparse.Namespace) -> int:
    """Write the autograder, print what to enter on Gradescope and return the exit status."""
    check_course_directory(arguments.course)
    # Imported here, so that `--help` does not wait for nbgrader.
    from treewidgets.grading.gradescope.export import export_autograder

    try:
        summary = export_autograder(
            arguments.course, arguments.assignment, arguments.output, not arguments.unconfined
        )
    except (GradingError, UngradableError) as error:
        raise CommandError(f"{error}\n{arguments.output} was not written.") from error
    print(summary)
    return 0
