"""The "rates" view: training and validation error by round, for several learning rates."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.boosting.round_axis import configure_round_axes, mark_best_round
from treewidgets.viewmodels.boosting.captions import format_learning_rate
from treewidgets.viewmodels.boosting.error_axis import compute_error_axis_limits

type _TablesByRate = Mapping[float | None, pd.DataFrame]


def create_rates_figure(tables_by_rate: _TablesByRate, error_label: str) -> Figure:
    titles = {"train_error": "Training rows"}
    if any(table["validation_error"].notna().any() for table in tables_by_rate.values()):
        titles["validation_error"] = "Validation rows"
    figure, axes = style.create_figure([4.8] * len(titles), height=3.8)
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        plot_errors_by_rate(tables_by_rate, column, error_label, ax)
        style.set_panel_title(ax, title)
    return figure


def plot_errors_by_rate(
    tables_by_rate: _TablesByRate, column: str, error_label: str, ax: Axes
) -> None:
    """Plot `column` of each table, and mark the minimum of each validation error."""
    curves = [table[column] for table in tables_by_rate.values()]
    is_validation = column == "validation_error"
    colors = style.SEQUENTIAL_STRONG(np.linspace(1, 0.5, len(curves))[::-1])
    with style.style_panel(ax):
        labels = []
        for rate, errors, color, line_style in zip(
            tables_by_rate, curves, colors, cycle(style.LINE_STYLES), strict=False
        ):
            ax.plot(errors, color=color, linestyle=line_style)
            if is_validation:
                mark_best_round(ax, errors.idxmin(), errors.min(), color)
            labels.append((f"Rate {format_learning_rate(rate)}", errors.iloc[-1], color))
        low, high = compute_error_axis_limits(curves) if is_validation else (0, 1.05 * curves[0][0])
        ax.set_ylim(low, high if high > low else low + 1)
        configure_round_axes(ax, error_label)
        style.label_lines(ax, labels)
