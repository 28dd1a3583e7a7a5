"""The `treewidgets` command, which dispatches to one module per subcommand.

A subcommand's module defines `add_arguments(parser)` and `run(arguments)`, which returns the exit
status. Only the requested subcommand's module is imported, to keep start-up fast.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import NamedTuple

from treewidgets.errors import CommandError

# The shell's convention: 128 + SIGINT.
INTERRUPTED_EXIT_STATUS = 130


class Subcommand(NamedTuple):
    """A subcommand's module and help text.

    With `accepts_unknown_arguments`, arguments that the module did not declare are passed to it in
    `arguments.unknown_arguments`. Otherwise they are a usage error.
    """

    module_name: str
    summary: str
    accepts_unknown_arguments: bool = False


SUBCOMMANDS = {
    "lab": Subcommand(
        "treewidgets.kit.lab",
        "Copy the lectures and assignments to a directory and open them in JupyterLab.",
        accepts_unknown_arguments=True,
    ),
    "release": Subcommand(
        "treewidgets.grading.release.command",
        "Check an assignment's model answers and hidden tests, and regenerate the students' copy.",
    ),
    "validate": Subcommand(
        "treewidgets.grading.validation.command",
        "Grade your own notebook on the released checks, as the Validate button does.",
    ),
    "grade": Subcommand(
        "treewidgets.grading.command",
        "Grade a directory or zip of submissions, and write grades and feedback.",
    ),
    "export-gradescope": Subcommand(
        "treewidgets.grading.gradescope.command",
        "Write an assignment's autograder as a zip for Gradescope.",
    ),
    "publish": Subcommand(
        "treewidgets.site.publish",
        "Run the lectures and write them as a static site with interactive widgets.",
    ),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the subcommand that `argv` names, and return its exit status."""
    command_arguments = list(sys.argv[1:] if argv is None else argv)
    name = _build_main_parser().parse_args(command_arguments[:1] or ["--help"]).command
    try:
        return _run_subcommand(name, command_arguments[1:])
    except (CommandError, OSError) as error:
        print(f"treewidgets {name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"treewidgets {name}: interrupted.", file=sys.stderr)
        return INTERRUPTED_EXIT_STATUS


def _build_main_parser() -> argparse.ArgumentParser:
    """Return a parser that knows the subcommands' names, but not their options."""
    parser = argparse.ArgumentParser(
        prog="treewidgets",
        description="A course kit for tree models.",
        epilog="`treewidgets COMMAND --help` lists a command's options.",
    )
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, subcommand in SUBCOMMANDS.items():
        subparsers.add_parser(name, help=subcommand.summary)
    return parser


def _run_subcommand(name: str, command_arguments: list[str]) -> int:
    subcommand = SUBCOMMANDS[name]
    module = importlib.import_module(subcommand.module_name)
    parser = argparse.ArgumentParser(
        prog=f"treewidgets {name}", description=subcommand.summary, allow_abbrev=False
    )
    module.add_arguments(parser)
    if not subcommand.accepts_unknown_arguments:
        return module.run(parser.parse_args(command_arguments))
    arguments, unknown_arguments = parser.parse_known_args(command_arguments)
    arguments.unknown_arguments = unknown_arguments
    return module.run(arguments)
