"""The partition of one or two features into leaves, and the rows that are drawn over it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.validation.columns import Column
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.column_axis import ColumnAxis
from treewidgets.viewmodels.constraints import FeatureConstraint
from treewidgets.viewmodels.rules import get_node_rules

_MAX_POINTS = 3_000
# An integer column is jittered if its range is below the first, and it averages at least the
# second number of rows per value. Its points would otherwise merge into lines.
_MAX_JITTERED_RANGE = 10
_MIN_JITTERED_ROWS_PER_VALUE = 20


@dataclass(frozen=True, eq=False)
class PartitionPlane:
    """A slice of the feature space along `features`, with other columns at `fixed_values`."""

    subtrees: SubtreeSequence
    features: tuple[int, ...]

    @property
    def columns(self) -> list[Column]:
        return [self.subtrees.column_mapping.columns[feature] for feature in self.features]

    @property
    def is_step_function(self) -> bool:
        """Whether the y-axis shows the prediction: a mean, or the second class's proportion."""
        classes = self.subtrees.target.classes
        return len(self.features) == 1 and (classes is None or len(classes) == 2)

    @cached_property
    def fixed_values(self) -> dict[int, float]:
        """The median or mode of each column that the tree splits on and the plane does not show."""
        tree, columns = self.subtrees.tree, self.subtrees.column_mapping.columns
        return {
            feature: _compute_median_or_mode(columns[feature])
            for feature in np.unique(tree.feature[~tree.is_leaf]).tolist()
            if feature not in self.features
        }

    @cached_property
    def intervals(self) -> list[Floats]:
        """For the x-axis and the y-axis, rows of `(node, low, high)` in order of node.

        A node's region is the product of its intervals on the two axes. It has several if its
        levels are not adjacent, and none if the slice misses it. An unbounded side is infinite, and
        both bounds are NaN in the strip for missing values.
        """
        unconstrained = [FeatureConstraint.from_column(column) for column in self.columns]
        x_rows: list[tuple[float, ...]] = []
        y_rows: list[tuple[float, ...]] = []
        for node, constraints in enumerate(get_node_rules(self.subtrees).constraints):
            if self._intersects_slice(constraints):
                x, *y = map(constraints.get, self.features, unconstrained, strict=True)
                y_intervals = y[0].get_intervals() if y else [(-np.inf, np.inf)]
                x_rows += [(node, *interval) for interval in x.get_intervals()]
                y_rows += [(node, *interval) for interval in y_intervals]
        return [np.array(rows).reshape(-1, 3) for rows in (x_rows, y_rows)]

    def compute_rectangles(self, nodes: Ints) -> Floats:
        """Return the regions of `nodes` as rows of `(node, x_low, x_high, y_low, y_high)`."""
        x, y = (pd.DataFrame(rows[np.isin(rows[:, 0], nodes)]) for rows in self.intervals)
        return x.merge(y, on=0).to_numpy()

    @cached_property
    def sampled_rows(self) -> Ints:
        """The rows to draw as points, shuffled so that no class covers another."""
        row_counts = self.subtrees.row_counts
        rows = np.random.default_rng(0).permutation(len(row_counts))[:_MAX_POINTS]
        return rows[row_counts[rows] > 0]

    @property
    def caption(self) -> str:
        """The fixed values and the sample size, where either applies."""
        sentences = []
        if self.fixed_values:
            columns = self.subtrees.column_mapping.columns
            values = ", ".join(
                _format_fixed_value(columns[feature], value)
                for feature, value in self.fixed_values.items()
            )
            sentences.append(f"A slice at {values}. Faint rows belong to leaves outside it.")
        if (n_rows := len(self.subtrees.row_counts)) > _MAX_POINTS:
            sentences.append(
                f"The points are a sample of {len(self.sampled_rows):,}; "
                f"every number uses all {n_rows:,} rows."
            )
        return " ".join(sentences)

    def build_axes(self) -> list[ColumnAxis]:
        """Return the x-axis and the y-axis. With one feature, the y-axis shows the target."""
        axes = [
            ColumnAxis.from_column(column, self.compute_jitter_widths(axis))
            for axis, column in enumerate(self.columns)
        ]
        if len(axes) == 1:
            axes.append(ColumnAxis.from_column(_build_target_column(self.subtrees)))
        return axes

    def compute_jitter_widths(self, axis: int) -> Floats | None:
        """Return the width around each sampled row that crosses no split, or None for no jitter."""
        column = self.columns[axis]
        values = column.unique_values
        has_few_values = (
            0 < _MIN_JITTERED_ROWS_PER_VALUE * len(values) <= len(column.values)
            and np.ptp(values) < _MAX_JITTERED_RANGE
        )
        if column.levels is not None or not has_few_values or (values % 1).any():
            return None
        bounds = np.unique(self.intervals[axis][:, 1:])
        distances = np.abs(column.values[self.sampled_rows, None] - bounds[np.isfinite(bounds)])
        return 2 * distances.min(axis=1, initial=0.5)

    def _intersects_slice(self, constraints: dict[int, FeatureConstraint]) -> bool:
        return all(
            constraint.contains(self.fixed_values[feature])
            for feature, constraint in constraints.items()
            if feature in self.fixed_values
        )


def _build_target_column(subtrees: SubtreeSequence) -> Column:
    """Return the target as a column, with values appended to extend the axis where needed."""
    target, class_names = subtrees.target, subtrees.target.class_names
    values = target.values.astype(np.float64)
    if class_names is None:
        return Column(target.name, np.append(values, subtrees.tree.value))
    if len(class_names) == 2:
        name = f"Share with {target.name} = {class_names[1]}"
        return Column(name, np.append(values, [-0.05, 1.05]))
    return Column(target.name, values, pd.Index(class_names))


def _compute_median_or_mode(column: Column) -> float:
    values = column.values[~np.isnan(column.values)]
    if not len(values):
        return np.nan
    if column.levels is None:
        return float(np.quantile(values, 0.5, method="lower"))
    return float(np.bincount(values.astype(np.intp)).argmax())


def _format_fixed_value(column: Column, value: float) -> str:
    if np.isnan(value):
        return f"{column.name} missing"
    if column.levels is not None:
        return f"{column.name} = {column.get_level_name(value)}"
    value_range = np.ptp(column.unique_values) or 1.0
    n_decimals = max(4, 3 - int(np.floor(np.log10(value_range))))
    return f"{column.name} = {round(value, n_decimals):.15g}"
