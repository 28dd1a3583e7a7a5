"""The cost of each candidate split (a cut) of a node, compared with the tree's own split."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treewidgets.models.column_mapping import ColumnMapping
from treewidgets.stats.growth.replay import TreeGrowth
from treewidgets.stats.splits import (
    COST_TOLERANCE,
    SplitProfile,
    compute_split_profile,
    sort_levels_by_mean,
)
from treewidgets.validation.columns import Column
from treewidgets.validation.target import Target
from treewidgets.validation.types import Bools, Floats, Ints

# A curve has every cut up to the first number, and beyond it about one for each pixel.
_MAX_COMPLETE_CUTS = 1_000
_N_SAMPLED_CUTS = 400


@dataclass(frozen=True, eq=False)
class CutCurve:
    """The cuts of one node on one feature. Each array has one entry for each cut."""

    thresholds: Floats
    # Whether a cut sends left the values up to its threshold, instead of that one level.
    is_ordered: bool
    # The greatest observed value that goes left.
    max_left_values: Floats
    costs: Floats
    # Whether missing values go left, or None if the node has none.
    missing_left: Bools | None = None
    # The mean target on the left and on the right, of shape (2, n_cuts), if it was requested.
    side_means: Floats | None = None
    # The index of the tree's own split, if that is a cut of minimum cost on this curve.
    chosen_index: int | None = None
    # For cuts into subsets of levels: the codes of the node's levels in the order of the cuts,
    # where `len(levels)` stands for missing values. The other fields then refer to ranks in it.
    level_order: Ints | None = None
    # Whether `level_order` is by the mean target in this node, instead of by the encoder's ranks.
    is_sorted_by_mean: bool = False

    def get_left_mask(self, index: int, values: Floats) -> Bools:
        """Return whether the cut at `index` sends each of `values` left."""
        threshold = self.thresholds[index]
        goes_left = values <= threshold if self.is_ordered else values == threshold
        if self.missing_left is None:
            return goes_left
        return goes_left | (np.isnan(values) & self.missing_left[index])


_EMPTY_CURVE = CutCurve(np.empty(0), True, np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False)
class NodeCuts:
    """A node's cost before and after the tree's own split, and a curve for each feature."""

    node: int
    unsplit_cost: float
    split_cost: float
    curves: list[CutCurve]

    @property
    def is_split_optimal(self) -> bool:
        """Whether the tree's split has the minimum cost of all the curves."""
        min_cost = min(curve.costs.min(initial=np.inf) for curve in self.curves)
        return math.isclose(self.split_cost, min_cost, abs_tol=COST_TOLERANCE * self.unsplit_cost)


def compute_node_cuts(
    growth: TreeGrowth,
    feature_indices: Sequence[int],
    *,
    max_splits: int,
    with_side_means: bool,
) -> list[NodeCuts]:
    """Return the cuts, on `feature_indices`, of the first `max_splits` nodes that are split.

    The tree's criterion must be squared error, Gini impurity or entropy.
    """
    subtrees = growth.subtrees
    tree, estimator = subtrees.model_tree, subtrees.fit.model.final_estimator
    weights = growth.weighted_training.weights
    min_samples_leaf = estimator.min_samples_leaf
    if isinstance(min_samples_leaf, float):
        min_samples_leaf = math.ceil(min_samples_leaf * len(weights))

    rows_by_leaf = {0: np.flatnonzero(weights)}
    node_cuts = []
    for node in growth.split_order[:max_splits].tolist():
        rows = rows_by_leaf.pop(node)
        values = subtrees.fit.matrix[rows, tree.feature[node]]
        goes_right = tree.goes_right(np.full(len(rows), node), values)
        rows_by_leaf[int(tree.left[node])] = rows[~goes_right]
        rows_by_leaf[int(tree.right[node])] = rows[goes_right]
        node_data = _NodeData(
            node=node,
            split_feature=int(subtrees.tree.feature[node]),
            rows=rows,
            target=subtrees.target.take(rows),
            weights=weights[rows],
            goes_right=goes_right,
            use_entropy=estimator.criterion in ("entropy", "log_loss"),
            min_samples_leaf=min_samples_leaf,
            mapping=subtrees.column_mapping,
        )
        node_cuts.append(node_data.compute_cuts(feature_indices, with_side_means))
    return node_cuts


@dataclass(frozen=True, eq=False)
class _NodeData:
    """The rows of one node, the tree's split of them, and the settings that it was chosen with."""

    node: int
    split_feature: int
    rows: Ints
    target: Target
    weights: Floats
    goes_right: Bools
    use_entropy: bool
    min_samples_leaf: int
    mapping: ColumnMapping

    def compute_cuts(self, feature_indices: Sequence[int], with_side_means: bool) -> NodeCuts:
        """Compute a curve for each of `feature_indices`."""
        if not len(self.rows):
            # A model that was fitted on other data can have nodes that no row reaches.
            return NodeCuts(self.node, 0.0, 0.0, [_EMPTY_CURVE] * len(feature_indices))
        curves, split_cost = [], None
        for feature in feature_indices:
            level_order, column = self._select_rows(feature)
            profile = self._compute_profile(column, self.min_samples_leaf)
            curve = replace(
                _build_curve(column, profile),
                level_order=level_order,
                is_sorted_by_mean=feature in self.mapping.categorical_columns,
            )
            if feature == self.split_feature:
                chosen_index = self._find_chosen_cut(curve, column.values, profile.unsplit)
                if chosen_index is not None:
                    curve = replace(curve, chosen_index=chosen_index)
                    split_cost = curve.costs[chosen_index]
            if with_side_means:
                curve = replace(curve, side_means=self._compute_side_means(curve, column.values))
            curves.append(curve)
        if split_cost is None:
            split_cost = self._compute_split_cost()
        return NodeCuts(self.node, profile.unsplit, split_cost, curves)

    def _select_rows(self, feature: int) -> tuple[Ints | None, Column]:
        """Return any `level_order`, and the node's rows of `feature` as the tree can cut them."""
        column = self.mapping.columns[feature]
        column = replace(column, values=column.values[self.rows])
        if column.levels is None:
            return None, replace(column, ordered=True)
        if feature in self.mapping.categorical_columns:
            y = self.target.values
            if (classes := self.target.classes) is not None:
                y = 1.0 * (y == (1 if len(classes) == 2 else np.bincount(y, self.weights).argmax()))
            return sort_levels_by_mean(column, y, self.weights)
        n_levels = len(column.levels)
        levels = pd.RangeIndex(n_levels + 1)
        if column.ordered:
            return None, replace(column, levels=levels)
        # An encoder treats a missing value as one more level.
        codes = np.nan_to_num(column.values, nan=n_levels).astype(np.intp)
        if (ranks := self.mapping.get_level_ranks(feature)) is None:
            return None, Column(column.name, codes.astype(np.float64), levels)
        ranks = np.asarray(ranks, dtype=np.float64)[codes]
        values = np.where(np.isnan(ranks), np.nan, codes)
        return sort_levels_by_mean(
            Column(column.name, values, levels), np.nan_to_num(ranks), self.weights
        )

    def _compute_profile(self, column: Column, min_samples_leaf: int) -> SplitProfile:
        return compute_split_profile(
            column,
            self.target,
            self.weights,
            use_entropy=self.use_entropy,
            min_samples_leaf=min_samples_leaf,
        )

    def _find_chosen_cut(self, curve: CutCurve, values: Floats, unsplit_cost: float) -> int | None:
        """Return the index of a minimum-cost cut that partitions the rows as the tree does."""
        max_cost = curve.costs.min(initial=np.inf) + COST_TOLERANCE * unsplit_cost
        for index in np.flatnonzero(curve.costs <= max_cost).tolist():
            # The sides may be swapped: the tree sends the level of a dummy to the right.
            is_swapped = curve.get_left_mask(index, values) == self.goes_right
            if is_swapped.all() or not is_swapped.any():
                return index
        return None

    def _compute_split_cost(self) -> float:
        """Return the cost of the tree's own split, as the only cut of its 0/1 indicator."""
        indicator = Column("", self.goes_right.astype(np.float64))
        profile = self._compute_profile(indicator, min_samples_leaf=1)
        return profile.table["rss"].to_numpy().min(initial=profile.unsplit)

    def _compute_side_means(self, curve: CutCurve, values: Floats) -> Floats:
        """Return the weighted mean of the target on the left and on the right of each cut."""
        y, is_missing = self.target.values, np.isnan(values)
        bins = np.searchsorted(curve.thresholds, values)

        def sum_by_side(row_values: Floats) -> Floats:
            if curve.is_ordered:
                bin_sums = np.bincount(bins, row_values * ~is_missing, len(curve.thresholds) + 1)
                left = bin_sums.cumsum()[:-1]
            else:
                left = np.array([row_values[values == level].sum() for level in curve.thresholds])
            if curve.missing_left is not None:
                left = left + curve.missing_left * row_values[is_missing].sum()
            return np.array([left, row_values.sum() - left])

        # Centring on one row avoids cancellation if the target has a large mean.
        return y[0] + sum_by_side(self.weights * (y - y[0])) / sum_by_side(self.weights)


def _build_curve(column: Column, profile: SplitProfile) -> CutCurve:
    table, values = profile.table, column.unique_values
    thresholds, costs = table["threshold"].to_numpy(np.float64), table["rss"].to_numpy()
    kept = _downsample_cuts(thresholds, costs)
    max_left_values = values[np.searchsorted(values, thresholds[kept], side="right") - 1]
    missing_left = table["missing_left"].to_numpy()[kept] if column.has_missing else None
    return CutCurve(thresholds[kept], column.ordered, max_left_values, costs[kept], missing_left)


def _downsample_cuts(thresholds: Floats, costs: Floats) -> Ints:
    """Return the indices of all cuts or, if there are too many, of the best in equal bins."""
    if len(costs) <= _MAX_COMPLETE_CUTS:
        return np.arange(len(costs))
    # The last threshold is infinite if that cut separates the missing values from the rest.
    bins = np.searchsorted(np.linspace(thresholds[0], thresholds[-2], _N_SAMPLED_CUTS), thresholds)
    order = np.lexsort((costs, bins))
    return order[np.unique(bins[order], return_index=True)[1]]
