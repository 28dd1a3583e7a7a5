"""The grid points that can reach each node of a tree.

The grids of all features are laid end to end, and an index in that sequence is a *slot*. A node is
reached by those points of the grid that its parent splits which pass every split on that grid above
it. They form one *run* of consecutive slots if the grid is monotonic, and otherwise any number.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treewidgets.models.tree import Tree
from treewidgets.validation.types import Bools, Floats, Ints

NOT_VARIED = -1
_NO_NODE = -1


@dataclass(frozen=True, eq=False)
class EncodedGrids:
    """The grids of the varied features, in the columns of the matrix that the trees split."""

    # Grid points by matrix columns. A shorter grid is padded with its last point.
    values: Floats
    # For each matrix column, the index in `sizes` of the grid that feeds it, or `NOT_VARIED`.
    grid_indices: Ints
    # The number of points of each grid.
    sizes: Ints
    # For each grid, whether all its columns are non-decreasing and have only threshold splits.
    is_monotonic: Bools

    @cached_property
    def offsets(self) -> Ints:
        """The first slot of each grid, then the total. One extra slot closes each grid."""
        return np.append(0, np.cumsum(self.sizes + 1))

    def count_points_at_or_below(self, columns: Ints, cuts: Floats) -> Ints:
        """Count the grid points of each column that are at or below its cut, by binary search."""
        counts = np.zeros(len(columns), dtype=np.intp)
        for power in range(len(self.values).bit_length() - 1, -1, -1):
            candidates = np.minimum(counts + (1 << power), len(self.values))
            last_values = self.values.take((candidates - 1) * self.values.shape[1] + columns)
            counts = np.where(last_values <= cuts, candidates, counts)
        return counts


class SlotRuns:
    """The runs of slots that reach each node of `trees`, as half-open intervals.

    `split_grid` has the grid that each node splits, or `NOT_VARIED`.

    Attributes
    ----------
    starts, ends : ndarray
        The bounds of the runs. Run `i` is the first run of node `i`, and is empty if no point
        reaches that node. Further runs follow those of all nodes.
    """

    def __init__(self, trees: Tree, roots: Ints, split_grid: Ints, grids: EncodedGrids) -> None:
        self._trees, self._split_grid, self._grids = trees, split_grid, grids
        self.starts, self.ends = np.zeros((2, len(trees)), dtype=np.intp)
        self._extra_offsets, self._extra_counts = np.zeros((2, len(trees)), dtype=np.intp)
        # For each split, the nearest node at or above it whose parent splits the same grid.
        self._last_entries = np.full(len(trees), _NO_NODE)
        self._set_monotonic_runs(roots)
        for grid in np.flatnonzero(~grids.is_monotonic).tolist():
            self._set_general_runs(grid)

    def list_extra_runs(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Return an index in `nodes` and an index in `starts` for each run after a node's first."""
        if len(self.starts) == len(self._trees):
            return nodes[:0], nodes[:0]
        counts = self._extra_counts.take(nodes)
        indices = np.repeat(np.arange(len(nodes)), counts)
        shifts = self._extra_offsets.take(nodes) - (np.cumsum(counts) - counts)
        return indices, np.arange(len(indices)) + shifts.take(indices)

    def _set_monotonic_runs(self, roots: Ints) -> None:
        """Set each node's run as if every grid were monotonic, and fill `_last_entries`."""
        trees, grids, split_grid = self._trees, self._grids, self._split_grid
        splits = np.flatnonzero(~trees.is_leaf)
        cut_slots = np.zeros(len(trees), dtype=np.intp)
        n_points_left = grids.count_points_at_or_below(trees.feature[splits], trees.cut[splits])
        cut_slots[splits] = grids.offsets[split_grid[splits]] + n_points_left
        # `NOT_VARIED`, which is -1, selects an extra, empty grid.
        grid_ends = grids.offsets + np.append(grids.sizes, 0)
        nodes = roots[~trees.is_leaf[roots]]
        # For each node at the current depth, the last entry of every grid.
        entries = np.full((len(nodes), len(grid_ends)), _NO_NODE, dtype=np.int32)
        while len(nodes):
            node_grids = split_grid[nodes]
            self._last_entries[nodes] = last = entries[np.arange(len(nodes)), node_grids]
            low = np.where(last == _NO_NODE, grids.offsets[node_grids], self.starts[last])
            high = np.where(last == _NO_NODE, grid_ends[node_grids], self.ends[last])
            middle = np.clip(cut_slots[nodes], low, high)
            children = np.append(trees.left[nodes], trees.right[nodes])
            self.starts[children] = np.append(low, middle)
            self.ends[children] = np.append(middle, high)
            internal = np.flatnonzero(~trees.is_leaf[children])
            parents = internal % len(nodes)
            entries, nodes = entries.take(parents, axis=0), children[internal]
            entries[np.arange(len(nodes)), node_grids[parents]] = nodes

    def _set_general_runs(self, grid: int) -> None:
        """Replace the runs of the children of the splits on `grid`, by testing every point."""
        children, masks = self._compute_point_masks(grid)
        # In each row, the changes of the padded mask alternate between a run's start and its end.
        rows, points = np.nonzero(np.diff(masks, axis=1, prepend=False, append=False))
        starts, ends = (points + self._grids.offsets[grid]).reshape(-1, 2).T
        rows = rows[::2]
        is_first = np.diff(rows, prepend=-1) > 0
        self.starts[children] = self.ends[children] = 0
        reached = children[rows[is_first]]
        self.starts[reached], self.ends[reached] = starts[is_first], ends[is_first]
        counts = np.bincount(rows[~is_first], minlength=len(children))
        self._extra_counts[children] = counts
        self._extra_offsets[children] = len(self.starts) + np.cumsum(counts) - counts
        self.starts = np.append(self.starts, starts[~is_first])
        self.ends = np.append(self.ends, ends[~is_first])

    def _compute_point_masks(self, grid: int) -> tuple[Ints, Bools]:
        """Return the children of the splits on `grid`, and whether each point reaches each."""
        trees, size = self._trees, int(self._grids.sizes[grid])
        splits = np.flatnonzero(self._split_grid == grid)
        values = self._grids.values[:size].T[trees.feature[splits]]
        goes_right = trees.goes_right(splits.repeat(size), values.ravel()).reshape(-1, size)
        children = np.append(trees.left[splits], trees.right[splits])
        masks = np.vstack([~goes_right, goes_right])
        # The extra last entry is the one that `_NO_NODE`, which is -1, selects.
        mask_indices = np.full(len(trees) + 1, _NO_NODE)
        mask_indices[children] = np.arange(len(children))
        ancestors = np.tile(mask_indices[self._last_entries[splits]], 2)
        # Pointer jumping: each pass doubles the number of ancestors that a mask includes.
        while len(pending := np.flatnonzero(ancestors != _NO_NODE)):
            masks[pending] &= masks[ancestors[pending]]
            ancestors[pending] = ancestors[ancestors[pending]]
        return children, masks
