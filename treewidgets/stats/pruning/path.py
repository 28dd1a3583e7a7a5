"""`pruning_path`: the cost-complexity path of a tree, with every subtree cross-validated."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treewidgets.models.adapters import DecisionTreeAdapter
from treewidgets.models.fitting import Fit, fit_model, resolve_best_estimator
from treewidgets.models.inputs import check_inputs
from treewidgets.models.pipelines import (
    clone_with_params,
    get_final_step,
    is_fitted,
    replace_final_step,
)
from treewidgets.stats.pruning.cost_complexity import CostComplexityPruner
from treewidgets.stats.pruning.cross_validation import cross_validate_alphas
from treewidgets.stats.pruning.losses import HeldOutLosses, compute_training_losses
from treewidgets.stats.pruning.routing import accumulate_by_step
from treewidgets.stats.resampling import Fold, make_folds
from treewidgets.stats.scoring import Scoring, check_scoring
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Estimator, Floats, Ints, Table, Vector

type PruneBy = Literal["impurity", "error"]

# The root's interval of alpha has no upper end. rpart cross-validates it at this multiple of the
# lower end.
_ROOT_ALPHA_FACTOR = 10


@dataclass(frozen=True, eq=False, repr=False)
class PruningResult:
    """Every subtree on a pruning path, as returned by `pruning_path`.

    Attributes
    ----------
    table : DataFrame
        One row for each subtree, root first, with the columns `alpha`, `cp`, `n_leaves`,
        `rel_error`, `cv_error`, `cv_se`, `train_loss`, `cv_loss` and `cv_loss_se`. The last three
        are in the units of the loss, and the three before them are divided by the root's
        `train_loss`. A subtree is optimal from its own `alpha` up to that of the row above. Its
        index in the table is called its step.
    scoring : str
        scikit-learn's name of the score from which the losses derive.
    prune_by : {"impurity", "error"}
        The cost that `alpha` trades against the number of leaves.
    fit : Fit
        The unpruned tree and its training data.
    first_row : ndarray of shape (n_nodes,)
        For each node of the unpruned tree, the first step at which it is split, or `len(table)`.
    cost : ndarray of shape (n_subtrees,)
        Each subtree's impurity or misclassification rate on the training rows.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> path = tw.pruning_path(boston[["lstat", "rm"]], boston["medv"])
    >>> int(path.tree(3).get_n_leaves())
    3
    """

    table: pd.DataFrame
    scoring: str
    prune_by: PruneBy
    fit: Fit
    first_row: Ints
    cost: Floats

    @cached_property
    def _columns(self) -> dict[Hashable, NDArray[Any]]:
        """The columns of `table` as arrays, which are much faster to index for every step."""
        return {name: column.to_numpy() for name, column in self.table.items()}

    @property
    def best(self) -> pd.Series:
        """The row of `table` with the lowest `cv_error`."""
        return self.table.loc[self.table["cv_error"].idxmin()]

    @property
    def one_se_threshold(self) -> float:
        """The lowest `cv_error` plus its standard error."""
        return self.best["cv_error"] + self.best["cv_se"]

    @property
    def one_se(self) -> pd.Series:
        """The row of the smallest subtree whose `cv_error` is within one `cv_se` of the lowest."""
        return self.table[self.table["cv_error"] <= self.one_se_threshold].iloc[0]

    def get_step(self, n_leaves: float) -> int:
        """Return the index in `table` of the subtree with `n_leaves` leaves.

        Parameters
        ----------
        n_leaves : int
            A value of `table["n_leaves"]`. Any other raises a ValueError.

        Returns
        -------
        int
            The step, which is 0 for the root.
        """
        sizes = self._columns["n_leaves"]
        step = int(np.searchsorted(sizes, n_leaves))
        if step == len(sizes) or sizes[step] != n_leaves:
            nearest_sizes = " or ".join(map(str, sizes[max(step - 1, 0) : step + 1]))
            raise ValueError(f"No tree on the path has {n_leaves:g} leaves. Try {nearest_sizes}.")
        return step

    def ccp_alpha(self, n_leaves: float) -> float | None:
        """Return a `ccp_alpha` with few digits that gives the subtree with `n_leaves` leaves.

        Parameters
        ----------
        n_leaves : int
            A value of `table["n_leaves"]`.

        Returns
        -------
        float or None
            None for `prune_by="error"`, since scikit-learn prunes only by impurity.
        """
        if self.prune_by == "error":
            return None
        step, alphas = self.get_step(n_leaves), self._columns["alpha"]
        low = alphas[step]
        high = alphas[step - 1] if step else 2 * low or 1.0
        # In the middle half of the interval, scikit-learn's rounding cannot change the subtree.
        midpoint, tolerance = (low + high) / 2, (high - low) / 4
        candidates = (float(f"{midpoint:.{n_digits}g}") for n_digits in range(1, 18))
        return next(alpha for alpha in candidates if abs(alpha - midpoint) <= tolerance)

    def tree(self, n_leaves: float) -> Estimator:
        """Return the subtree with `n_leaves` leaves.

        Parameters
        ----------
        n_leaves : int
            A value of `table["n_leaves"]`.

        Returns
        -------
        estimator
            A fitted scikit-learn model that accepts your `X`.
        """
        model = self.fit.model
        keep_split = self.first_row <= self.get_step(n_leaves)
        subtree = model.get_adapter(DecisionTreeAdapter).prune(keep_split)
        if (alpha := self.ccp_alpha(n_leaves)) is not None:
            subtree.ccp_alpha = alpha
        return replace_final_step(model.estimator, subtree)

    def __repr__(self) -> str:
        return f"PruningResult\n{self.table}"


def pruning_path(
    X: Table,
    y: Vector,
    *,
    model: Estimator = None,
    cv: Any = 10,
    scoring: str | None = None,
    prune_by: PruneBy = "impurity",
    groups: Vector = None,
    sample_weight: Vector = None,
    random_state: int = 0,
) -> PruningResult:
    """Prune a tree back to its root and cross-validate every subtree, as rpart's cp table does.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_samples, n_features)
        The features.
    y : array-like of shape (n_samples,)
        The outcome.
    model : decision tree or Pipeline ending in one, default=None
        The tree to prune. None means an unrestricted one. A fitted tree must have been fitted on
        these rows. Its `ccp_alpha` ends the path, as rpart's control `cp` does.
    cv : int, cross-validation splitter or list of index pairs, default=10
        An int means that many shuffled folds, stratified for classes or made of whole `groups`.
    scoring : str, default=None
        scikit-learn's name of a score, such as "neg_log_loss" or "roc_auc". The table holds the
        matching loss. None means squared error or misclassification.
    prune_by : {"impurity", "error"}, default="impurity"
        Whether a classifier is pruned by impurity, as in scikit-learn, or by misclassification,
        as in rpart. `scoring` does not affect the subtrees.
    groups : array-like of shape (n_samples,), default=None
        Each row's cluster, such as its firm. Folds keep it whole, and `cv_se` is clustered.
    sample_weight : array-like of shape (n_samples,), default=None
        Weights for every fit and every error. The model's `class_weight` multiplies them.
    random_state : int, default=0
        The seed of the folds.

    Returns
    -------
    PruningResult
        `.table` has the columns `alpha`, `cp`, `n_leaves`, `rel_error`, `cv_error` and `cv_se`,
        with errors relative to the root's, and the unscaled `train_loss`, `cv_loss` and
        `cv_loss_se`. `.best` and `.one_se` are rows of it, and `.tree(n_leaves)` is a fitted model.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> path = tw.pruning_path(boston[["lstat", "rm"]], boston["medv"])
    >>> path.table["n_leaves"].head(3).tolist()
    [1, 2, 3]
    >>> tree = path.tree(path.one_se["n_leaves"])
    """
    data, estimator = check_inputs(X, y, model, "tree", sample_weight, groups)
    loss, folds = check_scoring(scoring, data.target), make_folds(cv, data, random_state)
    return SubtreePath(data, estimator, prune_by).cross_validate(folds, [loss])[loss.key]


class SubtreePath:
    """The subtrees of one tree, which do not depend on the folds or on the loss.

    Attributes
    ----------
    fit : Fit
        The unpruned tree and its training data.
    routing : PathRouting
        The training rows in each subtree.
    """

    def __init__(self, data: Dataset, estimator: Estimator, prune_by: PruneBy) -> None:
        if prune_by not in ("impurity", "error"):
            raise ValueError(f"prune_by={prune_by!r} is not 'impurity' or 'error'.")
        self._by_error = prune_by == "error" and data.target.classes is not None
        estimator = resolve_best_estimator(estimator, data)
        # scikit-learn's pruning takes time quadratic in the number of nodes, so the tree is fitted
        # without it, and the path ends at the estimator's `ccp_alpha` instead.
        min_alpha = 0.0 if self._by_error else float(get_final_step(estimator).ccp_alpha)
        params: dict[str, object] = {} if self._by_error else {"ccp_alpha": 0.0}
        self.fit = fit = fit_model(
            estimator if is_fitted(estimator) else clone_with_params(estimator, **params), data
        )
        fit.check_training_rows()

        self._pruner = pruner = CostComplexityPruner(fit, self._by_error)
        breakpoints = np.unique(pruner.pruning_alphas[pruner.pruning_alphas > min_alpha])
        self._alphas = np.append(breakpoints[::-1], min_alpha)
        self.routing = pruner.route_rows(fit, self._alphas)

        # "balanced" would give each fold other weights than those by which it is scored.
        if fit.class_weights is not None:
            params["class_weight"] = None
        fold_data, self._fold_estimator = fit.prepare_refits(**params)
        self._fold_data = replace(fold_data, sample_weight=fit.weighted_data.sample_weight)

    def cross_validate(
        self, folds: list[Fold], scorings: Sequence[Scoring]
    ) -> dict[str, PruningResult]:
        """Return the result for each of `scorings` by its key, from one fit for each fold."""
        # Each subtree is evaluated at the geometric mean of the ends of its interval of alpha.
        alphas = self._alphas
        root_alpha = _ROOT_ALPHA_FACTOR * alphas[0] or np.inf
        cv_alphas = np.append(root_alpha, np.sqrt(alphas[1:] * alphas[:-1]))
        held_out_losses = cross_validate_alphas(
            self._fold_data, self._fold_estimator, folds, cv_alphas, self._by_error, scorings
        )
        return {
            scoring.key: self._build_result(scoring, losses)
            for scoring, losses in zip(scorings, held_out_losses, strict=True)
        }

    def _build_result(self, scoring: Scoring, held_out: HeldOutLosses) -> PruningResult:
        pruner, split_steps, n_steps = self._pruner, self.routing.split_steps, len(self._alphas)
        train_losses = compute_training_losses(self.routing, scoring)
        root_loss = train_losses[0] or 1.0
        table = pd.DataFrame(
            {
                "alpha": self._alphas,
                "cp": self._alphas / (pruner.root_cost or 1.0),
                "n_leaves": 1 + accumulate_by_step(split_steps, None, n_steps),
                "rel_error": train_losses / root_loss,
                "cv_error": held_out.means / root_loss,
                "cv_se": held_out.standard_errors / root_loss,
                "train_loss": train_losses,
                "cv_loss": held_out.means,
                "cv_loss_se": held_out.standard_errors,
            }
        )
        costs = pruner.root_cost - accumulate_by_step(split_steps, pruner.gains, n_steps)
        prune_by: PruneBy = "error" if self._by_error else "impurity"
        return PruningResult(
            table, scoring.key, prune_by, self.fit, split_steps, np.maximum(costs, 0)
        )
