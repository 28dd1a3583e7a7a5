"""The decision rule that leads to each node of a tree, and the test at each split."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.viewmodels.constraints import FeatureConstraint, format_split_test


@dataclass(frozen=True, eq=False)
class NodeRules:
    """Lists with one entry for each node."""

    # The constraint on each feature that an ancestor splits on, by column index.
    constraints: list[dict[int, FeatureConstraint]]
    # The condition for going left, or "" at a leaf.
    split_tests: list[str]

    def format_rule(self, node: int) -> str:
        """Return the conjunction of the conditions that lead to `node`."""
        constraints = self.constraints[node].values()
        fragments = (
            format_rule_fragment(str(constraint), index, len(constraints))
            for index, constraint in enumerate(constraints)
        )
        return "".join(fragments) or "all rows"


def format_rule_fragment(condition: str, index: int, n_conditions: int) -> str:
    """Return `condition` as it reads at `index` in a conjunction of `n_conditions`."""
    if n_conditions > 1 and condition.endswith(" or missing"):
        condition = f"({condition})"
    return f" and {condition}" if index else condition


_rules_cache: WeakKeyDictionary[SubtreeSequence, NodeRules] = WeakKeyDictionary()


def get_node_rules(subtrees: SubtreeSequence) -> NodeRules:
    """Return the rules of `subtrees`, which are computed once and kept for as long as it lives."""
    if subtrees not in _rules_cache:
        _rules_cache[subtrees] = _compute_node_rules(subtrees)
    return _rules_cache[subtrees]


def format_node_test(subtrees: SubtreeSequence, node: int, max_length: float) -> str:
    """Return the test of the split `node`, with any set of levels abbreviated to `max_length`."""
    tree, constraints = subtrees.tree, get_node_rules(subtrees).constraints
    left, right = (
        constraints[children[node]][int(tree.feature[node])] for children in (tree.left, tree.right)
    )
    return format_split_test(left, right, max_length)


def _compute_node_rules(subtrees: SubtreeSequence) -> NodeRules:
    tree, columns = subtrees.tree, subtrees.column_mapping.columns
    constraints: list[dict[int, FeatureConstraint]] = [{}] * len(tree)
    split_tests = [""] * len(tree)
    # A parent precedes its children, so one pass in node order suffices.
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        feature, inherited = int(tree.feature[node]), constraints[node]
        constraint = inherited.get(feature) or FeatureConstraint.from_column(columns[feature])
        left, right = constraint.split_at_node(tree, node)
        constraints[tree.left[node]] = inherited | {feature: left}
        constraints[tree.right[node]] = inherited | {feature: right}
        split_tests[node] = format_split_test(left, right)
    return NodeRules(constraints, split_tests)
