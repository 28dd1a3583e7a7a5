"""The training and held-out loss of every subtree on a path, and its standard error."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from treewidgets.stats.pruning.auc import compute_auc_losses
from treewidgets.stats.pruning.routing import (
    LossChanges,
    PathRouting,
    accumulate_by_step,
    accumulate_within_runs,
)
from treewidgets.stats.resampling import Fold
from treewidgets.stats.scoring import MeanScoring, Scoring
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Floats, Ints


class HeldOutLosses(NamedTuple):
    """Arrays with an entry for each subtree."""

    means: Floats
    standard_errors: Floats


class FoldScorer[Summary](Protocol):
    """Reduces each fold to a small summary, so that its tree need not be kept."""

    def summarize_fold(self, routing: PathRouting, rows: Ints) -> Summary:
        """Score the held-out rows of `routing`, which have the indices `rows` in all the data."""

    def combine_folds(self, summaries: Sequence[Summary]) -> HeldOutLosses: ...


def compute_training_losses(routing: PathRouting, scoring: Scoring) -> Floats:
    """Return each subtree's loss on the rows of `routing`."""
    if not isinstance(scoring, MeanScoring):
        return compute_auc_losses(routing)
    weights = scoring.adjust_weights(routing.data.target.values, routing.data.weights)
    changes = np.zeros(routing.n_steps)
    for batch in routing.iterate_loss_changes(scoring, weights):
        np.add.at(changes, batch.steps, batch.changes)
    return np.maximum(np.cumsum(changes), 0) / weights.sum()


def make_fold_scorer(scoring: Scoring, data: Dataset, folds: list[Fold]) -> FoldScorer[Any]:
    """Return the scorer that cross-validates `scoring` on `folds` of `data`."""
    held_out_rows = [rows[data.weights[rows] > 0] for _, rows in folds]
    if not any(map(len, held_out_rows)):
        raise ValueError(
            "`sample_weight` is 0 for every held-out row of `cv`. "
            "Drop the rows without weight first."
        )
    counts = np.bincount(np.concatenate(held_out_rows), minlength=len(data))
    # Repeated folds hold out the same rows again, which must not shrink the standard error.
    variance_factor = counts.sum() / np.count_nonzero(counts)
    if not isinstance(scoring, MeanScoring):
        return _AucScorer(variance_factor)
    if data.groups is not None:
        n_groups = len(np.unique(data.groups[counts > 0]))
        if n_groups < 2:
            raise ValueError(
                "`cv` holds out only one of `groups`, and a clustered standard error needs at "
                "least two. Use a number for `cv`."
            )
        variance_factor *= n_groups / (n_groups - 1)
    return _PooledScorer(scoring, data, counts, variance_factor)


class _AucScorer:
    """Averages the folds' AUCs, since the scores of different trees are not ranked together."""

    def __init__(self, variance_factor: float) -> None:
        self._variance_factor = variance_factor

    def summarize_fold(self, routing: PathRouting, rows: Ints) -> Floats:
        return compute_auc_losses(routing)

    def combine_folds(self, summaries: Sequence[Floats]) -> HeldOutLosses:
        losses = np.array([losses for losses in summaries if not np.isnan(losses[0])])
        if len(losses) < 2:
            raise ValueError(
                "scoring='roc_auc' needs at least two folds of `cv` that each hold out both "
                "classes. Use fewer and larger folds, or scoring='neg_brier_score'."
            )
        variances = losses.var(axis=0, ddof=1) / len(losses)
        return HeldOutLosses(losses.mean(axis=0), np.sqrt(variances * self._variance_factor))


class _LossSums(NamedTuple):
    """Sums over clusters c, where `S[c]` is a weighted loss and `W[c, s]` a weight in stratum s.

    A cluster is a group, or else a row. The strata are the classes for a loss that balances them,
    and otherwise there is one.
    """

    # The weighted loss in each stratum, of shape (n_strata, n_steps).
    losses: Floats
    # The sum of S², of shape (n_steps,).
    squared_losses: Floats
    # WᵀS, of shape (n_strata, n_steps).
    weight_by_loss: Floats
    # WᵀW, of shape (n_strata, n_strata).
    weight_by_weight: Floats


class _PooledScorer:
    """Pools the held-out rows of all folds, for a loss that is a mean over rows.

    With `m` the mean loss in each stratum, the standard error is the norm of `S - W m` over the
    total weight. That is `compute_standard_error`, expanded into sums that follow the path.
    """

    def __init__(
        self, scoring: MeanScoring, data: Dataset, held_out_counts: Ints, variance_factor: float
    ) -> None:
        self._scoring, self._variance_factor = scoring, variance_factor
        y = data.target.values
        pooled_weights = scoring.adjust_weights(y, data.weights * held_out_counts)
        self._weights = pooled_weights / np.maximum(held_out_counts, 1)
        self._strata = y if scoring.balances_classes else np.zeros(len(y), dtype=np.intp)
        self._stratum_weights = np.bincount(self._strata, pooled_weights)

    def summarize_fold(self, routing: PathRouting, rows: Ints) -> _LossSums:
        weights, strata, groups = self._weights[rows], self._strata[rows], routing.data.groups
        batches = routing.iterate_loss_changes(self._scoring, weights)
        loss_changes = LossChanges(*map(np.concatenate, zip(*batches, strict=True)))
        clusters = np.arange(len(rows))
        if groups is not None:
            _, clusters = np.unique(groups, return_inverse=True)
            loss_changes = _total_by_cluster(loss_changes, clusters)
        n_strata = len(self._stratum_weights)
        cluster_weights = np.zeros((n_strata, clusters.max() + 1))
        np.add.at(cluster_weights, (strata, clusters), weights)

        changed_rows, steps, changes, totals = loss_changes
        accumulate = partial(accumulate_by_step, steps, n_steps=routing.n_steps)
        changed_strata, changed_clusters = strata[changed_rows], clusters[changed_rows]
        return _LossSums(
            np.array([accumulate(changes * (changed_strata == k)) for k in range(n_strata)]),
            accumulate(changes * (2 * totals - changes)),
            np.array([accumulate(changes * row[changed_clusters]) for row in cluster_weights]),
            cluster_weights @ cluster_weights.T,
        )

    def combine_folds(self, summaries: Sequence[_LossSums]) -> HeldOutLosses:
        sums = _LossSums(*(np.sum(parts, axis=0) for parts in zip(*summaries, strict=True)))
        weights = self._stratum_weights
        means = sums.losses / np.where(weights > 0, weights, 1)[:, None]
        corrections = means * (sums.weight_by_weight @ means - 2 * sums.weight_by_loss)
        variances = np.maximum(sums.squared_losses + corrections.sum(axis=0), 0)
        return HeldOutLosses(
            np.maximum(sums.losses.sum(axis=0), 0) / weights.sum(),
            np.sqrt(variances * self._variance_factor) / weights.sum(),
        )


def _total_by_cluster(loss_changes: LossChanges, clusters: Ints) -> LossChanges:
    """Return `loss_changes` with the running total of each row's cluster as its `totals`."""
    rows, steps, changes, _ = loss_changes
    order = np.lexsort((steps, clusters[rows]))
    rows, steps, changes = rows[order], steps[order], changes[order]
    return LossChanges(rows, steps, changes, accumulate_within_runs(clusters[rows], changes))
