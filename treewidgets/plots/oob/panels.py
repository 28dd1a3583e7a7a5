"""Elements that several views share: the axis of tree counts, and the error curves."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from treewidgets.plots import style
from treewidgets.validation.labels import capitalize_first
from treewidgets.viewmodels.oob import (
    ForestCurve,
    format_error_axis_name,
    format_forest_label,
    format_test_label,
    is_weighted,
)


def get_forest_color(curve: ForestCurve) -> str:
    return style.HELD_OUT if curve.color_index is None else style.get_class_color(curve.color_index)


def configure_tree_axis(ax: Axes, max_trees: int) -> None:
    """Make x the number of trees."""
    style.set_integer_ticks(ax.xaxis)
    ax.set(xlabel="Trees", xlim=(0, 1.015 * max_trees))


def draw_tree_cursor(ax: Axes, n_trees: int, max_trees: int) -> None:
    """Draw a cursor at `n_trees`, unless it equals `max_trees`."""
    if n_trees < max_trees:
        ax.axvline(n_trees, color=style.CHOSEN, lw=1.5, zorder=1)


def plot_error_curves(
    curves: Sequence[ForestCurve],
    ax: Axes,
    n_trees: int | None = None,
    y_limits: tuple[float, float] | None = None,
) -> None:
    """Plot each forest's out-of-bag error, and any test error, against the number of trees.

    With `n_trees`, there is a cursor, and a title that gives the coverage there.
    """
    model = curves[0].result
    suffixes = {"error": "", "test_error": f", {format_test_label(model)}"}
    with style.style_panel(ax):
        labels = []
        for curve in curves:
            table, color = curve.result.table, get_forest_color(curve)
            for column, line_style in zip(table.filter(suffixes), style.LINE_STYLES, strict=False):
                errors, label = table[column], format_forest_label(curve.result) + suffixes[column]
                ax.plot(table["n_trees"], errors, color=color, ls=line_style, lw=1.6, label=label)
                labels.append((label, errors.iloc[-1], color))
                if n_trees is not None:
                    ax.plot(n_trees, errors.iloc[n_trees - 1], "o", color=color, ms=4)
        configure_tree_axis(ax, len(model.table))
        name = format_error_axis_name(model)
        if n_trees is not None:
            draw_tree_cursor(ax, n_trees, len(model.table))
            coverage = _describe_coverage(model.table["coverage"][n_trees - 1], is_weighted(model))
            style.set_panel_title(ax, f"Out-of-bag error: {coverage} a vote")
        elif model.test_fit is None:
            name = f"out-of-bag {name}"
        ax.set(ylabel=capitalize_first(name), ylim=y_limits)
        style.label_lines(ax, labels)


def _describe_coverage(coverage: float, is_by_weight: bool) -> str:
    # Incomplete coverage must not be rounded up to 100%.
    share = f"{min(coverage, 0.999):.1%}"
    if is_by_weight:
        return f"{'all' if coverage == 1 else share} of the weight has"
    return "every row has" if coverage == 1 else f"{share} of rows have"
