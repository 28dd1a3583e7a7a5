"""The variance of an average of B equally correlated trees."""

from dataclasses import dataclass

import numpy as np

from treewidgets.validation.types import Floats


@dataclass(frozen=True, eq=False)
class VarianceTerms:
    """The two terms of the variance, for several correlations `rho` and for B from 1."""

    # `rho * sigma2`, which averaging does not reduce. Of shape (n_rhos,).
    floor: Floats
    # `(1 - rho) * sigma2 / B`. Of shape (n_rhos, max_trees).
    excess: Floats


def compute_variance_terms(rhos: Floats, sigma2: float, max_trees: int) -> VarianceTerms:
    """Decompose the variance of an average of 1 to `max_trees` trees with variance `sigma2`."""
    n_trees = np.arange(1, max_trees + 1)
    return VarianceTerms(rhos * sigma2, (1 - rhos[:, None]) * sigma2 / n_trees)
