"""Find what a step depends on, and the steps on which no score depends."""

import ast
import builtins
from collections.abc import Collection, Sequence

from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.names import find_bound_names
from treewidgets.grading.notebooks.parsing import parse_statements
from treewidgets.grading.notebooks.template import Role

BUILTIN_NAMES = frozenset(dir(builtins)) | {"display", "get_ipython"}


def find_read_names(step: Step, steps: Sequence[Step]) -> set[str]:
    """Return the names that `step` reads, directly or through the functions that `steps` define."""
    names = set(step.names.read)
    while True:
        definers = (other for other in steps if other.names.defined & names)
        if not (new_names := {name for other in definers for name in other.names.read} - names):
            return names
        names |= new_names


def find_display_steps(steps: Sequence[Step], scratch_steps: Collection[Step]) -> set[Step]:
    """Return the setup and scratch steps that bind or may mutate no variable that a test needs."""
    imports = [
        statement
        for step in steps
        for statement in parse_statements(step.source if step.is_code else "")
        if isinstance(statement, ast.Import | ast.ImportFrom)
    ]
    # Imports and definitions are kept when a step is stopped.
    kept_names = BUILTIN_NAMES.union(find_bound_names(imports), *(s.names.defined for s in steps))
    display_steps = set()
    needed_names: set[str] = set()
    for step in reversed(steps):
        read_names = find_read_names(step, steps)
        variables = (read_names | step.names.bound) - kept_names
        if (step.role is Role.SETUP or step in scratch_steps) and not variables & needed_names:
            display_steps.add(step)
        else:
            needed_names |= read_names
    return display_steps
