"""ICE curves by brute force: the model predicts every row at every grid value."""

import numpy as np

from treewidgets.models.model import Model
from treewidgets.progress import show_progress
from treewidgets.stats.ice.grids import Grids
from treewidgets.validation.features import Features
from treewidgets.validation.types import Floats

_MAX_ROWS_PER_CALL = 16_000
_MAX_CELLS_PER_CALL = 2_000_000


def compute_curves_by_prediction(
    model: Model, features: Features, grids: Grids, output: int
) -> dict[int, Floats]:
    """Return the curves of each feature in `grids`, with several grid values per `predict` call."""
    n_rows = len(features)
    max_rows = min(_MAX_ROWS_PER_CALL, _MAX_CELLS_PER_CALL // len(features.keys))
    batch_size = int(np.clip(max_rows // n_rows, 1, max(map(len, grids.values()), default=1)))
    tiled = features.take(np.tile(np.arange(n_rows), batch_size)) if batch_size > 1 else features
    curves = allocate_curves(n_rows, grids)
    n_points_done = 0
    with show_progress("Predicting", sum(map(len, grids.values())), lambda: n_points_done):
        for index, grid in grids.items():
            for start in range(0, len(grid), batch_size):
                values = grid[start : start + batch_size]
                batch = tiled.take(slice(n_rows * len(values)))
                predictions = model.predict(batch.replace_columns({index: values.repeat(n_rows)}))
                by_value = predictions[:, output].reshape(len(values), n_rows)
                curves[index][:, start : start + batch_size] = by_value.T
                n_points_done += len(values)
    return curves


def allocate_curves(n_rows: int, grids: Grids) -> dict[int, Floats]:
    """Return an uninitialised array of rows by grid values for each feature.

    The arrays are column-major, because both methods produce all rows of one grid value together.
    """
    return {index: np.empty((n_rows, len(grid)), order="F") for index, grid in grids.items()}
