"""Errors, means and standard errors for all subtrees at once, from sums over each node's rows.

In every function, `row_nodes` is the deepest node of `subtrees` that each row of `data` reaches.
"""

import numpy as np

from treewidgets.stats.scoring import SQUARED_ERROR, MeanScoring, Scoring
from treewidgets.stats.standard_errors import compute_mean_influence, compute_standard_error
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Floats, Ints

# A loss below this fraction of the root's is the rounding error of a perfect fit.
_MIN_RELATIVE_LOSS = 1e-13
# A standard error below this fraction of the target's standard deviation is rounding error.
_MIN_RELATIVE_STANDARD_ERROR = 1e-7


def compute_errors_by_step(
    subtrees: SubtreeSequence, split_order: Ints, data: Dataset, row_nodes: Ints, scoring: Scoring
) -> Floats:
    """Return the weighted loss on `data` at the root and after each split in `split_order`."""
    if not isinstance(scoring, MeanScoring):
        return _score_leaves_by_step(subtrees, split_order, data, row_nodes, scoring)
    tree, y = subtrees.model_tree, data.target.values
    weights = scoring.adjust_weights(y, data.weights)
    node_losses = _sum_losses_by_node(subtrees, data, row_nodes, weights, scoring)
    child_losses = node_losses[tree.left[split_order]] + node_losses[tree.right[split_order]]
    losses = np.cumsum([node_losses[0], *(child_losses - node_losses[split_order])])
    return np.where(losses > _MIN_RELATIVE_LOSS * node_losses[0], losses, 0) / weights.sum()


def _sum_losses_by_node(
    subtrees: SubtreeSequence, data: Dataset, row_nodes: Ints, weights: Floats, scoring: MeanScoring
) -> Floats:
    """Return the weighted sum of the losses of each node's rows, if that node were a leaf."""
    y, predictions = data.target.values, subtrees.model_tree.value
    if scoring is SQUARED_ERROR:
        # Centring on the root's prediction avoids cancellation if the target has a large mean.
        y, means = y - predictions[0, 0], predictions[:, 0] - predictions[0, 0]
        total, sum_y, sum_y2 = (subtrees.sum_by_node(row_nodes, weights * y**k) for k in range(3))
        return sum_y2 - 2 * means * sum_y + means**2 * total
    if data.target.classes is None:
        return np.array(
            [
                scoring.compute_row_losses(y[rows], predictions[[node]]) @ weights[rows]
                for node, rows in enumerate(subtrees.list_rows_by_node(row_nodes))
            ]
        )
    losses = np.zeros(len(predictions))
    for class_index in np.unique(y):
        class_losses = scoring.compute_row_losses(np.full(len(losses), class_index), predictions)
        losses += class_losses * subtrees.sum_by_node(row_nodes, weights * (y == class_index))
    return losses


def _score_leaves_by_step(
    subtrees: SubtreeSequence, split_order: Ints, data: Dataset, row_nodes: Ints, scoring: Scoring
) -> Floats:
    """Return a loss of classes that is not a sum over nodes, as for the AUC, at each step.

    The rows of one class in one leaf are scored as a single row with their total weight.
    """
    tree = subtrees.model_tree
    classes = np.arange(tree.value.shape[1])
    class_weights = np.column_stack(
        [subtrees.sum_by_node(row_nodes, data.weights * (data.target.values == k)) for k in classes]
    )
    is_leaf, losses = np.arange(len(tree)) == 0, np.empty(len(split_order) + 1)
    for step in range(len(losses)):
        if step:
            node = split_order[step - 1]
            is_leaf[[node, tree.left[node], tree.right[node]]] = False, True, True
        losses[step] = scoring.compute_loss(
            np.tile(classes, step + 1),
            tree.value[is_leaf].repeat(len(classes), axis=0),
            class_weights[is_leaf].ravel(),
        )
    return losses


def compute_node_means(subtrees: SubtreeSequence, data: Dataset, row_nodes: Ints) -> Floats:
    """Return each node's weighted mean, or NaN if it has no weight.

    For classes, it is the share of the second of two classes, or else of the node's predicted one.
    """
    weights = data.weights
    if data.target.classes is None:
        offset = float(data.target.values.mean())
        sums = subtrees.sum_by_node(row_nodes, weights * (data.target.values - offset))
    else:
        offset = 0.0
        sums = _sum_in_class(subtrees, data, row_nodes, weights, _get_averaged_classes(subtrees))
    with np.errstate(divide="ignore", invalid="ignore"):
        return offset + sums / subtrees.sum_by_node(row_nodes, weights)


def compute_standard_errors(subtrees: SubtreeSequence, data: Dataset, row_nodes: Ints) -> Floats:
    """Return the standard error of each of `compute_node_means`, or NaN where it would be 0.

    It is clustered by `data.groups`. Without groups, each row is its own cluster.
    """
    kept = np.flatnonzero(data.weights)
    y, weights = data.target.values[kept], data.weights[kept]
    groups = None if data.groups is None else data.groups[kept]
    node_classes = None if data.target.classes is None else _get_averaged_classes(subtrees)
    errors = np.full(len(subtrees.model_tree), np.nan)
    for node, rows in enumerate(subtrees.list_rows_by_node(row_nodes[kept])):
        if len(rows) < 2:
            continue
        # Centring on one row avoids cancellation if the target has a large mean.
        values = y[rows] - y[rows[0]] if node_classes is None else y[rows] == node_classes[node]
        influence = compute_mean_influence(values, weights[rows])
        if groups is None:
            errors[node] = compute_standard_error(influence) * np.sqrt(len(rows) / (len(rows) - 1))
        else:
            errors[node] = compute_standard_error(influence, groups[rows])
    # Identical rows give 0, which would be read as certainty.
    return np.where(errors > _MIN_RELATIVE_STANDARD_ERROR * y.std(), errors, np.nan)


def count_node_groups(subtrees: SubtreeSequence, data: Dataset, row_nodes: Ints) -> Ints:
    """Return the number of `data.groups` that have weight in each node."""
    assert data.groups is not None
    kept = np.flatnonzero(data.weights)
    groups = data.groups[kept]
    return np.array(
        [len(np.unique(groups[rows])) for rows in subtrees.list_rows_by_node(row_nodes[kept])]
    )


def _get_averaged_classes(subtrees: SubtreeSequence) -> Ints:
    proportions = subtrees.model_tree.value
    if proportions.shape[1] == 2:
        return np.ones(len(proportions), dtype=np.intp)
    return proportions.argmax(axis=1)


def _sum_in_class(
    subtrees: SubtreeSequence,
    data: Dataset,
    row_nodes: Ints,
    row_values: Floats,
    node_classes: Ints,
) -> Floats:
    """Sum `row_values` over each node's rows whose class is that node's entry in `node_classes`."""
    sums = np.zeros(len(subtrees.model_tree))
    for class_index in np.unique(node_classes):
        is_in_class = data.target.values == class_index
        class_sums = subtrees.sum_by_node(row_nodes, row_values * is_in_class)
        sums = np.where(node_classes == class_index, class_sums, sums)
    return sums
