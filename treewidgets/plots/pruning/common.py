"""What several pruning figures share: the pruned tree's panel, the leaves axis and the markers."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from treewidgets.plots import style
from treewidgets.plots.tree import plot_tree
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.viewmodels.node_labels import format_leaf_count
from treewidgets.viewmodels.pruning import format_alpha_intervals

# The marker style of each selection rule, by legend label.
CHOICE_MARKERS: dict[str, dict[str, Any]] = {
    "1-SE choice": {"marker": "D", "ms": 4.5},
    "Minimum": {"marker": "v", "ms": 8, "mfc": "none", "mew": 1.4},
}
_MAX_LINEAR_SCALE_LEAVES = 12


def plot_pruned_tree(result: PruningResult, subtrees: SubtreeSequence, step: int, ax: Axes) -> None:
    """Plot the subtree at `step`, titled with its size and its intervals of alpha and cp."""
    (intervals,) = format_alpha_intervals(result, np.array([step]))
    plot_tree(subtrees, step, show_later_splits=True, resize_figure=True, ax=ax)
    style.set_panel_title(ax, f"{format_leaf_count(result.table['n_leaves'][step])}: {intervals}")


def configure_leaves_axis(ax: Axes, result: PruningResult) -> None:
    """Make the x-axis the number of leaves, on a log scale if there are many."""
    max_leaves = result.table["n_leaves"].iloc[-1]
    if max_leaves > _MAX_LINEAR_SCALE_LEAVES:
        ax.set(xscale="log", xlabel="Leaves (log scale)", xlim=(0.85, 1.05 * max_leaves))
    else:
        ax.set(xlabel="Leaves", xlim=(0.6, max_leaves + 0.4))
        style.set_integer_ticks(ax.xaxis, 10)
