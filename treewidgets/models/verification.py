"""The comparison of an adapter's reading of the trees with the model's own predictions."""

from collections.abc import Callable
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse

from treewidgets.models.adapters import ModelAdapter
from treewidgets.models.prediction import convert_to_matrix, predict_outputs
from treewidgets.validation.features import Features
from treewidgets.validation.types import Floats, Ints, Table

# The number of rows times the number of trees that are compared, and bounds on the number of rows.
_MAX_TRAVERSALS = 10_000
_MIN_ROWS, _MAX_ROWS = 50, 2_000
# The rows are selected from an evenly spaced sample of this many feature values.
_MAX_CANDIDATE_CELLS = 200_000


def verify_adapter(
    adapter: ModelAdapter,
    features: Features,
    transform: Callable[[Features], Table],
    n_readings: int | None = None,
) -> bool:
    """Return whether the trees reproduce the estimator's predictions on some rows of `features`.

    `transform` returns the estimator's input for such rows. `n_readings` limits the comparison to
    the first results of `reconstruct_predictions`.
    """
    adapter = adapter.select_verified_trees()
    n_trees = max(1, adapter.get_planned_size())
    n_rows = int(np.clip(_MAX_TRAVERSALS // n_trees, _MIN_ROWS, _MAX_ROWS))
    n_candidates = max(n_rows, _MAX_CANDIDATE_CELLS // len(features.keys))
    if len(features) > n_candidates:
        features = features.take(_space_evenly(len(features), n_candidates))
    inputs = transform(features)
    matrix = convert_to_matrix(adapter, inputs)
    if len(features) > n_rows:
        rows = np.union1d(_find_unusual_rows(matrix)[:n_rows], _space_evenly(len(matrix), n_rows))
        inputs, matrix = _take_rows(inputs, rows), matrix[rows]
    expected = predict_outputs(adapter.estimator, inputs, matrix.shape)
    # Each addition of a tree rounds, and an inverse link function magnifies the error.
    relative_error = np.finfo(expected.dtype).eps * (100 + n_trees)
    tolerance = relative_error * np.abs(expected).max() + 1e-9 * np.ptp(expected)
    try:
        return all(
            actual.shape == expected.shape and np.abs(actual - expected).max() <= tolerance
            for actual in islice(
                adapter.reconstruct_predictions(matrix, expected.shape[1]), n_readings
            )
        )
    except AttributeError, LookupError:
        # The library's internals do not have the layout that the adapter reads.
        return False


def _take_rows(inputs: Table, rows: Ints) -> Table:
    if isinstance(inputs, pd.DataFrame):
        return inputs.iloc[rows]
    return (inputs.tocsr() if sparse.issparse(inputs) else np.asarray(inputs))[rows]


def _space_evenly(n_rows: int, count: int) -> Ints:
    return np.arange(count) * n_rows // count


def _find_unusual_rows(matrix: Floats) -> Ints:
    """Return the first row with each of the rarest values in `matrix`, such as NaN or a level.

    These rows reach the branches that a random sample would miss. Of a continuous column, only
    the extremes and NaN count.
    """
    rows, counts = [], []
    for column in matrix.T:
        values, first_rows, value_counts = np.unique(column, return_index=True, return_counts=True)
        if 2 * len(values) > len(column) or (values % 1 > 0).any():
            kept = [0, len(values) - 2, len(values) - 1]
            first_rows, value_counts = first_rows[kept], value_counts[kept]
        rows.append(first_rows)
        counts.append(value_counts)
    ordered_rows = np.concatenate(rows)[np.argsort(np.concatenate(counts), kind="stable")]
    return ordered_rows[np.sort(np.unique(ordered_rows, return_index=True)[1])]
