"""Check that the imports, pyproject.toml and requirements.lock agree."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import nbformat
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.commands import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
LOCK_LINES = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
LOCAL_PACKAGES = {"treewidgets", "benchmarks", "support", "tools"}


def parse_requirements(*extras):
    lines = PROJECT["dependencies"] + [line for extra in extras for line in EXTRAS[extra]]
    return [Requirement(line) for line in lines if not line.startswith("treewidgets")]


def read_python_source(path):
    if path.suffix == ".py":
        return path.read_text("utf-8")
    cells = nbformat.read(path, as_version=4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


def list_imported_packages(path):
    for node in ast.walk(ast.parse(read_python_source(path))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("patterns", "extras"),
    [
        (["treewidgets/**/*.py"], ["hub", "lightgbm"]),
        (["course/*.ipynb", "assignments/source/*/*.ipynb"], []),
        (
            ["tests/**/*.py", "tools/*.py", "benchmarks/*.py", "docs/*.py"],
            ["test", "lightgbm"],
        ),
    ],
    ids=["package", "notebooks", "development"],
)
def test_every_imported_package_is_declared(patterns, extras):
    declared = {canonicalize_name(each.name) for each in parse_requirements(*extras)}
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    imported = {package for path in paths for package in list_imported_packages(path)}
    assert "numpy" in imported
    distributions = packages_distributions()
    undeclared = {
        package
        for package in imported - sys.stdlib_module_names - LOCAL_PACKAGES
        if declared.isdisjoint(map(canonicalize_name, distributions.get(package, [package])))
    }
    assert undeclared == set()


def test_lock_file_holds_only_pinned_versions():
    """An index option or a URL would tie the lock file to one registry."""
    pin = re.compile(r"[\w.-]+==[\w.]+( ; [^:/]+)?")
    assert [line for line in LOCK_LINES if line[0] != "#" and not pin.fullmatch(line)] == []
    assert "://" not in "".join(LOCK_LINES)


def test_lock_file_satisfies_every_requirement():
    pins = dict(line.split()[0].split("==") for line in LOCK_LINES if line[0] != "#")
    for requirement in parse_requirements(*EXTRAS):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement
