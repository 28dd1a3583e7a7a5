"""The marks of the rows in an ICE plot: their curves, their observed values and their rug."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from treewidgets.plots import style
from treewidgets.plots.fonts import render_text_literally
from treewidgets.plots.ice.axis import XLayout, wrap_to_inches
from treewidgets.stats.ice.curve_set import CurveSet
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.ice.axis import FeatureAxis
from treewidgets.viewmodels.ice.number_format import format_fixed

# The class colours without green, the colour of the average, and orange, that of the selection.
GROUP_COLORS = [style.get_class_color(index) for index in (0, 3, 6, 4, 5, 7)]


def plot_rows(
    ax: Axes, curve_set: CurveSet, layout: XLayout, color_by: FeatureAxis | None, selected: Ints
) -> None:
    """Plot each row's curve, a dot at its observed value, and its mark in the rug."""
    n_rows = len(curve_set.curves)
    colors = _compute_row_colors(color_by, n_rows)
    if color_by is not None and color_by.groups is None:
        _add_color_bar(ax, color_by)
    alphas = np.full(n_rows, min(0.8, 6 / np.sqrt(n_rows)))
    if len(selected):
        alphas /= 2
        alphas[selected] = np.clip(5 / np.sqrt(len(selected)), 0.3, 0.9)
        if color_by is None:
            colors[selected] = to_rgba_array(style.CHOSEN)
    # Coloured rows are shuffled, because in a sorted table the last colour would hide the others.
    tiebreakers = np.random.default_rng(0).permutation(n_rows) if color_by else np.arange(n_rows)
    order = np.lexsort((tiebreakers, alphas))
    colors = np.column_stack([colors[:, :3], alphas])[order]
    # The curves are lightened, so that the averages stand out even where many curves overlap.
    curve_colors = colors + (1 - colors) * [0.4, 0.4, 0.4, 0]
    ax.add_collection(create_curve_collection(curve_set.curves[order], layout, curve_colors, 0.6))
    row_x, row_y = layout.row_x[order], curve_set.predictions[order]
    colors[:, 3] = np.minimum(1, 3 * colors[:, 3])
    ax.scatter(row_x, row_y, s=7 if n_rows > 100 else 16, c=colors, lw=0, zorder=3)
    (rug,) = ax.plot(row_x, np.full(n_rows, 0.012), "|", transform=ax.get_xaxis_transform())
    rug.set(ms=7, mew=0.7, color=style.FOREGROUND, alpha=0.3)


def create_curve_collection(
    curves: Floats, layout: XLayout, colors: Floats, width: float
) -> LineCollection:
    """Return a line for each row of `curves`. At an isolated point, a curve is a short dash."""
    x, n_isolated = layout.point_x, layout.n_isolated_points
    dash = np.array([-0.5, 0.5, np.nan]) * layout.dash_width
    # NaN breaks the line after each dash.
    vertex_x = np.append(x[:n_isolated, None] + dash, x[n_isolated:])
    points = np.append(np.arange(n_isolated).repeat(len(dash)), np.arange(n_isolated, len(x)))
    segments = np.stack(np.broadcast_arrays(vertex_x, curves[:, points]), axis=-1)
    return LineCollection(list(segments), colors=colors, linewidths=width)


def _compute_row_colors(color_by: FeatureAxis | None, n_rows: int) -> Floats:
    if color_by is None:
        return np.tile(to_rgba_array(style.DATA), (n_rows, 1))
    if color_by.groups is not None:
        return to_rgba_array([*GROUP_COLORS, style.DATA])[color_by.groups.codes]
    return style.SEQUENTIAL_STRONG.with_extremes(bad=style.DATA)(color_by.ranks)


def _add_color_bar(ax: Axes, color_by: FeatureAxis) -> None:
    bar = ax.figure.colorbar(
        ScalarMappable(cmap=style.SEQUENTIAL_STRONG), ax=ax, shrink=0.7, aspect=28
    )
    ranks = np.linspace(0, 1, 5)
    quantiles = np.nanquantile(color_by.grid.row_coordinates, ranks, method="nearest")
    labels = [format_fixed(quantile, color_by.decimals) for quantile in quantiles]
    bar.set_ticks(ranks.tolist(), labels=labels)
    title = wrap_to_inches(f"{color_by.grid.name} (by rank)", ax.bbox.height / ax.figure.dpi)
    bar.set_label(title, size=style.FONT_SIZE, color=style.FOREGROUND)
    bar.ax.tick_params(length=0, labelsize=style.FONT_SIZE - 1, labelcolor=style.MUTED)
    bar.ax.spines[:].set_visible(False)
    render_text_literally(bar.ax)
