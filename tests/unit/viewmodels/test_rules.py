"""The rules that lead from the root of a tree to its nodes."""

import numpy as np
import xgboost

from support.fits import fit_on_table, get_first_trees
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.viewmodels.rules import get_node_rules


def test_xgboost_rules_use_strict_upper_bounds():
    x, y = np.repeat([1.0, 2, 3], 9), np.repeat([0.0, 10, 30], 9)
    fit = fit_on_table(x, y, xgboost.XGBRegressor(n_estimators=1, max_depth=2))
    tree = get_first_trees(fit)[0]
    step = np.where(tree.is_leaf, np.inf, 0)
    trees = SubtreeSequence(fit, tree, step, np.arange(len(tree)), np.ones(len(x)))
    assert get_node_rules(trees).split_tests[0] == "x0 < 3"
    assert [get_node_rules(trees).format_rule(node) for node in trees.row_nodes[::9]] == [
        "x0 < 2",
        "2 ≤ x0 < 3",
        "x0 ≥ 3",
    ]
