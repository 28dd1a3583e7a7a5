"""The "costs" view: each subtree's penalised cost as a line in alpha, and their lower envelope."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.validation.types import Ints
from treewidgets.viewmodels.node_labels import format_leaf_count
from treewidgets.viewmodels.pruning import get_cost_name

_MAX_LINES = 60
# The zoomed panel has this many subtrees on each side of the selected one.
_MAX_NEIGHBOURS = 4


def create_costs_figure(result: PruningResult, step: int) -> Figure:
    """Draw the whole range of alpha, and zoom in on where the subtree at `step` is optimal."""
    alphas, n_steps = result.table["alpha"].to_numpy(), len(result.table)
    max_alpha = _get_max_alpha(result)
    figure, (overview_ax, zoom_ax) = style.create_figure([5.6, 4.6], height=4.2)

    plot_all_cost_lines(result, step, overview_ax)
    title = "Each subtree's cost is a line"
    if (n_lines := len(_sample_steps(result))) < n_steps:
        title += f" ({n_lines} of {n_steps:,} drawn)"
    style.set_panel_title(overview_ax, title)

    neighbours = np.arange(max(0, step - _MAX_NEIGHBOURS), min(step + _MAX_NEIGHBOURS + 1, n_steps))
    low, high = alphas[step], alphas[step - 1] if step else max_alpha
    margin = max(1.5 * (high - low), 0.4 * low)
    zoom_limits = max(0, low - margin), min(high + margin, max_alpha)
    _plot_cost_lines(result, step, neighbours, zoom_limits, zoom_ax)
    size_text = format_leaf_count(result.table["n_leaves"][step])
    style.set_panel_title(zoom_ax, f"Where the tree with {size_text} costs least")
    return figure


def plot_all_cost_lines(result: PruningResult, step: int, ax: Axes) -> None:
    """Plot the cost lines over the whole range of alpha, and highlight the subtree at `step`."""
    _plot_cost_lines(result, step, _sample_steps(result), (0, _get_max_alpha(result)), ax)
    ax.legend(loc="lower right", frameon=False, fontsize=9)


def _get_max_alpha(result: PruningResult) -> float:
    return 1.2 * result.table["alpha"].iloc[0] or 1.0


def _sample_steps(result: PruningResult) -> Ints:
    return np.unique(np.geomspace(1, len(result.table), _MAX_LINES).round().astype(np.intp)) - 1


def _plot_cost_lines(
    result: PruningResult, selected_step: int, steps: Ints, limits: tuple[float, float], ax: Axes
) -> None:
    """Plot the lines of `steps`, the envelope of all, and the segment of it at `selected_step`."""
    alphas, sizes = result.table[["alpha", "n_leaves"]].to_numpy().T
    x, max_alpha = np.array(limits), max(limits[1], alphas[0])
    costs_at_limits = result.cost[:, None] + sizes[:, None] * x
    envelope_x = np.append(max_alpha, alphas)
    envelope_y = np.append(result.cost[0] + max_alpha, result.cost + alphas * sizes)
    with style.style_panel(ax):
        lines = [np.column_stack([x, costs_at_limits[step]]) for step in steps]
        ax.add_collection(LineCollection(lines, colors=style.DATA, alpha=0.4, linewidths=0.7))
        ax.plot(envelope_x, envelope_y, color=style.FOREGROUND, lw=1.8, label="Lowest cost")
        label = format_leaf_count(sizes[selected_step])
        ax.plot(x, costs_at_limits[selected_step], color=style.CHOSEN, lw=1.8, label=label)
        segment = [values[selected_step : selected_step + 2] for values in (envelope_x, envelope_y)]
        ax.plot(*segment, color=style.CHOSEN, lw=8, alpha=0.5, solid_capstyle="round")
        low, high = costs_at_limits.min(axis=0)
        ax.set(xlabel="alpha", ylabel=f"{get_cost_name(result)} + alpha × leaves", xlim=limits)
        ax.set_ylim(low, low + 1.35 * (high - low))
