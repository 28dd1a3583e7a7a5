"""`treewidgets publish`: execute the lectures and write them as a static site."""

import argparse
import tempfile
from pathlib import Path

from treewidgets.kit.workspace import LECTURES, copy_course

DEFAULT_TITLE = "Tree models for economists"
DEFAULT_CELL_TIMEOUT_SECONDS = 600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to `parser`."""
    parser.add_argument(
        "output_directory", metavar="OUT", type=_parse_path, help="the output directory"
    )
    parser.add_argument(
        "--lectures",
        metavar="DIR",
        type=_parse_path,
        help="a directory of your own or edited lectures (default: the kit's)",
    )
    parser.add_argument("--title", default=DEFAULT_TITLE, help="default: %(default)s")
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=_parse_timeout,
        default=DEFAULT_CELL_TIMEOUT_SECONDS,
        help="the timeout for each cell (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Build the whole site in memory, and write to the output directory only if that succeeds."""
    # Imported here so that `--help` does not load nbconvert.
    from treewidgets.site.article import validate_markdown
    from treewidgets.site.directory import SiteDirectory
    from treewidgets.site.execution import execute_lectures
    from treewidgets.site.lectures import read_lectures
    from treewidgets.site.pages import INDEX_FILENAME, render_site

    site_directory = SiteDirectory(arguments.output_directory)
    with tempfile.TemporaryDirectory() as temporary_directory:
        if arguments.lectures is None:
            # Execute a copy, so that files that a lecture saves stay out of the installed package.
            copy_course(Path(temporary_directory), LECTURES)
        lectures = read_lectures(arguments.lectures or Path(temporary_directory))
        site_directory.check_conflicts(
            [INDEX_FILENAME, *(lecture.page_filename for lecture in lectures)]
        )
        for lecture in lectures:
            validate_markdown(lecture)
        execute_lectures(lectures, arguments.timeout)
        site_directory.write_files(render_site(lectures, arguments.title))
    print(f"Open {site_directory.path / INDEX_FILENAME}")
    return 0


def _parse_path(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _parse_timeout(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(
            f"expected a whole number of seconds above 0, got {text!r}"
        )
    return int(text)
