"""The matplotlib figures of an `ICEExplorer`, from the current values of its traits."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treewidgets.plots.ice.curves import AverageOptions, CurveScene, plot_curves
from treewidgets.plots.ice.features import Thumbnail, create_features_figure, plot_importances
from treewidgets.plots.ice.row import ExplainedRow, plot_waterfall
from treewidgets.plots.ice.tab import create_curves_figure
from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.curve_set import CurveSet
from treewidgets.viewmodels.ice.axis import build_feature_axes
from treewidgets.viewmodels.ice.captions import describe_sample
from treewidgets.viewmodels.ice.sampling import sample_averaged_rows

if TYPE_CHECKING:
    from treewidgets.widgets.ice.widget import ICEExplorer


def create_tab_figure(widget: ICEExplorer) -> Figure:
    """Return a new figure with every panel of the open tab."""
    cache = widget._curve_cache
    if widget.view == "features":
        caption = f"{cache.fit.model.name}. {describe_sample(cache)}"
        return create_features_figure(_list_thumbnails(widget), _describe_quantity(widget), caption)
    return create_curves_figure(
        _build_scene(widget),
        _find_explained_row(widget),
        describe_sample(cache),
        cursor=widget.cursor,
        centered=widget.centered,
    )


def draw_main_panel(widget: ICEExplorer, options: AverageOptions, ax: Axes) -> None:
    """Draw the open tab's main panel or, with any of `options`, the curves of `feature`."""
    has_options = options.average_only or any(
        value is not None for value in (options.label, options.color, options.linestyle)
    )
    if not has_options and widget.view == "features":
        plot_importances(ax, _list_thumbnails(widget), _describe_quantity(widget))
    elif not has_options and (explained_row := _find_explained_row(widget)):
        plot_waterfall(ax, explained_row, has_title=False)
    else:
        plot_curves(ax, _build_scene(widget, average_only=options.average_only), options)


def _get_scale(widget: ICEExplorer) -> str:
    return "log-odds" if widget.log_odds else ""


def _describe_quantity(widget: ICEExplorer) -> str:
    return widget._quantity.describe(widget._output, _get_scale(widget))


def _build_curve_set(widget: ICEExplorer, cache: ICECurveCache, index: int) -> CurveSet:
    curve_set = cache.build_curve_set(index, widget._output)
    return curve_set.log_odds if widget.log_odds else curve_set


def _build_scene(widget: ICEExplorer, *, average_only: bool = False) -> CurveScene:
    cache, axes = widget._curve_cache, widget._axes
    # The sampling error of the displayed rows would look like a difference between two models.
    if average_only and len(rows := sample_averaged_rows(cache)) > len(cache.rows):
        cache = cache.resample(rows, has_ols=widget.ols)
        axes = build_feature_axes(cache)
    get_index = cache.sample.features.get_index
    axis = axes[get_index(widget.feature)].select_range(full_range=widget.full_range)
    curve_set = _build_curve_set(widget, cache, axis.grid.index).restrict_to(axis.grid)
    y_label = widget._quantity.format_axis_label(widget._output, _get_scale(widget))
    if widget.centered:
        curve_set, origin = curve_set.centered, axis.describe_point(axis.grid.offset)
        y_label = f"Change in {_describe_quantity(widget)}\nfrom {origin}"
    return CurveScene(
        curve_set,
        axis,
        y_label,
        cache.fit.model.name,
        color_by=None if widget.color_by is None else axes[get_index(widget.color_by)],
        selected_rows=np.searchsorted(cache.rows, widget.selection),
        row=None if widget.row is None else int(np.searchsorted(cache.rows, widget.row)),
        ols=widget.ols,
        fade=widget.fade,
    )


def _list_thumbnails(widget: ICEExplorer) -> list[Thumbnail]:
    """Return the preloaded features in decreasing order of importance."""
    thumbnails = []
    for index in widget._client_cache.feature_indices:
        axis = widget._axes[index].select_range(full_range=widget.full_range)
        curve_set = _build_curve_set(widget, widget._curve_cache, index)
        thumbnails.append(Thumbnail(curve_set.restrict_to(axis.grid), axis, curve_set.importance))
    return sorted(thumbnails, key=lambda thumbnail: -thumbnail.importance)


def _find_explained_row(widget: ICEExplorer) -> ExplainedRow | None:
    explanation = widget._shap_cache.explanations.get((widget._output, widget.row))
    if widget.view != "row" or explanation is None:
        return None
    values = widget._curve_cache.fit.data.features.frame.iloc[[widget.row]]
    x_label = widget._quantity.format_axis_label(widget._output, explanation.scale)
    return ExplainedRow(explanation, values, widget.row, x_label)
