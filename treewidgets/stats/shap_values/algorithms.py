"""SHAP values for the columns of the matrix that is the final estimator's input.

shap is given the trees in our `Tree` format and never the model, so Tree SHAP works for every
family that has an adapter, whatever the versions of the libraries. shap is imported on first use,
because its import takes a second or two.
"""

from functools import cached_property
from typing import Any

import numpy as np

from treewidgets.models.margin import LinearMargin, TreeMargin
from treewidgets.models.tree import Tree, join_trees
from treewidgets.validation.types import Floats, Ints

# Tree SHAP divides by a node's cover, which is the weight of its training rows.
_MIN_COVER = 1e-12


class LinearShap:
    """Linear SHAP: each coefficient times the feature's deviation from its mean."""

    def __init__(self, margin: LinearMargin) -> None:
        intercept, self._coefficients = margin.get_terms()
        self._means = np.average(margin.fit.matrix, axis=0, weights=margin.fit.data.weights)
        self.base_value = intercept + float(self._means @ self._coefficients)
        self.cost_per_row = len(self._coefficients)

    def compute_values(self, matrix: Floats) -> Floats:
        return (matrix - self._means) * self._coefficients


class TreeShap:
    """Path-dependent Tree SHAP: a split on an absent feature weights its children by cover."""

    def __init__(self, margin: TreeMargin) -> None:
        constant, self._trees, covers = margin.get_terms()
        self._covers = [np.maximum(cover, _MIN_COVER) for cover in covers]
        self._means = [
            float(np.average(tree.value[tree.is_leaf, 0], weights=cover[tree.is_leaf]))
            for tree, cover in zip(self._trees, self._covers, strict=True)
        ]
        self.base_value = constant + sum(self._means)
        self.cost_per_row = sum(map(len, self._trees))

    def compute_values(self, matrix: Floats) -> Floats:
        matrix = matrix.astype(np.float64)
        if not any(tree.level_left for tree in self._trees):
            return self._explainer.shap_values(matrix, check_additivity=False)
        return np.vstack([self._compute_row_with_levels(row) for row in matrix])

    def _compute_row_with_levels(self, row: Floats) -> Floats:
        """Explain `row`, after giving each categorical split a threshold that routes it the same.

        Tree SHAP depends on a split only through the child that the row goes to. shap's own
        categorical splits are limited to a few dozen levels.
        """
        joined, nodes, shap_indices = self._categorical_splits
        goes_right = joined.goes_right(nodes, row[joined.feature[nodes]])
        self._explainer.model.thresholds[shap_indices] = np.where(goes_right, -np.inf, np.inf)
        return self._explainer.shap_values(row[None], check_additivity=False)

    @cached_property
    def _categorical_splits(self) -> tuple[Tree, Ints, tuple[Ints, Ints]]:
        """The joined trees, their categorical nodes, and those nodes' indices in shap's arrays."""
        joined = join_trees(self._trees)
        nodes = np.array(list(joined.level_left))
        roots = np.cumsum([0, *map(len, self._trees[:-1])])
        tree_indices = np.searchsorted(roots, nodes, side="right") - 1
        return joined, nodes, (tree_indices, nodes - roots[tree_indices])

    @cached_property
    def _explainer(self) -> Any:
        import shap

        trees = list(map(_to_shap_tree, self._trees, self._covers, self._means, strict=True))
        return shap.TreeExplainer({"trees": trees})


def _to_shap_tree(tree: Tree, cover: Floats, mean: float) -> dict[str, Any]:
    """Convert `tree` to shap's format, centred on `mean` so that large values keep precision."""
    return {
        "children_left": tree.left,
        "children_right": tree.right,
        "children_default": np.where(tree.missing_left, tree.left, tree.right),
        "features": tree.feature,
        "thresholds": np.array(tree.cut, dtype=np.float64),
        "values": np.ascontiguousarray(tree.value - mean, dtype=np.float64),
        "node_sample_weight": cover,
    }
