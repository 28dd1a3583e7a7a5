"""The `treewidgets grade` command.

Slow imports are inside the functions that need them, so that `--help` returns at once.
"""

import argparse
import contextlib
import gc
import io
import math
import os
import sys
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from treewidgets.grading import limits
from treewidgets.grading.errors import GradingError, UngradableError
from treewidgets.grading.options import (
    GradeOptions,
    add_assignment_arguments,
    check_course_directory,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments on `parser`."""
    add_assignment_arguments(parser)
    parser.add_argument(
        "submissions",
        metavar="SUBMISSIONS",
        type=Path,
        nargs="?",
        help="a directory or zip file from Canvas, Moodle or nbgrader, or with one entry per "
        "student; or a single notebook. Omit it to update the reports from the stored submissions",
    )
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=_parse_positive_int,
        help="the time limit for one cell (default: the course's c.Execute.timeout, or "
        f"{limits.DEFAULT_CELL_TIMEOUT}). A longer one also applies to later runs",
    )
    parser.add_argument(
        "--sheet",
        metavar="FILE",
        type=Path,
        help="your Canvas gradebook export or Moodle grading worksheet, to fill in for upload",
    )
    parser.add_argument(
        "--column",
        metavar="TITLE",
        help="the column of --sheet to fill in, if it cannot be detected",
    )
    parser.add_argument(
        "--student",
        metavar="ID",
        help="the student whose work SUBMISSIONS is, for one notebook or one student's directory",
    )
    parser.add_argument(
        "--assign",
        metavar=("ROW", "STUDENT"),
        nargs=2,
        action="append",
        default=[],
        help="give the score in this row of the grade sheet to this student on --sheet",
    )
    parser.add_argument(
        "--replace",
        action="store_true",
        help="count the attempts in SUBMISSIONS even where later ones are stored",
    )
    parser.add_argument(
        "--remove",
        metavar="STUDENT",
        action="append",
        default=[],
        help="remove this student's row, such as a row that a misnamed file created",
    )
    parser.add_argument(
        "--restore",
        metavar="STUDENT",
        action="append",
        default=[],
        help="undo --remove, with the student's attempts, marks and comments",
    )
    parser.add_argument(
        "--jobs",
        metavar="N",
        type=_parse_positive_int,
        default=_get_default_job_count(),
        help="the number of students to grade in parallel (default: %(default)s)",
    )
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="run students' code with all the permissions of your account, as macOS and Windows "
        "require",
    )


def run(arguments: argparse.Namespace) -> int:
    """Grade the submissions, print the summary and return the exit status."""
    options = GradeOptions(
        **{field.name: getattr(arguments, field.name) for field in fields(GradeOptions)}
    )
    try:
        summary = _run_pipeline(options)
    except GradingError as error:
        print(f"treewidgets grade: {error}", file=sys.stderr)
        return 1
    # The terminal's encoding may not cover the characters in a student's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    print(summary)
    return 0


def _run_pipeline(options: GradeOptions) -> str:
    from treewidgets.grading.execution.launcher import KernelLauncher
    from treewidgets.grading.submissions.archive import open_archive

    check_course_directory(options.course)
    with (
        open_archive(options.submissions) as entries,
        KernelLauncher(confined=not options.unconfined) as launcher,
    ):
        # The pipeline imports nbgrader, which takes seconds. Import it only after the launcher
        # has begun to load the kernels' libraries on another core.
        launcher.preload_modules(_guess_imports(options.course / "source" / options.assignment))
        with _speed_up_imports():
            from treewidgets.grading.pipeline.batch import grade_batch

        return grade_batch(options, entries, launcher)


@contextlib.contextmanager
def _speed_up_imports() -> Iterator[None]:
    """Pause garbage collection, and hide a module that jsonschema imports only if it can.

    `rfc3987_syntax` takes 2 s to build its grammars, which no notebook schema uses.
    """
    is_hidden = sys.modules.setdefault("rfc3987_syntax", None) is None  # type: ignore[arg-type]
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        if is_hidden:
            del sys.modules["rfc3987_syntax"]


def _guess_imports(source_directory: Path) -> list[str]:
    """Return the libraries that the source notebooks import, without loading nbgrader."""
    from treewidgets.grading.notebooks.cells import read_cells
    from treewidgets.grading.notebooks.imports import find_library_imports

    try:
        cells = [cell for path in source_directory.glob("*.ipynb") for cell in read_cells(path)]
    except UngradableError:
        return []
    local_filenames = [path.name for path in source_directory.glob("*")]
    return find_library_imports((cell.source for cell in cells if cell.is_code), local_filenames)


def _parse_positive_int(text: str) -> int:
    """Parse a positive number, rounding a fraction up."""
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a finite number above 0, got {text}")
    return math.ceil(value)


def _get_default_job_count() -> int:
    """Return the number of usable cores, or fewer if memory cannot hold a kernel for each."""
    import psutil

    max_kernel_count = psutil.virtual_memory().total // limits.MAX_MEMORY_BYTES
    return max(1, min(os.process_cpu_count() or 1, max_kernel_count))
