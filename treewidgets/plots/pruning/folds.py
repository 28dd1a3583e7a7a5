"""The "folds" view: each shuffle's cross-validated error, and the sizes that it selects."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.pruning.common import CHOICE_MARKERS, configure_leaves_axis
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.pruning.shuffles import ShuffleResult
from treewidgets.viewmodels.pruning import format_error_label, get_error_ceiling


def create_folds_figure(result: PruningResult, shuffles: Sequence[ShuffleResult]) -> Figure:
    figure, (error_ax, choice_ax) = style.create_figure([5.2, 4.8], height=4.2)
    plot_shuffle_errors(result, shuffles, error_ax)
    style.set_panel_title(error_ax, "Cross-validated error of each shuffle")
    with style.style_panel(choice_ax, grid=False) as ax:
        numbers = [shuffle.number for shuffle in shuffles]
        one_se_sizes = [shuffle.one_se_n_leaves for shuffle in shuffles]
        best_sizes = [shuffle.best_n_leaves for shuffle in shuffles]
        ax.hlines(numbers, one_se_sizes, best_sizes, color=style.FAINT, lw=0.8)
        chosen_sizes = [one_se_sizes, best_sizes]
        for sizes, (label, marker) in zip(chosen_sizes, CHOICE_MARKERS.items(), strict=True):
            ax.plot(sizes, numbers, ls="", color=style.FOREGROUND, label=label, **marker)
        configure_leaves_axis(ax, result)
        ax.set(ylabel="Shuffle", ylim=(numbers[-1] + 0.7, numbers[0] - 0.7))
        style.set_integer_ticks(ax.yaxis, 10)
        figure.legend(loc="outside lower right", ncols=2, frameon=False, fontsize=9)
        style.set_panel_title(ax, "What each rule chose")
    return figure


def plot_shuffle_errors(result: PruningResult, shuffles: Sequence[ShuffleResult], ax: Axes) -> None:
    """Plot each shuffle's cross-validated error by size, with the last one highlighted."""
    sizes = result.table["n_leaves"]
    with style.style_panel(ax):
        for shuffle in shuffles:
            color, width = (style.HELD_OUT, 1.6) if shuffle is shuffles[-1] else (style.FAINT, 0.8)
            ax.plot(sizes, shuffle.cv_errors, color=color, lw=width)
        if len(shuffles) > 1:
            labels = ["Earlier shuffles", "Latest shuffle"]
            ax.legend(ax.lines[-2:], labels, frameon=False, fontsize=9)
        configure_leaves_axis(ax, result)
        ax.set_ylabel(format_error_label(result))
        if ax.get_ylim()[1] > (ceiling := get_error_ceiling(result)):
            ax.set_ylim(0.95 * min(float(shuffle.cv_errors.min()) for shuffle in shuffles), ceiling)
