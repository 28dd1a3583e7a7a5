"""The weight of each class under scikit-learn's `class_weight` parameter."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from treewidgets.validation.target import Target
from treewidgets.validation.types import Floats


def compute_class_weights(
    class_weight: Any,
    target: Target,
    *,
    frequency_weights: Floats | None = None,
    keys: Sequence[object] | None = None,
) -> Floats | None:
    """Return the weight of each of `target.classes`, or None if `class_weight` is None or empty.

    A preset such as "balanced" counts the rows of `target`, with `frequency_weights` if given. A
    mapping is indexed by `keys`, which default to the class labels. A class that is absent from
    the rows or from the mapping has weight 1.
    """
    if target.classes is None or not class_weight:
        return None
    if isinstance(class_weight, Mapping):
        keys = target.classes.tolist() if keys is None else keys
        return np.array([class_weight.get(key, 1.0) for key in keys], dtype=np.float64)
    counts = np.bincount(target.values, frequency_weights, len(target.classes))
    mean_count = counts.sum() / np.count_nonzero(counts)
    return mean_count / np.where(counts > 0, counts, mean_count)
