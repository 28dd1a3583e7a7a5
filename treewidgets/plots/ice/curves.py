"""The panel of one feature's ICE curves and their average."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from treewidgets.plots import style
from treewidgets.plots.axes import get_axes_size
from treewidgets.plots.ice.axis import XLayout, configure_x_axis, wrap_to_inches
from treewidgets.plots.ice.overlay import (
    DrawnAverage,
    choose_average_style,
    list_drawn_averages,
    register_average,
)
from treewidgets.plots.ice.rows import GROUP_COLORS, plot_rows
from treewidgets.stats.ice.curve_set import CurveSet
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.ice.axis import FeatureAxis

_HALO = [withStroke(linewidth=4.6, foreground=style.BACKGROUND)]
# Lines are labelled in the margin unless a label is longer than this. A legend is used then.
_MAX_DIRECT_LABEL_LENGTH = 16
_DIRECT_LABEL_ID = "treewidgets-direct-label"


@dataclass(frozen=True)
class CurveScene:
    """The curves on the scale that is shown, and the widget's controls. Rows index the sample."""

    curve_set: CurveSet
    axis: FeatureAxis
    y_label: str
    model_name: str
    color_by: FeatureAxis | None = None
    selected_rows: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    row: int | None = None
    ols: bool = False
    fade: bool = False


@dataclass(frozen=True)
class AverageOptions:
    """The arguments of `ICEExplorer.figure` that concern the average."""

    average_only: bool = False
    label: str | None = None
    color: Any = None
    linestyle: Any = None


class _LabeledLine(NamedTuple):
    label: str
    values: Floats
    color: Any
    line_style: Any
    width: float
    marker: str = "o"


def plot_curves(ax: Axes, scene: CurveScene, options: AverageOptions) -> XLayout:
    """Plot the rows and the averages, over any that `ax` already has. Return their layout."""
    axis, earlier_averages = scene.axis, list(list_drawn_averages(ax).values())
    layout = XLayout.from_axis(axis)
    if earlier_averages:
        layout = layout.align_to(earlier_averages[-1].layout)
    color, line_style, marker = choose_average_style(ax)
    average = _LabeledLine(
        options.label or "Average",
        scene.curve_set.average,
        color if options.color is None else options.color,
        line_style if options.linestyle is None else options.linestyle,
        2.0 if options.average_only else 2.8,
        marker,
    )
    lines = [*_list_secondary_lines(scene), average]
    average_index = len(lines) - 1
    if scene.row is not None and not options.average_only:
        row_curve = scene.curve_set.curves[scene.row]
        lines.append(_LabeledLine("This row", row_curve, style.FOREGROUND, "solid", 1.6))
    user_texts = [ax.title, ax.xaxis.label, ax.yaxis.label] if earlier_averages else []
    math_texts = [text for text in user_texts if text.get_parse_math()]
    with style.style_panel(ax):
        if not options.average_only:
            plot_rows(ax, scene.curve_set, layout, scene.color_by, scene.selected_rows)
        for index, line in enumerate(lines):
            # At an unordered level, the markers of the other lines lie beside that of the average.
            dodge = (index - average_index) * min(0.1, 0.3 / max(1, average_index))
            artist = _plot_line(ax, layout, line, dodge, has_halo=not options.average_only)
            if line is average:
                register_average(ax, artist, DrawnAverage(layout, scene.model_name, options.label))
        ax.margins(x=0.02, y=0.06)
        configure_x_axis(ax, layout)
        if not earlier_averages:
            width, height = get_axes_size(ax) / 72
            ax.set_xlabel(wrap_to_inches(axis.grid.name, 1.2 * width))
            y_lines = [wrap_to_inches(line, 1.2 * height) for line in scene.y_label.split("\n")]
            ax.set_ylabel("\n".join(y_lines))
        for start, end in axis.gaps if scene.fade else []:
            ax.axvspan(start, end, color=style.BACKGROUND, alpha=0.72, lw=0, zorder=6)
            ax.axvspan(start, end, fc="none", ec=style.GRID, hatch="///", lw=0, zorder=6)
        has_long_label = max(len(line.label) for line in lines) > _MAX_DIRECT_LABEL_LENGTH
        has_several_markers = len(lines) > 1 and not axis.grid.is_ordered
        if earlier_averages or options.label or has_long_label or has_several_markers:
            _add_legend(ax)
        elif len(lines) > 1 or not options.average_only:
            _add_direct_labels(ax, lines)
    for text in math_texts:
        text.set_parse_math(True)
    return layout


def _plot_line(
    ax: Axes, layout: XLayout, line: _LabeledLine, dodge: float, *, has_halo: bool
) -> Line2D:
    """Plot a line through the connected points, and a marker at each level or isolated point."""
    x, y, n_isolated = layout.point_x, line.values, layout.n_isolated_points
    if not layout.axis.grid.is_ordered:
        x = x + dodge
    if 0 < n_isolated < len(x):
        ax.plot(x[:n_isolated], y[:n_isolated], line.marker, color=line.color, zorder=5)
        x, y = x[n_isolated:], y[n_isolated:]
    is_connected = n_isolated < len(layout.point_x)
    (artist,) = ax.plot(
        x,
        y,
        label=line.label,
        color=line.color,
        ls=line.line_style if is_connected else "none",
        lw=line.width,
        marker=line.marker if layout.axis.grid.has_levels or not is_connected else "none",
        ms=min(3.5 + 1.7 * line.width, max(5, get_axes_size(ax)[0] / len(x))),
        mec=style.BACKGROUND,
        zorder=5,
    )
    if has_halo and is_connected:
        artist.set(path_effects=_HALO)
    return artist


def _list_secondary_lines(scene: CurveScene) -> list[_LabeledLine]:
    """Return the averages of the groups and of the selection, and the OLS line."""
    curve_set, lines = scene.curve_set, []
    solid, ols_style, selection_style = style.LINE_STYLES[:3]

    def add_average(label: str, rows: Ints, color: str, line_style: object, marker: str) -> None:
        if (weights := curve_set.weights[rows]).any():
            average = np.average(curve_set.curves[rows], axis=0, weights=weights)
            lines.append(_LabeledLine(label, average, color, line_style, 1.8, marker))

    if groups := scene.color_by and scene.color_by.groups:
        for code, name in enumerate(groups.names):
            rows = np.flatnonzero(groups.codes == code)
            add_average(name, rows, GROUP_COLORS[code], solid, style.get_class_marker(code))
    add_average("Selected", scene.selected_rows, style.FOREGROUND, selection_style, "D")
    if scene.ols and curve_set.ols is not None:
        lines.append(
            _LabeledLine("OLS", curve_set.ols.values, style.FOREGROUND, ols_style, 1.6, "s")
        )
    return lines


def _add_direct_labels(ax: Axes, lines: list[_LabeledLine]) -> None:
    n_earlier_texts = len(ax.texts)
    ends = [(line.label, line.values[np.isfinite(line.values)][-1], line.color) for line in lines]
    style.label_lines(ax, ends)
    for text in list(ax.texts)[n_earlier_texts:]:
        text.set_gid(_DIRECT_LABEL_ID)


def _add_legend(ax: Axes) -> None:
    """Replace any direct labels by a legend of every labelled artist, including the user's own."""
    for text in list(ax.texts):
        if text.get_gid() == _DIRECT_LABEL_ID:
            text.remove()
    handles, labels = ax.get_legend_handles_labels()
    ax.legend(
        handles,
        [wrap_to_inches(label, 3) for label in labels],
        fontsize=style.FONT_SIZE - 1,
        # Without a frame, the legend's markers would look like the averages at a level.
        edgecolor=style.FAINT,
        handlelength=2.8,
    ).set_zorder(9)
