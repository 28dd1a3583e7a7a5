"""The bars of a waterfall chart of one row's SHAP values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from treewidgets.stats.shap_values.explainer import ShapExplanation
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.ice.number_format import choose_decimals

_MAX_BARS = 8


@dataclass(frozen=True, eq=False)
class Waterfall:
    """A bar for each of the largest SHAP values, and one `remainder` for the sum of the others."""

    # Indices in the explanation's `names`, in decreasing order of absolute value.
    indices: Ints
    values: Floats
    remainder: float
    decimals: int

    @classmethod
    def from_explanation(cls, explanation: ShapExplanation) -> Self:
        values = explanation.values
        indices = np.argsort(-np.abs(values), kind="stable")
        indices = indices[values[indices] != 0]
        # A remainder of a single value would take as much space as that value's own bar.
        if len(indices) > _MAX_BARS + 1:
            indices = indices[:_MAX_BARS]
        remainder = float(np.delete(values, indices).sum())
        decimals = choose_decimals(float(np.abs(values).max()) or abs(explanation.base_value))
        return cls(indices, values[indices], remainder, decimals)
