"""The weakest links of subtrees on a pruning path: the branches that gain least per leaf."""

from dataclasses import dataclass

import numpy as np

from treewidgets.models.tree import Tree
from treewidgets.stats.pruning.cost_complexity import CostComplexityPruner
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.validation.types import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class WeakestLinks:
    """Arrays of shape `(n_steps, max_links)`, with each subtree's weakest link first."""

    # The root of the branch in the fitted tree, or -1 if the subtree has no more splits.
    nodes: Ints
    # The effects of replacing the branch by a leaf.
    cost_increases: Floats
    n_leaves_removed: Ints
    # Whether the next smaller subtree prunes the branch. Tied branches are pruned together.
    is_pruned_next: Bools

    @property
    def costs_per_leaf(self) -> Floats:
        """The increase in cost for each leaf removed, which is Breiman's g(t)."""
        return self.cost_increases / np.maximum(self.n_leaves_removed, 1)


def find_weakest_links(result: PruningResult, steps: Ints, max_links: int) -> WeakestLinks:
    """Return up to `max_links` links of the subtree at each of the increasing `steps`."""
    pruner = CostComplexityPruner(result.fit, result.prune_by == "error")
    parents, split_steps = pruner.tree.parent, result.first_row
    branch_starts, branch_ends = _compute_preorder_ranges(pruner.tree)
    # Of the splits that are pruned at one step, the topmost become leaves of the smaller subtree.
    is_topmost = (parents < 0) | (split_steps[parents] < split_steps)
    shape = len(steps), max_links
    nodes, cost_increases = np.full(shape, -1), np.zeros(shape)
    n_leaves_removed = np.zeros(shape, dtype=np.intp)

    splits = np.argsort(branch_starts)
    for index, step in reversed(list(enumerate(steps))):
        splits = splits[split_steps[splits] <= step]
        # In preorder each branch is contiguous, so its gain is a difference of cumulative sums.
        ends = np.searchsorted(branch_starts[splits], branch_ends[splits])
        cumulative_gains = np.append(0, np.cumsum(pruner.gains[splits]))
        branch_gains = cumulative_gains[ends] - cumulative_gains[:-1]
        branch_sizes = ends - np.arange(len(splits))
        # The branches that are pruned next rank first, whatever the rounding error in their gains.
        is_next = is_topmost[splits] & (split_steps[splits] == step)
        weakest = _argsort_smallest(np.where(is_next, -1, branch_gains / branch_sizes), max_links)
        nodes[index, : len(weakest)] = splits[weakest]
        cost_increases[index, : len(weakest)] = branch_gains[weakest]
        n_leaves_removed[index, : len(weakest)] = branch_sizes[weakest]
    is_pruned_next = (nodes >= 0) & is_topmost[nodes] & (split_steps[nodes] == steps[:, None])
    return WeakestLinks(nodes, cost_increases, n_leaves_removed, is_pruned_next)


def _argsort_smallest(values: Floats, count: int) -> Ints:
    """Return the indices of the `count` smallest `values` in order, without sorting the rest."""
    indices = np.arange(len(values))
    if len(values) > count:
        indices = np.argpartition(values, count)[:count]
    return indices[np.lexsort((indices, values[indices]))]


def _compute_preorder_ranges(tree: Tree) -> tuple[Ints, Ints]:
    """Return the start and the exclusive end of each node's branch in a preorder traversal."""
    splits_by_depth = list(tree.iterate_splits_by_depth())
    sizes, starts = np.ones(len(tree), dtype=np.intp), np.zeros(len(tree), dtype=np.intp)
    for nodes in reversed(splits_by_depth):
        sizes[nodes] += sizes[tree.left[nodes]] + sizes[tree.right[nodes]]
    for nodes in splits_by_depth:
        starts[tree.left[nodes]] = starts[nodes] + 1
        starts[tree.right[nodes]] = starts[nodes] + 1 + sizes[tree.left[nodes]]
    return starts, starts + sizes
