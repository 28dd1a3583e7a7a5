"""Which rows are drawn as curves, in the main plot and in a thumbnail."""

import math

import numpy as np

from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.curve_set import CurveSet
from treewidgets.stats.sampling import sample_row_indices
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Floats, Ints

# The most features and classes whose curves are sent to the browser before it requests them.
MAX_PRELOADED_FEATURES = 24
MAX_PRELOADED_CLASSES = 12
# A limit on rows times columns, so that a very wide table is drawn from fewer rows.
MAX_SAMPLE_CELLS = 150_000
MAX_THUMBNAIL_CURVES = 40
_MIN_ROWS, _MAX_ROWS = 150, 600
# With many features and classes, fewer rows are drawn, so that a page can hold all their curves.
_MAX_PRELOADED_CURVES = 30_000
# The limit on the rows of an average that is drawn without its curves.
_MAX_AVERAGED_ROWS = 50_000


def sample_displayed_rows(data: Dataset, population_rows: Ints) -> Ints:
    """Return the indices in X of those of `population_rows` that get a curve."""
    classes, n_columns = data.target.classes, len(data.features.keys)
    # Each class has curves of probabilities and of log-odds.
    n_scales = 1 if classes is None else 2 * min(len(classes), MAX_PRELOADED_CLASSES)
    n_curves_per_row = n_scales * min(n_columns, MAX_PRELOADED_FEATURES)
    n_rows = min(_MAX_PRELOADED_CURVES // n_curves_per_row, MAX_SAMPLE_CELLS // n_columns)
    n_rows = max(_MIN_ROWS, min(_MAX_ROWS, n_rows))
    # A table that is only slightly too long is drawn whole, which needs no caveat about sampling.
    if len(population_rows) < 1.2 * n_rows:
        return population_rows
    return population_rows[sample_row_indices(data.weights[population_rows], n_rows)]


def sample_averaged_rows(cache: ICECurveCache) -> Ints:
    """Return the indices in X of a partial dependence plot's rows, which include `cache.rows`."""
    if len(cache.population) <= _MAX_AVERAGED_ROWS:
        return cache.population_rows
    indices = sample_row_indices(cache.population.weights, _MAX_AVERAGED_ROWS)
    return np.union1d(cache.population_rows[indices], cache.rows)


def get_thumbnail_stride(curve_set: CurveSet) -> int:
    """Return the step between the rows that a thumbnail draws."""
    return math.ceil(len(curve_set.curves) / MAX_THUMBNAIL_CURVES)


def get_thumbnail_curves(curve_set: CurveSet) -> Floats:
    """Return the centred curves that a thumbnail draws, without the point for a missing value."""
    return curve_set.centered.curves[:: get_thumbnail_stride(curve_set), curve_set.grid.offset :]
