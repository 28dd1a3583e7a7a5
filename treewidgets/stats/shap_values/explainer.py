"""The SHAP values of a fitted model, checked for additivity and summed to the columns of X."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from treewidgets.models.adapters import ModelAdapter
from treewidgets.models.contributors import find_contributing_features
from treewidgets.models.fitting import Fit
from treewidgets.models.margin import NotAdditiveError, TreeMargin, build_margin
from treewidgets.progress import show_progress
from treewidgets.stats.shap_values.algorithms import LinearShap, TreeShap
from treewidgets.validation.types import Floats, Ints

_BATCH_SIZE = 20


@dataclass(frozen=True, eq=False)
class ShapExplanation:
    """The SHAP values of one row: `base_value` plus the sum of `values` equals `margin`."""

    # The columns of X, then any pipeline outputs that cannot be traced to a single column.
    names: list[str]
    base_value: float
    values: Floats
    margin: float
    # The unit of the margin, such as "log-odds". Empty if the margin is the prediction itself.
    scale: str

    def to_other_class(self) -> Self:
        """Convert to the other of two classes: their probabilities sum to 1, and log-odds to 0."""
        total = 0 if self.scale else 1
        # `0 - values` has no negative zeros, unlike `-values`.
        return replace(
            self,
            base_value=total - self.base_value,
            values=0 - self.values,
            margin=total - self.margin,
        )


class ShapExplainer:
    """Explains one `output` of `fit` for the sample `rows`, which are indices in X.

    Raises `NotAdditiveError` for a model that has no exact SHAP values.
    """

    def __init__(self, fit: Fit, rows: Ints, output: int) -> None:
        self._margin = margin = build_margin(fit.replace_data(fit.data.take(rows)), output)
        self._algorithm = TreeShap(margin) if isinstance(margin, TreeMargin) else LinearShap(margin)
        self._names, self._sources = find_contributing_features(margin.fit, fit.data.features)

    @property
    def cost_per_row(self) -> int:
        """The approximate number of nodes visited to explain one row."""
        return self._algorithm.cost_per_row

    @property
    def has_binary_margin(self) -> bool:
        """Whether two classes share one margin, so that `to_other_class` is valid."""
        classes = self._margin.fit.model.classes
        return classes is not None and len(classes) == 2 and self._margin.scale != "class score"

    def explain_rows(self, sample_indices: Ints) -> list[ShapExplanation]:
        """Return the explanations of the rows at these indices in the sample."""
        explanations: list[ShapExplanation] = []
        margins = self._margin.compute_for_rows(sample_indices)
        with show_progress("SHAP values", len(sample_indices), lambda: len(explanations)):
            for start in range(0, len(sample_indices), _BATCH_SIZE):
                batch = slice(start, start + _BATCH_SIZE)
                explanations += self._explain_batch(sample_indices[batch], margins[batch])
        return explanations

    def _explain_batch(self, sample_indices: Ints, margins: Floats) -> list[ShapExplanation]:
        values = self._algorithm.compute_values(self._margin.fit.matrix[sample_indices])
        self._check_additivity(values, margins)
        feature_values = np.zeros((len(sample_indices), len(self._names)))
        np.add.at(feature_values.T, self._sources, values.T)
        base_value, scale = self._algorithm.base_value, self._margin.scale
        return [
            ShapExplanation(self._names, base_value, row_values, float(margin), scale)
            for row_values, margin in zip(feature_values, margins, strict=True)
        ]

    def _check_additivity(self, values: Floats, margins: Floats) -> None:
        model = self._margin.fit.model
        precision = (model.adapter or ModelAdapter).relative_precision
        # shap loses precision on a very deep tree.
        tolerance = 1e-5 * np.abs(values).sum(axis=1) + precision * np.maximum(1, np.abs(margins))
        errors = np.abs(self._algorithm.base_value + values.sum(axis=1) - margins)
        if not (errors <= tolerance).all():
            raise NotAdditiveError(
                f"shap's values do not add up to what this {model.name} predicts, so "
                "they are not shown. If its trees are very deep, limit `max_depth`."
            )
