"""The ICE curves of all features from one traversal of the trees.

A row's curve differs from the row's own prediction only where a split on its decision path would
send some grid values to the other child. So each row follows its decision path once, and each
split on it starts a *branch* in the other child, for the points of that feature's grid that lead
there. A branch follows the row's own values, except at further splits on its feature, where it
forks. At its leaf, it adds the change in score to its points.

The points form runs of slots, as `slots` defines them. The runs are added to a difference array,
whose cumulative sum gives the curves. The unit of work is a *pair* of one row and one tree.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treewidgets.models.tree import Tree, join_trees
from treewidgets.stats.ice.slots import NOT_VARIED, EncodedGrids, SlotRuns
from treewidgets.validation.types import Floats, Ints

# The number of pairs traversed together: enough to amortise the overhead of NumPy's calls, and few
# enough to stay in the CPU cache.
BATCH_SIZE = 12_000
# A limit on the size of the tables from which `SlotRuns` is computed.
_MAX_TABLE_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class _FlatBlock:
    """A flattened block of rows, with the offset in `cells` of each pair's row."""

    cells: Floats
    row_offsets: Ints
    any_missing: bool


def batch_trees(trees: list[Tree], n_rows: int, grids: EncodedGrids) -> Iterator[list[Tree]]:
    """Split `trees` into batches of the best size for blocks of `n_rows` rows."""
    max_nodes = max(map(len, trees))
    cells_per_node = int(grids.sizes[~grids.is_monotonic].max(initial=len(grids.sizes)))
    size = max(1, min(BATCH_SIZE // n_rows, _MAX_TABLE_CELLS // (max_nodes * cells_per_node)))
    return (trees[start : start + size] for start in range(0, len(trees), size))


class TreeTraverser:
    """A batch of trees, with the lookup tables needed to traverse them for any block of rows."""

    def __init__(self, trees: list[Tree], grids: EncodedGrids) -> None:
        self._trees = joined = join_trees(trees)
        self._roots = np.cumsum([0, *map(len, trees[:-1])])
        self._node_values = joined.value[:, 0]
        # Entry 2i is node i's left child and 2i + 1 its right. A leaf is its own child.
        children = np.column_stack([joined.left, joined.right])
        leaves = np.flatnonzero(joined.is_leaf)
        children[leaves] = leaves[:, None]
        self._children = children.ravel()
        # The grid that each node splits, and the grid that its parent splits.
        self._split_grid = np.where(joined.is_leaf, NOT_VARIED, grids.grid_indices[joined.feature])
        self._parent_grid = self._split_grid[joined.parent]
        self._runs = runs = SlotRuns(joined, self._roots, self._split_grid, grids)
        self._is_reachable = (runs.starts < runs.ends)[: len(joined)]

    def add_scores(self, block: Floats, row_scores: Floats, differences: Floats) -> None:
        """Add these trees' scores for the rows of `block` to two arrays, in place.

        `row_scores` gets each row's score at its own values. `differences`, which is slots by rows,
        gets the difference array of the change in that score along each grid.
        """
        n_rows, n_trees = len(block), len(self._roots)
        pair_rows = np.tile(np.arange(n_rows), n_trees)
        flat = _FlatBlock(block.ravel(), pair_rows * block.shape[1], bool(np.isnan(block).any()))
        leaves, pairs, entries = self._follow_decision_paths(flat, np.repeat(self._roots, n_rows))
        pair_scores = self._node_values.take(leaves)
        row_scores += pair_scores.reshape(n_trees, n_rows).sum(axis=0)

        leaves, pairs, entries = self._follow_branches(flat, pairs, entries)
        changes = self._node_values.take(leaves) - pair_scores.take(pairs)
        rows = pair_rows.take(pairs)
        self._add_runs(differences, entries, rows, changes)
        branches, extra_runs = self._runs.list_extra_runs(entries)
        self._add_runs(differences, extra_runs, rows.take(branches), changes.take(branches))

    def _add_runs(self, differences: Floats, runs: Ints, rows: Ints, changes: Floats) -> None:
        cells, n_rows = differences.ravel(), differences.shape[1]
        np.add.at(cells, self._runs.starts.take(runs) * n_rows + rows, changes)
        np.subtract.at(cells, self._runs.ends.take(runs) * n_rows + rows, changes)

    def _choose_edges(self, flat: _FlatBlock, pairs: Ints, nodes: Ints) -> Ints:
        """Return the index in `_children` of the child that each pair's row goes to."""
        values = flat.cells.take(flat.row_offsets.take(pairs) + self._trees.feature.take(nodes))
        return 2 * nodes + self._trees.goes_right(nodes, values, any_missing=flat.any_missing)

    def _follow_decision_paths(self, flat: _FlatBlock, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        """Return the leaf of each pair, and the pair and entry node of each branch."""
        leaves, pairs = np.empty_like(nodes), np.arange(len(nodes))
        branch_pairs, branch_entries = [], []
        # A tree with no split needs no special case: its root is its own child and sibling, and a
        # root is never marked as reachable.
        while len(nodes):
            edges = self._choose_edges(flat, pairs, nodes)
            siblings = self._children.take(edges ^ 1)
            reachable = np.flatnonzero(self._is_reachable.take(siblings))
            branch_pairs.append(pairs.take(reachable))
            branch_entries.append(siblings.take(reachable))
            nodes = self._children.take(edges)
            if (is_leaf := self._trees.is_leaf.take(nodes)).any():
                leaves[pairs] = nodes
                active = np.flatnonzero(~is_leaf)
                pairs, nodes = pairs.take(active), nodes.take(active)
        return leaves, np.concatenate(branch_pairs), np.concatenate(branch_entries)

    def _follow_branches(
        self, flat: _FlatBlock, pairs: Ints, entries: Ints
    ) -> tuple[Ints, Ints, Ints]:
        """Return each branch's leaf, its pair, and the last node that narrowed its points."""
        nodes, results = entries, []
        while True:
            is_leaf = self._trees.is_leaf.take(nodes)
            finished, active = np.flatnonzero(is_leaf), np.flatnonzero(~is_leaf)
            results.append([array.take(finished) for array in (nodes, pairs, entries)])
            if not len(active):
                leaves, pairs, entries = map(np.concatenate, zip(*results, strict=True))
                return leaves, pairs, entries
            nodes, pairs, entries = nodes.take(active), pairs.take(active), entries.take(active)
            forks = np.flatnonzero(self._split_grid.take(nodes) == self._parent_grid.take(entries))
            left, right = self._trees.left[nodes[forks]], self._trees.right[nodes[forks]]
            nodes = self._children.take(self._choose_edges(flat, pairs, nodes))
            is_left_reachable = self._is_reachable.take(left)
            nodes[forks] = entries[forks] = np.where(is_left_reachable, left, right)
            both = np.flatnonzero(is_left_reachable & self._is_reachable.take(right))
            nodes, entries = np.append(nodes, right[both]), np.append(entries, right[both])
            pairs = np.append(pairs, pairs[forks[both]])
