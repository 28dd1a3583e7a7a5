"""The "tree" view: the partition beside the tree diagram."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.plane import MAX_LEGEND_ROWS, plot_partition
from treewidgets.plots.tree import plot_tree
from treewidgets.stats.growth.replay import TreeGrowth
from treewidgets.viewmodels.partition.captions import SLICE_TITLE, format_tree_title
from treewidgets.viewmodels.partition.partition import Partition


def create_tree_figure(partition: Partition, scored_tree: TreeGrowth, step: int) -> Figure:
    """Draw the view. `scored_tree` is the tree of `partition`, with the loss for the title."""
    subtrees = partition.grown_tree.subtrees
    classes = subtrees.target.classes
    n_extra_legend_columns = 0 if classes is None else (len(classes) - 1) // MAX_LEGEND_ROWS
    figure, (partition_ax, tree_ax) = style.create_figure(
        [5.2 + 1.1 * n_extra_legend_columns, 5.2],
        4.2,
        format_tree_title(scored_tree, step),
    )
    plot_partition(partition.plane, step, ax=partition_ax)
    if partition.plane.fixed_values:
        style.set_panel_title(partition_ax, SLICE_TITLE)
    plot_tree(subtrees, step, resize_figure=True, ax=tree_ax)
    return style.add_caption(figure, partition.plane.caption)


def draw_partition_or_tree(partition: Partition, step: int, ax: Axes) -> None:
    """Draw the partition, or the diagram if the partition would be a slice that omits splits."""
    if partition.has_hidden_splits(step):
        plot_tree(partition.grown_tree.subtrees, step, ax=ax)
    else:
        plot_partition(partition.plane, step, ax=ax)
