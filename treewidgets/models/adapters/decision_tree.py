"""The adapter for scikit-learn's decision trees and extra trees."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from sklearn.base import is_classifier
from sklearn.tree._utils import SPLIT_LEAF

from treewidgets.models.adapters.categorical import SklearnTreesAdapter, read_categorical_splits
from treewidgets.models.tree import LEAF, Tree
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Bools, Estimator, Floats, Ints

# What scikit-learn stores as the feature and the threshold of a leaf.
_UNDEFINED = -2
_IMPURITY_NAMES = {
    "squared_error": "MSE",
    "absolute_error": "mean absolute error",
    "poisson": "half Poisson deviance",
    "gini": "Gini impurity",
    "entropy": "entropy",
    "log_loss": "entropy",
}


class DecisionTreeAdapter(SklearnTreesAdapter):
    """A single tree, on its own or as a member of a forest."""

    kind = "tree"

    def get_planned_size(self) -> int:
        return 1

    @property
    def splitter(self) -> str:
        return str(self.estimator.splitter)

    @property
    def predicts_means(self) -> bool:
        """Whether each node's value is the weighted mean, or the class proportions, of its rows."""
        estimator = self.estimator
        return estimator.criterion != "absolute_error" and estimator.monotonic_cst is None

    @property
    def node_weights(self) -> Floats:
        """The total weight of the training rows in each node."""
        return self.estimator.tree_.weighted_n_node_samples

    @property
    def root_impurity(self) -> float:
        """The root's impurity times its weight."""
        return float(self.estimator.tree_.impurity[0] * self.node_weights[0])

    @property
    def impurity_name(self) -> str:
        """The display name of the splitting criterion."""
        return _IMPURITY_NAMES[self.estimator.criterion]

    def get_tree(self) -> Tree:
        """Return the fitted tree with its gains. A classifier's outputs follow its `classes_`."""
        return self._tree

    @cached_property
    def _tree(self) -> Tree:
        tree = convert_sklearn_tree(self.estimator, self.estimator.tree_.value[:, 0, :])
        left, right, weights = tree.left, tree.right, self.node_weights
        if self.estimator.criterion == "squared_error" and self.predicts_means:
            # The stored impurities are differences of large squares, and lose precision.
            mean_difference = tree.value[left, 0] - tree.value[right, 0]
            gain = weights[left] * weights[right] / weights * mean_difference**2
        else:
            total_impurity = self.estimator.tree_.impurity * weights
            gain = total_impurity - total_impurity[left] - total_impurity[right]
        return replace(tree, gain=np.where(tree.is_leaf, 0.0, gain))

    def apply(self, matrix: Floats) -> Ints:
        """Return the leaf index of each row."""
        return self.estimator.tree_.apply(matrix)

    def get_additive_terms(self, class_index: int) -> list[tuple[float, list[Tree]]]:
        return [(0.0, [replace(self._tree, value=self._tree.value[:, [class_index]])])]

    def reconstruct_predictions(self, matrix: Floats, n_outputs: int) -> Iterator[Floats]:
        yield self._tree.value[self._tree.apply(matrix)]

    def get_node_covers(self, term: int) -> list[Floats]:
        return [self.node_weights]

    def prune(self, keep_split: Bools) -> Estimator:
        """Return a fitted copy of the estimator with only the splits marked in `keep_split`."""
        subtree, kept_nodes = self.get_tree().prune(keep_split)
        # The pickle protocol is the only way to build a scikit-learn tree from arrays.
        tree_class, arguments, state = self.estimator.tree_.__reduce__()
        nodes = state["nodes"][kept_nodes]
        nodes["left_child"], nodes["right_child"] = subtree.left, subtree.right
        nodes["feature"][subtree.is_leaf] = nodes["threshold"][subtree.is_leaf] = _UNDEFINED
        nodes["split_kind"][subtree.is_leaf] = SPLIT_LEAF
        estimator = copy.copy(self.estimator)
        estimator.tree_ = tree_class(*arguments)
        estimator.tree_.__setstate__(
            {
                "max_depth": sum(1 for _ in subtree.iterate_splits_by_depth()),
                "node_count": len(kept_nodes),
                "nodes": nodes,
                "values": state["values"][kept_nodes],
            }
        )
        return estimator

    def can_centre(self) -> bool:
        return not is_classifier(self.estimator) and self.estimator.criterion != "poisson"

    def add_offset(self, offset: float) -> None:
        self.estimator.tree_.value[...] += offset

    def was_fitted_on(self, matrix: Floats, data: Dataset) -> bool:
        """Return whether `data` holds the tree's training rows and weights, in any order."""
        weights = data.weights
        if (class_weights := self.get_class_weights(data)) is not None:
            weights = weights * class_weights[data.target.values]
        return self.matches_leaf_statistics(matrix, data, weights)

    def matches_leaf_statistics(
        self, matrix: Floats, data: Dataset, weights: Floats | Ints
    ) -> bool:
        """Return whether these rows and `weights` reproduce each leaf's size, weight and value."""
        sklearn_tree, leaves = self.estimator.tree_, self.apply(matrix)
        is_leaf = sklearn_tree.children_left == LEAF
        leaf_weights = self.node_weights[is_leaf]

        def sum_by_leaf(values: Floats | Ints | Bools) -> Floats:
            return np.bincount(leaves, values, sklearn_tree.node_count)[is_leaf]

        if not np.array_equal(sum_by_leaf(weights > 0), sklearn_tree.n_node_samples[is_leaf]):
            return False
        if not np.allclose(sum_by_leaf(weights), leaf_weights, rtol=1e-9, atol=0):
            return False
        if not self.predicts_means:
            return True
        y, values = data.target.values, sklearn_tree.value[is_leaf, 0]
        # For a classifier, compare the mean class index.
        is_regression = data.target.classes is None
        stored_means = values[:, 0] if is_regression else values @ np.arange(values.shape[1])
        means = sum_by_leaf(weights * y) / leaf_weights
        return bool(np.allclose(means, stored_means, rtol=1e-11, atol=1e-6 * y.std()))


def convert_sklearn_tree(
    estimator: Estimator, values: Floats, features: Ints | None = None
) -> Tree:
    """Return a fitted scikit-learn tree as a `Tree` with the node `values` and zero gains.

    `features` lists the columns that the tree was fitted on, if they were a subset.
    """
    sklearn_tree = estimator.tree_
    feature = np.maximum(sklearn_tree.feature, 0)
    return Tree(
        left=sklearn_tree.children_left,
        right=sklearn_tree.children_right,
        feature=feature if features is None else features[feature],
        threshold=sklearn_tree.threshold,
        missing_left=sklearn_tree.missing_go_to_left.astype(bool),
        value=values,
        gain=np.zeros(sklearn_tree.node_count),
        level_left=read_categorical_splits(sklearn_tree),
    )
