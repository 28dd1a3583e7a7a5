"""The growth of a fitted decision tree, replayed in best-first order."""

import heapq
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from treewidgets.models.adapters import DecisionTreeAdapter
from treewidgets.models.fitting import Fit
from treewidgets.models.pipelines import replace_final_step
from treewidgets.models.tree import Tree
from treewidgets.stats.growth.node_statistics import (
    compute_errors_by_step,
    compute_node_means,
    compute_standard_errors,
    count_node_groups,
)
from treewidgets.stats.resampling import ValidationSplit
from treewidgets.stats.scoring import Scoring, check_scoring
from treewidgets.stats.subtrees import MAX_SPLITS, SubtreeSequence, build_subtree_sequence
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Estimator, Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class TreeGrowth:
    """A tree whose splits are made best first, as with scikit-learn's `max_leaf_nodes`.

    The subtree at step `k` of `subtrees` has `k` splits.
    """

    subtrees: SubtreeSequence
    validation: Dataset | None
    # The deepest node that each validation row reaches. It is empty without validation rows.
    validation_nodes: Ints
    # The position of each validation row in the table that the user passed.
    validation_indices: Ints
    # The value of `scoring=` for the errors. None selects the default loss.
    scoring_key: str | None = field(default=None, kw_only=True)

    @property
    def scoring(self) -> Scoring:
        """The loss that the errors measure."""
        return check_scoring(self.scoring_key, self.subtrees.target)

    @property
    def model(self) -> Estimator:
        """The whole fitted tree."""
        return self.subtrees.fit.model.estimator

    @cached_property
    def split_order(self) -> Ints:
        """The internal nodes of `subtrees`, in the order in which they are split."""
        n_splits = np.count_nonzero(~self.subtrees.model_tree.is_leaf)
        return np.argsort(self.subtrees.step)[:n_splits]

    @property
    def max_step(self) -> int:
        """The number of splits of the largest subtree."""
        return len(self.split_order)

    @cached_property
    def weighted_training(self) -> Dataset:
        """The training rows, with weights that include the model's class weights."""
        return self.subtrees.fit.weighted_data

    @cached_property
    def weighted_validation(self) -> Dataset:
        """The validation rows, with weights that include the model's class weights."""
        assert self.validation is not None
        return self.subtrees.fit.replace_data(self.validation).weighted_data

    @cached_property
    def train_errors(self) -> Floats:
        """The loss on the training rows at each step."""
        return compute_errors_by_step(
            self.subtrees,
            self.split_order,
            self.weighted_training,
            self.subtrees.row_nodes,
            self.scoring,
        )

    @cached_property
    def validation_errors(self) -> Floats:
        """The loss on the validation rows at each step, or NaN if there are none."""
        if self.validation is None:
            return np.full(self.max_step + 1, np.nan)
        return compute_errors_by_step(
            self.subtrees,
            self.split_order,
            self.weighted_validation,
            self.validation_nodes,
            self.scoring,
        )

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """Each node's training mean, and its validation rows' count, mean and standard error."""
        subtrees, data, row_nodes = self.subtrees, self.weighted_validation, self.validation_nodes
        table = pd.DataFrame(
            {
                "train_mean": compute_node_means(
                    subtrees, self.weighted_training, subtrees.row_nodes
                ),
                "validation_rows": subtrees.sum_by_node(row_nodes, data.weights > 0).astype(
                    np.intp
                ),
                "validation_mean": compute_node_means(subtrees, data, row_nodes),
                "validation_se": compute_standard_errors(subtrees, data, row_nodes),
            }
        )
        if data.groups is not None:
            table["validation_groups"] = count_node_groups(subtrees, data, row_nodes)
        return table

    def apply(self, n_splits: int) -> Ints:
        """Return the leaf of each training row after `n_splits` splits.

        Parameters
        ----------
        n_splits : int
            The number of splits.

        Returns
        -------
        ndarray of shape (n_samples,)
            Node indices of `model`.
        """
        return self._find_leaves(n_splits, self.subtrees.row_nodes)

    def apply_validation(self, n_splits: int) -> pd.Series:
        """Return the leaf of each validation row after `n_splits` splits.

        Parameters
        ----------
        n_splits : int
            The number of splits.

        Returns
        -------
        Series
            Node indices of `model`, indexed by each row's position in `X`, or in `X_new` if the
            rows were passed as `validation=(X_new, y_new)`. It is empty without validation rows.
        """
        leaves = self._find_leaves(n_splits, self.validation_nodes)
        return pd.Series(leaves, pd.Index(self.validation_indices, name="row"), name="leaf")

    def tree(self, n_splits: int) -> Estimator:
        """Return the tree after `n_splits` splits.

        Parameters
        ----------
        n_splits : int
            The number of splits.

        Returns
        -------
        estimator
            A fitted scikit-learn model of the same columns as `model`.
        """
        subtrees, model = self.subtrees, self.subtrees.fit.model
        adapter = model.get_adapter(DecisionTreeAdapter)
        keep_split = np.zeros(len(adapter.node_weights), dtype=bool)
        keep_split[subtrees.model_nodes[subtrees.get_split_mask(n_splits)]] = True
        return replace_final_step(model.estimator, adapter.prune(keep_split))

    def _find_leaves(self, n_splits: int, row_nodes: Ints) -> Ints:
        return self.subtrees.model_nodes[self.subtrees.map_nodes_to_leaves(n_splits)[row_nodes]]


def replay_growth(
    fit: Fit, split: ValidationSplit | None = None, row_counts: Ints | None = None
) -> TreeGrowth:
    """Order the splits of a fitted tree. `row_counts` are the rows' bootstrap counts, if any."""
    subtrees = build_subtree_sequence(fit, _compute_split_steps(fit.get_single_tree()), row_counts)
    if split is None or (validation := split.validation) is None:
        return TreeGrowth(subtrees, None, np.arange(0), np.arange(0))
    validation_nodes = subtrees.model_tree.apply(fit.replace_data(validation).matrix)
    indices = split.validation_rows if len(split.validation_rows) else np.arange(len(validation))
    return TreeGrowth(subtrees, validation, validation_nodes, indices)


def _compute_split_steps(tree: Tree) -> Floats:
    """Return the step, from 1, at which each node is split if the greatest gain always goes next.

    Nodes that are not split within `MAX_SPLITS` steps get `MAX_SPLITS + 1`.
    """
    split_steps = np.full(len(tree), MAX_SPLITS + 1.0)
    # A min-heap of (negated gain, node), for the leaves of the current subtree that can be split.
    frontier = [] if tree.is_leaf[0] else [(0.0, 0)]
    for step in range(1, MAX_SPLITS + 1):
        if not frontier:
            break
        _, node = heapq.heappop(frontier)
        split_steps[node] = step
        for child in (tree.left[node], tree.right[node]):
            if not tree.is_leaf[child]:
                heapq.heappush(frontier, (-tree.gain[child], child))
    return split_steps
