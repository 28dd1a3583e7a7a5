"""The loss functions of boosting models, as functions of the raw score: the sum of the trees.

The last axis of `scores` holds the outputs: one, or one for each of three or more classes. In the
formulas, `f` is the raw score of a single output.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax, xlogy

from treewidgets.validation.types import Floats

type _Formula = Callable[[NDArray[Any], Floats], Floats]


@dataclass(frozen=True)
class Loss:
    """A loss function, with its negative gradient and its inverse link function."""

    name: str
    # The unit of a raw score, such as "log-odds". Empty if that is the unit of the target.
    scale: str
    # Maps scores to the mean, the positive class's probability, or every class's probability.
    inverse_link: Callable[[Floats], Floats]
    # Maps y and scores to each row's loss.
    compute_losses: _Formula
    # Maps y and scores to the negative gradient, which the next tree is fitted on.
    compute_residuals: _Formula


def _make_single_output_loss(
    name: str,
    compute_losses: _Formula,
    compute_residuals: _Formula,
    scale: str = "",
    inverse_link: Callable[[Floats], Floats] = lambda score: score,
) -> Loss:
    return Loss(
        name,
        scale,
        inverse_link,
        lambda y, scores: compute_losses(y, scores[..., 0]),
        lambda y, scores: compute_residuals(y, scores[..., 0])[..., None],
    )


def make_squared_error() -> Loss:
    return _make_single_output_loss(
        "mean squared error", lambda y, f: (y - f) ** 2, lambda y, f: y - f
    )


def make_absolute_error() -> Loss:
    return _make_single_output_loss(
        "mean absolute error", lambda y, f: np.abs(y - f), lambda y, f: np.sign(y - f)
    )


def make_pinball_loss(quantile: float) -> Loss:
    return _make_single_output_loss(
        f"pinball loss at quantile {quantile:g}",
        lambda y, f: (y - f) * (quantile - (y < f)),
        lambda y, f: quantile - (y < f),
    )


def make_huber_loss(delta: float) -> Loss:
    def compute_losses(y: Floats, f: Floats) -> Floats:
        clipped = np.clip(y - f, -delta, delta)
        return clipped * (y - f - clipped / 2)

    return _make_single_output_loss(
        f"Huber loss (δ = {delta:.3g})", compute_losses, lambda y, f: np.clip(y - f, -delta, delta)
    )


def make_pseudo_huber_loss(delta: float) -> Loss:
    return _make_single_output_loss(
        f"pseudo-Huber loss (δ = {delta:.3g})",
        lambda y, f: delta**2 * (np.hypot(1, (y - f) / delta) - 1),
        lambda y, f: (y - f) / np.hypot(1, (y - f) / delta),
    )


def make_fair_loss(c: float) -> Loss:
    return _make_single_output_loss(
        f"fair loss (c = {c:.3g})",
        lambda y, f: c * np.abs(y - f) - c**2 * np.log1p(np.abs(y - f) / c),
        lambda y, f: c * (y - f) / (np.abs(y - f) + c),
    )


def make_absolute_percentage_error() -> Loss:
    """Return LightGBM's MAPE, whose denominator is at least 1."""
    return _make_single_output_loss(
        "mean absolute percentage error",
        lambda y, f: np.abs(y - f) / np.maximum(1, np.abs(y)),
        lambda y, f: np.sign(y - f) / np.maximum(1, np.abs(y)),
    )


def make_tweedie_deviance(power: float) -> Loss:
    """Return the Tweedie deviance with a log link: Poisson at `power` 1, and gamma at 2."""

    def compute_losses(y: Floats, f: Floats) -> Floats:
        if power == 1:
            return 2 * (xlogy(y, y) - y * f - y + np.exp(f))
        if power == 2:
            return 2 * (f - np.log(y) + y * np.exp(-f) - 1)
        a, b = 1 - power, 2 - power
        return 2 * (y**b / (a * b) - y * np.exp(a * f) / a + np.exp(b * f) / b)

    name = {1.0: "Poisson", 2.0: "gamma"}.get(power, f"Tweedie (power {power:g})")
    return _make_single_output_loss(
        f"{name} deviance",
        compute_losses,
        lambda y, f: (y - np.exp(f)) * np.exp((1 - power) * f),
        "log",
        np.exp,
    )


def make_log_loss() -> Loss:
    return _make_single_output_loss(
        "log loss",
        lambda y, f: np.log1p(np.exp(-np.abs(f))) + (np.maximum(f, 0) - y * f),
        lambda y, f: y - expit(f),
        "log-odds",
        expit,
    )


def make_exponential_loss() -> Loss:
    return _make_single_output_loss(
        "exponential loss",
        lambda y, f: np.exp((1 - 2 * y) * f),
        lambda y, f: (2 * y - 1) * np.exp((1 - 2 * y) * f),
        "half log-odds",
        lambda score: expit(2 * score),
    )


def make_multiclass_log_loss() -> Loss:
    def compute_losses(y: NDArray[Any], scores: Floats) -> Floats:
        shifted = scores - scores.max(axis=-1, keepdims=True)
        return np.log(np.exp(shifted).sum(axis=-1)) - shifted[..., np.arange(len(y)), y]

    def compute_residuals(y: NDArray[Any], scores: Floats) -> Floats:
        return (y[:, None] == np.arange(scores.shape[-1])) - softmax(scores, axis=-1)

    return Loss(
        "log loss", "class score", lambda f: softmax(f, axis=-1), compute_losses, compute_residuals
    )


def apply_to_square_root(loss: Loss) -> Loss:
    """Return `loss` for a model that is fitted on the square root of y, with the sign of y."""

    def transform(y: Floats) -> Floats:
        return np.sign(y) * np.sqrt(np.abs(y))

    return Loss(
        f"{loss.name} of the square root",
        "square root",
        lambda f: f * np.abs(f),
        lambda y, scores: loss.compute_losses(transform(y), scores),
        lambda y, scores: loss.compute_residuals(transform(y), scores),
    )
