"""The titles, captions and notes of `PartitionViewer`."""

import numpy as np

from treewidgets.stats.growth.replay import TreeGrowth
from treewidgets.stats.scoring import MISCLASSIFICATION
from treewidgets.stats.subtrees import MAX_SPLITS
from treewidgets.viewmodels.node_labels import format_leaf_count
from treewidgets.viewmodels.partition.partition import Partition

SLICE_TITLE = "A slice, with the other columns held fixed"


def get_error_name(growth: TreeGrowth) -> str:
    return "share misclassified" if growth.scoring is MISCLASSIFICATION else growth.scoring.name


def format_tree_title(growth: TreeGrowth, step: int) -> str:
    """Return the size and the training error of the subtree at `step`."""
    error = growth.train_errors[step]
    error_text = f"{error:,.0f}" if error >= 100 else f"{error:.3g}"
    size_text = format_leaf_count(step + 1)
    return f"{size_text}: {get_error_name(growth)} {error_text} on the training rows"


def format_row_counts(growth: TreeGrowth) -> str:
    """Return a sentence with the numbers of training and validation rows."""
    assert growth.validation is not None
    groups = growth.validation.groups
    group_text = "" if groups is None else f" in {len(np.unique(groups)):,} groups"
    return (
        f"This tree has {len(growth.subtrees.fit.data):,} training rows, "
        f"and is judged on {len(growth.validation):,} held-out rows{group_text}."
    )


def format_footnote(partition: Partition, model_description: str, n_features: int) -> str:
    """Return the note under the widget. `n_features` counts the features that can be selected."""
    subtrees, sentences = partition.grown_tree.subtrees, [model_description]
    if len(subtrees.column_mapping.columns) < n_features:
        axis_names = " and ".join(column.name for column in partition.plane.columns)
        sentences.append(f"It sees only {axis_names}.")
    if getattr(subtrees.fit.model.final_estimator, "class_weight", None) is not None:
        sentences.append("Errors and shares include its class weights.")
    if subtrees.fit.data.sample_weight is not None:
        sentences.append("Errors and means are weighted.")
    if subtrees.fit.data.groups is not None:
        sentences.append("Samples keep groups whole, and standard errors are clustered.")
    if np.count_nonzero(np.isfinite(subtrees.step)) > MAX_SPLITS:
        sentences.append(f"The slider stops at its first {MAX_SPLITS:,} splits.")
    return " ".join([*sentences, partition.plane.caption]).strip()
