"""Private APIs of the model libraries are used only in `treewidgets.models.adapters`."""

import ast
from pathlib import Path

import pytest

import treewidgets

PACKAGE_DIRECTORY = Path(treewidgets.__file__).parent
ADAPTERS_DIRECTORY = PACKAGE_DIRECTORY / "models" / "adapters"
LIBRARIES = ("sklearn", "xgboost", "lightgbm")
# Public names through which a library's internal representation of its trees is reached.
TREE_INTERNALS = {"tree_", "get_booster", "booster_"}
# Private members of the standard library and of anywidget that are meant to be called.
ALLOWED_ATTRIBUTES = {"_asdict", "_replace", "_fields", "_repr_mimebundle_", "_handle_msg"}
# The packages that handle estimators.
SCANNED_PACKAGES = ["validation", "models", "stats", "checks", "viewmodels", "plots", "widgets"]


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def iterate_defined_names(tree):
    """Yield the names of the functions, class fields and attributes of `self` in a module."""
    for node in ast.walk(tree):
        match node:
            case (
                ast.FunctionDef(name=name)
                | ast.Name(id=name, ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store())
            ):
                yield name


def iterate_private_uses(tree, allowed_names):
    """Yield the libraries' private imports, and the private attributes outside `allowed_names`."""
    for node in ast.walk(tree):
        match node:
            case ast.Import() | ast.ImportFrom():
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    library, *parts = (prefix + alias.name).split(".")
                    if library in LIBRARIES and any(map(is_private, parts)):
                        yield prefix + alias.name
            case (
                ast.Attribute(attr=name)
                | ast.Call(
                    func=ast.Name(id="getattr" | "hasattr" | "setattr"),
                    args=[_, ast.Constant(value=str(name)), *_],
                )
            ):
                if name in TREE_INTERNALS or (is_private(name) and name not in allowed_names):
                    yield name


def test_private_apis_are_used_only_in_adapters():
    trees = {
        path.relative_to(PACKAGE_DIRECTORY): ast.parse(path.read_text("utf-8"))
        for package in SCANNED_PACKAGES
        for path in (PACKAGE_DIRECTORY / package).rglob("*.py")
        if not path.is_relative_to(ADAPTERS_DIRECTORY)
    }
    assert trees
    # A private attribute that this package does not define belongs to a library.
    allowed_names = ALLOWED_ATTRIBUTES.union(*map(iterate_defined_names, trees.values()))
    violations = [
        f"{path}: {name}"
        for path, tree in trees.items()
        for name in iterate_private_uses(tree, allowed_names)
    ]
    assert violations == []


@pytest.mark.parametrize(
    "source",
    [
        "from sklearn.model_selection._search import BaseSearchCV",
        "from sklearn.utils import _safe_indexing",
        "import xgboost._typing",
        "forest._n_samples",
        "getattr(booster, '_predictors', ())",
        "estimator.tree_.value",
    ],
)
def test_scan_detects_private_use(source):
    assert list(iterate_private_uses(ast.parse(source), set()))
