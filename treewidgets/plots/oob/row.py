"""The "row" view: each tree's prediction for one row, and the running out-of-bag mean."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.oob.panels import configure_tree_axis, draw_tree_cursor
from treewidgets.stats.oob.curve import OOBResult
from treewidgets.stats.oob.votes import RowVotes
from treewidgets.validation.labels import truncate_text
from treewidgets.viewmodels.oob import format_figure_title


def create_row_figure(result: OOBResult, votes: RowVotes, row_index: int, n_trees: int) -> Figure:
    """Return the figure for the row at `row_index` in X, which must be in `votes`."""
    figure, (ax,) = style.create_figure([8.5], 4.2, format_figure_title(result, n_trees))
    plot_row_votes(result, votes, row_index, ax)
    draw_tree_cursor(ax, n_trees, len(result.table))
    ax.set_ylabel(truncate_text(ax.get_ylabel(), 50))
    # The index label may name a person, and this figure is the widget's published preview.
    style.set_panel_title(ax, f"Row {row_index}")
    return figure


def plot_row_votes(result: OOBResult, votes: RowVotes, row_index: int, ax: Axes) -> None:
    """Plot each tree's prediction for the row at `row_index` in X, which must be in `votes`."""
    data, tree_counts = result.fit.data, result.table["n_trees"]
    sample_index = int(np.searchsorted(votes.row_indices, row_index))
    row_votes, is_oob = votes.votes[sample_index], votes.bag_counts[sample_index] == 0
    running_mean = pd.Series(row_votes).where(is_oob).expanding().mean()
    with style.style_panel(ax):
        point_style = style.get_point_style(len(tree_counts))
        for mask, color, marker, label in [
            (is_oob, style.HELD_OUT, "o", "Left the row out: votes"),
            (~is_oob, style.FAINT, "X", "Saw the row: may not vote"),
        ]:
            x, y = tree_counts[mask], row_votes[mask]
            ax.scatter(x, y, c=color, marker=marker, label=label, **point_style)
        ax.step(tree_counts, running_mean, where="post", color=style.FIT, lw=2)
        labels = [("Running mean", running_mean.iloc[-1], style.FIT)]
        if data.target.classes is None:
            true_value = data.target.labels[row_index]
            ax.axhline(true_value, color=style.FOREGROUND, lw=1, ls=style.LINE_STYLES[1])
            ax.set_ylabel(f"Predicted {data.target.name}")
            labels.append(("True value", true_value, style.FOREGROUND))
        else:
            ax.set(ylabel="Share given to the row's true class", ylim=(-0.04, 1.04))
        configure_tree_axis(ax, len(tree_counts))
        ax.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, frameon=False, fontsize=9)
        style.label_lines(ax, labels)
