"""The "steps" view: the next round in four panels (residuals, fit a tree, shrink, add)."""

from matplotlib.figure import Figure

from treewidgets.plots.boosting.round_panels import create_round_figure, plot_fit, plot_residuals
from treewidgets.viewmodels.boosting.round_view import RoundView


def create_steps_figure(view: RoundView) -> Figure:
    figure, axes = create_round_figure(view, [3.1] * 4)
    predictions, rate = view.predictions, view.sample.booster.learning_rate
    plot_residuals(view, axes[0], f"1. Residuals after round {view.round_index:,}")
    plot_residuals(view, axes[1], "2. Fit a tree", predictions.with_unshrunk_tree, "Tree")
    plot_residuals(view, axes[2], f"3. Shrink it by {rate:.4g}", predictions.with_next_tree, "Tree")
    plot_fit(view, axes[3], "4. Add it to the fit", predictions.with_next_tree)
    return figure
