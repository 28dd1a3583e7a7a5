"""`BoostingStepper`: gradient boosting, one round at a time."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import traitlets

from treewidgets.checks.boosting.review import BoostingLoop, LoopReview, review_loop
from treewidgets.models.inputs import check_inputs
from treewidgets.models.pipelines import clone_with_params
from treewidgets.models.refit_detection import RefitDetector
from treewidgets.stats.boosting.path import BoostingResult, compute_boosting_path
from treewidgets.stats.boosting.variants import BoostingVariants, Hyperparameters
from treewidgets.stats.resampling import split_for_validation
from treewidgets.validation.types import Estimator, Table, Vector
from treewidgets.viewmodels.boosting.captions import describe_model, format_error_label
from treewidgets.viewmodels.boosting.round_view import RoundView
from treewidgets.viewmodels.boosting.row_sample import get_output_classes
from treewidgets.widgets.base import Axes, Figure, Ranges, TreeWidget, browser_action
from treewidgets.widgets.boosting.parameters import (
    check_learning_rate,
    check_learning_rates,
    check_max_depth,
    resolve_feature,
    resolve_target_class,
)
from treewidgets.widgets.boosting.payload import Payload, StepperState, build_payload
from treewidgets.widgets.traits import BoundedInt, ViewKey, check_row_index
from treewidgets.widgets.tree_traits import ZoomPath


class _LabelTrait(traitlets.Any):
    """A label of any type. Unlike `traitlets.Any`, it also passes None to its validator."""

    allow_none = False


class BoostingStepper(TreeWidget):
    """Show boosting round by round: the fit, the residuals with the next tree, and the errors.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_features)
        The features.
    y : Series or array-like of shape (n_rows,)
        The outcome.
    model : estimator, default=None
        A gradient boosting model of scikit-learn, XGBoost or LightGBM, or a Pipeline that ends in
        one. A fitted model is used as it is, and an unfitted one is cloned and fitted. If None,
        scikit-learn's gradient boosting with 200 rounds.
    validation : "auto", float, tuple or None, default="auto"
        The validation rows: a fraction of X to hold out, `(X, y)`, `(X, y, sample_weight)`, or
        None for no validation. With "auto", a seeded quarter of X is held out if `model` is
        unfitted. A fitted model may have been trained on any row of X, so it needs a tuple.
    scoring : str, default=None
        The name of a scikit-learn score, such as "roc_auc". The errors are its loss: the negated
        `neg_` score, or one minus the score. If None, the metric on which the model stops early,
        or else the loss that it minimises.
    groups : Series or array-like of shape (n_rows,), default=None
        Each row's cluster, such as its firm. Whole groups are then held out for validation.
    sample_weight : Series or array-like of shape (n_rows,), default=None
        Row weights for fitting and for the errors. The errors also use the model's class weights.
    round : int, default=0
        The round to show. Round 0 is the initial constant.
    feature : column label or int, default=None
        The feature on the x-axis. If None, the one that best explains the final predictions.
    target_class : class label, default=None
        With three or more classes, the class whose probability is drawn. If None, the first.
    row : int, default=None
        The position in X of the row in the "row" view. If None, the training row whose score
        changes most during boosting.
    learning_rates : list of float, default=()
        Up to six learning rates to compare in the "rates" view. A clone of the model is fitted
        for each.
    boost : callable, default=None
        Your own boosting loop, `boost(X, y, n_rounds, learning_rate, max_depth)`. It receives
        NumPy arrays and returns `(start, trees)`: the initial constant, and one fitted, unshrunk
        DecisionTreeRegressor per round. The widget draws its fit and reports its first incorrect
        round.
    view : {"overview", "steps", "tree", "row", "rates"}, default="overview"
        The open tab.

    Attributes
    ----------
    round : int
        The round shown. This attribute and the next four are synchronised with the controls.
    feature : str
        The feature on the x-axis.
    target_class : str or None
        The class whose probability is drawn, or None for regression.
    row : int
        The position in X of the selected row.
    view : str
        The open tab.
    result : BoostingResult
        The result of `boosting_path` for the model shown.
    review : LoopReview or None
        The check of `boost`, with `.is_right`, `.first_wrong` and `.message`.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> stepper = tw.BoostingStepper(boston[["lstat", "rm"]], boston["medv"], feature="rm")
    >>> stepper.round = 20
    >>> stepper.refit(max_depth=2)
    >>> stepper.result.model.max_depth
    2
    """

    _bundle = "boosting"
    _state: StepperState
    _payload: Payload

    round = BoundedInt("The round shown. Round 0 is the initial constant.")
    feature = _LabelTrait(help="The feature on the x-axis.").tag(
        sync=True, to_json=lambda feature, widget: widget._get_display_name(feature)
    )
    target_class = _LabelTrait(help="The class whose probability is drawn.").tag(sync=True)
    row = BoundedInt("The position in X of the selected row.")
    view = ViewKey("overview", "steps", "tree", "row", "rates")
    zoom_path = ZoomPath()
    # The step of the "steps" view, and the round in which it was chosen.
    _step = traitlets.Dict({"round": 0, "step": 0}).tag(sync=True)

    def __init__(
        self,
        X: Table,
        y: Vector,
        *,
        model: Estimator = None,
        validation: Any = "auto",
        scoring: str | None = None,
        groups: Vector = None,
        sample_weight: Vector = None,
        round: int = 0,
        feature: Hashable = None,
        target_class: Hashable = None,
        row: int | None = None,
        learning_rates: Iterable[float] = (),
        boost: BoostingLoop | None = None,
        view: str = "overview",
    ) -> None:
        BoostingStepper.view.check_key(view)
        self._dataset, estimator = check_inputs(X, y, model, "booster", sample_weight, groups)
        self._learning_rates = check_learning_rates(
            () if learning_rates is None else learning_rates
        )
        self._boost, self._model_argument = boost, model
        if boost is not None and scoring is not None:
            raise ValueError("`boost` is checked by its squared error. Omit `scoring` or `boost`.")
        if boost is not None and not callable(boost):
            raise TypeError(
                "`boost` must be your function itself, not a value of type "
                f"{type(boost).__name__}. Pass `boost=boost`, without calling it."
            )
        if feature is not None:
            feature = resolve_feature(feature, self._dataset.features)
        if row is not None:
            check_row_index("row", row, len(self._dataset))

        split = split_for_validation(self._dataset, estimator, validation)
        result = compute_boosting_path(split, estimator, scoring)
        self._variants = BoostingVariants(result)
        self._refit_detector = RefitDetector(result.fit)
        self._set_result(result, feature, row)
        super().__init__(
            self._payload.data,
            self._get_ranges(),
            round=round,
            feature=self._payload.feature_names[0] if feature is None else feature,
            view=view,
            target_class=target_class,
            row=self._payload.default_row if row is None else row,
        )

    @property
    def result(self) -> BoostingResult:
        """The result of `boosting_path` for the model shown."""
        return self._state.result

    @property
    def review(self) -> LoopReview | None:
        """The check of `boost`, with `.is_right`, `.first_wrong` and `.message`."""
        return self._state.review

    def refit(self, *, learning_rate: float | None = None, max_depth: int | None = None) -> None:
        """Show a clone of the model with other hyperparameters, fitted on the same rows.

        Parameters
        ----------
        learning_rate : float, default=None
            The new learning rate. If None, the current one is kept.
        max_depth : int, default=None
            The new maximum depth of the trees. If None, the current one is kept.
        """
        variant = Hyperparameters.from_result(self.result)
        if learning_rate is not None:
            variant = replace(variant, learning_rate=check_learning_rate(learning_rate))
        if max_depth is not None:
            variant = replace(variant, max_depth=check_max_depth(max_depth))
        self._show_variant(variant)

    @browser_action
    def _set_hyperparameter(self, name: str, value: Any) -> None:
        """Apply a choice from a menu, in which a `max_depth` of None means no limit."""
        self._show_variant(replace(Hyperparameters.from_result(self.result), **{name: value}))

    @browser_action
    def restore(self) -> None:
        """Show the original model again, after `refit`."""
        self._show_variant(self._variants.original_hyperparameters)

    @browser_action
    def compare(self, learning_rates: Iterable[float]) -> None:
        """Compare learning rates in the "rates" view.

        Parameters
        ----------
        learning_rates : list of float
            Up to six learning rates. A clone of the model is fitted for each.
        """
        rates = check_learning_rates(learning_rates)
        self._refit_detector.check_unchanged()
        tables = self._variants.compute_tables_by_rate(self.result, rates)
        self._learning_rates, self._state = rates, replace(self._state, tables_by_rate=tables)
        self._rebuild_payload()

    def _create_tab_figure(self) -> Figure:
        """Draw the open view at the current round with matplotlib."""
        from treewidgets.plots.boosting import overview, rates, row, steps, tree

        round_view = self._build_round_view()
        match self._get_drawable_view(round_view):
            case "rates":
                label = format_error_label(self.result)
                return rates.create_rates_figure(self._state.tables_by_rate, label)
            case "row":
                return row.create_row_figure(round_view, self.row)
            case "steps":
                return steps.create_steps_figure(round_view)
            case "tree":
                return tree.create_tree_figure(round_view)
            case _:
                return overview.create_overview_figure(round_view)

    def _draw_main_panel(self, ax: Axes) -> None:
        from treewidgets.plots.boosting import overview, rates, round_panels, row, tree

        round_view = self._build_round_view()
        match self._get_drawable_view(round_view):
            case "rates":
                column = "train_error" if self.result.best is None else "validation_error"
                label = format_error_label(self.result)
                rates.plot_errors_by_rate(self._state.tables_by_rate, column, label, ax)
            case "row":
                row.plot_row_history(round_view, self.row, ax)
            case "steps":
                round_panels.plot_fit(round_view, ax, "", round_view.predictions.current)
            case "tree":
                tree.plot_next_tree(round_view, ax)
            case _:
                overview.plot_errors(round_view, ax)

    def _build_round_view(self) -> RoundView:
        self._refit_detector.check_unchanged()
        feature_index = self._dataset.features.get_index(self.feature)
        output = self._get_output_index()
        return RoundView(self._payload.sample, feature_index, self.round, output, self.review)

    def _get_drawable_view(self, round_view: RoundView) -> str:
        """Return `view`, or "overview" if the model or the round does not have that view."""
        booster = round_view.sample.booster
        is_drawable = {
            "steps": round_view.has_next_tree and booster.learning_rate is not None,
            "tree": round_view.has_next_tree,
            "rates": booster.can_refit,
        }
        return self.view if is_drawable.get(self.view, True) else "overview"

    def _set_result(self, result: BoostingResult, feature: str | None, row: int | None) -> None:
        """Set `_state` and `_payload` for `result`. An error or interrupt changes neither."""
        is_copy = result is not self._variants.original
        model_argument = self._model_argument
        if is_copy and model_argument is not None:
            # An unfitted clone, so that the description does not present it as the user's own fit.
            model_argument = clone_with_params(model_argument)
        state = StepperState(
            data=self._dataset,
            result=result,
            review=None if self._boost is None else review_loop(self._boost, result),
            tables_by_rate=self._variants.compute_tables_by_rate(result, self._learning_rates),
            description=describe_model(model_argument, result),
            original_hyperparameters=self._variants.original_hyperparameters,
            is_copy=is_copy,
        )
        self._state, self._payload = state, build_payload(state, feature, row)

    def _show_variant(self, hyperparameters: Hyperparameters) -> None:
        self._refit_detector.check_unchanged()
        self._set_result(self._variants.compute_result(hyperparameters), self.feature, self.row)
        self._sync_state(self._payload.data, self._get_ranges())

    def _rebuild_payload(self) -> None:
        self._payload = build_payload(self._state, self.feature, self.row)
        self._sync_state(self._payload.data, self._get_ranges())

    def _get_ranges(self) -> Ranges:
        return {"round": (0, len(self.result.table) - 1), "row": (0, len(self._dataset) - 1)}

    def _get_display_name(self, feature: str) -> str:
        """Return the possibly truncated name by which the browser identifies `feature`."""
        features = self._dataset.features
        return features.names[features.get_index(feature)]

    def _get_output_index(self) -> int:
        output_classes = get_output_classes(self.result)
        return output_classes.index(self.target_class) if output_classes else 0

    @traitlets.validate("feature")
    def _validate_feature(self, proposal: Any) -> str:
        return resolve_feature(proposal.value, self._dataset.features)

    @traitlets.validate("target_class")
    def _validate_target_class(self, proposal: Any) -> str | None:
        return resolve_target_class(proposal.value, self._dataset.target, self.result)

    @traitlets.observe("feature", "row")
    def _send_missing_data(self, _change: object) -> None:
        """Send a new payload if the current one omits the selected feature or row."""
        if self.comm is None:
            return
        has_feature = self._get_display_name(self.feature) in self._payload.feature_names
        if not has_feature or self.row not in self._payload.sample.row_indices:
            self._refit_detector.check_unchanged()
            self._rebuild_payload()
