"""A cheap estimate of every feature's importance, to select the top features of a wide table."""

from itertools import batched, pairwise

import numpy as np

from treewidgets.progress import show_progress
from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.feature_grid import FeatureGrid
from treewidgets.stats.ice.grids import Grids
from treewidgets.stats.ice.importance import compute_ice_importance
from treewidgets.stats.ice.tree_method import compute_curves_by_traversal
from treewidgets.stats.sampling import sample_row_indices
from treewidgets.validation.columns import to_floats
from treewidgets.validation.features import Features
from treewidgets.validation.types import Floats, Ints

_MAX_ROWS = 30
_QUANTILES = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
_MAX_CELLS_PER_CALL = 4_000_000


def select_top_features(cache: ICECurveCache, n_features: int, output: int) -> list[int]:
    """Return the `n_features` most important features, judged on a few rows and grid values."""
    grids = cache.grids
    if len(grids) <= n_features:
        return list(grids)
    subsample = cache.sample.take(sample_row_indices(cache.sample.weights, _MAX_ROWS))
    subsets = {index: _find_quantile_indices(grid) for index, grid in grids.items()}
    coarse_grids = {index: grids[index].values[subset] for index, subset in subsets.items()}
    curves = compute_curves_by_traversal(cache.fit.model, subsample.features, coarse_grids, output)
    remaining_grids = {index: grid for index, grid in coarse_grids.items() if index not in curves}
    curves |= _predict_in_feature_batches(cache, subsample.features, remaining_grids, output)
    importances = {
        index: compute_ice_importance(
            curves[index],
            grid.value_coordinates[subsets[index]],
            grid.row_coordinates,
            subsample.weights,
        )
        for index, grid in grids.items()
    }
    return sorted(importances, key=lambda index: -importances[index])[:n_features]


def _find_quantile_indices(grid: FeatureGrid) -> Ints:
    """Return the indices of the grid values at `_QUANTILES` of the sampled rows."""
    finite = grid.row_coordinates[np.isfinite(grid.row_coordinates)]
    coordinates = np.append(finite, grid.value_coordinates[[0, -1]])
    quantiles = np.quantile(coordinates, _QUANTILES, method="nearest")
    return np.unique(np.searchsorted(grid.value_coordinates, quantiles))


def _predict_in_feature_batches(
    cache: ICECurveCache, features: Features, grids: Grids, output: int
) -> dict[int, Floats]:
    """Return short curves by brute force, with many features in each call of `predict`.

    A model validates every column on each call, so one call for each feature of a wide table would
    be slow.
    """
    n_rows = len(features)
    batch_size = max(1, _MAX_CELLS_PER_CALL // (features.frame.size * len(_QUANTILES)))
    curves: dict[int, Floats] = {}
    with show_progress("Ranking the features", len(grids), lambda: len(curves)):
        for batch in batched(grids, batch_size, strict=False):
            offsets = np.cumsum([0, *(n_rows * len(grids[index]) for index in batch)])
            blocks = {
                index: slice(*bounds)
                for index, bounds in zip(batch, pairwise(offsets), strict=True)
            }
            tiled = features.take(np.arange(offsets[-1]) % n_rows)
            columns = {}
            for index, block in blocks.items():
                series = tiled.frame.iloc[:, index]
                if tiled.kinds[index] != "number":
                    observed = series.to_numpy(dtype=object)
                else:
                    has_levels = cache.grids[index].has_levels
                    observed = series.to_numpy() if has_levels else to_floats(series)
                columns[index] = observed.copy()
                columns[index][block] = grids[index].repeat(n_rows)
            predictions = cache.fit.model.predict(tiled.replace_columns(columns))[:, output]
            for index, block in blocks.items():
                curves[index] = predictions[block].reshape(-1, n_rows).T
    return curves
