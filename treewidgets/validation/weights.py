"""Validation of `sample_weight`."""

import numpy as np

from treewidgets.validation.columns import infer_column_kind, to_floats
from treewidgets.validation.types import Floats, Table, Vector
from treewidgets.validation.vectors import check_vector


def check_weights(sample_weight: Vector, X: Table) -> Floats | None:
    """Return a float copy of `sample_weight`, or None if it is None."""
    if sample_weight is None:
        return None
    series = check_vector("sample_weight", sample_weight, X)
    if infer_column_kind(series) not in ("number", "boolean"):
        raise TypeError("sample_weight must hold numbers. Convert it with `pd.to_numeric`.")
    weights = to_floats(series).copy()
    if n_invalid := np.count_nonzero(~np.isfinite(weights) | (weights < 0)):
        raise ValueError(
            f"sample_weight has {n_invalid:,} missing, infinite or negative values. "
            "Drop those rows."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is 0. Give some rows a positive weight.")
    return weights
