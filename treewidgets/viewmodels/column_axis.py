"""The geometry of an axis for one column: its limits, jitter, and strip for missing values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from treewidgets.validation.columns import Column
from treewidgets.validation.types import Floats

# The largest displacement of a point, as a fraction of the width available to it.
_MAX_JITTER = 0.35


@dataclass(frozen=True)
class ColumnAxis:
    """An axis from `low` to `high`. Level `i` is at `i`, and missing values lie below `low`."""

    column: Column
    low: float
    high: float
    # For an integer column with few values, the width within which each point may be jittered.
    jitter_widths: Floats | None = None

    @classmethod
    def from_column(cls, column: Column, jitter_widths: Floats | None = None) -> Self:
        """Return the axis that covers every value of `column`, with some padding."""
        values = column.unique_values
        if jitter_widths is not None:
            return cls(column, values[0] - 0.5, values[-1] + 0.5, jitter_widths)
        if column.levels is not None:
            return cls(column, -0.5, len(column.levels) - 0.5)
        low, high = values[[0, -1]] if len(values) else (0.0, 1.0)
        padding = 0.03 * (high - low) or 1.0
        return cls(column, low - padding, high + padding)

    @property
    def missing_strip(self) -> tuple[float, float]:
        """The interval of the axis in which missing values are drawn."""
        width = self.high - self.low
        return self.low - 0.1 * width, self.low - 0.02 * width

    @property
    def missing_coordinate(self) -> float:
        """The centre of `missing_strip`."""
        return sum(self.missing_strip) / 2

    def map_intervals(self, intervals: Floats) -> Floats:
        """Clip rows of `(low, high)` to the axis, and map `(NaN, NaN)` to `missing_strip`."""
        clipped = np.clip(intervals, self.low, self.high)
        return np.where(np.isnan(intervals), self.missing_strip, clipped)

    def jitter_values(self, values: Floats, seed: int) -> Floats:
        """Return coordinates for `values`, jittered within their level or `missing_strip`."""
        jitter = np.random.default_rng(seed).uniform(-_MAX_JITTER, _MAX_JITTER, len(values))
        in_strip = self.missing_coordinate + jitter * np.ptp(self.missing_strip)
        width = self.column.levels is not None if self.jitter_widths is None else self.jitter_widths
        return np.where(np.isnan(values), in_strip, values + jitter * width)
