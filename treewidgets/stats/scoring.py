"""The losses that `scoring=` selects, by scikit-learn's names.

A loss is the negated `neg_` score, or one minus the score. In every function here, `y` holds
numbers or class indices, and `predictions` has the shape (..., n_rows, n_outputs): one column of
means, or the probability of each class. Any leading axes, such as rounds, are kept.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treewidgets.stats.standard_errors import compute_mean_influence
from treewidgets.validation.labels import format_name_list
from treewidgets.validation.target import Target
from treewidgets.validation.types import Floats

type _Outcomes = NDArray[Any]

# scikit-learn's `log_loss` clips probabilities at this distance from 0 and 1.
_MIN_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Scoring:
    """A loss that compares predictions with outcomes."""

    # The value of `scoring=`.
    key: str
    # The name of the loss in tables and on axes.
    name: str
    is_for_classes: bool

    def compute_loss(self, y: _Outcomes, predictions: Floats, weights: Floats) -> Floats:
        """Return the loss over all rows, for each index of the leading axes."""
        raise NotImplementedError

    def compute_influence(self, y: _Outcomes, predictions: Floats, weights: Floats) -> Floats:
        """Return the input of `compute_standard_error`, for predictions with no leading axes."""
        raise NotImplementedError


@dataclass(frozen=True)
class MeanScoring(Scoring):
    """A loss that is the mean of `compute_row_losses`, weighted by `adjust_weights`.

    It can be accumulated over batches of rows, if the weights are adjusted for all rows first.
    """

    compute_row_losses: Callable[[_Outcomes, Floats], Floats]
    balances_classes: bool = False

    def adjust_weights(self, y: _Outcomes, weights: Floats) -> Floats:
        """Return `weights`, rescaled to an equal total in each class if the loss requires it."""
        if not self.balances_classes:
            return weights
        class_totals = np.bincount(y, weights)[y]
        return np.divide(weights, class_totals, out=np.zeros(len(y)), where=class_totals > 0)

    def compute_loss(self, y: _Outcomes, predictions: Floats, weights: Floats) -> Floats:
        weights = self.adjust_weights(y, weights)
        return self.compute_row_losses(y, predictions) @ weights / weights.sum()

    def compute_influence(self, y: _Outcomes, predictions: Floats, weights: Floats) -> Floats:
        losses = self.compute_row_losses(y, predictions)
        if self.balances_classes:
            weights = self.adjust_weights(y, weights)
            losses = losses - np.bincount(y, weights * losses)[y]
        return compute_mean_influence(losses, weights)


@dataclass(frozen=True)
class AucScoring(Scoring):
    """One minus the area under the ROC curve of class 1. It is NaN if a class has no weight."""

    def compute_loss(self, y: _Outcomes, predictions: Floats, weights: Floats) -> Floats:
        losses = np.empty(predictions.shape[:-2])
        is_positive, shares = y == 1, _compute_within_class_shares(y, weights)
        for index in np.ndindex(losses.shape):
            misranked = _compute_misranked_shares(is_positive, predictions[index][:, 1], shares)
            losses[index] = (misranked * is_positive) @ shares
        return losses

    def compute_influence(self, y: _Outcomes, predictions: Floats, weights: Floats) -> Floats:
        # DeLong, DeLong and Clarke-Pearson (1988), with weights.
        is_positive, shares = y == 1, _compute_within_class_shares(y, weights)
        misranked = _compute_misranked_shares(is_positive, predictions[:, 1], shares)
        return shares * (misranked - (misranked * is_positive) @ shares)


def _compute_within_class_shares(y: _Outcomes, weights: Floats) -> Floats:
    class_totals = np.bincount(y, weights, minlength=2)
    return weights / class_totals[y] if class_totals.all() else np.full(len(y), np.nan)


def _compute_misranked_shares(is_positive: NDArray[Any], scores: Floats, shares: Floats) -> Floats:
    """Return the share of the other class that each row is misranked with. A tie counts half."""
    _, ranks = np.unique(scores, return_inverse=True)
    positive = np.bincount(ranks, shares * is_positive)
    negative = np.bincount(ranks, shares * ~is_positive)
    negative_above = negative.sum() - np.cumsum(negative) + negative / 2
    positive_below = np.cumsum(positive) - positive / 2
    return np.where(is_positive, negative_above[ranks], positive_below[ranks])


def _compute_misclassification(y: _Outcomes, probabilities: Floats) -> Floats:
    return (probabilities.argmax(axis=-1) != y).astype(np.float64)


def _compute_log_loss(y: _Outcomes, probabilities: Floats) -> Floats:
    of_true_class = probabilities[..., np.arange(len(y)), y].astype(np.float64)
    return -np.log(np.clip(of_true_class, _MIN_PROBABILITY, 1 - _MIN_PROBABILITY))


def _compute_brier_score(y: _Outcomes, probabilities: Floats) -> Floats:
    n_classes = probabilities.shape[-1]
    totals = ((probabilities - (y[:, None] == np.arange(n_classes))) ** 2).sum(axis=-1)
    # As in scikit-learn, a binary outcome counts only one of its two equal terms.
    return totals / 2 if n_classes == 2 else totals


SQUARED_ERROR = MeanScoring(
    "neg_mean_squared_error", "mean squared error", False, lambda y, mean: (y - mean[..., 0]) ** 2
)
ABSOLUTE_ERROR = MeanScoring(
    "neg_mean_absolute_error", "mean absolute error", False, lambda y, mean: abs(y - mean[..., 0])
)
MISCLASSIFICATION = MeanScoring(
    "accuracy", "misclassification rate", True, _compute_misclassification
)
BALANCED_MISCLASSIFICATION = MeanScoring(
    "balanced_accuracy", "balanced misclassification rate", True, _compute_misclassification, True
)
LOG_LOSS = MeanScoring("neg_log_loss", "log loss", True, _compute_log_loss)
BRIER_SCORE = MeanScoring("neg_brier_score", "Brier score", True, _compute_brier_score)
AUC = AucScoring("roc_auc", "1 − AUC", True)

SCORINGS: dict[str, Scoring] = {
    scoring.key: scoring
    for scoring in (
        SQUARED_ERROR,
        ABSOLUTE_ERROR,
        MISCLASSIFICATION,
        BALANCED_MISCLASSIFICATION,
        LOG_LOSS,
        BRIER_SCORE,
        AUC,
    )
}


def list_scorings(target: Target) -> list[Scoring]:
    """Return the losses that apply to `target`, starting with the default."""
    n_classes = 0 if target.classes is None else len(target.classes)
    return [
        scoring
        for scoring in SCORINGS.values()
        if scoring.is_for_classes == (n_classes > 0) and (scoring is not AUC or n_classes == 2)
    ]


def check_scoring(scoring: object, target: Target) -> Scoring:
    """Return the loss named `scoring`. None selects squared error or misclassification."""
    choices = list_scorings(target)
    if scoring is None:
        return choices[0]
    for choice in choices:
        if choice.key == scoring:
            return choice
    outcome = "a numeric y" if target.classes is None else f"y with {len(target.classes)} classes"
    raise ValueError(
        f"scoring={scoring!r} is not available for {outcome}. "
        f"Choose from {format_name_list([choice.key for choice in choices])}."
    )
