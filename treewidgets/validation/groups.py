"""Validation of `groups`."""

import numpy as np
import pandas as pd

from treewidgets.validation.types import Ints, Table, Vector
from treewidgets.validation.vectors import check_vector


def check_groups(groups: Vector, X: Table) -> Ints | None:
    """Return each row's group as an integer code, or None if `groups` is None."""
    if groups is None:
        return None
    codes, _ = pd.factorize(check_vector("groups", groups, X), sort=True)
    if n_missing := np.count_nonzero(codes < 0):
        raise ValueError(f"groups has {n_missing:,} missing values. Give every row its group.")
    return codes
