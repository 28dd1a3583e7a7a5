"""List the libraries that the autograder installs, and their versions in this environment."""

import re
import sys
import tomllib
from importlib import metadata

from treewidgets.bundle import DATA_DIRECTORY
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.errors import GradingError
from treewidgets.grading.notebooks.imports import find_library_imports

PROJECT_NAME = "treewidgets"


def list_requirements(assignment: Assignment) -> list[str]:
    """Return the requirements of treewidgets, and the distributions that `assignment` imports.

    Environment markers are kept, because the exporting system may not be Linux.
    """
    requirements = _read_project_requirements()
    declared_names = {_normalize_name(re.split(r"[^\w.-]", line)[0]) for line in requirements}
    for name in sorted(_find_imported_distributions(assignment) - declared_names - {PROJECT_NAME}):
        distribution = metadata.distribution(name)
        # conda's packages record the directory in which they were built.
        if distribution.origin and (distribution.read_text("INSTALLER") or "").strip() != "conda":
            raise GradingError(
                f"{assignment.name} imports {name}, which was not installed from a package index, "
                "so Gradescope cannot install it. Install a published version, or copy its modules "
                "into the assignment's source directory."
            )
        requirements.append(name)
    return requirements


def list_constraints() -> list[str]:
    """Return a pin of each installed distribution. A constraint does not install anything."""
    versions: dict[str, str] = {}
    for distribution in metadata.distributions():
        # The first on `sys.path` is imported. An index has no local version, such as "+cpu".
        name, version = _normalize_name(distribution.name), distribution.version.partition("+")[0]
        versions.setdefault(name, version)
    return [f"{name}=={versions[name]}" for name in sorted(versions) if name != PROJECT_NAME]


def _read_project_requirements() -> list[str]:
    # In a checkout, the installed metadata may be older than the code.
    if (path := DATA_DIRECTORY.parent / "pyproject.toml").is_file():
        return tomllib.loads(path.read_text(encoding="utf-8"))["project"]["dependencies"]
    return [line for line in metadata.requires(PROJECT_NAME) or [] if "extra ==" not in line]


def _find_imported_distributions(assignment: Assignment) -> set[str]:
    slots = [slot for template in assignment.templates for slot in template.slots]
    sources = [slot.reference_source for slot in slots if slot.is_code] + [
        path.read_text(encoding="utf-8-sig", errors="replace")
        for name, path in assignment.files.items()
        if name.endswith(".py")
    ]
    packages = {name.partition(".")[0] for name in find_library_imports(sources, assignment.files)}
    distributions = metadata.packages_distributions()
    return {
        _normalize_name(name)
        for package in packages - sys.stdlib_module_names
        for name in distributions.get(package, [])
    }


def _normalize_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
