"""A boosting model's error on a set of rows after each round."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treewidgets.models.adapters import BoosterAdapter
from treewidgets.models.fitting import Fit
from treewidgets.progress import map_in_threads
from treewidgets.stats.scoring import MeanScoring, Scoring
from treewidgets.validation.types import Floats

# In smaller batches most of the time is spent in Python code, which holds the GIL.
MIN_BATCH_ROWS_FOR_THREADS = 1_500
# Losses are computed for a few rounds at a time, so that the arrays fit in the CPU cache.
_MAX_SCORES_PER_CHUNK = 50_000
# A loss that ranks the rows needs all of them at once, so it takes the rounds in blocks instead.
MAX_SCORES_PER_BLOCK = 40_000_000
_PROGRESS_LABEL = "Scoring each round"


def compute_staged_errors(fit: Fit, scoring: Scoring | None) -> Floats:
    """Return `scoring`, or the model's own loss, on the weighted rows of `fit` after each round."""
    booster, target = fit.model.get_adapter(BoosterAdapter), fit.data.target
    y, weights = target.values, fit.weights
    if scoring is None:
        if target.classes is None:
            y = y.astype(booster.initial_scores.dtype)
        return _average_losses(booster, fit.matrix, y, weights, booster.loss.compute_losses)

    def predict(scores: Floats) -> Floats:
        predictions = booster.loss.inverse_link(scores)
        if target.classes is None or predictions.shape[-1] > 1:
            return predictions
        return np.concatenate([1 - predictions, predictions], axis=-1)

    if isinstance(scoring, MeanScoring):
        compute_row_losses = scoring.compute_row_losses
        return _average_losses(
            booster,
            fit.matrix,
            y,
            scoring.adjust_weights(y, weights),
            lambda y, scores: compute_row_losses(y, predict(scores.astype(np.float64))),
        )
    rounds = np.arange(booster.n_rounds + 1)
    errors: list[Floats] = []
    for block in np.array_split(rounds, -(-len(rounds) * len(y) // MAX_SCORES_PER_BLOCK)):
        errors += map_in_threads(
            lambda scores: scoring.compute_loss(y, predict(scores), weights),
            list(booster.compute_scores_at_rounds(fit.matrix, block)),
            _PROGRESS_LABEL,
            parallel=len(y) >= MIN_BATCH_ROWS_FOR_THREADS,
        )
    return np.array(errors)


def _average_losses(
    booster: BoosterAdapter,
    matrix: Floats,
    y: NDArray[Any],
    weights: Floats,
    compute_losses: Callable[[NDArray[Any], Floats], Floats],
) -> Floats:
    """Return the weighted mean of `compute_losses(y, scores)` in each round, in batches of rows."""

    def sum_batch_losses(rows: slice) -> Floats:
        scores = booster.compute_staged_scores(matrix[rows])
        chunk_size = max(1, _MAX_SCORES_PER_CHUNK // scores[0].size)
        chunks = (scores[start : start + chunk_size] for start in range(0, len(scores), chunk_size))
        losses = (compute_losses(y[rows], chunk) for chunk in chunks)
        return np.concatenate([np.einsum("ij,j->i", chunk, weights[rows]) for chunk in losses])

    batches = booster.split_into_batches(len(y))
    parallel = batches[0].stop >= MIN_BATCH_ROWS_FOR_THREADS
    totals = map_in_threads(sum_batch_losses, batches, _PROGRESS_LABEL, parallel=parallel)
    return np.sum(totals, axis=0) / weights.sum()
