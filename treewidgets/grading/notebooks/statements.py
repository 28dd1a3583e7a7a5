"""Filter the top-level statements of a cell, and check them for side effects.

The filters regenerate the source from the syntax tree, so its comments and layout are lost.
"""

import ast
from collections.abc import Callable

from treewidgets.grading.notebooks.names import analyze_names, find_bound_names
from treewidgets.grading.notebooks.parsing import (
    DEFINITION_NODES,
    parse_statements,
    walk_module_scope,
)

# Expressions that may be slow or use much memory.
EXPENSIVE_NODES = (ast.Call, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Functions and methods that do not mutate their arguments. A name that is missing from this list
# can cause an unnecessary rerun, but never a lower score.
_READ_ONLY_CALL_NAMES = """
    print display len type round sum min max sorted range list help dir repr str int float abs
    head tail describe info mean median std var corr unique value_counts array arange linspace
    plot scatter hist bar show figure subplots title xlabel ylabel legend axvline axhline warn
"""
READ_ONLY_CALLS = frozenset(_READ_ONLY_CALL_NAMES.split())


def is_side_effect_free(source: str, pure_functions: frozenset[str]) -> bool:
    """Return whether a cell evidently mutates nothing. It may still bind names.

    The cell may call only `READ_ONLY_CALLS` and `pure_functions`, and may not assign to or delete
    an attribute or an item.
    """
    for node in walk_module_scope(parse_statements(source)):
        if isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if name not in READ_ONLY_CALLS and name not in pure_functions:
                return False
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            return False
    return True


def extract_definitions(source: str) -> str:
    """Return the imports, functions, classes and constant assignments of a cell."""

    def is_definition(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Assign):
            return not any(isinstance(node, EXPENSIVE_NODES) for node in ast.walk(statement))
        return isinstance(statement, (*DEFINITION_NODES, ast.Import, ast.ImportFrom))

    return _filter_statements(source, is_definition)


def extract_bindings(source: str) -> str:
    """Return the statements of a cell that bind a name."""
    return _filter_statements(source, lambda statement: bool(find_bound_names([statement])))


def remove_bindings(source: str, names: frozenset[str]) -> str:
    """Return a cell without the statements that bind any of `names`, or unchanged if none does."""
    if not analyze_names(source).bound & names:
        return source
    return _filter_statements(source, lambda statement: not find_bound_names([statement]) & names)


def extract_added_statements(edited_source: str, original_source: str) -> str:
    """Return the statements of `edited_source` that do not occur in `original_source`."""
    original = set(map(_unparse_statement, parse_statements(original_source)))
    return _filter_statements(edited_source, lambda node: _unparse_statement(node) not in original)


def _filter_statements(source: str, predicate: Callable[[ast.stmt], bool]) -> str:
    statements = filter(predicate, parse_statements(source))
    return "\n".join(filter(None, map(_unparse_statement, statements)))


def _unparse_statement(statement: ast.stmt) -> str:
    """Return the statement's source, or "" if it is nested too deeply or has a huge integer."""
    try:
        return ast.unparse(statement)
    except RecursionError, ValueError:
        return ""
