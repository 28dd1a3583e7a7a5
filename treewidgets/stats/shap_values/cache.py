"""The SHAP explanations of a sample of rows, computed on demand for each row and class."""

from collections.abc import Sequence

import numpy as np

from treewidgets.models.fitting import Fit
from treewidgets.models.refit_detection import RefitDetector
from treewidgets.stats.shap_values.explainer import ShapExplainer, ShapExplanation
from treewidgets.validation.types import Ints

# In node visits: about a minute of computation for the first output, and five seconds for others.
MAX_FIRST_OUTPUT_COST = 500_000_000
_MAX_OTHER_OUTPUTS_COST = 40_000_000


class ShapCache:
    """The explanations of `fit` for the sample `rows`, which are sorted indices in X.

    Attributes
    ----------
    explanations : dict
        Keyed by output and row index in X, with the most recently requested last.
    explainers : dict
        The `ShapExplainer` of each output that has needed one.
    """

    def __init__(self, fit: Fit, rows: Ints, refit_detector: RefitDetector) -> None:
        self.explanations: dict[tuple[int, int], ShapExplanation] = {}
        self.explainers: dict[int, ShapExplainer] = {}
        self._fit, self._rows, self._refit_detector = fit, rows, refit_detector

    def explain_rows(self, output: int, rows: Ints) -> list[ShapExplanation]:
        """Return the explanations of the sampled rows at these indices in X."""
        keys = [(output, row) for row in rows.tolist()]
        if new_keys := [key for key in keys if key not in self.explanations]:
            self._refit_detector.check_unchanged()
            sample_indices = np.searchsorted(self._rows, [row for _, row in new_keys])
            new_explanations = self._get_explainer(output).explain_rows(sample_indices)
            self.explanations |= dict(zip(new_keys, new_explanations, strict=True))
        for key in keys:
            self.explanations[key] = self.explanations.pop(key)
        return [self.explanations[key] for key in keys]

    def precompute_explanations(self, outputs: Sequence[int]) -> None:
        """Explain as many rows as the cost limits allow for the first of `outputs`, then the rest.

        If not all rows fit, those explained are evenly spaced in the sample. Any other output gets
        the same rows, or none.
        """
        first, *others = outputs
        explainer = self._get_explainer(first)
        n_rows = int(np.clip(MAX_FIRST_OUTPUT_COST // explainer.cost_per_row, 1, len(self._rows)))
        spaced_rows = self._rows[np.arange(n_rows) * len(self._rows) // n_rows]
        rows = np.union1d(spaced_rows, self.list_explained_rows(first))
        explanations = self.explain_rows(first, rows)
        total_cost = 0
        for output in others:
            if explainer.has_binary_margin:
                for row, explanation in zip(rows.tolist(), explanations, strict=True):
                    self.explanations.setdefault((output, row), explanation.to_other_class())
            else:
                total_cost += self._get_explainer(output).cost_per_row * len(rows)
            if total_cost > _MAX_OTHER_OUTPUTS_COST:
                return
            self.explain_rows(output, rows)

    def list_explained_rows(self, output: int) -> Ints:
        """Return the indices in X of the rows that have an explanation for `output`."""
        return np.array([row for key, row in self.explanations if key == output], dtype=np.intp)

    def _get_explainer(self, output: int) -> ShapExplainer:
        if output not in self.explainers:
            self.explainers[output] = ShapExplainer(self._fit, self._rows, output)
        return self.explainers[output]
