"""The values of one feature that reach a node, as a condition and as intervals of an axis."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from treewidgets.models.tree import Tree
from treewidgets.validation.columns import Column
from treewidgets.validation.types import Bools
from treewidgets.viewmodels.split_text import (
    format_level_set,
    format_levels,
    format_threshold,
    is_strict_split,
)

# A test with more levels than this lists those of the right child instead, if they are fewer.
_MAX_UNNEGATED_LEVELS = 6


@dataclass(frozen=True, eq=False)
class FeatureConstraint:
    """The interval `low < x <= high`, or the levels in a mask. `str` gives the condition."""

    column: Column
    includes_missing: bool
    level_mask: Bools | None = None
    low: float = -np.inf
    high: float = np.inf
    low_text: str = ""
    high_text: str = ""
    # Whether each of those is the threshold of a split `x < threshold`, as in XGBoost.
    is_low_strict: bool = False
    is_high_strict: bool = False

    @classmethod
    def from_column(cls, column: Column) -> Self:
        """Return the constraint that every value of `column` satisfies."""
        level_mask = None if column.levels is None else np.ones(len(column.levels), dtype=bool)
        return cls(column, column.has_missing, level_mask)

    def split_at_node(self, tree: Tree, node: int) -> tuple[Self, Self]:
        """Return the constraints of the left and right child of `node`, a split on `column`."""
        missing_left = bool(tree.missing_left[node])
        left = right = self
        if self.includes_missing:
            left = replace(self, includes_missing=missing_left)
            right = replace(self, includes_missing=not missing_left)
        if self.level_mask is not None:
            goes_left = tree.level_left[node]
            return (
                replace(left, level_mask=self.level_mask & goes_left),
                replace(right, level_mask=self.level_mask & ~goes_left),
            )
        cut = float(tree.cut[node])
        if np.isinf(cut):
            return left, replace(right, low=cut)
        text, is_strict = format_threshold(self.column, tree, node), is_strict_split(tree, node)
        return (
            replace(left, high=cut, high_text=text, is_high_strict=is_strict),
            replace(right, low=cut, low_text=text, is_low_strict=is_strict),
        )

    def contains(self, value: float) -> bool:
        if np.isnan(value):
            return self.includes_missing
        if self.level_mask is not None:
            return bool(self.level_mask[int(value)])
        return self.low < value <= self.high

    def get_intervals(self) -> list[tuple[float, float]]:
        """Return axis intervals. Level `i` covers `i ± 0.5`, and missing values `(NaN, NaN)`."""
        if self.level_mask is None:
            intervals = [(self.low, self.high)] if self.low < self.high else []
        else:
            edges = np.flatnonzero(np.diff(self.level_mask, prepend=False, append=False)) - 0.5
            intervals = list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
        return [*intervals, (np.nan, np.nan)] if self.includes_missing else intervals

    def __str__(self) -> str:
        return self.format_condition()

    def format_condition(self, max_length: float = math.inf) -> str:
        """Return the condition, with any set of levels abbreviated to about `max_length`."""
        name, condition = self.column.name, self._format_non_missing(max_length)
        if not condition:
            return f"{name} is missing" if self.includes_missing else f"{name} is a level not shown"
        return f"{condition} or missing" if self.includes_missing else condition

    def _format_non_missing(self, max_length: float) -> str:
        """Return the condition on values that are not missing, or "" if none satisfies it."""
        name = self.column.name
        after_low, above_low = ("≤", "≥") if self.is_low_strict else ("<", ">")
        before_high = "<" if self.is_high_strict else "≤"
        if self.level_mask is not None:
            return format_levels(self.column, self.level_mask, max_length)
        if self.low >= self.high:
            return ""
        if self.low_text and self.high_text:
            return f"{self.low_text} {after_low} {name} {before_high} {self.high_text}"
        if self.low_text:
            return f"{name} {above_low} {self.low_text}"
        if self.high_text:
            return f"{name} {before_high} {self.high_text}"
        return f"{name} is not missing"


def format_split_test(
    left: FeatureConstraint, right: FeatureConstraint, max_length: float = math.inf
) -> str:
    """Return the shortest condition that separates a node's `left` child from its `right` one."""
    column, name = left.column, left.column.name
    if right.includes_missing and len(right.get_intervals()) == 1:
        return f"{name} is not missing"
    if left.level_mask is None or right.level_mask is None:
        return str(replace(left, low=-np.inf, low_text=""))
    left_codes, right_codes = np.flatnonzero(left.level_mask), np.flatnonzero(right.level_mask)
    if len(left_codes) < 2 or not len(right_codes):
        return left.format_condition(max_length)
    if column.ordered and left_codes[-1] < right_codes[0]:
        suffix = " or missing" if left.includes_missing else ""
        return f"{name} up to {column.get_level_name(left_codes[-1])}{suffix}"
    suffix = ", or missing" if left.includes_missing else ""
    if not right.includes_missing:
        if len(right_codes) == 1:
            return f"{name} ≠ {column.get_level_name(right_codes[0])}{suffix}"
        if len(left_codes) > max(len(right_codes), _MAX_UNNEGATED_LEVELS):
            return f"{name} not in {format_level_set(column, right_codes, max_length)}{suffix}"
    return left.format_condition(max_length)
