"""The "left_out" view: each tree's fraction of out-of-bag rows, and its expected value."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.oob.panels import configure_tree_axis, draw_tree_cursor
from treewidgets.stats.oob.curve import OOBResult
from treewidgets.stats.oob.votes import compute_expected_oob_fraction
from treewidgets.viewmodels.oob import format_figure_title


def create_left_out_figure(result: OOBResult, n_trees: int) -> Figure:
    figure, (ax,) = style.create_figure([7.5], 4.0, format_figure_title(result, n_trees))
    plot_oob_fractions(result, ax)
    draw_tree_cursor(ax, n_trees, len(result.table))
    mean_fraction = result.left_out[:n_trees].mean()
    style.set_panel_title(ax, f"Each tree leaves out {mean_fraction:.1%} on average")
    return figure


def plot_oob_fractions(result: OOBResult, ax: Axes) -> None:
    """Plot each tree's fraction of out-of-bag rows, with the running and the expected mean."""
    tree_counts = result.table["n_trees"]
    expected_fraction = compute_expected_oob_fraction(result.fit.data)
    running_mean = np.cumsum(result.left_out) / tree_counts
    with style.style_panel(ax):
        point_style = style.get_point_style(len(tree_counts))
        ax.scatter(tree_counts, result.left_out, c=style.DATA, **point_style)
        ax.axhline(expected_fraction, color=style.FOREGROUND, lw=1, ls=style.LINE_STYLES[1])
        ax.plot(tree_counts, running_mean, color=style.HELD_OUT, lw=2)
        configure_tree_axis(ax, len(tree_counts))
        ax.set_ylabel("Rows left out")
        ax.yaxis.set_major_formatter(lambda fraction, _: f"{100 * fraction:.4g}%")
        labels = [
            ("Mean so far", running_mean.iloc[-1], style.HELD_OUT),
            ("(1 − 1/n)ⁿ", expected_fraction, style.FOREGROUND),
        ]
        style.label_lines(ax, labels)
