"""Seeded row samples of a table that is too large to draw or to refit."""

import numpy as np

from treewidgets.validation.types import Floats, Ints


def sample_row_indices(weights: Floats, max_rows: int) -> Ints:
    """Return every row index, or above `max_rows` a sorted sample of those with nonzero weight."""
    if len(weights) <= max_rows:
        return np.arange(len(weights))
    candidates = np.flatnonzero(weights)
    size = min(max_rows, len(candidates))
    return np.sort(np.random.default_rng(0).choice(candidates, size, replace=False))
