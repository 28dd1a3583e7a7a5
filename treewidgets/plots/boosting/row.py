"""The "row" view: one row's prediction after each round."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.boosting.round_axis import configure_round_axes
from treewidgets.stats.boosting.predictions import compute_staged_predictions
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.boosting.round_view import RoundView


def create_row_figure(view: RoundView, row_index: int) -> Figure:
    figure, (ax,) = style.create_figure([6.5], height=3.8)
    current = plot_row_history(view, row_index, ax)[view.round_index]
    ax.plot(view.round_index, current, "o", color=style.CHOSEN, markeredgecolor=style.BACKGROUND)
    is_training = row_index in view.sample.row_indices[: view.sample.n_training]
    subset = "training" if is_training else "validation"
    style.set_panel_title(ax, f"Row {row_index}, a {subset} row")
    return figure


def plot_row_history(view: RoundView, row_index: int, ax: Axes) -> Floats:
    """Plot and return the predictions for the row at `row_index` in X, which must be sampled."""
    sample = view.sample
    sample_index = sample.row_indices.tolist().index(row_index)
    row_matrix = sample.matrix[[sample_index]]
    predictions = compute_staged_predictions(sample.booster, row_matrix, view.output)[:, 0]
    observed = view.observed[sample_index]
    with style.style_panel(ax):
        ax.axhline(observed, color=style.DATA, linestyle=style.LINE_STYLES[1], linewidth=1.5)
        rounds = np.arange(len(predictions))
        ax.step(rounds, predictions, where="post", color=style.FIT, linewidth=1.8)
        configure_round_axes(ax, sample.format_fit_label(view.output))
        style.label_lines(
            ax, [("Observed", observed, style.MUTED), ("Fit", predictions[-1], style.FIT)]
        )
    return predictions
