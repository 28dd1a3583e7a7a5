"""A single panel with the user's own axes, size and labels."""

from collections.abc import Callable
from functools import partial

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style

_DEFAULT_SIZE = (6.0, 4.0)


def draw_paper_figure(
    draw_panel: Callable[[Axes], object],
    ax: Axes | None,
    figsize: tuple[float, float] | None,
    title: str | None,
    xlabel: str | None,
    ylabel: str | None,
) -> Figure:
    """Call `draw_panel` with `ax` or new axes, apply the given labels, and return the figure."""
    if ax is None:
        width, height = figsize or _DEFAULT_SIZE
        _, (ax,) = style.create_figure([width], height)
    elif not isinstance(ax, Axes):
        raise TypeError(
            f"`ax` must be one matplotlib Axes, such as `axes[0]`, not {type(ax).__name__}."
        )
    elif figsize is not None:
        raise ValueError(
            "`figsize` applies only to a new figure. Pass `ax` or `figsize`, not both."
        )
    draw_panel(ax)
    set_title = partial(ax.set_title, pad=_measure_title_padding(ax)) if title else ax.set_title
    for set_text, text in ((set_title, title), (ax.set_xlabel, xlabel), (ax.set_ylabel, ylabel)):
        if text is not None:
            # Unlike column names, these labels are written for matplotlib.
            set_text(text, parse_math=True)
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def _measure_title_padding(ax: Axes) -> float:
    """Return the distance in points from `ax` to a title that is above any legend."""
    legend = ax.get_legend()
    overhang = 0.0 if legend is None else max(0.0, legend.get_window_extent().y1 - ax.bbox.y1)
    return float(rcParams["axes.titlepad"] + overhang * 72 / ax.figure.dpi)
