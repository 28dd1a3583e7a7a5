"""Several models' averages on one Axes: their default styles, and their shared legend."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from treewidgets.plots import style
from treewidgets.plots.ice.axis import XLayout
from treewidgets.validation.labels import format_unique_labels

_COLORS = [style.FIT, style.HELD_OUT, style.TRAINING, style.STUDENT, style.FOREGROUND]
# The distance between the markers of two models at one unordered level, and the limit on all.
_DODGE_STEP, _MAX_DODGE_WIDTH = 0.16, 0.6


@dataclass(frozen=True, eq=False)
class DrawnAverage:
    """What a later call of `figure` on the same Axes needs to know about an average."""

    layout: XLayout
    model_name: str
    user_label: str | None


# Keyed by artist, so that an entry ends when the Axes is cleared or collected.
_DRAWN_AVERAGES: WeakKeyDictionary[Line2D, DrawnAverage] = WeakKeyDictionary()


def list_drawn_averages(ax: Axes) -> dict[Line2D, DrawnAverage]:
    """Return the averages that `ax` shows, in drawing order."""
    return {line: _DRAWN_AVERAGES[line] for line in ax.lines if line in _DRAWN_AVERAGES}


def choose_average_style(ax: Axes) -> tuple[str, object, str]:
    """Return a colour, line style and marker that differ from those of the averages in `ax`."""
    lines = list_drawn_averages(ax)
    used_colors = [line.get_color() for line in lines]
    color = min(_COLORS, key=used_colors.count)
    line_style = style.LINE_STYLES[len(lines) % len(style.LINE_STYLES)]
    return color, line_style, style.get_class_marker(len(lines))


def register_average(ax: Axes, line: Line2D, average: DrawnAverage) -> None:
    """Record `line`. If `ax` has several averages, name each, and separate their markers."""
    _DRAWN_AVERAGES[line] = average
    averages = list_drawn_averages(ax)
    if len(averages) == 1:
        return
    labels = format_unique_labels(
        drawn.user_label or drawn.model_name for drawn in averages.values()
    )
    step = min(_DODGE_STEP, _MAX_DODGE_WIDTH / len(averages))
    for index, (drawn_line, drawn) in enumerate(averages.items()):
        drawn_line.set_label(labels[index])
        if not drawn.layout.axis.grid.is_ordered:
            drawn_line.set_xdata(drawn.layout.point_x + step * (index - (len(averages) - 1) / 2))
