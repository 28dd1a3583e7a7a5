"""A fitted decision tree as a sequence of nested subtrees, from the root to the whole tree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treewidgets.models.column_mapping import ColumnMapping, build_column_mapping
from treewidgets.models.fitting import Fit
from treewidgets.models.tree import Tree
from treewidgets.validation.target import Target
from treewidgets.validation.types import Bools, Floats, Ints

# The tree is truncated to this many splits, so that a saved page stays within its size limit.
MAX_SPLITS = 2_000


@dataclass(frozen=True, eq=False)
class SubtreeSequence:
    """Nested subtrees of one tree. Subtree `k` has every split whose `step` is at most `k`.

    Attributes
    ----------
    fit : Fit
        The fitted tree and its training data.
    model_tree : Tree
        The retained nodes, with splits on the columns of the model's input matrix.
    step : ndarray of shape (n_nodes,)
        The step at which each node is split, or infinity for a leaf of the fitted tree. A node
        with a finite step and no children was truncated by `MAX_SPLITS`.
    model_nodes : ndarray of shape (n_nodes,)
        The index of each node in the fitted model.
    row_counts : ndarray of shape (n_rows,)
        How many times each row is in the training sample: 1, or its bootstrap count.
    """

    fit: Fit
    model_tree: Tree
    step: Floats
    model_nodes: Ints
    row_counts: Ints

    @cached_property
    def column_mapping(self) -> ColumnMapping:
        return build_column_mapping(self.fit)

    @cached_property
    def tree(self) -> Tree:
        """The nodes of `model_tree`, with splits on the user's columns."""
        return self.column_mapping.translate_tree(self.model_tree)

    @property
    def target(self) -> Target:
        return self.fit.data.target

    @cached_property
    def row_nodes(self) -> Ints:
        """The deepest retained node that each row reaches."""
        return self.model_tree.apply(self.fit.matrix)

    @cached_property
    def n_rows(self) -> Ints:
        """The number of training rows in each node."""
        return self.sum_by_node(self.row_nodes, self.row_counts).astype(np.intp)

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The 2nd and 98th percentiles of the target, widened if they are equal."""
        values = self.target.values.astype(np.float64)
        low, high = np.quantile(values, [0.02, 0.98])
        if low == high:
            low, high = values.min(), values.max()
        return (low, high) if low < high else (low - 1, high + 1)

    def sum_by_node(self, row_nodes: Ints, values: Floats | Ints | Bools) -> Floats:
        """Return, for each node, the sum of `values` over the rows that pass through it."""
        tree = self.model_tree
        sums = np.bincount(row_nodes, values, len(tree)).astype(np.float64)
        for nodes in reversed(self._splits_by_depth):
            sums[nodes] += sums[tree.left[nodes]] + sums[tree.right[nodes]]
        return sums

    def list_rows_by_node(self, row_nodes: Ints) -> list[Ints]:
        """Return, for each node, the indices in `row_nodes` of the rows that pass through it."""
        tree = self.model_tree
        counts = self.sum_by_node(row_nodes, np.ones(len(row_nodes))).astype(np.intp)
        # With the rows sorted by leaf from left to right, each node's rows are one slice.
        starts = np.zeros(len(tree), dtype=np.intp)
        for nodes in self._splits_by_depth:
            starts[tree.left[nodes]] = starts[nodes]
            starts[tree.right[nodes]] = starts[nodes] + counts[tree.left[nodes]]
        order = np.argsort(starts[row_nodes], kind="stable")
        return [order[start : start + count] for start, count in zip(starts, counts, strict=True)]

    def get_split_mask(self, step: int) -> Bools:
        """Return whether each node is split in the subtree at `step`."""
        return (self.step <= step) & ~self.model_tree.is_leaf

    def map_nodes_to_leaves(self, step: int) -> Ints:
        """Map each node under a leaf of the subtree at `step` to that leaf, any other to itself."""
        tree, is_split = self.model_tree, self.get_split_mask(step)
        leaves = np.arange(len(tree))
        for nodes in self._splits_by_depth:
            collapsed = nodes[~is_split[nodes]]
            leaves[tree.left[collapsed]] = leaves[tree.right[collapsed]] = leaves[collapsed]
        return leaves

    def get_leaves(self, step: int) -> Ints:
        """Return the leaves of the subtree at `step`."""
        return np.unique(self.map_nodes_to_leaves(step)[self.model_tree.is_leaf])

    @cached_property
    def _splits_by_depth(self) -> list[Ints]:
        return list(self.model_tree.iterate_splits_by_depth())


def build_subtree_sequence(
    fit: Fit, step: Floats | Ints, row_counts: Ints | None = None
) -> SubtreeSequence:
    """Build the sequence for a fitted decision tree, given the `step` that splits each node.

    A node's step must not be lower than its parent's. Only the first `MAX_SPLITS` splits are kept.
    """
    tree = fit.get_single_tree()
    steps = np.where(tree.is_leaf, np.inf, step)
    keep_split = np.zeros(len(tree), dtype=bool)
    keep_split[np.argsort(steps, kind="stable")[:MAX_SPLITS]] = True
    truncated_tree, model_nodes = tree.prune(keep_split & np.isfinite(steps))
    if row_counts is None:
        row_counts = np.ones(len(fit.data), dtype=np.intp)
    return SubtreeSequence(fit, truncated_tree, steps[model_nodes], model_nodes, row_counts)
