"""Paths of the data sets, lectures and released assignments that ship with the package."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent
# A wheel has these directories in `treewidgets/bundled`; a checkout has them beside the package.
_WHEEL_ROOT = _PACKAGE_DIRECTORY / "bundled"
_ROOT = _WHEEL_ROOT if _WHEEL_ROOT.is_dir() else _PACKAGE_DIRECTORY.parent

DATA_DIRECTORY = _ROOT / "data"
LECTURES_DIRECTORY = _ROOT / "course"
STUDENT_ASSIGNMENTS_DIRECTORY = _ROOT / "assignments" / "release"
