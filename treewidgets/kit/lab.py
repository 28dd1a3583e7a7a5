"""`treewidgets lab`: open a student's copy of the course in JupyterLab."""

import argparse
from pathlib import Path

from treewidgets.errors import CommandError
from treewidgets.kit.view import STUDENT_VIEW, activate_views
from treewidgets.kit.workspace import DEFAULT_COURSE_DIRECTORY, copy_course


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the help text to `parser`.

    DIR is not declared as a positional argument, because argparse would take the 9000 of an
    unknown `--port 9000` for it. `parse_lab_arguments` finds it instead.
    """
    parser.usage = "%(prog)s [-h] [DIR] [JUPYTERLAB OPTION ...]"
    parser.epilog = (
        f"DIR defaults to {DEFAULT_COURSE_DIRECTORY}. Missing files are added, and those that you "
        "have not edited are updated. Other options, such as --no-browser and --port, "
        "are passed to JupyterLab."
    )


def run(arguments: argparse.Namespace) -> int:
    """Update the course files, then run JupyterLab until it is shut down."""
    course_directory, jupyterlab_options = parse_lab_arguments(arguments.unknown_arguments)
    messages = copy_course(course_directory)
    print(f"Your course is in {course_directory}.", *messages, sep="\n", flush=True)
    activate_views(course_directory, STUDENT_VIEW)

    # Imported last, because Jupyter reads the environment variables at import time.
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        [f"--ServerApp.root_dir={course_directory}", "--allow-root", *jupyterlab_options]
    )
    return 0


def parse_lab_arguments(command_arguments: list[str]) -> tuple[Path, list[str]]:
    """Return the course directory, and JupyterLab's options with their values."""
    from jupyter_server.serverapp import flags

    directories: list[str] = []
    options: list[str] = []
    expects_value = False
    for argument in command_arguments:
        is_option = argument.startswith("-")
        (options if is_option or expects_value else directories).append(argument)
        # Flags, such as --no-browser, take no value.
        expects_value = is_option and "=" not in argument and argument.lstrip("-") not in flags
    if len(directories) > 1:
        raise CommandError(
            f"expected one directory but got {len(directories)}: {', '.join(directories)}. "
            "Put quotes around a path that contains spaces."
        )
    course_directory = Path(directories[0]) if directories else DEFAULT_COURSE_DIRECTORY
    return course_directory.expanduser().resolve(), options
