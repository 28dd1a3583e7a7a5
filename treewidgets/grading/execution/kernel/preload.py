"""Import an assignment's libraries in advance, outside the student's time and memory limits."""

import contextlib
import importlib
import sys
import warnings

from treewidgets.grading.execution.kernel.shell import get_shell

EXCLUDED_PREFIXES = ("__main__", "__mp_main__")


def preload_modules(names: list[str]) -> None:
    """Import `names`, which are modules or attributes that a package loads lazily."""
    for name in names:
        if name not in sys.modules and not name.startswith(EXCLUDED_PREFIXES):
            _try_import(name)
    # pandas and the libraries built on it import matplotlib only when they first plot.
    if "pandas" in sys.modules:
        _try_import("matplotlib.pyplot")
    if "matplotlib" in sys.modules and "matplotlib_inline.backend_inline" not in sys.modules:
        get_shell().enable_matplotlib("inline")


def _try_import(name: str) -> None:
    package_name, _, attribute = name.rpartition(".")
    # An import that fails here fails again in the cell that needs it, and is reported there.
    with contextlib.suppress(Exception, SystemExit), warnings.catch_warnings(action="ignore"):
        # `hasattr` triggers the package's lazy loader, if it has one.
        if not hasattr(sys.modules.get(package_name), attribute):
            importlib.import_module(name)
