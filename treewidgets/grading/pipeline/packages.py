"""Checks of which imported packages are installed."""

import importlib.util
import sys
from collections.abc import Iterable

from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.notebooks.imports import find_imported_names, find_library_imports
from treewidgets.grading.notebooks.merging import Step


def is_installed(package: str) -> bool:
    return package in sys.modules or importlib.util.find_spec(package) is not None


def find_assignment_packages(assignment: Assignment) -> set[str]:
    """Return the installed packages that the instructor's notebooks import."""
    slots = [slot for template in assignment.templates for slot in template.slots]
    modules = find_imported_names(slot.reference_source for slot in slots if slot.is_code)
    return set(filter(is_installed, _get_top_level_packages(modules)))


def find_missing_packages(steps: Iterable[Step], local_filenames: list[str]) -> list[str]:
    """Return the packages that the student's `steps` import and that are not installed.

    A module that one of `local_filenames` provides is not missing.
    """
    sources = (step.source for step in steps if step.is_student_written and step.is_code)
    packages = _get_top_level_packages(find_library_imports(sources, local_filenames))
    return [package for package in packages if not is_installed(package)]


def _get_top_level_packages(modules: Iterable[str]) -> list[str]:
    return sorted({module.partition(".")[0] for module in modules})
