"""The cost of every possible split of one feature."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import xlogy

from treewidgets.validation.columns import Column, infer_column_kind
from treewidgets.validation.dataset import Dataset, check_data
from treewidgets.validation.target import Target
from treewidgets.validation.types import Bools, Floats, Ints, Vector
from treewidgets.validation.vectors import check_vector

type Criterion = Literal["squared_error", "gini", "entropy"]

# With at most this many levels, every subset of them is tried.
_MAX_EXHAUSTIVE_LEVELS = 14
# Costs that differ by less than this fraction of the unsplit cost are tied.
COST_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class SplitProfile:
    """The cost of every possible split of one feature, as returned by `split_profile`.

    Attributes
    ----------
    table : DataFrame
        One row for each split: `threshold`, where `x <= threshold` goes left, and `rss`, the cost
        that remains after the split. If `x` has missing values, `missing_left` is whether the
        cost is lower with them on the left. If `x` has unordered levels, `left_levels` is the tuple
        of those that go left: each level alone, and last the best subset, if that is better.
    unsplit : float
        The cost without a split.

    Examples
    --------
    >>> import treewidgets as tw
    >>> tw.split_profile([1, 2, 3, 4], [2, 4, 10, 12]).unsplit
    68.0
    """

    table: pd.DataFrame
    unsplit: float

    @property
    def best(self) -> pd.Series | None:
        """The row of `table` with the lowest cost, or None if `x` is constant."""
        return None if self.table.empty else self.table.loc[self.table["rss"].idxmin()]

    def __repr__(self) -> str:
        return f"SplitProfile\n{self.table}"


def split_profile(
    x: Vector,
    y: Vector,
    *,
    sample_weight: Vector = None,
    criterion: Criterion | None = None,
    min_samples_leaf: int = 1,
) -> SplitProfile:
    """Compute the residual sum of squares after each possible split of `y` by one feature.

    Parameters
    ----------
    x : array-like of shape (n_samples,)
        The feature. Numbers are split midway between neighbouring values. An ordered categorical
        is split after each level, and other levels are each set against the rest and then searched
        for the best subset.
    y : array-like of shape (n_samples,)
        The outcome.
    sample_weight : array-like of shape (n_samples,), default=None
        Weights for the means and the sums.
    criterion : {"squared_error", "gini", "entropy"}, default=None
        None means squared error for numbers and booleans, and Gini impurity for labels. For
        classes, `rss` is the impurity times the number of rows; with Gini impurity, that is the
        RSS of the class dummies.
    min_samples_leaf : int, default=1
        Splits with fewer rows than this on either side are omitted.

    Returns
    -------
    SplitProfile
        `.table` has the columns `threshold` and `rss`, and `.best` is its row of lowest `rss`.

    Examples
    --------
    >>> import treewidgets as tw
    >>> tw.split_profile([1, 2, 3, 4], [2, 4, 10, 12]).best.to_dict()
    {'threshold': 2.5, 'rss': 4.0}
    """
    if criterion not in (None, "squared_error", "gini", "entropy"):
        raise ValueError(f"criterion={criterion!r} is not 'squared_error', 'gini' or 'entropy'.")
    if criterion is None and np.ndim(x):
        is_numeric = infer_column_kind(check_vector("y", y, x)) in ("number", "boolean")
        criterion = "squared_error" if is_numeric else "gini"
    data = check_data(x, y, sample_weight, classify=criterion != "squared_error")
    if len(data.features.keys) != 1:
        raise ValueError(
            f"x has {len(data.features.keys)} columns. Pass one feature, such as `X.iloc[:, 0]`."
        )
    column, use_entropy = data.features.get_column(0), criterion == "entropy"
    profile = compute_split_profile(
        column,
        data.target,
        data.weights,
        use_entropy=use_entropy,
        min_samples_leaf=min_samples_leaf,
    )
    if column.levels is None or column.ordered:
        return profile
    return _add_best_subset(profile, column, data, use_entropy, min_samples_leaf)


def compute_split_profile(
    column: Column,
    target: Target,
    weights: Floats,
    *,
    use_entropy: bool = False,
    min_samples_leaf: int = 1,
) -> SplitProfile:
    """Compute a split for each value or level. Classes use Gini impurity unless `use_entropy`."""
    rows = np.flatnonzero(weights > 0)
    unique_values, splits = _list_candidate_splits(column, rows)
    costs, unsplit_cost = _compute_costs(
        splits, target.take(rows), weights[rows], use_entropy, min_samples_leaf
    )
    table = pd.DataFrame(
        {"threshold": _compute_thresholds(column, unique_values), "rss": costs.min(axis=0)}
    )
    if splits.has_missing:
        table["missing_left"] = costs.argmin(axis=0) == 1
    return SplitProfile(table[np.isfinite(table["rss"])].reset_index(drop=True), unsplit_cost)


def sort_levels_by_mean(column: Column, outcome: Floats, weights: Floats) -> tuple[Ints, Column]:
    """Return the codes of the levels that have weight, by increasing mean of `outcome`.

    Also return `column` as an ordered one, with each level replaced by its rank. For a numeric or
    two-class target, the best subset of levels is one of its cuts (Breiman et al. 1984).
    """
    assert column.levels is not None
    n_levels = len(column.levels)
    codes = np.nan_to_num(column.values, nan=n_levels).astype(np.intp)
    # Centring on one row avoids cancellation if `outcome` has a large mean.
    totals, sums = (
        np.bincount(codes, values, n_levels + 1)[:-1]
        for values in (weights, weights * (outcome - outcome[0]))
    )
    present = np.flatnonzero(totals)
    order = present[np.argsort(sums[present] / totals[present], kind="stable")]
    ranks = np.full(n_levels + 1, np.nan)
    ranks[order] = np.arange(len(order))
    return order, Column(column.name, ranks[codes], pd.RangeIndex(len(order)), ordered=True)


def _add_best_subset(
    profile: SplitProfile, column: Column, data: Dataset, use_entropy: bool, min_samples_leaf: int
) -> SplitProfile:
    """Add `left_levels` to the splits of single levels, and a row for any better subset."""
    assert column.levels is not None
    table = profile.table.assign(left_levels=[(level,) for level in profile.table["threshold"]])
    rows = np.flatnonzero(data.weights > 0)
    column = replace(column, values=column.values[rows])
    target, weights = data.target.take(rows), data.weights[rows]
    best_cost = table["rss"].to_numpy().min(initial=np.inf) - COST_TOLERANCE * profile.unsplit
    best_row = None
    for splits, get_left_codes in _iterate_subset_searches(column, target, weights):
        costs, _ = _compute_costs(splits, target, weights, use_entropy, min_samples_leaf)
        if costs.min(initial=np.inf) < best_cost:
            routing, index = np.unravel_index(costs.argmin(), costs.shape)
            assert column.levels is not None
            levels = tuple(column.levels[np.sort(get_left_codes(int(index)))].tolist())
            best_cost = costs.min()
            best_row = {
                "threshold": levels,
                "rss": best_cost,
                "missing_left": routing == 1,
                "left_levels": levels,
            }
    if best_row is not None:
        table = pd.DataFrame([*table.to_dict("records"), best_row], columns=table.columns)
    return SplitProfile(table, profile.unsplit)


def _iterate_subset_searches(
    column: Column, target: Target, weights: Floats
) -> Iterator[tuple[_CandidateSplits, Callable[[int], Ints]]]:
    """Yield splits into subsets of levels, and a function that gives the left codes of each."""
    all_rows = np.arange(len(weights))
    unique_values, splits = _list_candidate_splits(column, all_rows)
    codes = unique_values.astype(np.intp)
    if len(codes) <= _MAX_EXHAUSTIVE_LEVELS:
        # The bits of the odd numbers are the subsets that contain the first level.
        masks = (np.arange(1, 2 ** len(codes), 2)[:, None] >> np.arange(len(codes))) % 2 == 1
        yield replace(splits, left_masks=masks), lambda index: codes[masks[index]]
        return
    y = target.values
    for outcome in [y] if target.classes is None else (1.0 * (y == code) for code in np.unique(y)):
        order, ranked_column = sort_levels_by_mean(column, outcome, weights)
        yield _list_candidate_splits(ranked_column, all_rows)[1], partial(_take_prefix, order)


def _take_prefix(order: Ints, last_index: int) -> Ints:
    return order[: last_index + 1]


def _list_candidate_splits(column: Column, rows: Ints) -> tuple[Floats, _CandidateSplits]:
    """Return the sorted unique values of `column` in `rows`, and a split for each."""
    # NaN sorts last. Appending one reserves the last index for missing values, present or not.
    unique_values, indices = np.unique(np.append(column.values[rows], np.nan), return_inverse=True)
    unique_values, indices = unique_values[:-1], indices[:-1]
    return unique_values, _CandidateSplits(
        value_indices=indices,
        n_values=len(unique_values),
        is_ordered=column.levels is None or column.ordered,
        has_missing=bool((indices == len(unique_values)).any()),
    )


def _compute_costs(
    splits: _CandidateSplits,
    target: Target,
    weights: Floats,
    use_entropy: bool,
    min_samples_leaf: int,
) -> tuple[Floats, float]:
    """Return the cost of each routing of each split, infinite if it is not allowed, and of none."""
    side_weights = splits.sum_by_side(weights)
    if target.classes is None:
        centred = target.values - np.average(target.values, weights=weights)
        unsplit_cost = float(weights @ centred**2)
        explained = _divide_or_zero(splits.sum_by_side(weights * centred) ** 2, side_weights)
        costs = unsplit_cost - explained.sum(axis=0)
    else:
        class_shares = np.bincount(target.values, weights) / weights.sum()
        unsplit_cost = float(weights.sum() * _compute_impurity(class_shares, use_entropy).sum())
        side_shares = (
            _divide_or_zero(splits.sum_by_side(class_weights), side_weights)
            for class_weights in _iterate_class_weights(target, weights)
        )
        costs = sum(
            (side_weights * _compute_impurity(shares, use_entropy)).sum(axis=0)
            for shares in side_shares
        )
    is_allowed = splits.sum_by_side(np.ones(len(weights))).min(axis=0) >= max(min_samples_leaf, 1)
    return np.where(is_allowed, np.maximum(costs, 0), np.inf), unsplit_cost


@dataclass(frozen=True)
class _CandidateSplits:
    """One split for each unique value of a feature, or for each of `left_masks`."""

    # Each row's index among the sorted unique values, or `n_values` if its value is missing.
    value_indices: Ints
    n_values: int
    # Whether a split sends left all values up to its own, instead of its own value only.
    is_ordered: bool
    has_missing: bool
    # Shape (n_splits, n_values): whether each split sends each value left.
    left_masks: Bools | None = None

    def sum_by_side(self, row_values: Floats) -> Floats:
        """Sum `row_values` on each side of each split, into shape `(2, n_routings, n_splits)`.

        The first axis is left and right. The first routing sends missing values right; the second,
        which exists only if `has_missing`, sends them left.
        """
        totals = np.bincount(self.value_indices, row_values, self.n_values + 1)
        present, missing = totals[:-1], totals[-1]
        # Accumulating from each end, instead of subtracting from the total, avoids cancellation.
        after = np.cumsum(np.append(present, 0)[::-1])[-2::-1]
        before = np.cumsum(present)
        left, right = (before, after) if self.is_ordered else (present, before - present + after)
        if self.left_masks is not None:
            left, right = self.left_masks @ present, ~self.left_masks @ present
        if not self.has_missing:
            return np.array([[left], [right]])
        return np.array([[left, left + missing], [right + missing, right]])


def _iterate_class_weights(target: Target, weights: Floats) -> Iterator[Floats]:
    """Yield, for each class, `weights` with zeros in the rows of the other classes."""
    return (weights * (target.values == index) for index in np.unique(target.values))


def _divide_or_zero(numerator: Floats, denominator: Floats) -> Floats:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)


def _compute_impurity(shares: Floats, use_entropy: bool) -> Floats:
    """Return each class share's term in the entropy (in bits) or in the Gini impurity."""
    return -xlogy(shares, shares) / np.log(2) if use_entropy else shares * (1 - shares)


def _compute_thresholds(column: Column, unique_values: Floats) -> Floats | pd.Index:
    """Return each value's level, or its midpoint with the next value (infinity for the last)."""
    if column.levels is not None:
        return column.levels[unique_values.astype(np.intp)]
    next_values = np.append(unique_values, np.inf)[1:]
    midpoints = unique_values / 2 + next_values / 2
    # The midpoint of adjacent floats can round up to the greater one, which would then go left.
    return np.where((midpoints == next_values) & np.isfinite(next_values), unique_values, midpoints)
