"""Serialization of a boosting model's trees: their contributions to each row, and their diagrams.

The results are `EncodedScores` and `Diagrams` in `js/src/widgets/boosting/payload.d.ts`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treewidgets.models.column_mapping import ColumnMapping
from treewidgets.models.tree import Tree, join_trees
from treewidgets.progress import show_progress
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.boosting.splits import ROOT_RULE, format_distinct_splits

# Larger values have float32 rounding errors that could be visible in a sum of trees.
_MAX_FLOAT32_MAGNITUDE = 1e5


class AppliedTree(NamedTuple):
    """A tree, with the leaf that each row reaches."""

    tree: Tree
    # The nodes of the leaves that at least one row reaches.
    reached_leaves: Ints
    # For each row, an index into `reached_leaves`.
    leaf_indices: Ints


def apply_trees(trees: Sequence[Tree], matrix: Floats) -> list[AppliedTree]:
    """Find the leaf of each row of `matrix` in each tree."""
    applied: list[AppliedTree] = []
    with show_progress("Following the rows", len(trees), lambda: len(applied)):
        for tree in trees:
            reached_leaves, leaf_indices = np.unique(tree.apply(matrix), return_inverse=True)
            applied.append(AppliedTree(tree, reached_leaves, leaf_indices.astype(np.int16)))
    return applied


def serialize_scores(
    checkpoints: Ints, scores: Floats, applied_trees: Sequence[AppliedTree]
) -> dict[str, object]:
    """Encode `scores`, of shape (n_checkpoints, n_rows, n_outputs), for the browser to rebuild.

    Between consecutive rounds, each row's leaf index is sent, which is smaller than its score.
    Only after skipped rounds is the sum of the trees itself sent.
    """
    leaf_values = [tree.value[reached_leaves, 0] for tree, reached_leaves, _ in applied_trees]
    sums_after_gaps = scores[1:][np.diff(checkpoints) > 1] - scores[0]
    return {
        "checkpoints": checkpoints,
        "initialScores": scores[0, 0],
        "sumsAfterGaps": _downcast_floats(sums_after_gaps.transpose(0, 2, 1)),
        "leafIndices": np.array([applied.leaf_indices for applied in applied_trees]),
        "leafValues": _downcast_floats(np.concatenate([[], *leaf_values])),
        "leafOffsets": np.cumsum([0, *map(len, leaf_values)]),
    }


def serialize_diagrams(
    mapping: ColumnMapping, applied_trees: Sequence[AppliedTree], max_splits: int
) -> dict[str, object]:
    """Encode the top `max_splits` splits of each tree, in terms of the user's columns."""
    truncated_trees, leaf_nodes, is_original_leaf = [], [], []
    for tree, reached_leaves, _ in applied_trees:
        truncated, kept_nodes, node_map = _truncate_tree(tree, max_splits)
        truncated_trees.append(truncated)
        leaf_nodes.append(node_map[reached_leaves])
        is_original_leaf.append(tree.is_leaf[kept_nodes])
    joined = mapping.translate_tree(join_trees(truncated_trees))
    split_indices, split_texts = format_distinct_splits(mapping, joined)
    values = _downcast_floats(joined.value[:, 0])
    return {
        "nodeOffsets": np.cumsum([0, *map(len, truncated_trees)]),
        "left": np.concatenate([tree.left for tree in truncated_trees]),
        "right": np.concatenate([tree.right for tree in truncated_trees]),
        "splitIndices": split_indices,
        "splitTexts": split_texts,
        "rootRule": ROOT_RULE,
        "values": np.where(np.concatenate(is_original_leaf), values, np.nan),
        "leafNodes": np.concatenate(leaf_nodes),
        "nLeaves": np.array([applied.tree.is_leaf.sum() for applied in applied_trees]),
    }


def _downcast_floats(values: Floats) -> Floats:
    """Return `values` as float32 if they are small enough, to halve their size."""
    is_small = np.abs(values).max(initial=0) < _MAX_FLOAT32_MAGNITUDE
    return values.astype(np.float32) if is_small else values


def _truncate_tree(tree: Tree, max_splits: int) -> tuple[Tree, Ints, Ints]:
    """Keep the first `max_splits` splits in breadth-first order.

    Return the truncated tree, the original index of each of its nodes, and a map from each
    original node to its new index or, if it was removed, to that of its nearest kept ancestor.
    """
    if len(tree) // 2 <= max_splits:
        return tree, np.arange(len(tree)), np.arange(len(tree))
    splits_by_depth = list(tree.iterate_splits_by_depth())
    is_kept_split = np.zeros(len(tree), dtype=bool)
    is_kept_split[np.concatenate(splits_by_depth)[:max_splits]] = True
    truncated, kept_nodes = tree.prune(is_kept_split)
    node_map = np.zeros(len(tree), dtype=np.intp)
    node_map[kept_nodes] = np.arange(len(kept_nodes))
    for splits in splits_by_depth:
        removed = splits[~is_kept_split[splits]]
        node_map[tree.left[removed]] = node_map[tree.right[removed]] = node_map[removed]
    return truncated, kept_nodes, node_map
