"""The panel of one row: a waterfall chart of its SHAP values."""

import textwrap
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from treewidgets.plots import style
from treewidgets.stats.shap_values.explainer import ShapExplanation
from treewidgets.validation.labels import format_label, truncate_text
from treewidgets.viewmodels.ice.number_format import format_fixed
from treewidgets.viewmodels.ice.waterfall import Waterfall

# A bar's label has at most two lines of this length.
_LABEL_LINE_LENGTH = 32


class ExplainedRow(NamedTuple):
    """One row's SHAP values, with its features as a one-row DataFrame and its position in X."""

    explanation: ShapExplanation
    features: pd.DataFrame
    position: int
    x_label: str


def plot_waterfall(ax: Axes, explained_row: ExplainedRow, *, has_title: bool = True) -> None:
    """Plot the bars that lead from the base value to the row's margin."""
    explanation, row, position, x_label = explained_row
    waterfall = Waterfall.from_explanation(explanation)
    labels = [
        _wrap_label(_format_bar_label(explanation, row, index)) for index in waterfall.indices
    ]
    values = waterfall.values.tolist()
    if waterfall.remainder:
        labels.append("all others")
        values.append(waterfall.remainder)
    totals = explanation.base_value + np.cumsum([0, *values])
    y = np.arange(len(values) + 2)
    with style.style_panel(ax, grid=False):
        colors = [style.FIT if value > 0 else style.DATA for value in values]
        ax.barh(y[1:-1], values, left=totals[:-1], height=0.62, color=colors)
        ax.vlines(totals, y[:-1], y[1:], color=style.MUTED, lw=0.7)
        ax.plot(totals[[0, -1]], y[[0, -1]], "o", color=style.FOREGROUND, ms=5)
        ax.set_yticks(y, ["Base value", *labels, "This row"])
        ax.use_sticky_edges = False
        ax.set(xlabel=textwrap.fill(x_label, 45), ylim=(len(y) - 0.4, -0.6), xmargin=0.06)
        ax.tick_params(axis="y", length=0)
        for index, value in enumerate([explanation.base_value, *values, explanation.margin]):
            sign = "+" if 0 < index <= len(values) and value > 0 else ""
            number = sign + format_fixed(value, waterfall.decimals)
            text = ax.text(1.02, index, number, transform=ax.get_yaxis_transform(), va="center")
            text.set(color=style.FOREGROUND, size=style.FONT_SIZE - 1)
        n_ticks = 2 if np.abs(totals).max() >= 1e5 else 5
        ax.xaxis.set_major_locator(ticker.MaxNLocator(n_ticks, steps=[1, 2, 5, 10]))
        ax.xaxis.set_major_formatter(lambda value, _: f"{round(value, 12):.12g}".replace("-", "−"))
        if has_title:
            style.set_panel_title(ax, f"SHAP values of row {position}")


def _wrap_label(label: str) -> str:
    return textwrap.fill(truncate_text(label, 2 * _LABEL_LINE_LENGTH - 8), _LABEL_LINE_LENGTH)


def _format_bar_label(explanation: ShapExplanation, row: pd.DataFrame, index: int) -> str:
    """Return the name of contributor `index`, with the row's value if it is a column of X."""
    name = explanation.names[index]
    if index >= row.shape[1]:
        return name
    value = row.iloc[0, index]
    if pd.isna(value):
        return f"{name} missing"
    if isinstance(value, float | np.floating):
        value = np.format_float_positional(value, 4, fractional=abs(float(value)) >= 1e3, trim="-")
    return f"{name} = {format_label(value)}"
