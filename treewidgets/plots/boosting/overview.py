"""The "overview" view: the fit, the residuals with the next tree, and the error by round."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.boosting.round_axis import configure_round_axes, mark_best_round
from treewidgets.plots.boosting.round_panels import (
    create_round_figure,
    plot_fit,
    plot_residuals_and_next_tree,
)
from treewidgets.viewmodels.boosting.captions import format_error_label
from treewidgets.viewmodels.boosting.round_view import RoundView


def create_overview_figure(view: RoundView) -> Figure:
    figure, (fit_ax, residual_ax, error_ax) = create_round_figure(view, [3.7, 3.7, 4.0])
    title = f"Fit after round {view.round_index:,}"
    plot_fit(view, fit_ax, title, view.predictions.current, view.compute_student_predictions())
    plot_residuals_and_next_tree(view, residual_ax)
    plot_errors(view, error_ax)
    error_ax.axvline(view.round_index, color=style.CHOSEN, linewidth=1.5)
    title = "Error by round"
    if (best := view.sample.result.best) is not None:
        title = f"Validation error is lowest at round {int(best['round']):,}"
    style.set_panel_title(error_ax, title)
    return figure


def plot_errors(view: RoundView, ax: Axes) -> None:
    """Plot the training and validation error by round, and mark the best and stopping rounds."""
    result, review = view.sample.result, view.review
    table, best = result.table, result.best
    curves = [("Training", table["train_error"].to_numpy(), style.TRAINING, "solid")]
    if best is not None:
        curves.append(("Validation", table["validation_error"].to_numpy(), style.HELD_OUT, "solid"))
    with style.style_panel(ax):
        # Set the limits from the model's errors alone, since a student's loop may diverge.
        ax.update_datalim([(0, error) for _, errors, *_ in curves for error in errors])
        ax.autoscale_view()
        ax.set_ylim(max(0, ax.get_ylim()[0]), ax.get_ylim()[1])
        if review and len(review.train_error):
            curves.append(("Your boost", review.train_error, style.STUDENT, "dashed"))
        for _, errors, color, line_style in curves:
            ax.plot(errors, color=color, linestyle=line_style, linewidth=1.8)
        if best is not None:
            mark_best_round(ax, best["round"], best["validation_error"], style.HELD_OUT)
        if (stopping_round := result.stopping_round) is not None:
            label = f"Stopped at round {stopping_round:,}"
            rule = ax.axvline(stopping_round, color=style.MUTED, linestyle=style.LINE_STYLES[1])
            ax.legend([rule], [label], loc="upper right", frameon=False, fontsize=8.5)
        configure_round_axes(ax, format_error_label(result))
        style.label_lines(ax, [(label, errors[-1], color) for label, errors, color, _ in curves])
