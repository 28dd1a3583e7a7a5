"""The text of the splits in the diagrams of boosted trees, without repetition.

A node's rule has one fragment for each ancestor: conditions on the same feature are not merged.
"""

from typing import NamedTuple

import numpy as np

from treewidgets.models.column_mapping import ColumnMapping
from treewidgets.models.tree import LEAF, Tree
from treewidgets.validation.types import Ints
from treewidgets.viewmodels.rules import format_rule_fragment
from treewidgets.viewmodels.split_text import format_split

ROOT_RULE = "All rows"


class SplitText(NamedTuple):
    """The labels of a split, and the rules of its children."""

    feature_name: str
    left_condition: str
    # The last fragment of each child's rule.
    left_fragment: str
    right_fragment: str
    # The first fragment of both children's rules, if it differs from the split node's.
    first_fragment: str | None


def format_distinct_splits(mapping: ColumnMapping, tree: Tree) -> tuple[Ints, list[SplitText]]:
    """Return each node's index in a list of distinct splits (`LEAF` for a leaf), and that list.

    `tree` is a result of `join_trees`, translated by `mapping`. Many trees repeat the same split,
    so each is formatted once.
    """
    index_by_text: dict[SplitText, int] = {}
    conditions_by_split: dict[object, tuple[str, str]] = {}
    split_indices = np.full(len(tree), LEAF)
    # The conditions that lead to each node. A parent precedes its children, and a root has none.
    paths: list[tuple[str, ...]] = [()] * len(tree)
    nodes = np.flatnonzero(~tree.is_leaf)
    arrays = (tree.feature, tree.threshold, tree.missing_left, tree.left, tree.right)
    for node, feature, threshold, missing_left, left_child, right_child in zip(
        nodes.tolist(), *(array[nodes].tolist() for array in arrays), strict=True
    ):
        left_levels, path = tree.level_left.get(node), paths[node]
        levels_key = None if left_levels is None else left_levels.tobytes()
        split = (feature, threshold, missing_left, levels_key)
        if split not in conditions_by_split:
            conditions_by_split[split] = format_split(mapping.columns, tree, node)
        left, right = conditions_by_split[split]
        paths[left_child], paths[right_child] = (*path, left), (*path, right)

        depth = len(path)
        text = SplitText(
            mapping.columns[feature].name,
            left,
            format_rule_fragment(left, depth, depth + 1),
            format_rule_fragment(right, depth, depth + 1),
            _revise_first_fragment(path),
        )
        split_indices[node] = index_by_text.setdefault(text, len(index_by_text))
    return split_indices, list(index_by_text)


def _revise_first_fragment(conditions: tuple[str, ...]) -> str | None:
    """Return the first fragment of a rule if appending a condition changes it, or else None."""
    if len(conditions) != 1:
        return None
    # A single condition may need parentheses once it is part of a conjunction.
    fragment = format_rule_fragment(conditions[0], 0, 2)
    return None if fragment == conditions[0] else fragment
