"""Elements shared by the panels whose x-axis is the boosting round."""

from matplotlib.axes import Axes

from treewidgets.plots import style


def configure_round_axes(ax: Axes, y_label: str) -> None:
    """Label the axes, and put the x ticks at whole rounds."""
    ax.set(xlabel="Round", ylabel=style.wrap_axis_label(y_label), xmargin=0.02)
    style.set_integer_ticks(ax.xaxis, 5)


def mark_best_round(ax: Axes, best_round: float, error: float, color: str) -> None:
    """Draw a hollow circle at the minimum of a validation curve."""
    ax.plot(
        best_round,
        error,
        "o",
        color=color,
        markerfacecolor=style.BACKGROUND,
        markeredgewidth=1.8,
        zorder=3,
    )
