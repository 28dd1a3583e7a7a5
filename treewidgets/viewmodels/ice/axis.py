"""A feature as the x-axis of an ICE plot, or as the variable that colours its curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.feature_grid import FeatureGrid
from treewidgets.validation.columns import Column
from treewidgets.validation.labels import format_unique_labels
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.column_axis import ColumnAxis
from treewidgets.viewmodels.ice.number_format import choose_grid_decimals, format_fixed

_MAX_GROUPS = 6
# An interval between neighbouring values is a gap if it is wider than both this fraction of the
# axis and this multiple of the median interval.
_MIN_GAP_FRACTION, _MIN_GAP_TO_MEDIAN_RATIO = 0.04, 1.5


@dataclass(frozen=True, eq=False)
class RowGroups:
    """A few named groups of rows. `codes` has each row's index in `names`, or -1 for none."""

    names: list[str]
    codes: Ints


@dataclass(frozen=True, eq=False)
class FeatureAxis:
    """The labels, gaps and colour groups of one feature's grid."""

    grid: FeatureGrid
    # The axis without the feature's long tails, if it has any.
    bulk: FeatureAxis | None = None

    def select_range(self, *, full_range: bool) -> FeatureAxis:
        """Return the axis that is drawn."""
        return self if full_range or self.bulk is None else self.bulk

    @cached_property
    def central_point(self) -> int:
        """The index of the point nearest to the rows' median, or of their most frequent level."""
        grid = self.grid
        coordinates = grid.row_coordinates[np.isfinite(grid.row_coordinates)]
        if not len(coordinates):
            return grid.offset
        if grid.has_levels:
            return grid.offset + int(np.bincount(coordinates.astype(np.intp)).argmax())
        return grid.offset + int(np.abs(grid.values - np.median(coordinates)).argmin())

    @property
    def central_cursor(self) -> float:
        """`central_point` as a fraction of the last point's index."""
        return self.central_point / max(1, len(self.grid.point_coordinates) - 1)

    def to_point(self, cursor: float) -> int:
        """Return the index of the point at the fraction `cursor` of the last point's index."""
        return int(cursor * (len(self.grid.point_coordinates) - 1) + 0.5)

    def describe_point(self, point: int) -> str:
        """Return a phrase such as "rm = 6.5" or "rm missing"."""
        return f"{self.grid.name}{' ' if point < self.grid.offset else ' = '}{self.labels[point]}"

    @cached_property
    def tail_note(self) -> str:
        """A phrase that says which sampled rows lie beyond the ends of the axis, or ""."""
        grid = self.grid
        tail = grid.row_coordinates[grid.is_row_in_tail]
        if not len(tail):
            return ""
        low, high = grid.value_coordinates[[0, -1]]
        sides = [(tail[tail < low], "down", tail.min()), (tail[tail > high], "up", tail.max())]
        phrases = [
            f"{len(values):,} row{'s' * (len(values) > 1)} {direction} to "
            + format_fixed(float(extreme), self.decimals)
            for values, direction, extreme in sides
            if len(values)
        ]
        return f"Off the axis: {' and '.join(phrases)}"

    @cached_property
    def column_axis(self) -> ColumnAxis:
        """The geometry of an axis that spans the grid, with its strip for missing values."""
        grid = self.grid
        levels = pd.Index(grid.values, dtype=object) if grid.has_levels else None
        return ColumnAxis.from_column(Column(grid.name, grid.point_coordinates, levels))

    @cached_property
    def decimals(self) -> int:
        return 0 if self.grid.has_levels else choose_grid_decimals(self.grid.values)

    @cached_property
    def labels(self) -> list[str]:
        """The label of each point of the grid."""
        grid = self.grid
        missing_labels = ["missing"] * grid.offset
        if grid.has_levels:
            return missing_labels + format_unique_labels(map(_simplify_level, grid.values))
        return missing_labels + [format_fixed(value, self.decimals) for value in grid.values]

    @cached_property
    def gaps(self) -> Floats:
        """The start and end of each wide interval that contains no row of the whole table."""
        grid = self.grid
        if grid.has_levels or len(grid.values) < 2:
            return np.empty((0, 2))
        low, high = grid.values[0], grid.values[-1]
        observed = grid.table.get_column(grid.index).unique_values
        observed = observed[(low <= observed) & (observed <= high)]
        widths = np.diff(observed)
        is_gap = widths > max(
            _MIN_GAP_FRACTION * (high - low), _MIN_GAP_TO_MEDIAN_RATIO * np.median(widths)
        )
        return np.column_stack([observed[:-1][is_gap], observed[1:][is_gap]])

    @cached_property
    def groups(self) -> RowGroups | None:
        """The sampled rows grouped by the most frequent values. None for a continuous feature."""
        grid = self.grid
        if not grid.has_levels and len(grid.values) > _MAX_GROUPS:
            return None
        indicators = grid.row_coordinates[:, None] == grid.value_coordinates
        counts = indicators.sum(axis=0)
        frequent = np.sort(np.argsort(-counts, kind="stable")[:_MAX_GROUPS])
        frequent = frequent[counts[frequent] > 0]
        codes = indicators[:, frequent] @ np.arange(1, len(frequent) + 1) - 1
        return RowGroups([self.labels[grid.offset + index] for index in frequent], codes)

    @cached_property
    def ranks(self) -> Floats:
        """Each sampled row's rank from 0 to 1: a colour scale that outliers cannot compress."""
        ranks = rankdata(self.grid.row_coordinates, nan_policy="omit") - 1
        return ranks / max(1, np.count_nonzero(~np.isnan(ranks)) - 1)


def _simplify_level(level: object) -> object:
    """Return a whole float as an int, since integer codes become floats beside a missing value."""
    return int(level) if isinstance(level, float | np.floating) and level % 1 == 0 else level


def build_feature_axes(cache: ICECurveCache) -> dict[int, FeatureAxis]:
    """Return the axis of each feature that can be varied, by column index."""
    bulk_axes = {index: FeatureAxis(grid) for index, grid in cache.bulk_grids.items()}
    return {
        index: FeatureAxis(grid, bulk_axes.get(index)) for index, grid in cache.full_grids.items()
    }
