"""Evaluate a test cell, and serialize the value of its last line."""

import ast
import inspect
import numbers
from typing import Any

import numpy as np
from IPython.core.inputtransformer2 import TransformerManager

from treewidgets.grading.execution.kernel.builtins_rewriter import BuiltinsRewriter


async def evaluate_test(
    source: str, filename: str, namespace: dict[str, Any], builtin_names: list[str]
) -> object:
    """Run a test in `namespace`, and return the value that IPython would display for it.

    The test bypasses the shell, because a student's code can read the shell's history and replace
    its transformers and hooks. `builtin_names` are read directly from `builtins`.
    """
    python_source = TransformerManager().transform_cell(source)
    body = BuiltinsRewriter(builtin_names).visit(ast.parse(python_source, filename)).body
    trees: list[tuple[Any, str]] = [(ast.Module(body), "exec")]
    if body and isinstance(last := body[-1], ast.Expr) and not _has_semicolon(python_source, last):
        trees = [(ast.Module(body[:-1]), "exec"), (ast.Expression(last.value), "eval")]
    value = None
    for tree, mode in trees:
        code = compile(tree, filename, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        value = eval(code, namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            value = await value
    return value


def serialize_test_value(value: object) -> bool | str | None:
    """Return a Boolean as it is, a real number as a string, and None for anything else.

    A Boolean array counts as True if all its elements are.
    """
    if isinstance(value, bool):
        return value
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype == bool:
            return bool(value.all())
        value = value.item() if value.ndim == 0 else None
    return str(float(value)) if isinstance(value, numbers.Real) else None


def _has_semicolon(python_source: str, statement: ast.Expr) -> bool:
    """Return whether a semicolon, which suppresses IPython's output, follows `statement`."""
    # Column offsets count UTF-8 bytes.
    line = python_source.split("\n")[(statement.end_lineno or 1) - 1].encode()
    return line[statement.end_col_offset :].lstrip().startswith(b";")
