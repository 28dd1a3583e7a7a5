"""The leaf that each row reaches in every subtree of a path, without a rows-by-subtrees matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treewidgets.models.tree import Tree
from treewidgets.stats.scoring import MeanScoring
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Floats, Ints


class LossChanges(NamedTuple):
    """At `steps[i]`, the weighted loss of `rows[i]` changes by `changes[i]`, to `totals[i]`."""

    rows: Ints
    steps: Ints
    changes: Floats
    totals: Floats


@dataclass(frozen=True, eq=False)
class PathRouting:
    """The rows of `data` in nested subtrees of `tree`, numbered by step from the smallest.

    A node is a leaf from its entry in `entry_steps` until just before its entry in `split_steps`.
    """

    tree: Tree
    # The first step at which each node is split, or `n_steps`.
    split_steps: Ints
    n_steps: int
    data: Dataset
    # Each row's leaf in the whole of `tree`.
    leaves: Ints

    @cached_property
    def entry_steps(self) -> Ints:
        """The first step whose subtree has each node, or `n_steps`."""
        return np.append(0, self.split_steps[self.tree.parent[1:]])

    @cached_property
    def _nearest_leaves(self) -> Ints:
        """Each node, or else its nearest ancestor, that is a leaf at some step, or else -1.

        An extra last entry maps the index -1 to itself.
        """
        is_ever_leaf = self.entry_steps < self.split_steps
        nearest = np.append(np.where(is_ever_leaf, np.arange(len(self.tree)), self.tree.parent), -1)
        while not np.array_equal(nearest, jumped := nearest[nearest]):
            nearest = jumped
        return nearest

    def iterate_loss_changes(self, scoring: MeanScoring, weights: Floats) -> Iterator[LossChanges]:
        """Yield every change in a row's weighted loss along the path, in batches.

        Each row is scored once at every node that is its leaf at some step.
        """
        y, previous_leaves = self.data.target.values, self._nearest_leaves[self.tree.parent]

        def score_rows(rows: Ints, nodes: Ints) -> Floats:
            predictions = self.tree.value.take(nodes, axis=0)
            return weights[rows] * scoring.compute_row_losses(y[rows], predictions)

        rows, nodes = np.arange(len(y)), self._nearest_leaves[self.leaves]
        totals = score_rows(rows, nodes)
        while len(rows):
            steps, nodes = self.entry_steps[nodes], previous_leaves[nodes]
            has_previous = np.flatnonzero(nodes >= 0)
            previous_rows, nodes = rows[has_previous], nodes[has_previous]
            previous_totals, changes = score_rows(previous_rows, nodes), totals.copy()
            changes[has_previous] -= previous_totals
            yield LossChanges(rows, steps, changes, totals)
            rows, totals = previous_rows, previous_totals

    def sum_by_node(self, values: Floats) -> Floats:
        """Return, for each node, the sum of `values` over the rows that pass through it."""
        sums = np.bincount(self.leaves, values, len(self.tree))
        for nodes in reversed(list(self.tree.iterate_splits_by_depth())):
            sums[nodes] = sums[self.tree.left[nodes]] + sums[self.tree.right[nodes]]
        return sums


def accumulate_by_step(steps: Ints, changes: Floats | None, n_steps: int) -> Floats:
    """Return, for each step below `n_steps`, the sum (or count) of the `changes` up to it."""
    return np.cumsum(np.bincount(steps, changes, n_steps)[:n_steps])


def accumulate_within_runs(keys: Ints, values: Floats) -> Floats:
    """Return the cumulative sum of `values`, restarted at each run of equal `keys`."""
    sums = np.cumsum(values)
    starts_run = np.append(True, keys[1:] != keys[:-1])
    return sums - (sums - values)[starts_run][np.cumsum(starts_run) - 1]
