"""The colours, fonts and layout that every matplotlib figure shares."""

import io
import json
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from treewidgets.plots.fonts import render_text_literally

_PALETTE = json.loads((files(__package__) / "palette.json").read_text(encoding="utf-8"))
_LIGHT = _PALETTE["light"]
_MARKERS = {
    "circle": "o",
    "triangle": "^",
    "square": "s",
    "diamond": "D",
    "wedge": "v",
    "plus": "P",
    "cross": "X",
}

BACKGROUND: str = _LIGHT["background"]
FOREGROUND: str = _LIGHT["foreground"]
MUTED, FAINT, GRID = "#595d61", "#bcbdbf", "#ebebec"
DATA: str = _LIGHT["data"]
FIT: str = _LIGHT["fit"]
TRAINING: str = _LIGHT["training"]
HELD_OUT: str = _LIGHT["heldOut"]
CHOSEN: str = _LIGHT["chosen"]
STUDENT: str = _LIGHT["student"]
SEQUENTIAL = LinearSegmentedColormap.from_list("sequential", _LIGHT["sequential"])
#: `SEQUENTIAL` without its lightest 30%, for lines and for points with no outline.
SEQUENTIAL_STRONG = LinearSegmentedColormap.from_list("strong", SEQUENTIAL(np.linspace(0.3, 1, 15)))
#: Line styles that distinguish lines without colour.
LINE_STYLES = [
    "solid",
    (0, (3.5, 2)),
    (0, (1, 1.5)),
    (0, (5, 1.5, 1, 1.5)),
    (0, (2, 2)),
    (0, (7, 2)),
]
FONT_SIZE = 10
_CAPTION_CHARACTERS_PER_INCH = 15
_AXIS_LABEL_CHARACTERS = 40


def get_class_color(index: int) -> str:
    """Return the colour of class `index`. With `get_class_marker`, 56 classes are distinct."""
    return _LIGHT["classes"][index % len(_LIGHT["classes"])]


def get_class_marker(index: int) -> str:
    """Return the matplotlib marker of class `index`."""
    return _MARKERS[_PALETTE["shapes"][index % len(_PALETTE["shapes"])]]


def get_point_style(n_points: int) -> dict[str, Any]:
    """Return options for `scatter`, with smaller and fainter markers for more points."""
    scale = min(1.0, max(0.47, (100 / max(n_points, 1)) ** 0.21))
    return {
        "s": 30 * scale**2,
        "alpha": 0.9 * scale,
        "linewidths": 0,
        "rasterized": n_points > 1000,
    }


class NotebookFigure(Figure):
    """A figure that a notebook can display without pyplot."""

    def _repr_png_(self) -> bytes:
        return render_png(self, self.dpi)


def render_png(figure: Figure, dpi: float) -> bytes:
    """Return the figure as PNG bytes."""
    buffer = io.BytesIO()
    figure.set_dpi(dpi)
    # `savefig` would draw the figure twice.
    FigureCanvasAgg(figure).print_png(buffer)
    return buffer.getvalue()


def create_figure(
    widths: Sequence[float] = (6.0,), height: float = 4.0, title: str | None = None
) -> tuple[Figure, list[Axes]]:
    """Create a figure with one row of panels. `widths` and `height` are in inches."""
    figure = NotebookFigure(
        figsize=(sum(widths), height), layout="constrained", facecolor=BACKGROUND
    )
    axes = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)
    if title:
        heading = figure.suptitle(title, x=0.008, ha="left", size=FONT_SIZE + 1, color=FOREGROUND)
        render_text_literally(heading)
    return figure, list(axes[0])


@contextmanager
def style_panel(ax: Axes | None, *, grid: bool = True) -> Iterator[Axes]:
    """Yield `ax`, or the axes of a new figure, and apply the shared style on exit."""
    if ax is None:
        _, (ax,) = create_figure()
    yield ax
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(FAINT)
    ax.tick_params(which="both", color=FAINT, labelcolor=MUTED, labelsize=FONT_SIZE - 1)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis="y", color=GRID, linewidth=0.8)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(color=FOREGROUND, size=FONT_SIZE)
        set_plain_tick_format(axis)
    render_text_literally(ax)


def set_panel_title(ax: Axes, text: str) -> None:
    """Set a left-aligned, bold title."""
    ax.set_title(text, loc="left", size=FONT_SIZE, weight="bold", color=FOREGROUND)


def wrap_axis_label(text: str) -> str:
    """Break `text` into lines that fit along the side of a panel."""
    return textwrap.fill(text, _AXIS_LABEL_CHARACTERS)


def add_caption(figure: Figure, text: str) -> Figure:
    """Add `text` below the figure, unless it is empty, and return the figure."""
    if text:
        width = int(_CAPTION_CHARACTERS_PER_INCH * figure.get_figwidth())
        lines = textwrap.fill(text, width, max_lines=5, placeholder=" …")
        render_text_literally(figure.supxlabel(lines, x=0.008, ha="left", size=8.5, color=MUTED))
    return figure


def set_integer_ticks(axis: Axis, max_steps: int = 6) -> None:
    """Place the ticks of `axis` at round integers, in at most `max_steps` intervals."""
    locator = ticker.MaxNLocator(max_steps, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    axis.set_major_locator(locator)


def label_lines(ax: Axes, labels: Sequence[tuple[str, float, str]]) -> None:
    """Label lines in the right margin, given `(text, last_y, color)` for each.

    Call this after the limits are final. Labels are moved apart just enough not to overlap.
    """
    ax.get_ylim()  # Applies any pending autoscaling to the transform.
    to_axes_fraction = ax.transData + ax.transAxes.inverted()
    x = ax.get_xlim()[1]
    sorted_labels = sorted(
        (to_axes_fraction.transform((x, y))[1], text, color)
        for text, y, color in labels
        if np.isfinite(y)
    )
    min_gap = 1.35 * FONT_SIZE / 72 * ax.figure.dpi / ax.bbox.height
    offsets = min_gap * np.arange(len(sorted_labels))
    lowest_fractions = np.maximum.accumulate(
        np.clip([fraction for fraction, *_ in sorted_labels], min_gap / 2, 1) - offsets
    )
    fractions = np.minimum(lowest_fractions, 1 - min_gap * (len(sorted_labels) - 1)) + offsets
    for fraction, (_, text, color) in zip(fractions, sorted_labels, strict=True):
        ax.text(1.015, fraction, text, transform=ax.transAxes, color=color, va="center", size=9)


def set_plain_tick_format(axis: Axis) -> None:
    """Write tick labels without an offset or exponent, unless `axis` has a custom formatter."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ticker.LogFormatter):
        low, high = sorted(axis.get_view_interval())
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 500 * low else (1,)))
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
        axis.set_minor_formatter(ticker.NullFormatter())
    elif isinstance(formatter, ticker.ScalarFormatter):
        formatter.set_useOffset(False)
        formatter.set_useMathText(False)
        formatter.set_powerlimits((-6, 15))
        magnitude = np.abs(axis.get_view_interval()).max()
        # Long labels on the x-axis need fewer ticks, or they overlap.
        if isinstance(axis, XAxis) and not 0.1 <= magnitude < 1e5:
            axis.set_major_locator(
                ticker.MaxNLocator(3 if magnitude > 1 else 4, steps=[1, 2, 5, 10])
            )
