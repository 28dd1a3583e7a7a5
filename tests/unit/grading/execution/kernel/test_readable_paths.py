"""The paths that a confined kernel may read."""

import sys
import sysconfig
from pathlib import Path

import treewidgets
from treewidgets.grading.execution.kernel.readable_paths import find_readable_paths

CHECKOUT = Path(treewidgets.__file__).parents[1]
SITE_PACKAGES = Path(sysconfig.get_path("purelib")).resolve()


def is_readable(path, private_paths):
    return any(map(path.resolve().is_relative_to, find_readable_paths(private_paths)))


def test_libraries_stay_readable_inside_private_directory():
    assert is_readable(SITE_PACKAGES / "numpy", [Path(sys.prefix).resolve(), Path.home()])
    assert not is_readable(Path(sys.prefix, "source"), [])
    assert not is_readable(CHECKOUT / ".git", [])


def test_private_directory_is_excluded_from_readable_parent():
    private_directory = SITE_PACKAGES / "scipy" / "stats"
    assert not is_readable(private_directory / "__init__.py", [private_directory])
    assert is_readable(SITE_PACKAGES / "scipy" / "linalg", [private_directory])
