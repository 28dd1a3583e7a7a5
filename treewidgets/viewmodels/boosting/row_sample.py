"""The sample of rows that is drawn, with its labels."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treewidgets.models.adapters import BoosterAdapter
from treewidgets.stats.boosting.path import BoostingResult, get_booster
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class RowSample:
    """A sample of the rows of X: `n_training` training rows, followed by any held-out rows."""

    result: BoostingResult
    # The index in X of each sampled row.
    row_indices: Ints
    n_training: int
    data: Dataset
    # The sampled rows after preprocessing, as the trees receive them.
    matrix: Floats

    @cached_property
    def booster(self) -> BoosterAdapter:
        return get_booster(self.result.fit)

    def get_observed_values(self, output: int) -> Floats:
        """Return the outcome or, for classification, the 0/1 indicator of `output`'s class."""
        values = self.data.target.values
        return (values == output).astype(float) if len(self.booster.initial_scores) > 1 else values

    def format_fit_label(self, output: int) -> str:
        """Return the axis label of the predictions, such as "medv" or "P(default = Yes)"."""
        target_name, class_names = self.data.target.name, get_output_classes(self.result)
        return f"P({target_name} = {class_names[output]})" if class_names else target_name


def get_output_classes(result: BoostingResult) -> list[str]:
    """Return the class name of each output of the model, or an empty list for regression.

    A binary classifier usually has one output, which belongs to the second class.
    """
    n_outputs = len(get_booster(result.fit).initial_scores)
    return (result.fit.data.target.class_names or [])[-n_outputs:]


def sample_rows(
    result: BoostingResult, data: Dataset, n_rows: int, required_row: int | None
) -> RowSample:
    """Return a seeded sample of about `n_rows` rows that includes `required_row`.

    `data` holds all the rows of X, before they were split into training and validation rows.
    """
    split, fit = result.split, result.fit
    permutation = np.random.default_rng(0).permutation(len(data))
    is_sampled = np.zeros(len(data), dtype=bool)
    # Stratified and rounded up, so that even a small validation set is represented.
    for stratum in (split.training_rows, split.validation_rows):
        stratum_size = math.ceil(n_rows * len(stratum) / len(data))
        is_sampled[permutation[np.isin(permutation, stratum)][:stratum_size]] = True
    if required_row is not None:
        is_sampled[required_row] = True
    training_mask = is_sampled[split.training_rows]
    held_out = split.validation_rows[is_sampled[split.validation_rows]]
    row_indices = np.concatenate([split.training_rows[training_mask], held_out])
    matrix = fit.matrix[training_mask]
    if len(held_out):
        matrix = np.concatenate([matrix, fit.model.compute_matrix(data.features.take(held_out))])
    return RowSample(result, row_indices, int(training_mask.sum()), data.take(row_indices), matrix)
