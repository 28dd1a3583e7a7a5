"""A boosting model's predictions for individual rows, on the scale of the outcome.

An output is one of the scores that the trees add to. There is one per class in multiclass
classification, and otherwise only one.
"""

from typing import NamedTuple

import numpy as np

from treewidgets.models.adapters import BoosterAdapter
from treewidgets.validation.types import Floats


class RoundPredictions(NamedTuple):
    """Each row's prediction before and after the tree that follows one round.

    After the last round there is no such tree, so the last three fields are equal.
    """

    initial: Floats
    current: Floats
    with_next_tree: Floats
    # As if the next tree were added with a learning rate of 1.
    with_unshrunk_tree: Floats


def compute_round_predictions(
    booster: BoosterAdapter, matrix: Floats, round_index: int, output: int
) -> RoundPredictions:
    """Return the predictions for `matrix` in round 0, in `round_index` and in the next round."""
    rounds = [0, round_index, min(round_index + 1, booster.n_rounds)]
    initial, current, with_next_tree = booster.compute_scores_at_rounds(matrix, rounds)
    with_unshrunk_tree = current + (with_next_tree - current) / (booster.learning_rate or 1)
    scores = np.stack([initial, current, with_next_tree, with_unshrunk_tree])
    with np.errstate(over="ignore"):
        return RoundPredictions(*booster.loss.inverse_link(scores)[..., output])


def compute_staged_predictions(booster: BoosterAdapter, matrix: Floats, output: int) -> Floats:
    """Return the predictions for `matrix` from round 0 on, of shape (n_rounds + 1, n_rows)."""
    scores = booster.compute_scores_at_rounds(matrix, np.arange(booster.n_rounds + 1))
    return booster.loss.inverse_link(scores)[..., output]
