"""The importance of a feature, measured by how much its ICE curves vary."""

import numpy as np

from treewidgets.validation.types import Floats

# Differences below this fraction of the predictions are rounding error.
RELATIVE_TOLERANCE = 1e-13


def compute_ice_importance(
    curves: Floats, grid_coordinates: Floats, row_coordinates: Floats, weights: Floats
) -> float:
    """Return the standard deviation of each curve over the grid, averaged over rows by `weights`.

    In that standard deviation, a grid value is weighted by the number of `row_coordinates` that are
    nearest to it. Unlike the standard deviation of the partial dependence, this measure detects an
    effect that is positive for some rows and negative for others.
    """
    midpoints = (grid_coordinates[1:] + grid_coordinates[:-1]) / 2
    nearest = np.searchsorted(midpoints, row_coordinates[np.isfinite(row_coordinates)])
    counts = np.bincount(nearest, minlength=len(grid_coordinates))
    if not counts.any():
        return 0.0
    grid_weights = counts / counts.sum()
    centered = curves - curves[:, :1]
    variances = (centered - (centered @ grid_weights)[:, None]) ** 2 @ grid_weights
    importance = float(np.average(np.sqrt(variances), weights=weights))
    return importance if importance > RELATIVE_TOLERANCE * np.abs(curves).max() else 0.0
