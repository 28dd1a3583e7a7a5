"""Protect the instructor's variables and library functions in a namespace shared with a student."""

import builtins
import contextlib
import pickle
import sys
from collections.abc import Iterator
from typing import Any

from treewidgets.grading.execution.kernel.protocol import NameProtection

# Tests compare values with these, so they are protected even if the notebook does not import them.
ASSERTION_MODULES = ("builtins", "math", "numpy", "numpy.testing", "pandas", "pandas.testing")
_MISSING = object()


class NamespaceGuard:
    """Records what the instructor's cells bind, and restores it while another of them runs.

    It also undoes monkey patches to the functions of `module_names` and `ASSERTION_MODULES`.
    """

    def __init__(self, namespace: dict[str, Any], module_names: list[str]) -> None:
        self._namespace = namespace
        self._instructor_values: dict[str, Any] = {}
        self._hidden_names: set[str] = set()
        self._module_names = [*ASSERTION_MODULES, *module_names]
        self._modules: dict[str, Any] = {}
        # Module or class -> attribute name -> callable.
        self._functions_by_owner: dict[Any, dict[str, Any]] = {}
        self._snapshot_functions()

    @contextlib.contextmanager
    def protect_names(self, protection: NameProtection) -> Iterator[None]:
        """Apply `protection` while one of the instructor's cells runs."""
        namespace = self._namespace
        self._restore_functions()
        student_values = {
            name: namespace[name]
            for name in [*protection["restored_names"], *protection["temporary_names"]]
            if self._has_student_value(name)
        }
        for name in protection["restored_names"]:
            if name in self._instructor_values:
                namespace[name] = self._instructor_values[name]
            elif name in student_values and _is_shadowing_builtin(name, student_values[name]):
                del namespace[name]
        for name in self._hidden_names & self._instructor_values.keys():
            namespace.setdefault(name, self._instructor_values[name])
        try:
            yield
        finally:
            self._record_instructor_values(protection["bound_names"])
            self._hidden_names.update(protection["hidden_names"])
            for name in self._hidden_names:
                if not self._has_student_value(name):
                    namespace.pop(name, None)
            for name, value in student_values.items():
                if name in protection["temporary_names"] or name not in protection["bound_names"]:
                    namespace[name] = value
            # The instructor's own patches and imports are kept.
            self._snapshot_functions()

    @contextlib.contextmanager
    def track_mutations(self, names: list[str], undo: bool) -> Iterator[list[str]]:
        """Yield a list that, on exit, holds the `names` whose instructor's value was mutated.

        With `undo`, the instructor's later cells get a copy from before the mutation. A value that
        cannot be pickled is not tracked.
        """
        values = self._instructor_values
        snapshots = {name: _try_pickle(values[name]) for name in names if name in values}
        mutated_names: list[str] = []
        yield mutated_names
        for name, snapshot in snapshots.items():
            if snapshot is not None and snapshot != _try_pickle(values[name]):
                mutated_names.append(name)
                if undo:
                    values[name] = pickle.loads(snapshot)

    def _record_instructor_values(self, names: list[str]) -> None:
        for name in names:
            if name in self._namespace:
                self._instructor_values[name] = self._namespace[name]
            else:
                self._instructor_values.pop(name, None)

    def _has_student_value(self, name: str) -> bool:
        value = self._namespace.get(name, _MISSING)
        return value is not _MISSING and value is not self._instructor_values.get(name, _MISSING)

    def _snapshot_functions(self) -> None:
        self._modules = {
            name: sys.modules[name] for name in self._module_names if name in sys.modules
        }
        owners: list[Any] = list(self._modules.values())
        if "unittest" in sys.modules:
            owners.append(sys.modules["unittest"].TestCase)
        # A blocked module is None in `sys.modules`.
        for owner in filter(None, owners):
            self._functions_by_owner[owner] = {
                name: value for name, value in vars(owner).items() if callable(value)
            }

    def _restore_functions(self) -> None:
        sys.modules.update(self._modules)
        for owner, functions in self._functions_by_owner.items():
            attributes = vars(owner)
            for name, function in functions.items():
                if attributes.get(name) is not function:
                    setattr(owner, name, function)


def _is_shadowing_builtin(name: str, value: object) -> bool:
    """Return True for `sum = 0`, but not for `from numpy import sum`, which an answer may need."""
    module_name = getattr(value, "__module__", "__main__")
    is_imported = module_name != "__main__" and getattr(value, "__name__", None) == name
    return hasattr(builtins, name) and not is_imported


def _try_pickle(value: object) -> bytes | None:
    try:
        return pickle.dumps(value)
    except Exception:
        return None
