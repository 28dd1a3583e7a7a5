"""The arguments and output of `treewidgets validate`, which the Validate button also runs."""

import argparse
import json
import textwrap
from dataclasses import asdict
from pathlib import Path

from treewidgets import bundle
from treewidgets.errors import CommandError
from treewidgets.grading import limits
from treewidgets.grading.errors import GradingError, UngradableError
from treewidgets.grading.validation.report import ValidationReport, validate_notebook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebook", metavar="NOTEBOOK", type=Path, help="your saved problem set")
    parser.add_argument(
        "--releases",
        metavar="DIR",
        type=Path,
        default=bundle.STUDENT_ASSIGNMENTS_DIRECTORY,
        help="the directory of released assignments (default: those in this package)",
    )
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=int,
        default=limits.DEFAULT_CELL_TIMEOUT,
        help="the time limit for one cell (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(arguments: argparse.Namespace) -> int:
    """Print the results. Return 0 if no question needs more work, and 1 otherwise."""
    try:
        report = validate_notebook(
            arguments.notebook.resolve(), arguments.releases, arguments.timeout
        )
    except (GradingError, UngradableError) as error:
        raise CommandError(str(error)) from None
    print(json.dumps(asdict(report)) if arguments.json else _format_report(report))
    return int(any(question.status == "failed" for question in report.questions))


def _format_report(report: ValidationReport) -> str:
    lines = [report.summary, *report.warnings, ""]
    for question in report.questions:
        lines.append(f"{question.title}: {question.result}")
        lines += [textwrap.indent(text, "    ") for text in (question.hint, question.code) if text]
    return "\n".join([*lines, "", *report.notes]).rstrip()
