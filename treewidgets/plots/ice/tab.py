"""The figure of a tab with curves: with its cursor, title and caption, and any SHAP values."""

from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.fonts import render_text_literally
from treewidgets.plots.ice.axis import wrap_to_inches
from treewidgets.plots.ice.curves import AverageOptions, CurveScene, plot_curves
from treewidgets.plots.ice.row import ExplainedRow, plot_waterfall
from treewidgets.viewmodels.ice.number_format import format_fixed
from treewidgets.viewmodels.ice.precision import choose_summary_decimals


def create_curves_figure(
    scene: CurveScene,
    explained_row: ExplainedRow | None,
    sample_caption: str,
    *,
    cursor: float,
    centered: bool,
) -> Figure:
    """Plot the curves with a cursor at the fraction `cursor`, beside `explained_row`, if any."""
    curve_set, axis = scene.curve_set, scene.axis
    widths = [7.2] if explained_row is None else [6.4, 5.4]
    figure, axes = style.create_figure(widths, height=4.6)
    layout = plot_curves(axes[0], scene, AverageOptions())
    point = axis.to_point(cursor)
    axes[0].axvline(layout.point_x[point], color=style.CHOSEN, lw=1.2, zorder=7)
    average = format_fixed(curve_set.average[point], choose_summary_decimals(curve_set))
    measure = "average change" if centered else "average"
    title = f"At {axis.describe_point(point)}, the {measure} is {average}"
    style.set_panel_title(axes[0], wrap_to_inches(title, 0.85 * widths[0]))
    render_text_literally(axes[0])
    if explained_row is not None:
        plot_waterfall(axes[1], explained_row)
    caption = f"{scene.model_name}. {sample_caption}"
    if scene.color_by and scene.color_by.groups:
        caption += f" Colours and their averages: {scene.color_by.grid.name}."
    if scene.ols and curve_set.ols is None:
        caption += " There is no OLS line for this feature on this scale."
    if curve_set.log_odds_cap:
        caption += f" Probabilities of 0 and 1 count as log-odds of ±{curve_set.log_odds_cap:g}."
    return style.add_caption(figure, caption)
