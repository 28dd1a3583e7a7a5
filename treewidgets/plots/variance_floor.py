"""The matplotlib figure of `VarianceFloor`."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style


def create_variance_figure(table: pd.DataFrame, rho: float, n_trees: int) -> Figure:
    """Return a figure of the `variance` and `floor` in `table`, with a cursor at `n_trees`."""
    figure, (ax,) = style.create_figure([7.0], height=3.8)
    plot_variance(table, ax)
    ax.axvline(n_trees, color=style.CHOSEN, lw=1.5, zorder=1)
    ax.plot(n_trees, table["variance"][n_trees - 1], "o", color=style.FIT, ms=5, clip_on=False)
    style.set_panel_title(ax, f"An average of trees with correlation ρ = {rho:g}")
    return figure


def plot_variance(table: pd.DataFrame, ax: Axes) -> None:
    """Plot the `variance` and `floor` in `table` against the number of trees."""
    tree_counts, variance, floor = table["n_trees"], table["variance"], table["floor"]
    with style.style_panel(ax):
        ax.fill_between(tree_counts, floor, color=style.DATA, alpha=0.16, lw=0)
        ax.fill_between(tree_counts, floor, variance, color=style.FIT, alpha=0.16, lw=0)
        ax.plot(tree_counts, floor, color=style.MUTED, lw=1.2, ls=style.LINE_STYLES[1])
        ax.plot(tree_counts, variance, color=style.FIT, lw=2)
        ax.set(xlabel="Trees, B", ylabel="Variance", xlim=(0, tree_counts.iloc[-1]))
        ax.set_ylim(0, 1.04 * variance.iloc[0])
        labels = [
            ("Floor, ρσ²", floor.iloc[-1], style.MUTED),
            ("Average", variance.iloc[-1], style.FIT),
        ]
        style.label_lines(ax, labels)
