"""Text for one split: its threshold, its set of levels, and the condition on each side.

Each `tree` here has been through `ColumnMapping.translate_tree`, so it splits on `columns`.
"""

import decimal
import math
from collections.abc import Sequence

import numpy as np

from treewidgets.models.tree import Tree
from treewidgets.validation.columns import Column
from treewidgets.validation.types import Bools, Ints

_MIN_SIGNIFICANT_DIGITS = 4
_MAX_SIGNIFICANT_DIGITS = 17
# LightGBM stores `x ≤ 0` with this threshold, and `x < 0` with its negative.
_ZERO_THRESHOLD = 1e-35
# Bounds the size of a page with the splits of thousands of trees.
_MAX_LEVEL_SET_LENGTH = 300


def format_split(columns: Sequence[Column], tree: Tree, node: int) -> tuple[str, str]:
    """Return the conditions for going left and for going right at `node`."""
    column = columns[tree.feature[node]]
    name = column.name
    if column.levels is not None:
        goes_left = tree.level_left[node]
        sides = [
            format_levels(column, mask, _MAX_LEVEL_SET_LENGTH) for mask in (goes_left, ~goes_left)
        ]
    elif np.isinf(tree.threshold[node]):
        sides = [f"{name} is not missing", ""]
    else:
        operators = "<≥" if is_strict_split(tree, node) else "≤>"
        threshold = format_threshold(column, tree, node)
        sides = [f"{name} {operator} {threshold}" for operator in operators]
    if column.has_missing:
        side = 0 if tree.missing_left[node] else 1
        sides[side] = f"{sides[side]} or missing" if sides[side] else f"{name} is missing"
    return sides[0] or f"no {name} here", sides[1] or f"no {name} here"


def is_strict_split(tree: Tree, node: int) -> bool:
    """Return whether `node` sends left `x <` its formatted threshold, and not `x ≤` it."""
    return tree.strict or math.isclose(tree.threshold[node], -_ZERO_THRESHOLD, rel_tol=1e-6)


def format_threshold(column: Column, tree: Tree, node: int) -> str:
    """Return the threshold of `node` in the fewest digits that split `column` as the model does."""
    if math.isclose(abs(tree.threshold[node]), _ZERO_THRESHOLD, rel_tol=1e-6):
        return "0"
    values = column.unique_values
    n_left = np.searchsorted(values, tree.cut[node], side="right")
    threshold = tree.threshold[node]
    below = values[n_left - 1] if n_left else threshold
    above = values[n_left] if n_left < len(values) else threshold
    # The rounding error must be small against the gap, or 1987.5 would be shown as 1987.
    tolerance = max((above - below) / 20, abs(threshold) * 2e-7)
    for n_digits in range(_MIN_SIGNIFICANT_DIGITS, _MAX_SIGNIFICANT_DIGITS + 1):
        context = decimal.Context(prec=n_digits)
        rounded = context.create_decimal(float(threshold))
        # Try both neighbours too: if a row at 1.1 goes right, 1.099 is shorter than 1.09999999.
        candidates = (rounded, context.next_minus(rounded), context.next_plus(rounded))
        for candidate in map(float, candidates):
            index = np.searchsorted(values, candidate, side="left" if tree.strict else "right")
            if index == n_left and abs(candidate - threshold) <= tolerance:
                return _format_number(candidate)
    # A row lies on the threshold, and the model's rounding to float32 decides its side.
    boundary = above if tree.strict else below
    return _format_number(boundary if abs(boundary - threshold) <= tolerance else tree.cut[node])


def format_levels(column: Column, level_mask: Bools, max_length: float = math.inf) -> str:
    """Return the condition that `column` has a level in `level_mask`, or "" for an empty mask.

    Consecutive levels of an ordered column are a range. Others are a set: see `format_level_set`.
    """
    codes = np.flatnonzero(level_mask)
    if not len(codes):
        return ""
    first, last = map(column.get_level_name, codes[[0, -1]])
    if len(codes) == 1:
        return f"{column.name} = {first}"
    if column.ordered and np.ptp(codes) + 1 == len(codes):
        return f"{column.name} from {first} to {last}"
    return f"{column.name} in {format_level_set(column, codes, max_length)}"


def format_level_set(column: Column, codes: Ints, max_length: float) -> str:
    """Return "{a, b, c}". The names after the first `max_length` characters become a count.

    A name that contains the separator is quoted.
    """
    names: list[str] = []
    length = 0
    for name in map(column.get_level_name, codes.tolist()):
        name = f'"{name}"' if ", " in name else name
        length += len(name) + len(", ")
        if names and length > max_length:
            names.append(f"{len(codes) - len(names)} more")
            break
        names.append(name)
    return f"{{{', '.join(names)}}}"


def _format_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0").replace("-", "−", int(number < 0))
