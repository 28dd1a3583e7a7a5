"""The "error" view: the errors of every subtree, beside the pruned tree."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.pruning.common import (
    CHOICE_MARKERS,
    configure_leaves_axis,
    plot_pruned_tree,
)
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.viewmodels.node_labels import format_leaf_count
from treewidgets.viewmodels.pruning import format_error_label, get_error_ceiling

_MAX_ERROR_BARS = 70


def create_error_figure(result: PruningResult, subtrees: SubtreeSequence, step: int) -> Figure:
    figure, (error_ax, tree_ax) = style.create_figure([5.0, 5.6], height=4.4)
    plot_errors(result, error_ax)
    error_ax.axvline(result.table["n_leaves"][step], color=style.CHOSEN, lw=1.5, zorder=1)
    style.set_panel_title(error_ax, "Training and cross-validated (CV) error")
    plot_pruned_tree(result, subtrees, step, tree_ax)
    return figure


def plot_errors(result: PruningResult, ax: Axes) -> None:
    """Plot training and cross-validated error by size, with the choice of each selection rule."""
    columns = ["n_leaves", "rel_error", "cv_error", "cv_se"]
    sizes, train_errors, cv_errors, standard_errors = result.table[columns].to_numpy().T
    lows, highs = cv_errors - standard_errors, cv_errors + standard_errors
    with style.style_panel(ax):
        # One error bar for each bin of the log axis, since those of large subtrees would overlap.
        bins = np.floor(_MAX_ERROR_BARS * np.log(sizes) / np.log(sizes[-1] + 1))
        bars = np.unique(bins, return_index=True)[1]
        ax.vlines(sizes[bars], lows[bars], highs[bars], color=style.HELD_OUT, alpha=0.45, lw=0.9)
        ax.axhline(result.one_se_threshold, color=style.MUTED, lw=0.8, ls=style.LINE_STYLES[4])
        ax.plot(sizes, train_errors, color=style.TRAINING, lw=1.6)
        ax.plot(sizes, cv_errors, color=style.HELD_OUT, lw=1.6)
        chosen_rows = [result.one_se, result.best]
        for row, (name, marker) in zip(chosen_rows, CHOICE_MARKERS.items(), strict=True):
            n_leaves = int(row["n_leaves"])
            label = f"{name}: {format_leaf_count(n_leaves)}"
            ax.plot(n_leaves, row["cv_error"], ls="", color=style.FOREGROUND, label=label, **marker)
        configure_leaves_axis(ax, result)
        # The margin at the top is for the legend.
        max_error = min(max(highs.max(), train_errors.max()), get_error_ceiling(result))
        ax.set(ylim=(0, 1.24 * max_error or 1), ylabel=format_error_label(result))
        is_clipped = highs[-1] > max_error
        ax.legend(
            loc="lower left" if is_clipped else "upper right",
            frameon=False,
            fontsize=9,
            handletextpad=0.2,
            borderpad=0,
        )
        line_labels = [
            ("Training", train_errors[-1], style.TRAINING),
            ("CV ± SE", cv_errors[-1], style.HELD_OUT),
            ("Min + SE", result.one_se_threshold, style.MUTED),
        ]
        style.label_lines(ax, line_labels)
