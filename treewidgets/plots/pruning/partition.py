"""The "partition" view: a subtree's leaves over the data, beside the pruned tree."""

from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.plane import plot_partition
from treewidgets.plots.pruning.common import plot_pruned_tree
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.subtrees import MAX_SPLITS
from treewidgets.viewmodels.plane import PartitionPlane


def create_partition_figure(result: PruningResult, plane: PartitionPlane, step: int) -> Figure:
    figure, (partition_ax, tree_ax) = style.create_figure([5.2, 5.4], 4.4)
    plot_partition(plane, step, ax=partition_ax)
    if result.table["n_leaves"][step] > MAX_SPLITS + 1:
        style.set_panel_title(partition_ax, f"The {MAX_SPLITS:,} cuts that last longest")
    plot_pruned_tree(result, plane.subtrees, step, tree_ax)
    return style.add_caption(figure, plane.caption)
