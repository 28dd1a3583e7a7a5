"""The "links" view: a subtree's weakest links, beside the pruned tree."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.pruning.common import plot_pruned_tree
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.viewmodels.pruning import MAX_LINKS, get_cost_name, list_weakest_links
from treewidgets.viewmodels.rules import get_node_rules

_LABEL_LINE_LENGTH = 28


def create_links_figure(result: PruningResult, subtrees: SubtreeSequence, step: int) -> Figure:
    figure, (links_ax, tree_ax) = style.create_figure([3.8, 6.0], height=4.4)
    plot_weakest_links(result, subtrees, step, links_ax)
    style.set_panel_title(links_ax, "The weakest links")
    plot_pruned_tree(result, subtrees, step, tree_ax)
    return figure


def plot_weakest_links(
    result: PruningResult, subtrees: SubtreeSequence, step: int, ax: Axes
) -> None:
    """Plot the weakest links of the subtree at `step` as bars, labelled by their whole tests."""
    links = list_weakest_links(result, subtrees, np.array([step]))
    is_link, tests = links.nodes >= 0, get_node_rules(subtrees).split_tests
    labels = [
        textwrap.fill(tests[node] or "A split too deep to draw", _LABEL_LINE_LENGTH)
        for node in links.nodes[is_link]
    ]
    with style.style_panel(ax, grid=False):
        colors = np.where(links.is_pruned_next[is_link], style.CHOSEN, style.FAINT)
        bars = ax.barh(range(len(labels)), links.costs_per_leaf[is_link], 0.55, color=colors)
        ax.bar_label(bars, fmt="{:.3g}", padding=3, size=9, color=style.FOREGROUND)
        ax.set_yticks(range(len(labels)), labels)
        ax.set(xlabel=f"Rise in {get_cost_name(result)} per leaf cut", ylim=(MAX_LINKS - 0.5, -0.5))
        ax.margins(x=0.2)
        if not labels:
            ax.set_xticks([])
            ax.text(0.5, 0.5, "Only the root is left.", ha="center", transform=ax.transAxes)
