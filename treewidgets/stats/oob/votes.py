"""For selected rows, how often each tree of a forest sampled them, and what it predicts for them.

A vote is one tree's prediction for one row. It counts towards the row's out-of-bag prediction only
if the row is not in the tree's bootstrap sample.
"""

from dataclasses import dataclass

import numpy as np

from treewidgets.models.fitting import Fit
from treewidgets.progress import show_progress
from treewidgets.stats.oob.bags import count_sampling_units, get_forest, iterate_bag_counts
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Floats, Ints

# The last bin of `bag_count_histograms` holds this count and all higher ones.
_MAX_HISTOGRAM_COUNT = 4


@dataclass(frozen=True, eq=False)
class RowVotes:
    """The votes on selected rows. Matrices have shape (n_selected_rows, n_trees) unless noted."""

    # The index in X of each selected row.
    row_indices: Ints
    # How many times the row occurs in the tree's bootstrap sample.
    bag_counts: Ints
    # The tree's prediction or, for classification, its probability of the row's true class.
    votes: Floats
    # For each tree, the fraction of all the rows of X with a bag count of 0, 1, 2 and so on.
    bag_count_histograms: Floats
    # Classification only: the class that the tree predicts.
    tree_classes: Ints | None = None
    # Classification only: the out-of-bag class after this tree, or -1 before the first vote.
    oob_classes: Ints | None = None


def compute_row_votes(fit: Fit, row_indices: Ints) -> RowVotes:
    """Return the votes of every tree of the forest on the training rows at `row_indices`."""
    forest, target, n_rows = get_forest(fit), fit.data.target, len(fit.data)
    counts_by_tree: list[Ints] = []
    histograms = []
    with show_progress("Reading the bags", forest.n_trees, lambda: len(counts_by_tree)):
        for counts in iterate_bag_counts(fit):
            counts_by_tree.append(counts[row_indices])
            capped_counts = np.minimum(counts, _MAX_HISTOGRAM_COUNT)
            histograms.append(np.bincount(capped_counts, minlength=_MAX_HISTOGRAM_COUNT + 1))
    bag_counts, fractions = np.column_stack(counts_by_tree), np.array(histograms) / n_rows

    matrix = fit.matrix[row_indices]
    # Of shape (n_selected_rows, n_trees, n_outputs).
    votes = np.stack(
        [forest.predict_tree(index, matrix) for index in range(forest.n_trees)], axis=1
    )
    if target.classes is None:
        return RowVotes(row_indices, bag_counts, votes[..., 0], fractions)
    is_oob = bag_counts == 0
    n_oob_votes = np.cumsum(is_oob, axis=1)
    oob_means = np.cumsum(votes * is_oob[..., None], axis=1) / np.maximum(n_oob_votes, 1)[..., None]
    return RowVotes(
        row_indices,
        bag_counts,
        votes=votes[np.arange(len(row_indices)), :, target.values[row_indices]],
        bag_count_histograms=fractions,
        tree_classes=target.to_predictions(votes),
        oob_classes=np.where(n_oob_votes, target.to_predictions(oob_means), -1),
    )


def compute_expected_oob_fraction(data: Dataset) -> float:
    """Return the probability that an ordinary bootstrap of the rows or groups omits a row."""
    n_units = count_sampling_units(data)
    return (1 - 1 / n_units) ** n_units
