"""Plot a subtree's leaves over the data: rectangles for two features, a step function for one."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle

from treewidgets.plots import style
from treewidgets.plots.axes import configure_column_axis, get_axes_size
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.validation.labels import truncate_text
from treewidgets.validation.types import Bools, Floats, Ints
from treewidgets.viewmodels.class_shares import (
    compute_fill_opacities,
    format_node_shares,
    select_reported_class,
)
from treewidgets.viewmodels.column_axis import ColumnAxis
from treewidgets.viewmodels.node_labels import wrap_label
from treewidgets.viewmodels.plane import PartitionPlane

MAX_LEGEND_ROWS = 17
_LEGEND_LINE_LENGTH = 24
# The width and height, in points, of the smallest rectangle that is labelled with its share.
_MIN_LABELED_SIZE = (28, 14)


def compute_node_colors(subtrees: SubtreeSequence) -> Floats:
    """Return each node's RGBA colour: its mean, or its majority class, saturated by purity."""
    value = subtrees.tree.value
    if subtrees.target.classes is None:
        return style.SEQUENTIAL(Normalize(*subtrees.value_range)(value[:, 0]))
    class_colors = _get_class_colors(value.shape[1])
    return 1 - compute_fill_opacities(value)[:, None] * (1 - class_colors[value.argmax(axis=1)])


def plot_partition(
    plane: PartitionPlane,
    step: int,
    *,
    legend: bool = True,
    highlighted_node: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the leaves of the subtree at `step` over the rows, and outline `highlighted_node`."""
    subtrees, is_step_function = plane.subtrees, plane.is_step_function
    x_axis, y_axis = plane.build_axes()
    rectangles = plane.compute_rectangles(subtrees.get_leaves(step))
    nodes = rectangles[:, 0].astype(np.intp)
    x_bounds = x_axis.map_intervals(rectangles[:, 1:3])
    y_bounds = y_axis.map_intervals(rectangles[:, 3:5])
    polygons = list(np.stack([x_bounds[:, [0, 1, 1, 0]], y_bounds[:, [0, 0, 1, 1]]], axis=-1))
    row_leaves = subtrees.map_nodes_to_leaves(step)[subtrees.row_nodes[plane.sampled_rows]]
    face_colors = "none" if is_step_function else compute_node_colors(subtrees)[nodes]
    edge_color = style.FAINT if is_step_function else style.MUTED

    with style.style_panel(ax, grid=is_step_function) as ax:
        faces = PolyCollection(polygons, facecolors=face_colors, linewidths=0)
        ax.add_collection(faces, autolim=False)
        _draw_points(ax, plane, x_axis, y_axis, np.isin(row_leaves, nodes))
        edges = PolyCollection(polygons, facecolors="none", edgecolors=edge_color, linewidths=0.7)
        ax.add_collection(edges, autolim=False)
        if highlighted_node is not None:
            indices = np.flatnonzero(nodes == highlighted_node)
            outline = PolyCollection([polygons[index] for index in indices])
            outline.set(facecolor="none", edgecolor=style.CHOSEN, lw=2.5, clip_on=False, zorder=3)
            ax.add_collection(outline, autolim=False)
        if is_step_function:
            predictions = np.repeat(subtrees.tree.value[nodes, -1:], 2, axis=1)
            segments = list(np.stack([x_bounds, predictions], axis=-1))
            ax.add_collection(LineCollection(segments, colors=style.FIT, lw=2.5), autolim=False)
        configure_column_axis(ax.xaxis, x_axis)
        configure_column_axis(ax.yaxis, y_axis)
        if not is_step_function and select_reported_class(subtrees.target) is not None:
            _draw_shares(ax, subtrees, nodes, np.stack([x_bounds, y_bounds], axis=1))
        if legend and subtrees.target.classes is not None:
            _draw_class_legend(ax, plane)
        elif legend and not is_step_function:
            _draw_color_bar(ax, subtrees)
    return ax


def _get_class_colors(n_classes: int) -> Floats:
    return to_rgba_array([style.get_class_color(index) for index in range(n_classes)])


def _draw_points(
    ax: Axes, plane: PartitionPlane, x_axis: ColumnAxis, y_axis: ColumnAxis, in_slice: Bools
) -> None:
    """Draw the sampled rows. Those whose leaf is not `in_slice` are small and faint."""
    rows, target = plane.sampled_rows, plane.subtrees.target
    x = x_axis.jitter_values(x_axis.column.values[rows], seed=0)
    y = y_axis.jitter_values(y_axis.column.values[rows], seed=1)
    ax.scatter(x[~in_slice], y[~in_slice], s=4, color=style.DATA, alpha=0.3, linewidths=0)
    x, y, values = x[in_slice], y[in_slice], target.values[rows][in_slice]
    options, has_one_feature = style.get_point_style(len(rows)), len(plane.features) == 1
    if target.classes is not None:
        n_classes = len(target.classes)
        options["alpha"] = min(1.0, options["alpha"] + 0.35)
        if has_one_feature:
            y = y + np.random.default_rng(2).uniform(-0.04, 0.04, len(y))
        # A single collection keeps the shuffled row order, so that no class covers another.
        markers = [MarkerStyle(style.get_class_marker(index)) for index in range(n_classes)]
        paths = [marker.get_path().transformed(marker.get_transform()) for marker in markers]
        points = ax.scatter(x, y, color=_get_class_colors(n_classes)[values], **options)
        points.set_paths([paths[value] for value in values])
    elif has_one_feature:
        ax.scatter(x, y, color=style.DATA, **options)
    else:
        colors = style.SEQUENTIAL(Normalize(*plane.subtrees.value_range)(values))
        edge_color = (0, 0, 0, 0.65 * options["alpha"] + 0.15)
        options |= {"alpha": None, "linewidths": 0.5, "edgecolors": edge_color}
        ax.scatter(x, y, color=colors, **options)


def _draw_shares(ax: Axes, subtrees: SubtreeSequence, nodes: Ints, bounds: Floats) -> None:
    """Write the share of `nodes` in those of their `bounds`, of shape (n, 2, 2), that have room."""
    axis_ranges = np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1)
    sizes = np.ptp(bounds, axis=2) / axis_ranges * get_axes_size(ax)
    has_room = (sizes >= _MIN_LABELED_SIZE).all(axis=1)
    texts = format_node_shares(
        select_reported_class(subtrees.target), subtrees.tree.value[nodes[has_room]]
    )
    box = {"boxstyle": "round,pad=0.15", "fc": style.BACKGROUND, "ec": "none", "alpha": 0.85}
    for (x, y), text in zip(bounds[has_room].mean(axis=2), texts, strict=True):
        ax.text(x, y, text, ha="center", va="center", size=8.5, bbox=box, in_layout=False)


def _draw_class_legend(ax: Axes, plane: PartitionPlane) -> None:
    target = plane.subtrees.target
    class_names = target.class_names or []
    handles = [
        Line2D([], [], ls="", ms=5, color=color, marker=style.get_class_marker(index))
        for index, color in enumerate(map(style.get_class_color, range(len(class_names))))
    ]
    if not plane.is_step_function and (index := select_reported_class(target)) is not None:
        handles.append(Line2D([], [], ls=""))
        class_names = [*class_names, f"%: share of {class_names[index]}"]
    # Many wrapped names would be taller than the axes.
    shorten = wrap_label if len(class_names) <= MAX_LEGEND_ROWS // 2 else truncate_text
    ax.legend(
        handles,
        [shorten(name, _LEGEND_LINE_LENGTH) for name in class_names],
        title=wrap_label(target.name, _LEGEND_LINE_LENGTH),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=math.ceil(len(class_names) / MAX_LEGEND_ROWS),
        fontsize=8.5,
        title_fontsize=8.5,
        handletextpad=0.1,
        frameon=False,
    )


def _draw_color_bar(ax: Axes, subtrees: SubtreeSequence) -> None:
    mappable = ScalarMappable(Normalize(*subtrees.value_range), style.SEQUENTIAL)
    bar = ax.figure.colorbar(mappable, cax=ax.inset_axes((1.025, 0.2, 0.03, 0.6)), extend="both")
    bar.set_label(wrap_label(subtrees.target.name, 45), size=9, color=style.FOREGROUND)
    bar.ax.tick_params(labelsize=8.5, color=style.FAINT, labelcolor=style.MUTED)
    bar.ax.spines["outline"].set_visible(False)
    style.set_plain_tick_format(bar.ax.yaxis)
