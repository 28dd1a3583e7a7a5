"""`Tree`, the array representation to which every adapter converts its library's trees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from treewidgets.validation.types import Bools, Floats, Ints

LEAF = -1


@dataclass(frozen=True, eq=False)
class Tree:
    """Arrays with one entry for each node. The root is node 0, and children follow their parent."""

    # The indices of the children, or `LEAF`.
    left: Ints
    right: Ints
    # The matrix column that the node splits on. It is 0 or another valid column at a leaf.
    feature: Ints
    # As the library stores it; compare values with `cut` instead. It is infinite where a split
    # separates only the missing values from the rest.
    threshold: Floats
    missing_left: Bools
    # Shape (n_nodes, n_outputs): a mean, class proportions or a booster's leaf value.
    value: Floats
    # The decrease in total impurity, or in the booster's loss, at each split.
    gain: Floats
    # For each categorical split, whether each level code goes left. The last entry also applies
    # to all higher codes.
    level_left: Mapping[int, Bools] = field(default_factory=dict)
    # Whether the left child takes `x < threshold`, as in XGBoost, and not `x <= threshold`.
    strict: bool = False
    # Whether the library rounds `x` to float32 before comparing it with the threshold.
    rounds_to_float32: bool = True

    def __len__(self) -> int:
        return len(self.left)

    @cached_property
    def is_leaf(self) -> Bools:
        return self.left == LEAF

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent, or -1 for a root."""
        parent = np.full(len(self), -1)
        splits = np.flatnonzero(~self.is_leaf)
        parent[self.left[splits]] = parent[self.right[splits]] = splits
        return parent

    @cached_property
    def cut(self) -> Floats:
        """The largest float64 that goes left, so that `x <= cut` is exactly the library's rule."""
        if not self.rounds_to_float32:
            return self.threshold
        nearest = self.threshold.astype(np.float32)
        goes_left = nearest < self.threshold if self.strict else nearest <= self.threshold
        last_left = np.where(goes_left, nearest, np.nextafter(nearest, -np.inf))
        # A float64 rounds to `last_left` up to the midpoint with the next float32. The midpoint
        # itself rounds to whichever of the two is even.
        midpoint = (last_left.astype(np.float64) + np.nextafter(last_left, np.inf)) / 2
        rounds_down = midpoint.astype(np.float32) == last_left
        return np.where(rounds_down, midpoint, np.nextafter(midpoint, -np.inf))

    @cached_property
    def _level_table(self) -> tuple[Ints, Ints, Bools]:
        """`level_left` flattened: each node's offset, its highest code or -1, and the entries."""
        nodes = list(self.level_left)
        sizes = np.array([len(self.level_left[node]) for node in nodes])
        offsets, max_codes = np.zeros(len(self), dtype=np.intp), np.full(len(self), -1)
        offsets[nodes], max_codes[nodes] = np.cumsum(sizes) - sizes, sizes - 1
        return offsets, max_codes, np.concatenate([self.level_left[node] for node in nodes])

    def goes_right(self, nodes: Ints, values: Floats, *, any_missing: bool = True) -> Bools:
        """Return whether the split at `nodes[i]` sends `values[i]` to its right child.

        `any_missing=False` skips the search for NaN in `values`.
        """
        right = values > self.cut.take(nodes)
        if self.level_left:
            offsets, max_codes, level_left = self._level_table
            categorical = np.flatnonzero(max_codes.take(nodes) >= 0)
            splits = nodes.take(categorical)
            codes = np.fmin(values.take(categorical), max_codes.take(splits)).astype(np.intp)
            right[categorical] = ~level_left.take(offsets.take(splits) + codes)
        if any_missing:
            missing = np.flatnonzero(np.isnan(values))
            right[missing] = ~self.missing_left[nodes[missing]]
        return right

    def apply(self, matrix: Floats) -> Ints:
        """Return the leaf index of each row."""
        return self.find_leaves(matrix, np.arange(len(matrix)), np.zeros(len(matrix), np.intp))

    def find_leaves(self, matrix: Floats, rows: Ints, start_nodes: Ints) -> Ints:
        """Return the leaf that row `rows[i]` of `matrix` reaches from `start_nodes[i]`."""
        leaves, active = start_nodes.copy(), np.arange(len(rows))
        while len(active := active[~self.is_leaf[leaves[active]]]):
            nodes = leaves[active]
            right = self.goes_right(nodes, matrix[rows[active], self.feature[nodes]])
            leaves[active] = np.where(right, self.right[nodes], self.left[nodes])
        return leaves

    def iterate_splits_by_depth(self) -> Iterator[Ints]:
        """Yield the split nodes at each depth, with all left children before all right ones."""
        nodes = np.flatnonzero(self.parent < 0)
        while len(nodes := nodes[~self.is_leaf[nodes]]):
            yield nodes
            nodes = np.concatenate([self.left[nodes], self.right[nodes]])

    def prune(self, keep_split: Bools) -> tuple[Tree, Ints]:
        """Return the subtree with the splits marked in `keep_split`, and its nodes' old indices.

        The parent of a kept split must be kept too.
        """
        kept_nodes = np.append(0, np.flatnonzero(keep_split[self.parent] & (self.parent >= 0)))
        new_indices = np.full(len(self), LEAF)
        new_indices[kept_nodes] = np.arange(len(kept_nodes))
        is_split = keep_split[kept_nodes] & ~self.is_leaf[kept_nodes]
        subtree = replace(
            self,
            left=np.where(is_split, new_indices[self.left[kept_nodes]], LEAF),
            right=np.where(is_split, new_indices[self.right[kept_nodes]], LEAF),
            feature=np.where(is_split, self.feature[kept_nodes], 0),
            threshold=self.threshold[kept_nodes],
            missing_left=self.missing_left[kept_nodes],
            value=self.value[kept_nodes],
            gain=np.where(is_split, self.gain[kept_nodes], 0.0),
            level_left={
                int(new_indices[node]): left
                for node, left in self.level_left.items()
                if keep_split[node]
            },
        )
        return subtree, kept_nodes


def join_trees(trees: Sequence[Tree]) -> Tree:
    """Concatenate trees of one model into a `Tree` with several roots, to traverse in one pass."""
    sizes = [len(tree) for tree in trees]
    starts = np.cumsum([0, *sizes[:-1]])
    field_names = ("left", "right", "feature", "threshold", "missing_left", "value", "gain")
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(tree, name) for tree in trees]) for name in field_names
    }
    shift = np.where(arrays["left"] == LEAF, 0, np.repeat(starts, sizes))
    arrays["left"], arrays["right"] = arrays["left"] + shift, arrays["right"] + shift
    level_left = {
        int(start) + node: left
        for start, tree in zip(starts, trees, strict=True)
        for node, left in tree.level_left.items()
    }
    return replace(trees[0], level_left=level_left, **arrays)


def sum_leaf_values(trees: Sequence[Tree], matrix: Floats) -> Floats:
    """Return the sum of the predictions of `trees`, of shape (n_rows, n_outputs)."""
    joined, n_rows = join_trees(trees), len(matrix)
    roots = np.cumsum([0, *map(len, trees[:-1])])
    leaves = joined.find_leaves(
        matrix, np.tile(np.arange(n_rows), len(trees)), np.repeat(roots, n_rows)
    )
    return joined.value[leaves].reshape(len(trees), n_rows, -1).sum(axis=0)
