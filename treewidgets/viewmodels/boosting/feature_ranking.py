"""The order of preference among the features for the x-axis."""

import numpy as np

from treewidgets.validation.columns import Column
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.boosting.row_sample import RowSample

_N_QUANTILE_BINS = 8


def rank_features(sample: RowSample) -> list[int]:
    """Return the indices of the drawable features, by how well each explains the predictions.

    The score is the sum of squares of the final predictions between the feature's bins.
    """
    booster, features = sample.booster, sample.data.features
    final_scores = booster.compute_scores_at_rounds(sample.matrix, [booster.n_rounds])[0]
    predictions = booster.loss.inverse_link(final_scores)
    centred = predictions - predictions.mean(axis=0)
    total_squares = (centred**2).sum()

    def score_feature(index: int) -> float:
        bins = _assign_bins(features.get_column(index))
        bin_sizes = np.bincount(bins)
        between_squares = sum(
            (np.bincount(bins, output) ** 2 / bin_sizes).sum() for output in centred.T
        )
        chance_squares = total_squares * (len(bin_sizes) - 1) / max(1, len(centred) - 1)
        score = float(between_squares - chance_squares)
        # A continuous feature makes a more readable scatter plot than a few discrete values.
        is_continuous = features.kinds[index] == "number" and len(bin_sizes) > _N_QUANTILE_BINS // 2
        return score if is_continuous else score / 2

    return sorted(features.list_valid_indices(), key=score_feature, reverse=True)


def _assign_bins(column: Column) -> Ints:
    """Return each row's bin, numbered from 0: its level, or the quantile bin of its value."""
    values: Floats | Ints = column.values
    if column.levels is None:
        values = np.searchsorted(np.sort(values), values) * _N_QUANTILE_BINS // len(values)
    return np.unique(values, return_inverse=True)[1]
