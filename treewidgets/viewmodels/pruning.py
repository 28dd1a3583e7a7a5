"""What the tabs of `PruningPath` show, independent of the renderer."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from treewidgets.models.adapters import DecisionTreeAdapter
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.pruning.weakest_links import WeakestLinks, find_weakest_links
from treewidgets.stats.scoring import LOG_LOSS, MISCLASSIFICATION, SQUARED_ERROR
from treewidgets.stats.subtrees import SubtreeSequence, build_subtree_sequence
from treewidgets.validation.labels import capitalize_first
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.number_format import format_number
from treewidgets.viewmodels.scoring import (
    MAX_DRAWN_LOG_LOSS_RATIO,
    UNINFORMATIVE_LOSS_NOTICE,
    get_short_loss_name,
)

# The "links" view lists this many links of a subtree.
MAX_LINKS = 6
_MIN_SIGNIFICANT_DIGITS = 3
_MAX_SIGNIFICANT_DIGITS = 12


def build_pruned_subtrees(result: PruningResult) -> SubtreeSequence:
    """Return the subtrees to draw, whose steps are the indices of `result.table`."""
    is_on_path = result.first_row < len(result.table)
    return build_subtree_sequence(result.fit, np.where(is_on_path, result.first_row, np.inf))


def list_weakest_links(
    result: PruningResult, subtrees: SubtreeSequence, steps: Ints
) -> WeakestLinks:
    """Return the weakest links at the increasing `steps`, with node indices of `subtrees`.

    A node that was truncated from `subtrees` is replaced by its nearest retained ancestor.
    """
    links = find_weakest_links(result, steps, MAX_LINKS)
    tree = subtrees.fit.get_single_tree()
    retained = np.full(len(tree), -1)
    retained[subtrees.model_nodes] = np.arange(len(subtrees.model_nodes))
    for nodes in tree.iterate_splits_by_depth():
        for children in (tree.left[nodes], tree.right[nodes]):
            is_truncated = retained[children] < 0
            retained[children] = np.where(is_truncated, retained[nodes], retained[children])
    return replace(links, nodes=np.where(links.nodes < 0, -1, retained[links.nodes]))


def get_cost_name(result: PruningResult) -> str:
    """Return the name of the cost that `alpha` trades against the number of leaves."""
    if result.prune_by == "error":
        return "misclassification rate"
    return result.fit.model.get_adapter(DecisionTreeAdapter).impurity_name


def get_error_name(result: PruningResult) -> str:
    """Return "error" for the default loss, and otherwise the name of the loss."""
    is_default = result.scoring in (SQUARED_ERROR.key, MISCLASSIFICATION.key)
    return "error" if is_default else get_short_loss_name(result.scoring)


def format_error_label(result: PruningResult) -> str:
    """Return the label of an axis of `rel_error` and `cv_error`."""
    return f"{capitalize_first(get_error_name(result))}, as a share of the root's"


def get_error_ceiling(result: PruningResult) -> float:
    """Return the relative error above which the curves are clipped, which may be infinite."""
    if result.scoring != LOG_LOSS.key:
        return np.inf
    return MAX_DRAWN_LOG_LOSS_RATIO * max(1.0, result.table["cv_error"].iloc[0])


def describe_scoring(result: PruningResult, n_folds: int) -> str:
    """Return the sentences that say how the subtrees were cross-validated and chosen."""
    data = result.fit.weighted_data
    weighted = "" if data.sample_weight is None else "weighted "
    sentences = [
        f"Scored by {weighted}{get_short_loss_name(result.scoring)} in {n_folds:,} "
        f"fold{'s' * (n_folds > 1)}"
        + ("." if data.groups is None else " of whole groups, with clustered standard errors.")
    ]
    if result.table["cv_error"].max() > get_error_ceiling(result):
        sentences.append(
            "Large trees run off the chart, because a pure leaf gives the other classes "
            "probability 0, which costs 36 for each such row."
        )
    if result.prune_by == "error":
        sentences.append("Pruned by misclassification.")
        if len(result.table) == 1 < len(result.first_row):
            sentences.append(
                "No split reduces it, so only the root is left. "
                'Try prune_by="impurity" with scoring="neg_log_loss".'
            )
    elif data.target.classes is not None:
        sentences.append("Pruned by impurity.")
    return " ".join(sentences)


def describe_uninformative_loss(results: Mapping[str, PruningResult], key: str) -> str:
    """Return a sentence if `key` is misclassification and selects the root, but log loss does not.

    Otherwise return "". `results` has log loss whenever it has misclassification.
    """
    if key != MISCLASSIFICATION.key:
        return ""
    if results[key].one_se["n_leaves"] > 1 or results[LOG_LOSS.key].best["n_leaves"] == 1:
        return ""
    return UNINFORMATIVE_LOSS_NOTICE


def format_alpha_intervals(result: PruningResult, steps: Ints) -> list[str]:
    """Return, for the subtree at each of `steps`, the `alpha` and `cp` for which it is optimal."""
    alphas, cps = result.table["alpha"].to_numpy(), result.table["cp"].to_numpy()
    return [
        f"alpha {_format_interval(alphas, step)}, cp {_format_interval(cps, step)}"
        for step in steps
    ]


def _format_interval(breakpoints: Floats, step: int) -> str:
    """Return the interval from `breakpoints[step]` up, with the digits that tell its ends apart."""
    if step == 0:
        return f"{format_number(breakpoints[0], _MIN_SIGNIFICANT_DIGITS)} or more"
    for n_digits in range(_MIN_SIGNIFICANT_DIGITS, _MAX_SIGNIFICANT_DIGITS + 1):
        low = format_number(breakpoints[step], n_digits)
        high = format_number(breakpoints[step - 1], n_digits)
        if low != high:
            break
    return f"{low} to {high}"
