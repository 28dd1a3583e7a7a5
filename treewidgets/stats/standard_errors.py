"""Standard errors of weighted statistics, for independent or clustered rows.

A row's influence is its first-order contribution to the statistic's sampling error. The influences
sum to 0, and the variance is the sum of their squares, after adding them up within each group.
"""

import numpy as np

from treewidgets.validation.types import Floats, Ints


def compute_mean_influence(values: Floats, weights: Floats) -> Floats:
    """Return each row's influence on the weighted mean of `values`."""
    shares = weights / weights.sum()
    return shares * (values - shares @ values)


def compute_standard_error(influence: Floats, groups: Ints | None = None) -> float:
    """Return the standard error of a statistic, given each row's `influence` on it.

    With `groups`, the variance is multiplied by G / (G - 1) for G groups, as in Stata and
    statsmodels. One group gives NaN. Leave out any rows with zero weight, or their groups count.
    """
    if groups is None:
        return float(np.sqrt(influence @ influence))
    n_groups = np.count_nonzero(np.bincount(groups))
    if n_groups < 2:
        return np.nan
    totals = np.bincount(groups, influence)
    return float(np.sqrt(totals @ totals * n_groups / (n_groups - 1)))
