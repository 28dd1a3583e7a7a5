"""Parse a cell, which may contain IPython syntax, and traverse its module scope."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

from IPython.core.inputtransformer2 import TransformerManager

DEFINITION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
NESTED_SCOPE_NODES = (*DEFINITION_NODES, ast.Lambda)
# A longer cell holds pasted data. It is run but not parsed: its syntax tree would take gigabytes.
MAX_SOURCE_LENGTH = 500_000
# The first line of a cell magic whose body is ordinary Python.
PYTHON_CELL_MAGIC = re.compile(r"\A\s*%%(time|capture|prun)\b.*")


def parse_statements(source: str) -> list[ast.stmt]:
    """Return the top-level statements of a cell, or none if it is invalid or too long."""
    if len(source) > MAX_SOURCE_LENGTH:
        return []
    source = PYTHON_CELL_MAGIC.sub("", source)
    with warnings.catch_warnings(action="ignore"):
        # Most cells are plain Python, and need not pay for IPython's transformer.
        for transform in (str, transform_ipython_syntax):
            try:
                return ast.parse(transform(source)).body
            except SyntaxError, ValueError, RecursionError, MemoryError, RuntimeError:
                continue
    return []


def transform_ipython_syntax(source: str) -> str:
    """Return `source` with magics and shell commands rewritten as Python calls."""
    return TransformerManager().transform_cell(source)


def walk_module_scope(statements: Iterable[ast.stmt]) -> Iterator[ast.AST]:
    """Yield the nodes of `statements` that belong to the module scope, in no particular order.

    Functions, classes and lambdas are yielded without their children. The targets of
    comprehensions are skipped, because they are local to the comprehension.
    """
    stack: list[ast.AST] = list(statements)
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, ast.comprehension):
            stack += [node.iter, *node.ifs]
        elif not isinstance(node, NESTED_SCOPE_NODES):
            stack += ast.iter_child_nodes(node)
