"""A feature's grid for a sample of rows, with grid values and rows on one numeric scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treewidgets.stats.ice.grids import Grids, Spacing, compute_quantiles, make_grids
from treewidgets.validation.columns import to_floats
from treewidgets.validation.features import Features
from treewidgets.validation.types import Bools, Floats, Ints

_MAX_LEVELS = 50
# The coordinate of every level that is too rare to be in the grid.
OMITTED_LEVEL = np.inf
# The *bulk* of a numeric feature excludes each tail beyond these quantiles that is longer than
# `_MAX_TAIL_RATIO` times the distance between them. The rows between them so fill half of it.
_BULK_QUANTILES = [0.025, 0.975]
_MAX_TAIL_RATIO = 0.5
# A grid of at most this many values is always shown whole.
_MAX_SHORT_GRID_SIZE = 10


@dataclass(frozen=True, eq=False)
class FeatureGrid:
    """The `values` at which column `index` of `table` is evaluated, for the sampled `rows`.

    The *coordinate* of a number is the number, that of a level is its index in `values`, and that
    of a missing value is NaN. The *points* of a curve are the missing value, if the column has any,
    followed by `values`.
    """

    table: Features
    index: int
    rows: Ints
    values: NDArray[Any]
    has_levels: bool

    @property
    def name(self) -> str:
        return self.table.names[self.index]

    @cached_property
    def is_ordered(self) -> bool:
        """Whether the values have an order, so that a line may connect them."""
        if not self.has_levels or self.table.kinds[self.index] == "boolean":
            return True
        return self.table.get_column(self.index).ordered

    @property
    def _series(self) -> pd.Series:
        return self.table.frame.iloc[:, self.index]

    @cached_property
    def missing_value(self) -> NDArray[Any] | None:
        """A one-element grid of the column's own missing-value marker, or None if it has none."""
        missing = self._series[self._series.isna()]
        if missing.empty:
            return None
        is_number = self.table.kinds[self.index] == "number"
        return np.array([np.nan]) if is_number else missing.iloc[:1].to_numpy(dtype=object)

    @property
    def offset(self) -> int:
        """The index among the points of the first grid value: 1 after a missing value, or 0."""
        return int(self.missing_value is not None)

    @cached_property
    def value_coordinates(self) -> Floats:
        return np.arange(len(self.values), dtype=np.float64) if self.has_levels else self.values

    @cached_property
    def point_coordinates(self) -> Floats:
        return np.append([np.nan] * self.offset, self.value_coordinates)

    @cached_property
    def row_coordinates(self) -> Floats:
        return self.to_coordinates(self._series.iloc[self.rows])

    @cached_property
    def is_row_in_tail(self) -> Bools:
        """Whether each sampled row's number lies beyond the ends of `values`."""
        coordinates, (low, high) = self.row_coordinates, self.value_coordinates[[0, -1]]
        return np.isfinite(coordinates) & ((coordinates < low) | (coordinates > high))

    @property
    def n_omitted_levels(self) -> int:
        return self._series.nunique() - len(self.values) if self.has_levels else 0

    def find_points(self, subgrid: FeatureGrid) -> Ints:
        """Return the index among these points of each point of `subgrid`."""
        indices = np.searchsorted(self.value_coordinates, subgrid.value_coordinates)
        return np.append(np.arange(self.offset), self.offset + indices)

    def to_coordinates(self, series: pd.Series) -> Floats:
        """Convert values of this column. A level that is not in the grid gets `OMITTED_LEVEL`."""
        if not self.has_levels:
            return to_floats(series)
        codes = pd.Index(self.values, dtype=object).get_indexer(series.to_numpy(dtype=object))
        return np.where(series.isna(), np.nan, np.where(codes < 0, OMITTED_LEVEL, codes))


def build_feature_grids(
    table: Features,
    rows: Ints,
    *,
    spacing: Spacing = "uniform",
    weights: Floats | None = None,
    level_grids: Grids | None = None,
) -> dict[int, FeatureGrid]:
    """Return the grid of every feature that can be varied, by column index.

    The keyword arguments are those of `make_grids`, with a weight for each of `rows`. A grid is
    that of the sample, or of `table` if the sample could lack a rare value. That is the case for
    levels, and for a number that is constant in the sample, such as a rare dummy.
    """
    sample, level_grids = table.take(rows), level_grids or {}
    indices = table.list_valid_indices()
    if not indices:
        raise ValueError("There is no feature to vary. Pass a column that has values.")
    grids = {}
    for index in indices:
        key = [table.keys[index]]
        has_levels = index in level_grids or table.kinds[index] != "number"
        if has_levels or len(sample.get_column(index).unique_values) < 2:
            values = make_grids(table, key, spacing=spacing, level_grids=level_grids)[index]
        else:
            values = make_grids(sample, key, spacing=spacing, weights=weights)[index]
        grid = FeatureGrid(table, index, rows, values, has_levels)
        grids[index] = _keep_frequent_levels(grid) if has_levels else grid
    return grids


def build_bulk_grid(grid: FeatureGrid, spacing: Spacing, weights: Floats) -> FeatureGrid | None:
    """Return a grid over the bulk of the sampled rows, or None if `grid` has no long tail."""
    coordinates = grid.row_coordinates
    if grid.has_levels or len(grid.values) <= _MAX_SHORT_GRID_SIZE or np.isnan(coordinates).all():
        return None
    # Unweighted, since the purpose is to spread the drawn rows over the axis.
    quantiles, ends = compute_quantiles(coordinates, _BULK_QUANTILES, None), grid.values[[0, -1]]
    is_long_tail = np.abs(ends - quantiles) > _MAX_TAIL_RATIO * np.ptp(quantiles)
    if not is_long_tail.any() or not np.ptp(quantiles):
        return None
    low, high = np.where(is_long_tail, quantiles, ends)
    is_in_bulk = (low <= coordinates) & (coordinates <= high)
    bulk = grid.table.select([grid.index]).take(grid.rows[is_in_bulk])
    return replace(grid, values=make_grids(bulk, spacing=spacing, weights=weights[is_in_bulk])[0])


def _keep_frequent_levels(grid: FeatureGrid) -> FeatureGrid:
    if len(grid.values) <= _MAX_LEVELS:
        return grid
    codes = grid.to_coordinates(grid.table.frame.iloc[:, grid.index])
    counts = np.bincount(codes[np.isfinite(codes)].astype(np.intp))
    frequent = np.sort(np.argsort(-counts, kind="stable")[:_MAX_LEVELS])
    return replace(grid, values=grid.values[frequent])
