"""Rule fragments reproduce each node's rule, in a size that does not depend on its depth."""

import pytest
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import make_mixed_table
from treewidgets.viewmodels.pruning import build_pruned_subtrees
from treewidgets.viewmodels.rules import get_node_rules
from treewidgets.widgets.tree_payload import serialize_tree


@pytest.mark.parametrize("features", [["smooth"], ["region", "smooth"], slice(None)])
def test_fragments_on_path_concatenate_to_rule(features):
    X, y = make_mixed_table(0, levels="text")
    model = DecisionTreeRegressor(random_state=0)
    result = tw.pruning_path(X.loc[:, features], y, model=model, cv=2)
    subtrees = build_pruned_subtrees(result)
    updates = serialize_tree(subtrees)["ruleFragments"]
    fragments = {-1: {}}
    for node, parent in enumerate(subtrees.tree.parent):
        fragments[node] = fragments[parent] | updates[node]
        rule = "".join(text for _, text in sorted(fragments[node].items()))
        assert rule == get_node_rules(subtrees).format_rule(node)
    assert max(map(len, updates)) <= 2
