"""The text on the nodes of a tree diagram."""

import math
import textwrap
from collections.abc import Callable

import numpy as np

from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.validation.labels import truncate_text
from treewidgets.viewmodels.class_shares import format_node_shares, select_reported_class
from treewidgets.viewmodels.rules import format_node_test

# A longer word is broken across lines.
_MAX_WORD_LENGTH = 32


def format_leaf_count(n_leaves: float) -> str:
    return "1 leaf" if n_leaves == 1 else f"{n_leaves:,.0f} leaves"


def format_short_split(
    subtrees: SubtreeSequence, node: int, max_length: int = 40
) -> tuple[str, str]:
    """Return the feature name and the test of a split, each in about `max_length` characters."""
    name = subtrees.column_mapping.columns[subtrees.tree.feature[node]].name
    test = format_node_test(subtrees, node, max_length).removeprefix(f"{name} ")
    return truncate_text(name, max_length), test


def wrap_label(text: str, line_length: int) -> str:
    """Break `text` at spaces into lines of about `line_length` characters, omitting nothing."""
    longest_word = min(_MAX_WORD_LENGTH, max(map(len, text.split()), default=0))
    return textwrap.fill(text, max(line_length, longest_word), break_on_hyphens=False)


def make_node_labeler(
    subtrees: SubtreeSequence, step: int
) -> Callable[[int, bool, int], list[str]]:
    """Return `format_node(node, is_expanded, max_length)` for the subtree at `step`.

    It returns the paragraphs of a label, in which names and lists of levels have about
    `max_length` characters at most. A leaf shows its prediction, an expanded split its test, and a
    collapsed split its number of leaves. A node that belongs only to a larger subtree has no text.
    """
    tree, target = subtrees.tree, subtrees.target
    leaves = subtrees.get_leaves(step)
    n_leaves = subtrees.sum_by_node(leaves, np.ones(len(leaves)))
    # A leaf that `MAX_SPLITS` truncated stands for at least two leaves of the fitted tree.
    n_truncated = subtrees.sum_by_node(leaves, subtrees.step[leaves] <= step)
    predictions, class_names = target.to_predictions(tree.value), target.class_names
    reported_class = select_reported_class(target)
    format_number = make_prediction_formatter(subtrees)

    def format_prediction(node: int, max_length: int) -> list[str]:
        if class_names is None:
            return [format_number(predictions[node])]
        (share,) = format_node_shares(reported_class, tree.value[[node]])
        if reported_class is not None:
            share = f"{truncate_text(class_names[reported_class], max_length)}: {share}"
        return [truncate_text(class_names[predictions[node]], max_length), share]

    def format_node(node: int, is_expanded: bool, max_length: int) -> list[str]:
        if node and subtrees.step[tree.parent[node]] > step:
            return []
        if subtrees.step[node] > step:
            return [*format_prediction(node, max_length), f"n={subtrees.n_rows[node]:,}"]
        if not is_expanded:
            suffix = "+" if n_truncated[node] else ""
            return [f"{n_leaves[node] + n_truncated[node]:.0f}{suffix}", "leaves"]
        return list(format_short_split(subtrees, node, max_length))

    return format_node


def make_prediction_formatter(subtrees: SubtreeSequence) -> Callable[[float], str]:
    """Return a formatter whose precision follows the range of the target, not its magnitude."""
    low, high = subtrees.value_range
    n_decimals = max(0, 2 - math.floor(math.log10(high - low)))
    format_spec = f",.{n_decimals}f" if n_decimals <= 8 else ".3g"
    return lambda value: format(value, format_spec).replace("-", "−")
