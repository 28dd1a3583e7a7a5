"""Limits, label and ticks of a matplotlib axis that shows one column."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from treewidgets.plots import style
from treewidgets.validation.labels import truncate_text
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.column_axis import ColumnAxis
from treewidgets.viewmodels.node_labels import wrap_label

# Of a tick label, in points.
_CHARACTER_WIDTH = 5.6
_LINE_HEIGHT = 10.5
# The fraction of the other axis's length that tick labels perpendicular to their axis may take.
_MAX_MARGIN_FRACTION = 0.6
_MIN_LINE_LENGTH = 12
_MAX_HORIZONTAL_LINES = 3


def get_axes_size(ax: Axes) -> Floats:
    """Return the current width and height of `ax`, in points."""
    return np.array(ax.bbox.size) * 72 / ax.figure.dpi


def configure_column_axis(axis: Axis, column_axis: ColumnAxis) -> None:
    """Set the limits, label and ticks of `axis`, with a "missing" tick if the column needs one."""
    column, low, high = column_axis.column, column_axis.low, column_axis.high
    is_x = axis is axis.axes.xaxis
    start = column_axis.missing_strip[0] if column.has_missing else low
    axis.axes.set(**{"xlim" if is_x else "ylim": (start, high)})
    length, other_length = get_axes_size(axis.axes)[:: 1 if is_x else -1]
    name = column.name if column_axis.jitter_widths is None else f"{column.name} (jittered)"
    axis.set_label_text(wrap_label(name, max(_MIN_LINE_LENGTH, int(length / _CHARACTER_WIDTH))))
    if column.levels is None and (column.unique_values % 1 == 0).all():
        style.set_integer_ticks(axis)
    ticks: list[float]
    if (level_names := column.level_names) is not None:
        spacing = length / (high - start)
        stride = math.ceil(0.85 * _LINE_HEIGHT / spacing)
        ticks = list(range(0, len(level_names), stride))
        labels, rotation = _fit_labels(level_names[::stride], stride * spacing, other_length, is_x)
    elif column.has_missing:
        style.set_plain_tick_format(axis)
        # On the x-axis, a tick nearer to `low` would overlap the "missing" label.
        min_tick = low + 0.06 * (high - low) if is_x else low
        ticks = [tick for tick in axis.get_major_locator()() if min_tick <= tick <= high]
        labels = axis.get_major_formatter().format_ticks(ticks)
        n_characters = len(labels) * (1 + max(map(len, labels), default=0))
        rotation = 90 if is_x and n_characters * _CHARACTER_WIDTH > length else 0
    else:
        return
    if column.has_missing:
        ticks, labels = [column_axis.missing_coordinate, *ticks], ["missing", *labels]
    axis.set_ticks(ticks, labels, rotation=rotation)


def _fit_labels(
    names: list[str], spacing: float, other_length: float, is_x: bool
) -> tuple[list[str], int]:
    """Return the labels of ticks `spacing` points apart, and their rotation.

    Names are wrapped, then rotated, and truncated only if they still do not fit.
    """
    if is_x:
        line_length = max(1, int(spacing / _CHARACTER_WIDTH) - 1)
        labels = [wrap_label(name, line_length) for name in names]
        if all(
            len(lines) <= _MAX_HORIZONTAL_LINES and max(map(len, lines)) <= line_length
            for lines in (label.split("\n") for label in labels)
        ):
            return labels, 0
    line_length = max(_MIN_LINE_LENGTH, int(_MAX_MARGIN_FRACTION * other_length / _CHARACTER_WIDTH))
    max_lines = max(1, int(spacing / _LINE_HEIGHT))
    labels = [wrap_label(name, line_length) for name in names]
    labels = [
        label if label.count("\n") < max_lines else truncate_text(name, line_length)
        for name, label in zip(names, labels, strict=True)
    ]
    return labels, 90 if is_x else 0
