"""How the "error" view presents a loss: the limit of its axis, and when another is advised."""

import numpy as np

from treewidgets.stats.scoring import LOG_LOSS, MISCLASSIFICATION
from treewidgets.stats.standard_errors import compute_standard_error
from treewidgets.viewmodels.partition.grown_tree import GrownTree
from treewidgets.viewmodels.scoring import MAX_DRAWN_LOG_LOSS_RATIO, UNINFORMATIVE_LOSS_NOTICE


def get_max_drawn_error(tree: GrownTree) -> float:
    """Return the error above which the curves are clipped. Only log loss is ever clipped."""
    errors = np.stack([tree.train_errors, tree.validation_errors])
    ceiling = MAX_DRAWN_LOG_LOSS_RATIO * errors[:, 0].max() if tree.scoring is LOG_LOSS else np.inf
    return float(min(np.nanmax(errors, initial=0), ceiling))


def describe_uninformative_loss(tree: GrownTree) -> str:
    """Return a notice if log loss prefers a subtree to the root and misclassification does not.

    A subtree is preferred if it beats the root by more than the root's standard error.
    """
    if tree.scoring is not MISCLASSIFICATION:
        return ""
    data, errors = tree.weighted_validation, tree.validation_errors
    root_predictions = tree.subtrees.model_tree.value[np.zeros(len(data), dtype=np.intp)]
    influence = tree.scoring.compute_influence(data.target.values, root_predictions, data.weights)
    if errors.min() < errors[0] - compute_standard_error(influence, data.groups):
        return ""
    return (
        UNINFORMATIVE_LOSS_NOTICE if tree.with_scoring(LOG_LOSS).validation_errors.argmin() else ""
    )
