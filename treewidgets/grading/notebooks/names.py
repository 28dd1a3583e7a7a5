"""Find the global names that a cell binds and reads, without running it.

`symtable` resolves the names inside functions, classes and lambdas. Names in the module scope
need no resolution, and come from the syntax tree: `symtable` rejects the top-level `await` that
IPython accepts, and does not report `x` as read in `x += 1` or `x = [x + i for i in y]`.
"""

import ast
import functools
import symtable
from collections.abc import Iterable
from dataclasses import dataclass

from treewidgets.grading.notebooks.parsing import (
    DEFINITION_NODES,
    MAX_SOURCE_LENGTH,
    NESTED_SCOPE_NODES,
    parse_statements,
    walk_module_scope,
)


@dataclass(frozen=True)
class CellNames:
    """The global names of a cell. A cell that does not parse has none."""

    bound: frozenset[str]
    """Assigned, deleted, imported, defined or declared `global`."""
    defined: frozenset[str]
    """The functions and classes among `bound`."""
    read: frozenset[str]
    """Read at the top level or in the body of a function or class."""
    has_star_import: bool


def analyze_names(source: str) -> CellNames:
    """Return the global names of the cell `source`. Results are cached."""
    # An oversized cell is not parsed, and must not stay in memory as a cache key.
    return _analyze_names_cached(source if len(source) <= MAX_SOURCE_LENGTH else "")


def find_bound_names(statements: Iterable[ast.stmt]) -> set[str]:
    """Return the names that `statements` bind in the module scope, with "*" for a star import."""
    names = set()
    for node in walk_module_scope(statements):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, DEFINITION_NODES):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


@functools.lru_cache(maxsize=256)
def _analyze_names_cached(source: str) -> CellNames:
    statements = parse_statements(source)
    bound_names = find_bound_names(statements) | _find_declared_globals(statements)
    return CellNames(
        bound=frozenset(bound_names - {"*"}),
        defined=frozenset(
            node.name
            for node in walk_module_scope(statements)
            if isinstance(node, DEFINITION_NODES)
        ),
        read=frozenset(_find_read_names(statements)),
        has_star_import="*" in bound_names,
    )


def _find_declared_globals(statements: list[ast.stmt]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _find_read_names(statements: list[ast.stmt]) -> set[str]:
    names = set()
    for node in walk_module_scope(statements):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.add(node.target.id)
        elif isinstance(node, NESTED_SCOPE_NODES):
            names |= _find_globals_read_by(node)
    return names


def _find_globals_read_by(definition: ast.AST) -> set[str]:
    """Return the global names that a function, class or lambda reads, at any depth."""
    try:
        source = ast.unparse(_ComprehensionRewriter().visit(definition))
        module_table = symtable.symtable(source, "<cell>", "exec")
    except SyntaxError, ValueError, RecursionError, MemoryError:
        # The definition is invalid, too deeply nested, or has an integer too long to unparse.
        # Assume that every name is global.
        return {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
    # Decorators, default values and base classes are evaluated in the module scope.
    names = {symbol.get_name() for symbol in module_table.get_symbols() if symbol.is_referenced()}
    stack = module_table.get_children()
    while stack:
        table = stack.pop()
        stack += table.get_children()
        for symbol in table.get_symbols():
            # `is_global` is also true for the locals of a function that is named "top".
            is_global = symbol.is_declared_global() or (
                symbol.is_global() and not symbol.is_local()
            )
            if is_global and symbol.is_referenced():
                names.add(symbol.get_name())
    return names


class _ComprehensionRewriter(ast.NodeTransformer):
    """Rewrites comprehensions in place as generator expressions, which have their own scope.

    `symtable` merges a comprehension into the enclosing function's table, so the target of one
    comprehension would hide a global of the same name that another reads.
    """

    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case ast.ListComp(element, generators) | ast.SetComp(element, generators):
                return ast.GeneratorExp(element, generators)
            case ast.DictComp(key, value, generators):
                # `value` is None in a comprehension that unpacks with `**`.
                return ast.GeneratorExp(ast.Tuple([key, value] if value else [key]), generators)
        return node
