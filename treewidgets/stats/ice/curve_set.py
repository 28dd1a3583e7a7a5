"""The ICE curves of one feature, with their summary statistics and changes of scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import logit

from treewidgets.stats.ice.feature_grid import FeatureGrid
from treewidgets.stats.ice.importance import RELATIVE_TOLERANCE, compute_ice_importance
from treewidgets.stats.ice.least_squares import OLSLine
from treewidgets.validation.types import Floats

# The fraction of the rows' weight that lies within `CurveSet.central_interval`.
CENTRAL_COVERAGE = 0.8
# A probability closer than this to 0 or 1 is mostly rounding error, and counts as 0 or 1.
_PROBABILITY_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class CurveSet:
    """A curve for each sampled row, with a column for each point of `grid`."""

    grid: FeatureGrid
    curves: Floats
    # The prediction for each row at its observed value of the feature.
    predictions: Floats
    weights: Floats
    ols: OLSLine | None = None
    # The magnitude of the log-odds substituted for probabilities of 0 and 1, if there are any.
    log_odds_cap: float | None = None

    def restrict_to(self, subgrid: FeatureGrid) -> Self:
        """Return the curves at the points of `subgrid`, all of which are points of `grid`."""
        if subgrid is self.grid:
            return self
        points = self.grid.find_points(subgrid)
        ols = self.ols and replace(self.ols, values=self.ols.values[points])
        return replace(self, grid=subgrid, curves=self.curves[:, points], ols=ols)

    @cached_property
    def average(self) -> Floats:
        """The partial dependence."""
        return np.average(self.curves, axis=0, weights=self.weights)

    @cached_property
    def central_interval(self) -> Floats:
        """The lower and upper weighted quantiles of the curves, of shape (2, n_points)."""
        tails = [(1 - CENTRAL_COVERAGE) / 2, (1 + CENTRAL_COVERAGE) / 2]
        return np.quantile(self.curves, tails, axis=0, weights=self.weights, method="inverted_cdf")

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The minimum and maximum of `curves`, and of `predictions` within the grid's range."""
        predictions = self.predictions[~self.grid.is_row_in_tail]
        low = predictions.min(initial=self.curves.min())
        high = predictions.max(initial=self.curves.max())
        return float(low), float(high)

    @cached_property
    def importance(self) -> float:
        """The ICE importance over the grid values, without the point for a missing value."""
        grid = self.grid
        return compute_ice_importance(
            self.curves[:, grid.offset :],
            grid.value_coordinates,
            grid.row_coordinates,
            self.weights,
        )

    @cached_property
    def centered(self) -> Self:
        """Centred ICE curves: each curve minus its value at the first grid value."""
        offset, ols = self.grid.offset, self.ols
        values = np.column_stack([self.curves, self.predictions]) - self.curves[:, offset, None]
        values[np.abs(values) < RELATIVE_TOLERANCE * np.abs(self.extent).max()] = 0
        if ols is not None:
            origin = ols.values[offset]
            ols = None if np.isnan(origin) else replace(ols, values=ols.values - origin)
        return replace(self, curves=values[:, :-1], predictions=values[:, -1], ols=ols)

    @cached_property
    def log_odds(self) -> Self:
        """Probabilities as log-odds. Infinite ones are capped at an integer beyond all others."""
        probabilities = np.column_stack([self.curves, self.predictions])
        is_infinite = np.minimum(probabilities, 1 - probabilities) < _PROBABILITY_TOLERANCE
        values = logit(np.where(is_infinite, 0.5, probabilities))
        cap = float(np.floor(np.abs(values).max() + 1.5)) if is_infinite.any() else None
        if cap:
            values[is_infinite] = np.where(probabilities[is_infinite] < 0.5, -cap, cap)
        return replace(
            self, curves=values[:, :-1], predictions=values[:, -1], ols=None, log_odds_cap=cap
        )
