"""The "tree" view: a diagram of the next round's tree, beside the residuals it is fitted to."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.boosting.round_panels import (
    create_round_figure,
    plot_residuals_and_next_tree,
)
from treewidgets.plots.tree import plot_tree
from treewidgets.viewmodels.boosting.captions import describe_shrinkage
from treewidgets.viewmodels.boosting.next_tree import build_next_tree
from treewidgets.viewmodels.boosting.round_view import RoundView


def create_tree_figure(view: RoundView) -> Figure:
    figure, (tree_ax, residual_ax) = create_round_figure(view, [6.8, 3.9])
    plot_next_tree(view, tree_ax, resize_figure=True)
    style.set_panel_title(
        tree_ax, f"Tree {view.round_index + 1:,}, {describe_shrinkage(view.sample)}"
    )
    plot_residuals_and_next_tree(view, residual_ax)
    return figure


def plot_next_tree(view: RoundView, ax: Axes, *, resize_figure: bool = False) -> None:
    plot_tree(
        build_next_tree(view.sample.result, view.round_index, view.output),
        0,
        ax=ax,
        resize_figure=resize_figure,
    )
