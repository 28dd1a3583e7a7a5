"""Out-of-bag (OOB) error after each tree, from one fitted forest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treewidgets.models.fitting import Fit
from treewidgets.models.inputs import check_inputs
from treewidgets.models.pipelines import has_user_preprocessing
from treewidgets.progress import show_progress
from treewidgets.stats.oob.bags import fit_bagged_forest, get_forest, iterate_bag_counts
from treewidgets.stats.scoring import MeanScoring, Scoring, check_scoring
from treewidgets.validation.dataset import Dataset, check_held_out_data
from treewidgets.validation.types import Estimator, Floats, Ints, Table, Vector


@dataclass(frozen=True, eq=False, repr=False)
class OOBResult:
    """The out-of-bag error of a forest after each tree, as returned by `oob_curve`.

    Attributes
    ----------
    table : DataFrame
        One row per number of trees, `n_trees`. `error` is computed over the rows that have an
        out-of-bag prediction so far, and `coverage` is their share of the total weight. With a
        test set, there is also `test_error`.
    scoring : str
        scikit-learn's name of the score from which the errors derive.
    predictions : ndarray of shape (n_rows,) or (n_rows, n_classes)
        The whole forest's out-of-bag predictions or class probabilities, like scikit-learn's
        `oob_prediction_` and `oob_decision_function_`. NaN for a row that every tree sampled.
    left_out : ndarray of shape (n_trees,)
        The fraction of the rows that are not in each tree's bootstrap sample.
    classes : list or None
        The class of each column of `predictions`, or None for regression.
    model : estimator
        The fitted forest.
    fit : Fit
        The fitted forest together with its training rows.
    test_fit : Fit or None
        The fitted forest together with the test set.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> result = tw.oob_curve(boston[["lstat", "rm"]], boston["medv"])
    >>> result.predictions.shape
    (506,)
    """

    table: pd.DataFrame
    scoring: str
    predictions: Floats
    left_out: Floats
    fit: Fit
    test_fit: Fit | None

    @property
    def model(self) -> Estimator:
        """The fitted forest."""
        return self.fit.model.estimator

    @property
    def classes(self) -> list[object] | None:
        """The class of each column of `predictions`, or None for regression."""
        classes = self.fit.data.target.classes
        return None if classes is None else classes.tolist()

    def __repr__(self) -> str:
        return f"OOBResult\n{self.table}"


def oob_curve(
    X: Table,
    y: Vector,
    *,
    model: Estimator = None,
    scoring: str | None = None,
    test: tuple[Table, Vector] | None = None,
    groups: Vector = None,
    sample_weight: Vector = None,
) -> OOBResult:
    """Compute the out-of-bag error of a forest's first tree, its first two trees, and so on.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_features)
        The features.
    y : Series or array-like of shape (n_rows,)
        The outcome.
    model : estimator, default=None
        A forest or bagged trees, or a Pipeline that ends in one. A fitted model must have been
        fitted on the rows of X, in the same order. If None, a random forest.
    scoring : str, default=None
        scikit-learn's name of a score, such as "neg_log_loss" or "roc_auc". The table holds the
        matching loss. None means squared error or misclassification.
    test : tuple, default=None
        A test set, `(X, y)` or `(X, y, sample_weight)`, whose error is also computed.
    groups : array-like of shape (n_rows,), default=None
        Each row's cluster, such as its firm. Each tree is then fitted on a bootstrap sample of
        whole groups, so the error is that on new groups. The model must be unfitted.
    sample_weight : Series or array-like of shape (n_rows,), default=None
        Row weights for fitting and for the error. They can also change the bootstrap samples.
        The model's `class_weight` multiplies them.

    Returns
    -------
    OOBResult
        `.table` has the columns `n_trees`, `error` and `coverage`. `.predictions` holds each
        row's out-of-bag prediction, or NaN if it has none.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> result = tw.oob_curve(boston[["lstat", "rm"]], boston["medv"])
    >>> result.table.columns.tolist()
    ['n_trees', 'error', 'coverage']
    """
    data, estimator = check_inputs(X, y, model, "forest", sample_weight, groups)
    loss, test_set = check_scoring(scoring, data.target), check_test_set(test, data, estimator)
    return compute_oob_curves(fit_bagged_forest(estimator, data), [loss], test_set)[loss.key]


def check_test_set(test: object, data: Dataset, estimator: Estimator) -> Dataset | None:
    """Validate the `test` argument against the training `data`. None stays None."""
    if test is None:
        return None
    return check_held_out_data(
        "test", test, data, encoded_by_model=has_user_preprocessing(estimator)
    )


def compute_oob_curves(
    fit: Fit, scorings: Sequence[Scoring], test: Dataset | None = None
) -> dict[str, OOBResult]:
    """Return the result for each of `scorings` by its key, from one pass over the trees."""
    n_trees, test_fit = get_forest(fit).n_trees, None if test is None else fit.replace_data(test)
    oob_accumulator = _PredictionAccumulator(fit, scorings)
    test_accumulator = None if test_fit is None else _PredictionAccumulator(test_fit, scorings)
    left_out: list[float] = []
    with show_progress("Counting votes", n_trees, lambda: len(left_out)):
        for tree_index, bag_counts in enumerate(iterate_bag_counts(fit)):
            oob_rows = np.flatnonzero(bag_counts == 0)
            oob_accumulator.add_tree(tree_index, oob_rows)
            if test_accumulator is not None:
                test_accumulator.add_tree(tree_index, test_accumulator.all_rows)
            left_out.append(len(oob_rows) / len(bag_counts))

    means = oob_accumulator.compute_means()
    predictions = means[:, 0] if fit.data.target.classes is None else means

    def build_result(key: str) -> OOBResult:
        table = pd.DataFrame(
            {
                "n_trees": np.arange(1, n_trees + 1),
                "error": oob_accumulator.errors[key],
                "coverage": oob_accumulator.coverage,
            }
        )
        if test_accumulator is not None:
            table["test_error"] = test_accumulator.errors[key]
        return OOBResult(table, key, predictions, np.array(left_out), fit, test_fit)

    return {scoring.key: build_result(scoring.key) for scoring in scorings}


class _PredictionAccumulator:
    """Running means of the trees' predictions, with the errors and coverage after each tree.

    A row is covered once at least one tree has predicted it. The errors are over the covered rows.
    """

    def __init__(self, fit: Fit, scorings: Sequence[Scoring]) -> None:
        self._forest, self._matrix, self._scorings = get_forest(fit), fit.matrix, scorings
        target, n_rows = fit.data.target, len(fit.data)
        self._y, self._weights, self._total_weight = target.values, fit.weights, fit.weights.sum()
        self._sums = np.zeros((n_rows, 1 if target.classes is None else len(target.classes)))
        self._counts = np.zeros(n_rows)
        self._covered_weights = np.zeros(n_rows)
        self._row_losses = {scoring.key: np.zeros(n_rows) for scoring in scorings}
        self.all_rows = np.arange(n_rows)
        self.errors: dict[str, list[float]] = {scoring.key: [] for scoring in scorings}
        self.coverage: list[float] = []

    def add_tree(self, tree_index: int, rows: Ints) -> None:
        """Add one tree's predictions for `rows`, and append to `errors` and `coverage`."""
        votes = self._forest.predict_tree(tree_index, self._matrix.take(rows, axis=0))
        sums, counts = self._sums.take(rows, axis=0) + votes, self._counts[rows] + 1
        self._sums[rows], self._counts[rows] = sums, counts
        newly_covered = rows[counts == 1]
        self._covered_weights[newly_covered] = self._weights[newly_covered]
        coverage = self._covered_weights.sum() / self._total_weight
        self.coverage.append(coverage)
        means = sums / counts[:, None]
        for scoring in self._scorings:
            error = self._update_error(scoring, rows, means) if coverage else np.nan
            self.errors[scoring.key].append(error)

    def _update_error(self, scoring: Scoring, rows: Ints, means: Floats) -> float:
        """Return the error, given that only the predictions of `rows` have changed, to `means`."""
        if not isinstance(scoring, MeanScoring):
            all_means = np.nan_to_num(self.compute_means())
            return float(scoring.compute_loss(self._y, all_means, self._covered_weights))
        losses = self._row_losses[scoring.key]
        losses[rows] = scoring.compute_row_losses(self._y[rows], means)
        weights = scoring.adjust_weights(self._y, self._covered_weights)
        # `einsum`, unlike `@`, starts no BLAS threads.
        return float(np.einsum("i,i", losses, weights) / weights.sum())

    def compute_means(self) -> Floats:
        """Return the mean predictions, of shape (n_rows, n_outputs), with NaN if not covered."""
        return self._sums / np.where(self._counts > 0, self._counts, np.nan)[:, None]
