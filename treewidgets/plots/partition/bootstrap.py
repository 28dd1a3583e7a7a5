"""The "bootstrap" view: the partition of all rows beside that of a bootstrap sample."""

from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.plane import plot_partition
from treewidgets.viewmodels.partition.partition import Partition


def create_bootstrap_figure(main: Partition, bootstrap: Partition, step: int) -> Figure:
    figure, (main_ax, bootstrap_ax) = style.create_figure([5.0, 5.0], 4.2)
    plot_partition(main.plane, step, legend=False, ax=main_ax)
    style.set_panel_title(main_ax, "Training rows")
    plot_partition(bootstrap.plane, step, ax=bootstrap_ax)
    style.set_panel_title(bootstrap_ax, "A bootstrap sample")
    return style.add_caption(figure, main.plane.caption)
