"""Cost-complexity pruning of one fitted tree: the `alpha` at which each split is pruned."""

import heapq

import numpy as np

from treewidgets.models.adapters import DecisionTreeAdapter
from treewidgets.models.fitting import Fit
from treewidgets.models.tree import Tree
from treewidgets.stats.pruning.routing import PathRouting
from treewidgets.validation.types import Floats

# Alphas whose relative difference is below this differ only by rounding error.
_ALPHA_TOLERANCE = 1e-9
# A gain below this fraction of the root's cost is rounding error.
_MIN_RELATIVE_GAIN = 1e-15


class CostComplexityPruner:
    """Prunes the tree of `fit` by impurity or, if `by_error`, by misclassification.

    Costs, gains and alphas are per unit of sample weight, like scikit-learn's `ccp_alpha`.

    Attributes
    ----------
    tree : Tree
        The unpruned tree.
    root_cost : float
        The cost without any split.
    gains : ndarray of shape (n_nodes,)
        The decrease in cost at each split.
    pruning_alphas : ndarray of shape (n_nodes,)
        The smallest alpha at which each node is not split. It is 0 for a leaf.
    """

    def __init__(self, fit: Fit, by_error: bool) -> None:
        adapter = fit.model.get_adapter(DecisionTreeAdapter)
        self.tree = tree = fit.get_single_tree()
        node_weights = adapter.node_weights
        root_cost, gains = adapter.root_impurity, tree.gain
        if by_error:
            root_cost = node_weights[0] * (1 - tree.value[0].max())
            gains = _compute_error_gains(tree, node_weights)
        self.root_cost = float(root_cost / node_weights[0])
        self.gains = gains / node_weights[0]
        # Class shares are rounded relative to 1, however small the error rate is.
        min_gain = _MIN_RELATIVE_GAIN * (1.0 if by_error else abs(self.root_cost))
        self.pruning_alphas = _merge_ties(_compute_pruning_alphas(tree, self.gains), min_gain)

    def route_rows(self, fit: Fit, alphas: Floats) -> PathRouting:
        """Return the rows of `fit`, which has this tree, in the subtrees at decreasing `alphas`."""
        split_steps = np.searchsorted(-alphas, -self.pruning_alphas, side="right")
        leaves = fit.model.get_adapter(DecisionTreeAdapter).apply(fit.matrix)
        return PathRouting(self.tree, split_steps, len(alphas), fit.weighted_data, leaves)


def _compute_error_gains(tree: Tree, node_weights: Floats) -> Floats:
    """Return the weight that each split stops misclassifying: exactly 0 if no class changes."""
    parent_classes = tree.value.argmax(axis=1)[tree.parent]
    parent_class_shares = tree.value[np.arange(len(tree)), parent_classes]
    corrected = node_weights * (tree.value.max(axis=1) - parent_class_shares)
    return np.where(tree.is_leaf, 0, corrected[tree.left] + corrected[tree.right])


def _compute_pruning_alphas(tree: Tree, gains: Floats) -> Floats:
    """Return the smallest alpha at which each node is not split, in one bottom-up pass.

    Pruning the weakest link repeatedly gives the same result, but rescans the tree each time.
    Here, splits that are pruned together form a block, whose alpha is its mean gain. Each split
    starts a block, and absorbs the strongest block below it for as long as that raises its mean
    gain. The remaining blocks are pruned before it, at their own smaller alphas.
    """
    left, right, node_gains = tree.left.tolist(), tree.right.tolist(), gains.tolist()
    block_alphas = [0.0] * len(tree)
    # For each node, a min-heap of the blocks in its branch, as (negated mean gain, n_splits).
    heaps: dict[int, list[tuple[float, int]]] = {}
    for node in np.flatnonzero(~tree.is_leaf)[::-1].tolist():
        heap, smaller_heap = heaps.pop(left[node], []), heaps.pop(right[node], [])
        if len(heap) < len(smaller_heap):
            heap, smaller_heap = smaller_heap, heap
        for block in smaller_heap:
            heapq.heappush(heap, block)
        total_gain, n_splits = node_gains[node], 1
        while heap and -heap[0][0] * n_splits >= total_gain:
            negated_mean_gain, block_size = heapq.heappop(heap)
            total_gain -= negated_mean_gain * block_size
            n_splits += block_size
        block_alphas[node] = total_gain / n_splits
        heapq.heappush(heap, (-block_alphas[node], n_splits))
        heaps[node] = heap

    # A split is pruned no later than its ancestors. Each pass doubles the number that are included.
    alphas, ancestors = np.array(block_alphas), np.maximum(tree.parent, 0)
    while ancestors.any():
        alphas, ancestors = np.minimum(alphas, alphas[ancestors]), ancestors[ancestors]
    return np.minimum(alphas, alphas[0])


def _merge_ties(alphas: Floats, min_alpha: float) -> Floats:
    """Set alphas up to `min_alpha` to 0, and those that differ by rounding to their minimum."""
    unique, indices = np.unique(np.where(alphas > min_alpha, alphas, 0), return_inverse=True)
    starts_group = np.append(True, np.diff(unique) > _ALPHA_TOLERANCE * unique[1:] + min_alpha)
    return unique[starts_group][np.cumsum(starts_group) - 1][indices]
