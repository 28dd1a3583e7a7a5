"""The `ICEExplorer` class: its traits, and the data that it sends when they change."""

import base64
import os
import warnings
from collections import Counter
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from treewidgets.models.margin import NotAdditiveError
from treewidgets.models.predictors import Predictor
from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.curves import ICEResult, get_class_label, get_output_index
from treewidgets.stats.ice.grids import Spacing, check_spacing
from treewidgets.stats.ice.inputs import check_ice_inputs, fit_ice_model, select_predictable_rows
from treewidgets.stats.shap_values.cache import ShapCache
from treewidgets.stats.shap_values.explainer import ShapExplanation
from treewidgets.validation.types import Estimator, Ints, Table, Vector
from treewidgets.viewmodels.ice.axis import FeatureAxis, build_feature_axes
from treewidgets.viewmodels.ice.captions import Quantity, describe_model
from treewidgets.viewmodels.ice.sampling import sample_displayed_rows
from treewidgets.widgets.base import Axes, Figure, TreeWidget
from treewidgets.widgets.ice.client_cache import ClientCache
from treewidgets.widgets.ice.payload import serialize_explanations, serialize_sample
from treewidgets.widgets.ice.traits import ClassLabel, FeatureLabel
from treewidgets.widgets.serialization import encode_payload
from treewidgets.widgets.traits import ControlError, ViewKey, check_row_index

# The browser has at most this many SHAP explanations: the most recently requested.
_MAX_SYNCED_EXPLANATIONS = 1_800


class ICEExplorer(TreeWidget):
    """Individual conditional expectation (ICE) curves and their average, the partial dependence.

    Each row has a curve: the model's prediction as one feature varies and the others are held
    fixed. Drag a box over curves to select their rows, or click one to see its SHAP values. A long
    table is represented by a seeded sample. The parameters from `feature` on are also traits, which
    can be set afterwards.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_features)
        The features.
    y : Series or array-like of shape (n_rows,), default=None
        The outcome. It is needed only to fit a model and for the OLS line.
    model : estimator or callable, default=None
        Anything that predicts, as in `ice_curves`. A fitted model is used as it is, and an unfitted
        one is cloned and fitted. If None, a random forest.
    sample_weight : array-like of shape (n_rows,), default=None
        The weights of the rows in the average, in the OLS line, and in fitting an unfitted model.
    quantity : str, default=None
        The name of what the model predicts, for the y-axis. For a classifier it names the
        probability of `target_class`. If None, it is derived from `y` or from the model.
    spacing : {"uniform", "quantile"}, default="uniform"
        Whether a numeric feature's grid values are equally spaced, or at its quantiles.
    feature : column label, default=None
        The feature to vary. If None, the one whose curves vary most.
    cursor : float, default=None
        The position of the slider, from 0 at its first grid value to 1 at its last. If None, the
        feature's median or most frequent level. A cursor there follows a change of `feature`.
    full_range : bool, default=False
        Whether the axis includes a skewed feature's long tail, which has at most 2.5% of the rows.
    centered : bool, default=False
        Whether every curve starts at 0, to compare changes instead of levels.
    color_by : column label, default=None
        A second feature, by which the curves are coloured.
    target_class : class label, default=None
        The class whose probability is shown. If None, the last class, which for a binary outcome
        is the second.
    log_odds : bool, default=False
        Whether that probability is shown as log-odds.
    ols : bool, default=False
        Whether to draw the partial dependence of a linear regression on all the features.
    fade : bool, default=False
        Whether to fade the intervals of the axis that contain no row.
    row : int, default=None
        The position in X of the row whose SHAP values are shown.
    view : {"curves", "features", "compare", "select", "row"}, default=None
        The open tab. If None, "row" if `row` is given, and otherwise "curves".

    Attributes
    ----------
    result : ICEResult
        `ice_curves` for `rows` and `target_class`.
    model : estimator
        The fitted model.
    rows : DataFrame
        The rows of X that are drawn.
    positions : ndarray of int
        The positions in X of `rows`.
    selection : list of int
        The positions in X of the selected rows. This is a trait: set it, or `observe` it.
    selected_rows : DataFrame
        The selected rows of X.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> explorer = tw.ICEExplorer(boston[["lstat", "rm"]], boston["medv"], feature="rm")
    >>> explorer.result["rm"].curves.shape
    (506, 100)
    >>> explorer.selection = [0, 5, 9]
    >>> len(explorer.selected_rows)
    3
    """

    _bundle = "ice"

    feature = FeatureLabel("The feature that is varied.")
    cursor = traitlets.Float(help="The slider's position along the axis, from 0 to 1.").tag(
        # A slider linked by jslink may have a wider range. Its values are clamped, because an
        # error in a message from the browser would reach no cell.
        sync=True,
        from_json=lambda value, _: min(1, max(0, value)),
    )
    full_range = traitlets.Bool(help="Whether the axis includes long tails.").tag(sync=True)
    centered = traitlets.Bool(help="Whether every curve starts at 0.").tag(sync=True)
    color_by = FeatureLabel("The feature by which curves are coloured.", allow_none=True)
    target_class = ClassLabel("The class whose probability is shown.", allow_none=True)
    log_odds = traitlets.Bool(help="Whether probabilities are shown as log-odds.").tag(sync=True)
    ols = traitlets.Bool(help="Whether the least-squares line is drawn.").tag(sync=True)
    fade = traitlets.Bool(help="Whether intervals with no data are faded.").tag(sync=True)
    row = traitlets.Any(None, help="The position in X of the explained row.").tag(sync=True)
    selection = traitlets.Any([], help="The positions in X of the selected rows.").tag(sync=True)
    view = ViewKey("curves", "features", "compare", "select", "row")

    # The values of the two percentile sliders, which are shown only while they give `selection`.
    _percentiles = traitlets.Any([100, 100]).tag(sync=True)
    # Payloads in base64. They are traits, not messages, so that they reach every view of the
    # widget, a saved notebook and a saved page.
    _fetched_features = traitlets.Unicode().tag(sync=True)
    _explanations = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        X: Table,
        y: Vector = None,
        *,
        model: Estimator = None,
        sample_weight: Vector = None,
        quantity: str | None = None,
        spacing: Spacing = "uniform",
        feature: Hashable | None = None,
        cursor: float | None = None,
        full_range: bool = False,
        centered: bool = False,
        color_by: Hashable | None = None,
        target_class: object = None,
        log_odds: bool = False,
        ols: bool = False,
        fade: bool = False,
        row: int | None = None,
        view: str | None = None,
    ) -> None:
        view = ICEExplorer.view.check_key(view or ("curves" if row is None else "row"))
        check_spacing(spacing)
        if not isinstance(quantity, str | None):
            raise TypeError(f"`quantity` must be the text of an axis label, not {quantity!r}.")
        data, estimator = check_ice_inputs(X, y, model, sample_weight)
        indices = [data.features.get_index(key) for key in (feature, color_by) if key is not None]
        requested_rows = [] if row is None else [check_row_index("row", row, len(data))]
        fit = fit_ice_model(estimator, data)
        population_rows = select_predictable_rows(fit.model, fit.data.features)
        rows = sample_displayed_rows(fit.data, population_rows)
        if np.isin(requested_rows, population_rows).any():
            rows = np.union1d(rows, requested_rows)
        has_y = y is not None
        has_ols = has_y and (not isinstance(fit.model, Predictor) or fit.model.predicts_target)
        self._curve_cache = cache = ICECurveCache(
            fit, rows, population_rows, spacing, has_ols=has_ols
        )
        self._shap_cache = ShapCache(fit, rows, cache.refit_detector)
        self._axes = build_feature_axes(cache)
        self.model = fit.model.estimator
        # `data` has the columns in the model's order, which may differ from the user's.
        self.rows = (X if isinstance(X, pd.DataFrame) else data.features.frame).iloc[rows].copy()

        output = get_output_index(fit.model, target_class)
        self._quantity = Quantity.from_fit(fit, quantity, output, has_y=has_y)
        description = describe_model(model, fit)
        sample_payload = serialize_sample(cache, self._quantity, description, has_y=has_y)
        self._client_cache = ClientCache(cache, self._axes, sample_payload)
        # A feature without a grid is rejected below, by the validator of its trait.
        required_indices = [index for index in indices if index in cache.grids]
        payload = self._client_cache.preload_features(required_indices, output)
        if feature is None:
            ranking = cache.rank_features(self._client_cache.feature_indices, output)
            feature = data.features.keys[ranking[0]]
        if cursor is None:
            feature = ICEExplorer.feature.validate(self, feature)
            cursor = self._get_axis(feature).select_range(full_range=full_range).central_cursor
        super().__init__(
            payload,
            {},
            target_class=get_class_label(fit.model, output),
            full_range=full_range,
            feature=feature,
            cursor=cursor,
            centered=centered,
            color_by=color_by,
            log_odds=log_odds,
            ols=ols,
            fade=fade,
            row=row,
            view=view,
        )

    @property
    def result(self) -> ICEResult:
        """The result of `ice_curves` for `rows` and `target_class`."""
        return self._curve_cache.get_result(self._output)

    @property
    def positions(self) -> Ints:
        """The positions in X of `rows`."""
        return self._curve_cache.rows.copy()

    @property
    def selected_rows(self) -> pd.DataFrame:
        """The rows of X whose curves are selected."""
        return self.rows.iloc[np.searchsorted(self._curve_cache.rows, self.selection)]

    def shap_values(self) -> pd.DataFrame:
        """Compute the exact SHAP values of `rows`, which the widget then shows without a kernel.

        Returns
        -------
        DataFrame
            A row for each of `rows` and a column for each feature. The values of a feature's
            dummies are summed. Each row, plus `.attrs["base"]`, sums to the model's prediction or,
            for a model with a link function, to its score on the scale `.attrs["scale"]`.

        Raises
        ------
        ValueError
            If the model is neither a sum of trees nor linear.
        """
        explanations = self._shap_cache.explain_rows(self._output, self._curve_cache.rows)
        self._send_explanations()
        first, columns = explanations[0], self._curve_cache.sample.features.full_names
        names = [*columns, *first.names[len(columns) :]]
        values = [explanation.values for explanation in explanations]
        table = pd.DataFrame(values, self.rows.index, names)
        # A pipeline output that belongs to no single column is listed only if it has an effect.
        is_column = np.arange(len(names)) < len(columns)
        table = table.loc[:, is_column | table.any().to_numpy()]
        table.attrs = {"base": first.base_value, "scale": first.scale or "prediction"}
        return table

    def figure(
        self,
        ax: Axes | None = None,
        *,
        figsize: tuple[float, float] | None = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
        average_only: bool = False,
        label: str | None = None,
        color: Any = None,
        linestyle: Any = None,
    ) -> Figure:
        """Draw the open tab with matplotlib.

        Without arguments, the figure is the whole tab as the widget shows it. With any argument,
        it is the tab's main panel alone, for a paper: it has no cursor, title or caption. The last
        four arguments select the curves of `feature` in every tab. Widgets that draw in the same
        `ax` are overlaid, with distinct styles and a legend.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, default=None
            The axes to draw in. If None, a new figure is created.
        figsize : (float, float), default=None
            The width and height of a new figure, in inches.
        title, xlabel, ylabel : str, default=None
            The title, and labels that replace the default ones. They may contain mathtext.
        average_only : bool, default=False
            Whether to omit the rows' own curves, which leaves a partial dependence plot. Its
            average is over all rows of X, or a seeded sample of about 50,000, and not only `rows`.
        label : str, default=None
            The average's name in the legend. If None, an overlaid average has its model's name.
        color, linestyle : matplotlib colour and line style, default=None
            The style of the average. If None, one that no other average in `ax` has.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        from treewidgets.plots.ice.curves import AverageOptions
        from treewidgets.plots.paper import draw_paper_figure
        from treewidgets.widgets.ice.figures import draw_main_panel

        if not average_only and all(value is None for value in (label, color, linestyle)):
            return super().figure(ax, figsize=figsize, title=title, xlabel=xlabel, ylabel=ylabel)
        draw = partial(draw_main_panel, self, AverageOptions(average_only, label, color, linestyle))
        return draw_paper_figure(draw, ax, figsize, title, xlabel, ylabel)

    def _create_tab_figure(self) -> Figure:
        from treewidgets.widgets.ice.figures import create_tab_figure

        return create_tab_figure(self)

    def _draw_main_panel(self, ax: Axes) -> None:
        from treewidgets.plots.ice.curves import AverageOptions
        from treewidgets.widgets.ice.figures import draw_main_panel

        draw_main_panel(self, AverageOptions(), ax)

    def save_html(
        self, path: str | os.PathLike[str], *, row_labels: bool = False, shap: bool = True
    ) -> None:
        """Write the widget in its current state to one file that needs no kernel and no network.

        The file contains the rows that are drawn, and the SHAP values computed so far.

        Parameters
        ----------
        path : str or path-like
            The HTML file to write.
        row_labels : bool, default=False
            Whether the page shows the index labels of `X`, which may name people. Otherwise rows
            are identified by their position.
        shap : bool, default=True
            Whether to compute the SHAP values of all `rows` first. If that would take more than
            about a minute, the page has those of fewer rows, and both it and a warning say so.
        """
        if shap:
            self._prepare_export()
        super().save_html(path, row_labels=row_labels)

    def _prepare_export(self) -> None:
        """Send the SHAP values for a page without a kernel, and warn of any that it lacks."""
        cache, output = self._curve_cache, self._output
        n_rows, all_outputs = len(cache.rows), cache.list_outputs(output)
        try:
            self._shap_cache.precompute_explanations(
                all_outputs[: _MAX_SYNCED_EXPLANATIONS // n_rows]
            )
        except NotAdditiveError as error:
            self._send_explanations(error=str(error))
            return
        self._explain_current_row()
        counts = Counter(key for key, _ in self._get_recent_explanations())
        if counts[output] < n_rows:
            warnings.warn(
                f"The page has the SHAP values of {counts[output]:,} of the {n_rows:,} rows, "
                "because the model is large. Call `.shap_values()` first to include all.",
                stacklevel=3,
            )
        elif len(counts) < len(all_outputs):
            warnings.warn(
                f"The page has the SHAP values of {len(counts)} of the {len(all_outputs)} classes, "
                f"including {self.target_class!r}. Set `target_class` to save those of another.",
                stacklevel=3,
            )

    def __repr__(self) -> str:
        return f"ICEExplorer(feature={self.feature!r})"

    @property
    def _output(self) -> int:
        return get_output_index(self._curve_cache.fit.model, self.target_class)

    def _get_axis(self, feature: Hashable) -> FeatureAxis:
        return self._axes[self._curve_cache.sample.features.get_index(feature)]

    @traitlets.validate("cursor")
    def _check_cursor(self, proposal: Any) -> float:
        if not 0 <= proposal.value <= 1:
            raise ControlError(
                f"`cursor` must be a fraction of the axis, from 0 to 1, not {proposal.value}."
            )
        return proposal.value

    @traitlets.validate("log_odds")
    def _check_log_odds(self, proposal: Any) -> bool:
        model = self._curve_cache.fit.model
        if proposal.value and model.classes is None:
            raise ControlError(f"{model.name} predicts no probabilities. Omit `log_odds`.")
        return proposal.value

    @traitlets.validate("ols")
    def _check_ols(self, proposal: Any) -> bool:
        if proposal.value and self._curve_cache.least_squares is None:
            raise ControlError(
                "The OLS line is a regression of `y`, so it needs `y` and a model that predicts "
                "it. Pass `y`, or omit `ols`."
            )
        return proposal.value

    @traitlets.validate("row")
    def _check_row(self, proposal: Any) -> int | None:
        return None if proposal.value is None else self._check_sampled_row("row", proposal.value)

    @traitlets.validate("selection")
    def _check_selection(self, proposal: Any) -> list[int]:
        values = np.ravel(proposal.value).tolist()
        return sorted({self._check_sampled_row("selection", value) for value in values})

    def _check_sampled_row(self, trait_name: str, value: object) -> int:
        """Return `value` as an int if it is the index in X of a row that has a curve."""
        index = check_row_index(trait_name, value, len(self._curve_cache.fit.data))
        if index not in self._curve_cache.rows:
            if index not in self._curve_cache.population_rows:
                raise ControlError(
                    f"The model has no prediction for the row at position {index:,}, so it has no "
                    "curve. Choose from `.positions`."
                )
            raise ControlError(
                f"The row at position {index:,} is not in the sample that is drawn. Choose from "
                f"`.positions`, or create the widget with `row={index}`."
            )
        return index

    @traitlets.observe("feature", "full_range")
    def _keep_cursor_central(self, change: Any) -> None:
        """Move a cursor that was at the old axis's central point to that of the new axis."""
        if self.comm is None:
            return
        old = {"feature": self.feature, "full_range": self.full_range, change.name: change.old}
        old_axis = self._get_axis(old["feature"]).select_range(full_range=old["full_range"])
        if self.cursor == old_axis.central_cursor:
            axis = self._get_axis(self.feature).select_range(full_range=self.full_range)
            self.cursor = axis.central_cursor

    @traitlets.observe("feature", "color_by", "target_class")
    def _send_missing_features(self, change: Any) -> None:
        """Send the columns and curves that the current traits need and that were not preloaded."""
        if self.comm is None:
            return
        labels = [label for label in (self.feature, self.color_by) if label is not None]
        indices = [self._get_axis(label).grid.index for label in labels]
        client_cache = self._client_cache
        try:
            if change.name == "target_class" and not client_cache.can_rank_features(self._output):
                self._sync_state(client_cache.preload_features(indices, self._output), {})
            if payload := client_cache.serialize_missing_features(indices, self._output):
                self._fetched_features = _to_base64(payload)
        except Exception as error:
            # Without a reply, the browser would wait indefinitely.
            payload = {"columns": [], "featureCurves": [], "error": str(error)}
            self._fetched_features = _to_base64(payload)
            raise

    @traitlets.observe("row", "target_class")
    def _explain_current_row(self, _change: object = None) -> None:
        try:
            if self.row is not None:
                self._shap_cache.explain_rows(self._output, np.array([self.row]))
        except (ValueError, ImportError) as error:
            self._send_explanations(error=str(error))
        else:
            self._send_explanations()

    def _get_recent_explanations(self) -> dict[tuple[int, int], ShapExplanation]:
        return dict(list(self._shap_cache.explanations.items())[-_MAX_SYNCED_EXPLANATIONS:])

    def _send_explanations(self, error: str | None = None) -> None:
        if (recent := self._get_recent_explanations()) or error:
            waterfalls = serialize_explanations(self._curve_cache.sample, self._quantity, recent)
            self._explanations = _to_base64({"waterfalls": waterfalls, "error": error})


def _to_base64(payload: object) -> str:
    return base64.b64encode(encode_payload(payload)).decode()
