"""The tree of the next round, in the form that the tree diagram takes."""

from dataclasses import replace

import numpy as np

from treewidgets.stats.boosting.path import BoostingResult, get_booster
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.validation.target import Target


def build_next_tree(result: BoostingResult, round_index: int, output: int) -> SubtreeSequence:
    """Return the unshrunk tree that follows `round_index`, as a sequence of one subtree."""
    fit, booster = result.fit, get_booster(result.fit)
    tree = booster.get_tree(round_index, output)
    tree = replace(tree, value=tree.value / (booster.learning_rate or 1))
    # The diagram takes its colours and number format from the target, here the leaf values.
    leaf_target = Target("leaf", tree.value[tree.apply(fit.matrix), 0])
    leaf_fit = replace(fit, data=replace(fit.data, target=leaf_target))
    # Every split is present from step 0.
    step = np.where(tree.is_leaf, np.inf, 0)
    return SubtreeSequence(
        leaf_fit, tree, step, np.arange(len(tree)), np.ones(len(fit.data), np.intp)
    )
