"""The "features" view: the error curves' plateaus, and the error by features per split."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.oob.panels import get_forest_color, plot_error_curves
from treewidgets.stats.oob.max_features import get_features_per_split
from treewidgets.viewmodels.oob import (
    ForestCurve,
    compute_plateau_range,
    format_error_name,
    format_figure_title,
)


def create_features_figure(curves: Sequence[ForestCurve], n_trees: int) -> Figure:
    low, high = compute_plateau_range(curve.result for curve in curves)
    padding = 0.12 * (high - low)
    y_limits = (low - padding, high + padding) if high > low else None
    title = format_figure_title(curves[0].result, n_trees)
    figure, (curve_ax, ax) = style.create_figure([6.2, 3.8], 4.2, title)
    plot_error_curves(curves, curve_ax, n_trees, y_limits)
    # Cover the y-range of the curves, so that small differences are not magnified.
    ax.update_datalim([(0, limit) for limit in curve_ax.get_ylim()], updatex=False)
    is_on_plateau = all(low <= curve.result.table["error"][n_trees - 1] <= high for curve in curves)
    ax.set_ymargin(0 if is_on_plateau else 0.05)
    style.set_panel_title(ax, "Out-of-bag error by forest")
    plot_error_by_features(curves, n_trees, ax)
    return figure


def plot_error_by_features(curves: Sequence[ForestCurve], n_trees: int, ax: Axes) -> None:
    """Plot the out-of-bag error of each forest's first `n_trees` against its features per split."""
    features_per_split = np.array([get_features_per_split(curve.result) for curve in curves])
    errors = np.array([curve.result.table["error"][n_trees - 1] for curve in curves])
    with style.style_panel(ax):
        order = np.argsort(features_per_split)
        ax.plot(features_per_split[order], errors[order], color=style.FAINT, zorder=1)
        ax.scatter(features_per_split, errors, c=list(map(get_forest_color, curves)))
        style.set_integer_ticks(ax.xaxis)
        label = f"Out-of-bag {format_error_name(curves[0].result)}"
        ax.set(xlabel="Features per split", ylabel=label)
