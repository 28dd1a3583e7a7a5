"""Whether one tree is a correct next step of boosting and, if not, a hint at the likely mistake."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from treewidgets.models.tree import Tree
from treewidgets.validation.types import Floats


@dataclass(frozen=True, eq=False)
class LoopState:
    """The state of a boosting loop before its next tree is fitted."""

    matrix: Floats
    y: Floats
    # The initial constant prediction.
    start: float
    learning_rate: float
    # For each row, the unshrunk prediction of all the trees so far, and that of the last one.
    tree_sum: Floats
    last_tree: Floats
    # Smaller differences are rounding errors, in whatever order the loop adds its terms.
    tolerance: float

    @classmethod
    def from_start(cls, matrix: Floats, y: Floats, start: float, learning_rate: float) -> Self:
        """Return the state in round 0."""
        tolerance = float(1e-5 * y.std() + 1e-13 * np.abs(y).max())
        return cls(matrix, y, start, learning_rate, np.zeros(len(y)), np.zeros(len(y)), tolerance)

    def add_tree(self, tree: Tree) -> Self:
        """Return the state after the round that adds the unshrunk `tree`."""
        predictions = predict_tree(tree, self.matrix)
        return replace(self, tree_sum=self.tree_sum + predictions, last_tree=predictions)

    @property
    def has_correct_start(self) -> bool:
        return bool(abs(self.start - self.y.mean()) <= self.tolerance)

    @cached_property
    def residuals(self) -> Floats:
        return self.y - self.start - self.learning_rate * self.tree_sum

    @property
    def mean_squared_error(self) -> float:
        return float(np.mean(self.residuals**2))


def predict_tree(tree: Tree, matrix: Floats) -> Floats:
    """Return the value of the leaf that each row of `matrix` reaches in a regression tree."""
    return tree.value[tree.apply(matrix), 0]


def diagnose_tree(state: LoopState, tree: Tree, max_depth: int | None) -> str | None:
    """Return a hint, or None if CART could have grown `tree` on the residuals of `state`."""
    depth = sum(1 for _ in tree.iterate_splits_by_depth())
    if max_depth is not None and depth > max_depth:
        return f"Its tree has depth {depth}, but max_depth is {max_depth}. Pass max_depth on."
    expected = _fit_predict_reference(state.matrix, state.residuals, max_depth)
    if np.abs(predict_tree(tree, state.matrix) - expected).max() <= state.tolerance:
        return None
    return _diagnose_target(state, tree) or _diagnose_splits(state, tree, max_depth)


def _fit_predict_reference(matrix: Floats, target: Floats, max_depth: int | None) -> Floats:
    tree = DecisionTreeRegressor(max_depth=max_depth, random_state=0)
    return tree.fit(matrix, target).predict(matrix)


def _diagnose_target(state: LoopState, tree: Tree) -> str | None:
    """Return a hint if `tree` was not fitted to the residuals.

    A leaf's value is the mean of the tree's target over the leaf's rows. The leaf values are
    therefore compared with the leaf means of the target that each common mistake would produce.
    """
    leaves, leaf_indices = np.unique(tree.apply(state.matrix), return_inverse=True)
    leaf_values = tree.value[leaves, 0]

    def compute_leaf_means(target: Floats) -> Floats:
        return np.bincount(leaf_indices, target) / np.bincount(leaf_indices)

    def is_fitted_to(target: Floats) -> bool:
        return bool(np.abs(compute_leaf_means(target) - leaf_values).max() <= state.tolerance)

    residuals, rate, tree_sum = state.residuals, state.learning_rate, state.tree_sum
    if is_fitted_to(residuals):
        return None
    centred = state.y - state.start
    mistakes = [
        (state.y, "Its tree was fitted to y, not to the residuals."),
        (-residuals, "Its residuals have the wrong sign. They are y minus the fit."),
        (rate * residuals, "Its tree is already shrunk. Use the learning rate only when you add."),
        (centred, "Its residuals have not changed. Update the fit in every round."),
        (centred - tree_sum, "The whole of each tree was added. Did you forget the learning rate?"),
        (centred + rate * tree_sum, "The last tree was taken from the fit, not added to it."),
        (
            centred - rate * state.last_tree,
            "The fit has only the last tree. Keep all the earlier ones.",
        ),
        (state.y - rate * tree_sum, "The fit has lost the start. Add the trees to it."),
    ]
    if (sum_means := compute_leaf_means(tree_sum)).any():
        # The least-squares estimate of the learning rate that the loop applied.
        used_rate = (
            sum_means @ (compute_leaf_means(centred) - leaf_values) / (sum_means @ sum_means)
        )
        hint = f"The trees were added at {used_rate:.3g}, not {rate:g}."
        mistakes.append((centred - used_rate * tree_sum, hint))
    default_hint = "Its leaves are not the means of the residuals: y minus the fit so far."
    return next((hint for target, hint in mistakes if is_fitted_to(target)), default_hint)


def _diagnose_splits(state: LoopState, tree: Tree, max_depth: int | None) -> str | None:
    """Return a hint if a node of `tree` does not have the best split of its rows.

    Each node is checked on its own rows, because the choice between tied splits changes which
    splits are best further down.
    """
    stack = [(0, 0, np.arange(len(state.y)))]
    while stack:
        node, depth, rows = stack.pop()
        if depth == max_depth or len(rows) < 2:
            continue
        matrix, residuals = state.matrix[rows], state.residuals[rows]
        # The gain of a split is measured as the standard deviation of its fitted values.
        best_gain = _fit_predict_reference(matrix, residuals, 1).std()
        if tree.is_leaf[node]:
            if best_gain > state.tolerance:
                return (
                    f"Its tree stops at depth {depth}, where a split would still help. "
                    "Pass max_depth on, and set no other limit."
                )
            continue
        goes_right = tree.goes_right(np.full(len(rows), node), matrix[:, tree.feature[node]])
        sides = goes_right.astype(np.intp)
        side_means = np.bincount(sides, residuals) / np.maximum(np.bincount(sides), 1)
        if side_means[sides].std() < best_gain - state.tolerance:
            return "Its tree passes over a better split. Give the tree no option but max_depth."
        stack.append((tree.left[node], depth + 1, rows[~goes_right]))
        stack.append((tree.right[node], depth + 1, rows[goes_right]))
    return None
