"""The "cut" view: the leaf that is split next, beside the cost of each of its candidate cuts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.checks.split_rss import SplitRSSReport, StudentCurve
from treewidgets.plots import style
from treewidgets.plots.axes import configure_column_axis
from treewidgets.plots.plane import plot_partition
from treewidgets.stats.growth.cut_curves import CutCurve, NodeCuts
from treewidgets.validation.columns import Column
from treewidgets.validation.labels import capitalize_first
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.column_axis import ColumnAxis
from treewidgets.viewmodels.node_labels import wrap_label
from treewidgets.viewmodels.partition.partition import Partition
from treewidgets.viewmodels.rules import get_node_rules


def create_cut_figure(
    partition: Partition,
    cuts: list[NodeCuts],
    student_report: SplitRSSReport | None,
    step: int,
    placed_cuts: Mapping[str, int],
) -> Figure:
    """Draw the view. `placed_cuts` is the widget's trait of that name."""
    step = min(step, len(cuts) - 1)
    node_cuts, columns = cuts[step], partition.plane.columns
    rule = get_node_rules(partition.grown_tree.subtrees).format_rule(node_cuts.node)
    title = wrap_label(f"Split {step + 1}, in the leaf with {rule}", 110)
    figure, (partition_ax, *curve_axes) = style.create_figure(
        [4.4] + [6 / len(columns)] * len(columns), 4.0 + 0.19 * title.count("\n"), title
    )
    plot_partition(partition.plane, step, highlighted_node=node_cuts.node, ax=partition_ax)
    # The index runs through the cuts of the first feature, and then those of the second.
    placed_index = placed_cuts.get(str(step), -1)
    for axis, ax in enumerate(curve_axes):
        n_cuts = len(node_cuts.curves[axis].costs)
        ax.sharey(curve_axes[0])
        ax.tick_params(labelleft=axis == 0)
        plot_cut_curve(
            columns[axis],
            node_cuts.curves[axis],
            node_cuts.unsplit_cost,
            student_curve=student_report.curves[axis] if student_report and step == 0 else None,
            placed_index=placed_index if 0 <= placed_index < n_cuts else None,
            ax=ax,
        )
        placed_index -= n_cuts
    curve_axes[0].set_ylabel(_format_cost_label(partition))
    _draw_legend(curve_axes)
    caption = student_report.message if student_report else partition.plane.caption
    return style.add_caption(figure, caption)


def draw_cut_panel(
    partition: Partition,
    cuts: list[NodeCuts],
    student_report: SplitRSSReport | None,
    step: int,
    ax: Axes,
) -> None:
    """Draw the curve of the feature that has the tree's cut, or else of the first feature."""
    step = min(step, len(cuts) - 1)
    curves = cuts[step].curves
    axis = int(np.argmax([curve.chosen_index is not None for curve in curves]))
    plot_cut_curve(
        partition.plane.columns[axis],
        curves[axis],
        cuts[step].unsplit_cost,
        student_curve=student_report.curves[axis] if student_report and step == 0 else None,
        ax=ax,
    )
    ax.set_ylabel(_format_cost_label(partition))
    ax.legend(frameon=False, fontsize=9)


def _format_cost_label(partition: Partition) -> str:
    assert partition.cost_name is not None
    return f"{capitalize_first(partition.cost_name)} after the cut"


def _draw_legend(curve_axes: list[Axes]) -> None:
    handles_by_label = {
        line.get_label(): line for ax in curve_axes for line in ax.get_legend_handles_labels()[0]
    }
    curve_axes[-1].legend(
        handles=list(handles_by_label.values()),
        loc="lower right",
        bbox_to_anchor=(1, 0.98),
        ncols=4,
        frameon=False,
        fontsize=9,
    )


def plot_cut_curve(
    column: Column,
    curve: CutCurve,
    unsplit_cost: float,
    *,
    student_curve: StudentCurve | None = None,
    placed_index: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the cost of each cut of `column`, the two chosen cuts, and any `student_curve`."""
    with style.style_panel(ax) as ax:
        ax.axhline(unsplit_cost, color=style.MUTED, lw=1, ls=style.LINE_STYLES[1], label="No cut")
        if not len(curve.costs):
            column_axis, x = ColumnAxis.from_column(column), curve.thresholds
            ax.text(0.5, 0.5, "Nothing to cut", transform=ax.transAxes, ha="center", c=style.MUTED)
        elif column.levels is None:
            column_axis, x = _plot_numeric_cuts(ax, column, curve, student_curve)
        else:
            column_axis, x = _plot_level_cuts(ax, column, curve, len(column.levels))
        if placed_index is not None:
            point = x[placed_index], curve.costs[placed_index]
            ax.plot(*point, "o", ms=11, color=style.CHOSEN, mec=style.BACKGROUND, label="Your cut")
        if (index := curve.chosen_index) is not None:
            ax.plot(
                x[index],
                curve.costs[index],
                "D",
                ms=8,
                color=style.FIT,
                mec=style.BACKGROUND,
                label="The tree's cut",
            )
        if student_curve:
            _plot_student_curve(ax, student_curve)
        configure_column_axis(ax.xaxis, column_axis)
    return ax


def _plot_numeric_cuts(
    ax: Axes, column: Column, curve: CutCurve, student_curve: StudentCurve | None
) -> tuple[ColumnAxis, Floats]:
    """Plot a step curve, and return the axis that spans it and the coordinate of each cut."""
    max_value = column.unique_values[-1]
    x = np.minimum(curve.thresholds, max_value)
    # The cost is constant from one observed value to the next, and a threshold is their midpoint.
    edges = np.append(curve.max_left_values, min(2 * x[-1] - curve.max_left_values[-1], max_value))
    # A wide, translucent line stays visible behind a student's curve that coincides with it.
    width, alpha = (5.0, 0.35) if student_curve else (1.5, 1.0)
    costs = np.append(curve.costs, curve.costs[-1])
    ax.step(edges, costs, where="post", c=style.TRAINING, lw=width, alpha=alpha)
    plotted_values = np.append(edges, student_curve.thresholds if student_curve else [])
    return ColumnAxis.from_column(Column(column.name, plotted_values)), x


def _plot_level_cuts(
    ax: Axes, column: Column, curve: CutCurve, n_levels: int
) -> tuple[ColumnAxis, Floats]:
    """Plot a point for each cut, and return the axis of the levels and the cuts' coordinates."""
    if (order := curve.level_order) is not None:
        level_names = [*(column.level_names or []), "missing"]
        column = Column(
            f"{column.name}, by mean outcome" if curve.is_sorted_by_mean else column.name,
            np.arange(len(order), dtype=np.float64),
            pd.Index([level_names[code] for code in order]),
        )
    column_axis = ColumnAxis.from_column(column)
    x = curve.thresholds + 0.5 * curve.is_ordered
    x = np.where(curve.thresholds < n_levels + curve.is_ordered, x, column_axis.missing_coordinate)
    ax.plot(x, curve.costs, "o", color=style.TRAINING, clip_on=False)
    return column_axis, x


def _plot_student_curve(ax: Axes, curve: StudentCurve) -> None:
    color = style.STUDENT
    ax.step(
        curve.thresholds, curve.actual, where="post", color=color, lw=1.2, label="Your split_rss"
    )
    if curve.first_mismatch is not None:
        ax.axvline(curve.thresholds[curve.first_mismatch], color=color, lw=1, ls=":")
