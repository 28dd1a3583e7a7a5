"""The figure of all features: thumbnails of centred ICE curves, ranked and on one scale."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.ice.axis import XLayout, wrap_to_inches
from treewidgets.plots.ice.rows import create_curve_collection
from treewidgets.stats.ice.curve_set import CurveSet
from treewidgets.validation.labels import truncate_text
from treewidgets.viewmodels.ice.axis import FeatureAxis
from treewidgets.viewmodels.ice.number_format import choose_decimals, format_fixed
from treewidgets.viewmodels.ice.sampling import MAX_THUMBNAIL_CURVES, get_thumbnail_stride

_MAX_THUMBNAILS = 12
_MAX_COLUMNS = 4
_FIGURE_WIDTH = 9
# A title or tick label is wrapped to at most this many lines.
_MAX_LINES = 3


class Thumbnail(NamedTuple):
    """A feature's curves on the axis that is drawn, and its importance over its whole range."""

    curve_set: CurveSet
    axis: FeatureAxis
    importance: float


def create_features_figure(thumbnails: list[Thumbnail], quantity: str, caption: str) -> Figure:
    """Plot the first of `thumbnails`, which are in decreasing order of importance."""
    thumbnails = thumbnails[:_MAX_THUMBNAILS]
    n_rows = math.ceil(len(thumbnails) / _MAX_COLUMNS)
    n_columns = min(_MAX_COLUMNS, len(thumbnails))
    title = wrap_to_inches(f"Change in {quantity}", _FIGURE_WIDTH)
    figure, (placeholder,) = style.create_figure([_FIGURE_WIDTH], 1.1 + 1.8 * n_rows, title=title)
    placeholder.remove()
    axes = figure.subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
    for ax, thumbnail in zip(axes, thumbnails, strict=False):
        _plot_thumbnail(ax, thumbnail, 0.88 * _FIGURE_WIDTH / n_columns)
    for ax in axes[len(thumbnails) :]:
        ax.remove()
    caption += (
        f" Up to {MAX_THUMBNAIL_CURVES} curves are drawn. "
        "± is the standard deviation of a row's curve, averaged over rows."
    )
    if any(thumbnail.axis.tail_note for thumbnail in thumbnails):
        caption += " * A long tail is off the axis."
    return style.add_caption(figure, caption)


def plot_importances(ax: Axes, thumbnails: list[Thumbnail], quantity: str) -> None:
    """Plot a bar for the importance of each of the first `thumbnails`."""
    thumbnails = thumbnails[:_MAX_THUMBNAILS]
    names = [_wrap_text(thumbnail.axis.grid.name, 2.5) for thumbnail in thumbnails]
    with style.style_panel(ax, grid=False):
        ax.barh(range(len(names)), [entry.importance for entry in thumbnails], color=style.FIT)
        ax.set_yticks(range(len(names)), names)
        ax.yaxis.set_inverted(True)
        label = f"Mean standard deviation of a row's {quantity}"
        ax.set_xlabel(wrap_to_inches(label, ax.bbox.width / ax.figure.dpi))


def _plot_thumbnail(ax: Axes, thumbnail: Thumbnail, inches: float) -> None:
    """Plot a few centred curves and the average of all, titled with the feature's importance."""
    curve_set, axis, importance = thumbnail
    grid, layout = axis.grid, XLayout.from_axis(axis)
    x, centered = layout.point_x[grid.offset :], curve_set.centered
    curves = centered.curves[:: get_thumbnail_stride(curve_set)].copy()
    curves[:, : grid.offset] = np.nan
    with style.style_panel(ax):
        colors = to_rgba_array(style.DATA, 0.35)
        ax.add_collection(create_curve_collection(curves, layout, colors, 0.5))
        line_format = "-" if grid.is_ordered else "."
        ax.plot(x, centered.average[grid.offset :], line_format, color=style.FIT, lw=2)
        ends = sorted({0, len(x) - 1})
        labels = [_wrap_text(axis.labels[grid.offset + end], inches / 2) for end in ends]
        ax.set_xticks(x[ends], labels)
        for label, alignment in zip(ax.get_xticklabels(), ("left", "right"), strict=False):
            label.set(ha=alignment if grid.is_ordered or len(x) > 4 else "center")
        number = format_fixed(importance, choose_decimals(importance) - 1)
        title = f"{grid.name}{'*' * bool(axis.tail_note)}  ±{number}"
        style.set_panel_title(ax, _wrap_text(title, inches))


def _wrap_text(text: str, inches: float) -> str:
    lines = wrap_to_inches(text, inches).splitlines()
    if len(lines) <= _MAX_LINES:
        return "\n".join(lines)
    return wrap_to_inches(truncate_text(text, len("".join(lines[:_MAX_LINES]))), inches)
