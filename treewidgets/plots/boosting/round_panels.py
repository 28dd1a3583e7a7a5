"""Panels that plot the training rows of one round against a feature: the fit and the residuals."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.axes import configure_column_axis
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.boosting.captions import describe_shrinkage
from treewidgets.viewmodels.boosting.round_view import RoundView


def create_round_figure(view: RoundView, widths: Sequence[float]) -> tuple[Figure, list[Axes]]:
    """Return a figure with the caption of `view`, and an empty panel for each of `widths`."""
    figure, axes = style.create_figure(widths, height=3.9)
    return style.add_caption(figure, view.caption), axes


def plot_fit(
    view: RoundView,
    ax: Axes,
    title: str,
    predictions: Floats,
    student_predictions: Floats | None = None,
) -> None:
    """Plot the observed values with `predictions`, and with those of a student's loop."""
    with style.style_panel(ax):
        _scatter_rows(view, ax, view.observed, "Observed")
        _plot_predictions(view, ax, predictions, style.FIT, "Fit")
        _freeze_y_limits(ax)
        if student_predictions is not None:
            _plot_predictions(
                view, ax, student_predictions, style.STUDENT, "Your boost", is_overlay=True
            )
        _label_panel(
            view, ax, title, style.wrap_axis_label(view.sample.format_fit_label(view.output))
        )


def plot_residuals(
    view: RoundView, ax: Axes, title: str, with_tree: Floats | None = None, tree_label: str = ""
) -> None:
    """Plot the residuals, and a tree as the change from the current predictions to `with_tree`."""
    predictions, n_rows = view.predictions, len(view.observed)
    with style.style_panel(ax):
        ax.axhline(0, color=style.FAINT, linewidth=1)
        # The y-axis covers the residuals of round 0, so that different rounds are comparable.
        initial = view.observed - predictions.initial[:n_rows]
        ax.update_datalim(np.array([(0, initial.min()), (0, initial.max())]), updatex=False)
        _scatter_rows(view, ax, view.observed - predictions.current[:n_rows], "Residual")
        _freeze_y_limits(ax)
        if with_tree is not None:
            _plot_predictions(view, ax, with_tree - predictions.current, style.CHOSEN, tree_label)
        _label_panel(view, ax, title, "Observed − fit")


def plot_residuals_and_next_tree(view: RoundView, ax: Axes) -> None:
    """Plot the residuals with the unshrunk tree of the next round, if there is one."""
    if view.has_next_tree:
        title = f"Residuals and tree {view.round_index + 1:,}"
        plot_residuals(
            view,
            ax,
            title,
            view.predictions.with_unshrunk_tree,
            f"Tree, {describe_shrinkage(view.sample)}",
        )
    else:
        plot_residuals(view, ax, "Residuals")


def _scatter_rows(view: RoundView, ax: Axes, values: Floats, label: str) -> None:
    point_style = style.get_point_style(len(view.x))
    ax.scatter(view.x, values[: len(view.x)], color=style.DATA, label=label, **point_style)


def _freeze_y_limits(ax: Axes) -> None:
    """Turn off autoscaling at the current limits, with extra space at the top for the legend."""
    low, high = ax.get_ylim()
    ax.set_ylim(low, high + 0.1 * (high - low))


def _plot_predictions(
    view: RoundView, ax: Axes, values: Floats, color: str, label: str, *, is_overlay: bool = False
) -> None:
    """Plot `values` as a step function if there is one, and otherwise as a dash per row.

    An overlay has a dashed line or vertical dashes, so that the plot under it stays visible.
    """
    rows = np.arange(len(view.x))
    if len(view.step_edges):
        heights = values[len(view.observed) :]
        ax.step(
            view.step_edges,
            np.r_[heights[0], heights],
            color=color,
            label=label,
            linestyle=style.LINE_STYLES[1 if is_overlay else 0],
            linewidth=1.5 if is_overlay else 2,
        )
        # Rows with a missing value are not on the step function, so they still get a dash.
        rows, label = rows[np.isnan(view.x_axis.column.values[rows])], ""
    marker = "|" if is_overlay else "_"
    ax.scatter(
        view.x[rows], values[rows], color=color, label=label, marker=marker, s=22, linewidths=1.4
    )


def _label_panel(view: RoundView, ax: Axes, title: str, y_label: str) -> None:
    style.set_panel_title(ax, title)
    configure_column_axis(ax.xaxis, view.x_axis)
    ax.set_ylabel(y_label)
    ax.legend(
        loc="upper right",
        ncols=3,
        frameon=False,
        fontsize=8.5,
        handlelength=1.3,
        handletextpad=0.3,
        borderaxespad=0,
        columnspacing=0.9,
    )
