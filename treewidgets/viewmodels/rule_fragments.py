"""Every node's rule as a difference from its parent's, so that a payload does not grow with depth.

A rule is the concatenation of its fragments, one for each feature that an ancestor splits on.
"""

from collections.abc import Sequence

from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.viewmodels.rules import format_rule_fragment, get_node_rules


def compute_fragment_updates(
    subtrees: SubtreeSequence, conditions: Sequence[str]
) -> list[dict[int, str]]:
    """Return, for each node, the fragments that differ from its parent's, by index in the rule.

    `conditions` has each node's merged condition on the feature that its parent splits on.
    Applying the updates from the root down to a node gives `NodeRules.format_rule` of that node.
    """
    tree, rules = subtrees.tree, get_node_rules(subtrees)
    updates = [{0: rules.format_rule(0)}]
    for node, parent in enumerate(tree.parent[1:].tolist(), start=1):
        features = list(rules.constraints[node])
        index = features.index(int(tree.feature[parent]))
        update = {index: format_rule_fragment(conditions[node], index, len(features))}
        if len(features) == 2 and len(rules.constraints[parent]) == 1:
            # The first condition is no longer alone, so it may need parentheses.
            update[0] = format_rule_fragment(conditions[parent], 0, len(features))
        updates.append(update)
    return updates
