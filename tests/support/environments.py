"""Clean virtual environments, for tests of installation."""

import os
import sys

from support.commands import run_command

SUPPORTED_PYTHONS = ["3.14", "3.15"]


def run_uv(*arguments, **options):
    return run_command(sys.executable, "-m", "uv", *arguments, **options)


def make_environment(directory, python_version, *uv_options):
    """Create a virtual environment, and return its scripts directory."""
    run_uv("venv", "--python", python_version, *uv_options, directory)
    return directory / ("Scripts" if os.name == "nt" else "bin")
