"""The "error" view: the error curves, beside a grid of the rows that each tree left out."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.oob.panels import plot_error_curves
from treewidgets.stats.oob.curve import OOBResult
from treewidgets.stats.oob.votes import RowVotes
from treewidgets.viewmodels.oob import ForestCurve, format_figure_title

_MAX_GRID_ROWS, _MAX_GRID_TREES = 20, 25


def create_error_figure(curves: Sequence[ForestCurve], votes: RowVotes, n_trees: int) -> Figure:
    """Return the figure at `n_trees`. `votes` belongs to the first of `curves`."""
    title = format_figure_title(curves[0].result, n_trees)
    figure, (error_ax, grid_ax) = style.create_figure([6.2, 3.8], 4.2, title)
    plot_error_curves(curves, error_ax, n_trees)
    _plot_bootstrap_grid(curves[0].result, votes, n_trees, grid_ax)
    return figure


def _plot_bootstrap_grid(result: OOBResult, votes: RowVotes, n_trees: int, ax: Axes) -> None:
    """Plot which of the first rows of `votes` are out of bag, for the trees up to `n_trees`."""
    start = max(0, n_trees - _MAX_GRID_TREES)
    is_oob = votes.bag_counts[:_MAX_GRID_ROWS, start:n_trees] == 0
    n_rows = len(is_oob)
    with style.style_panel(ax, grid=False):
        ax.pcolormesh(
            np.arange(start, n_trees + 1) + 0.5,
            np.arange(n_rows + 1),
            is_oob,
            cmap=ListedColormap([style.GRID, style.HELD_OUT]),
            vmin=0,
            vmax=1,
            edgecolors=style.BACKGROUND,
            linewidth=0.8,
        )
        end = start + min(_MAX_GRID_TREES, len(result.table))
        ax.set(xlim=(start + 0.5, end + 0.5), ylim=(n_rows, 0), yticks=[], xlabel="Tree")
        ax.set_ylabel(f"{n_rows} of {len(result.fit.data):,} rows")
        style.set_integer_ticks(ax.xaxis, 5)
        mean_fraction = result.left_out[:n_trees].mean()
        style.set_panel_title(ax, f"Left out (dark): {mean_fraction:.1%} of all rows")
