"""Training and validation error after each round of boosting, from one fit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from treewidgets.models.adapters import BoosterAdapter, find_adapter
from treewidgets.models.adapters.native_booster import NativeBooster
from treewidgets.models.fitting import Fit, fit_model
from treewidgets.models.inputs import check_inputs
from treewidgets.models.pipelines import find_threshold_classifier, get_final_step
from treewidgets.stats.boosting.staged_errors import compute_staged_errors
from treewidgets.stats.resampling import ValidationSplit, split_for_validation
from treewidgets.stats.scoring import (
    ABSOLUTE_ERROR,
    AUC,
    BALANCED_MISCLASSIFICATION,
    MISCLASSIFICATION,
    SCORINGS,
    Scoring,
    check_scoring,
    list_scorings,
)
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Estimator, Table, Vector

# XGBoost computes its metrics from float32 predictions.
_SCORE_RELATIVE_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class BoostingResult:
    """The errors of a gradient boosting model after each round, as returned by `boosting_path`.

    Attributes
    ----------
    table : DataFrame
        One row per round, with the columns `round`, `train_error` and `validation_error`. Round 0
        is the initial constant. `validation_error` is NaN without validation rows.
    best : Series or None
        The row of `table` with the lowest validation error, or None without validation rows.
    loss : str
        The name of the loss function that the errors measure, such as "log loss".
    stopping_round : int or None
        The round at which the model's own early stopping ended, or None if it did not stop early.
    model : estimator
        The fitted model.
    fit : Fit
        The fitted model together with its training rows.
    split : ValidationSplit
        The training rows and the validation rows.
    scoring : Scoring or None
        The loss that the errors measure, or None for the loss that the model minimises.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> result = tw.boosting_path(boston[["lstat", "rm"]], boston["medv"])
    >>> result.loss
    'mean squared error'
    """

    table: pd.DataFrame
    fit: Fit
    split: ValidationSplit
    scoring: Scoring | None

    @property
    def best(self) -> pd.Series | None:
        """The row with the lowest validation error, or None without validation rows."""
        errors = self.table["validation_error"]
        return None if errors.isna().all() else self.table.loc[errors.idxmin()]

    @property
    def model(self) -> Estimator:
        """The fitted model."""
        estimator = self.fit.model.estimator
        return estimator.booster if isinstance(estimator, NativeBooster) else estimator

    @property
    def loss(self) -> str:
        """The name of the loss function, such as "log loss"."""
        return (self.scoring or get_booster(self.fit).loss).name

    @property
    def stopping_round(self) -> int | None:
        """The round at which the model's own early stopping ended, if it did."""
        early_stopping = get_booster(self.fit).early_stopping
        return None if early_stopping is None else early_stopping.round

    def __repr__(self) -> str:
        return f"BoostingResult: {self.loss}\n{self.table}"


def boosting_path(
    X: Table,
    y: Vector,
    *,
    model: Estimator = None,
    validation: Any = "auto",
    scoring: str | None = None,
    groups: Vector = None,
    sample_weight: Vector = None,
) -> BoostingResult:
    """Compute a gradient boosting model's training and validation loss after each round.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_features)
        The features.
    y : Series or array-like of shape (n_rows,)
        The outcome.
    model : estimator, default=None
        A gradient boosting model of scikit-learn, XGBoost or LightGBM, or a Pipeline that ends in
        one. A fitted model is used as it is, and an unfitted one is cloned and fitted. If None,
        scikit-learn's gradient boosting with 200 rounds.
    validation : "auto", float, tuple or None, default="auto"
        The validation rows: a fraction of X to hold out, `(X, y)`, `(X, y, sample_weight)`, or
        None for no validation. With "auto", a seeded quarter of X is held out if `model` is
        unfitted. A fitted model may have been trained on any row of X, so it needs a tuple.
    scoring : str, default=None
        The name of a scikit-learn score, such as "roc_auc". The errors are its loss: the negated
        `neg_` score, or one minus the score. If None, the metric on which the model stops early,
        or else the loss that it minimises.
    groups : Series or array-like of shape (n_rows,), default=None
        Each row's cluster, such as its firm. Whole groups are then held out for validation.
    sample_weight : Series or array-like of shape (n_rows,), default=None
        Row weights for fitting and for the errors. The errors also use the model's class weights.

    Returns
    -------
    BoostingResult
        `.table` has the columns `round`, `train_error` and `validation_error`. `.best` is its row
        with the lowest validation error.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> result = tw.boosting_path(boston[["lstat", "rm"]], boston["medv"])
    >>> result.table.shape
    (201, 3)
    """
    data, estimator = check_inputs(X, y, model, "booster", sample_weight, groups)
    split = split_for_validation(data, estimator, validation)
    return compute_boosting_path(split, estimator, scoring, uses_scores_only=True)


def compute_boosting_path(
    split: ValidationSplit,
    estimator: Estimator,
    scoring_key: str | None = None,
    *,
    uses_scores_only: bool = False,
) -> BoostingResult:
    """Compute `boosting_path` from validated data. See `Model` for `uses_scores_only`."""
    scoring = None if scoring_key is None else check_scoring(scoring_key, split.training.target)
    _check_estimator(estimator, scoring)
    fit = fit_model(estimator, split.training, split.validation)
    fit = replace(fit, model=replace(fit.model, uses_scores_only=uses_scores_only))
    booster = get_booster(fit)
    booster.recover_initial_scores(split.training, is_fitted_on_data=fit.is_fitted_on_data)
    scoring = scoring or _find_stopping_scoring(fit, split.validation)
    train_error = compute_staged_errors(fit, scoring)
    table = pd.DataFrame({"round": np.arange(len(train_error)), "train_error": train_error})
    validation = split.validation
    table["validation_error"] = (
        np.nan
        if validation is None
        else compute_staged_errors(fit.replace_data(validation), scoring)
    )
    if validation is not None and table["validation_error"].isna().all():
        raise ValueError(
            "The validation error is undefined, as it is for scoring='roc_auc' if the "
            f"{len(validation):,} validation rows have only one class. Hold out more rows."
        )
    return BoostingResult(table, fit, split, scoring)


def _find_stopping_scoring(fit: Fit, validation: Dataset | None) -> Scoring | None:
    """Return the loss on which the model stopped early, unless it is unknown or the model's own.

    A file records the metric's best value without its name. The metric is then the one that has
    that value on `validation`, at the stopping round.
    """
    stopping = get_booster(fit).early_stopping
    if stopping is None:
        return None
    if stopping.score is None or validation is None:
        return SCORINGS.get(stopping.scoring or "")
    for scoring in list_scorings(validation.target):
        if scoring in (AUC, MISCLASSIFICATION, ABSOLUTE_ERROR):
            loss = compute_staged_errors(fit.replace_data(validation), scoring)[stopping.round]
            score = 1 - loss if scoring is AUC else loss
            if np.isclose(score, stopping.score, rtol=_SCORE_RELATIVE_TOLERANCE, atol=0):
                return scoring
    return None


def _check_estimator(estimator: Estimator, scoring: Scoring | None) -> None:
    """Raise `ValueError` if `estimator` has no rounds, or classifies differently from `scoring`."""
    adapter = find_adapter(get_final_step(estimator))
    if adapter is not None and adapter.get_planned_size() == 0:
        raise ValueError(
            "`model` has no rounds. Set their number, such as `n_estimators`, to at least 1."
        )
    wrapper = find_threshold_classifier(estimator)
    if wrapper is not None and scoring in (MISCLASSIFICATION, BALANCED_MISCLASSIFICATION):
        raise ValueError(
            f"The threshold of {type(wrapper).__name__} applies only to the last round, so the "
            "misclassification rate of other rounds is undefined. Use a `scoring` of "
            "probabilities, such as 'neg_log_loss' or 'roc_auc'."
        )


def get_booster(fit: Fit) -> BoosterAdapter:
    """Return the adapter of the boosting model in `fit`."""
    return fit.model.get_adapter(BoosterAdapter)
