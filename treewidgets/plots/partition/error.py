"""The "error" view: training and held-out error by number of splits, beside the tree diagram."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.tree import plot_tree
from treewidgets.validation.labels import capitalize_first
from treewidgets.viewmodels.partition.captions import (
    format_row_counts,
    format_tree_title,
    get_error_name,
)
from treewidgets.viewmodels.partition.grown_tree import GrownTree
from treewidgets.viewmodels.partition.losses import describe_uninformative_loss, get_max_drawn_error


def create_error_figure(growth: GrownTree, step: int) -> Figure:
    # The slider's range is that of the main tree, which may have more splits than this one.
    step = min(step, growth.max_step)
    title = format_tree_title(growth, step)
    figure, (error_ax, tree_ax) = style.create_figure([5.2, 5.2], 4.2, title)
    plot_errors(growth, step, ax=error_ax)
    plot_tree(growth.subtrees, step, resize_figure=True, ax=tree_ax)
    caption = format_row_counts(growth)
    if notice := describe_uninformative_loss(growth):
        caption += f' {notice} Try scoring="neg_log_loss".'
    return style.add_caption(figure, caption)


def plot_errors(growth: GrownTree, step: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot training and held-out error against the number of splits, with any cursor at `step`."""
    curves = [
        ("Training", growth.train_errors, style.TRAINING),
        ("Held out", growth.validation_errors, style.HELD_OUT),
    ]
    with style.style_panel(ax) as ax:
        for _, errors, color in curves:
            ax.plot(np.arange(len(errors)), errors, color=color, lw=2)
        if step is not None:
            ax.axvline(step, color=style.CHOSEN)
        ax.set(xlabel="Splits", ylabel=capitalize_first(get_error_name(growth)))
        ax.set_ylim(0, 1.05 * get_max_drawn_error(growth) or 1)
        style.set_integer_ticks(ax.xaxis, 10)
        style.label_lines(ax, [(label, errors[-1], color) for label, errors, color in curves])
    return ax
