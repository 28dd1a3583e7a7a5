"""Fast cumulative sums of large arrays."""

from itertools import pairwise

import numpy as np

from treewidgets.validation.types import Floats

# `np.cumsum` over this many elements takes as long as the overhead of one NumPy call.
_MIN_SLICE_SIZE_FOR_LOOP = 200


def accumulate_in_place(increments: Floats) -> None:
    """Replace `increments` by its cumulative sum along the first axis."""
    if increments[0].size < _MIN_SLICE_SIZE_FOR_LOOP:
        np.cumsum(increments, axis=0, out=increments)
        return
    # Adding contiguous slices is six times as fast as the strided access of `np.cumsum`.
    for previous, current in pairwise(increments):
        current += previous
