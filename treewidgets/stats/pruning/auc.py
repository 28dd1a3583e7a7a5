"""The area under the ROC curve (AUC) of every subtree on a path, in near-linear time."""

import numpy as np

from treewidgets.stats.pruning.routing import (
    PathRouting,
    accumulate_by_step,
    accumulate_within_runs,
)
from treewidgets.validation.types import Floats


def compute_auc_losses(routing: PathRouting) -> Floats:
    """Return one minus each subtree's AUC, or NaN if either class has no weight.

    The AUC is 1/2 plus half of the concordance: the sum of `p[a] * n[b] * sign(s[a] - s[b])` over
    pairs of leaves with the score `s`, and the shares `p` and `n` of the positive and negative
    class. A leaf adds its shares in one event, and subtracts them in another when it is split, so
    each event changes the concordance by its pairs with all earlier events.
    """
    is_positive, weights = routing.data.target.values == 1, routing.data.weights
    positive, negative = (
        routing.sum_by_node(weights * rows) for rows in (is_positive, ~is_positive)
    )
    if not positive[0] or not negative[0]:
        return np.full(routing.n_steps, np.nan)
    nodes = np.flatnonzero((routing.entry_steps < routing.split_steps) & (positive + negative > 0))
    steps = np.append(routing.entry_steps[nodes], routing.split_steps[nodes])
    order = np.argsort(steps)
    signs, steps = np.repeat([1, -1], len(nodes))[order], steps[order]
    nodes = np.tile(nodes, 2)[order]
    _, ranks = np.unique(routing.tree.value[nodes, 1], return_inverse=True)

    changes = np.zeros(len(nodes))
    # Two different ranks are ordered by the highest bit in which they differ.
    for bit in range(int(ranks.max()).bit_length()):
        events = np.argsort(ranks >> (bit + 1), kind="stable")
        prefixes, is_higher = ranks[events] >> (bit + 1), (ranks[events] >> bit) % 2 == 1
        p, n = (signs[events] * totals[nodes[events]] for totals in (positive, negative))
        for sign, is_own in ((1, is_higher), (-1, ~is_higher)):
            other_p, other_n = (accumulate_within_runs(prefixes, x * ~is_own) for x in (p, n))
            changes[events] += sign * is_own * (p * other_n - n * other_p)
    concordance = accumulate_by_step(steps, changes, routing.n_steps) / (positive[0] * negative[0])
    return np.clip((1 - concordance) / 2, 0, 1)
