"""`OOBCurve`: a forest's out-of-bag error against its number of trees."""

from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
import traitlets

from treewidgets.models.inputs import check_inputs
from treewidgets.models.pipelines import is_fitted
from treewidgets.models.refit_detection import RefitDetector
from treewidgets.progress import show_progress
from treewidgets.stats.oob.bags import fit_bagged_forest
from treewidgets.stats.oob.curve import OOBResult, check_test_set, compute_oob_curves
from treewidgets.stats.oob.max_features import (
    check_max_features,
    get_default_max_features,
    get_features_per_split,
    refit_forest,
    resolve_max_features,
)
from treewidgets.stats.oob.votes import compute_row_votes
from treewidgets.stats.scoring import Scoring, check_scoring
from treewidgets.validation.types import Estimator, Table, Vector
from treewidgets.viewmodels.code_generation import describe_model_origin
from treewidgets.viewmodels.oob import FOREST_COLOR_INDICES, MAX_FORESTS, ForestCurve
from treewidgets.viewmodels.scoring import list_preloaded_scorings
from treewidgets.widgets.base import Axes, Figure, Ranges, TreeWidget, browser_action
from treewidgets.widgets.oob.payload import build_payload, sample_vote_rows
from treewidgets.widgets.scoring_trait import ScoringKey
from treewidgets.widgets.traits import BoundedInt, ViewKey


class _Forest(NamedTuple):
    # By the key of each loss that has been computed.
    results: dict[str, OOBResult]
    color_index: int | None


class OOBCurve(TreeWidget):
    """Show a forest's out-of-bag error against the number of trees, with its bootstrap samples.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_features)
        The features.
    y : Series or array-like of shape (n_rows,)
        The outcome.
    model : estimator, default=None
        A forest or bagged trees, or a Pipeline that ends in one. A fitted model must have been
        fitted on the rows of X, in the same order. If None, a random forest.
    max_features : list, int, float or str, default=None
        Up to seven values of scikit-learn's `max_features`, such as `[1.0, "sqrt", 2]`. A clone of
        the model is fitted and drawn for each. If None, an unfitted random forest is compared with
        bagging and vice versa, and a fitted model is drawn alone.
    scoring : str, default=None
        scikit-learn's name of a score, such as "neg_log_loss" or "roc_auc", whose loss is drawn.
        None means squared error or misclassification.
    test : tuple, default=None
        A test set, `(X, y)` or `(X, y, sample_weight)`, whose error is also drawn.
    groups : array-like of shape (n_rows,), default=None
        Each row's cluster, such as its firm. Each tree is then fitted on a bootstrap sample of
        whole groups, so the error is that on new groups. The model must be unfitted.
    sample_weight : Series or array-like of shape (n_rows,), default=None
        Row weights for fitting and for the error. They can also change the bootstrap samples.
        The model's `class_weight` multiplies them.
    n_trees : int, default=None
        The initial value of the slider. If None, the model's `n_estimators`, which is the maximum.
    row : int, default=None
        The position in X of the row in the "row" view. If None, the first row that is drawn.
    view : {"error", "row", "left_out", "features"}, default="error"
        The open tab.

    Attributes
    ----------
    n_trees : int
        The number of trees that vote. This attribute and the next three are synchronised with the
        controls.
    row : int
        The position in X of the selected row.
    scoring : str
        The name of the score, which `result` and `results` follow.
    view : str
        The open tab.
    result : OOBResult
        The result of `oob_curve` for the model.
    results : dict of int to OOBResult
        The result of each forest that is drawn, by its number of features per split.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> curve = tw.OOBCurve(boston.drop(columns="medv"), boston["medv"], max_features=[1])
    >>> curve.n_trees = 10
    >>> list(curve.results)
    [4, 1]
    """

    _bundle = "oob"

    n_trees = BoundedInt("The number of trees that vote.")
    row = BoundedInt("The position in X of the selected row.")
    scoring = ScoringKey()
    view = ViewKey("error", "row", "left_out", "features")

    def __init__(
        self,
        X: Table,
        y: Vector,
        *,
        model: Estimator = None,
        max_features: Any = None,
        scoring: str | None = None,
        test: tuple[Table, Vector] | None = None,
        groups: Vector = None,
        sample_weight: Vector = None,
        n_trees: int | None = None,
        row: int | None = None,
        view: str = "error",
    ) -> None:
        OOBCurve.view.check_key(view)
        data, estimator = check_inputs(X, y, model, "forest", sample_weight, groups)
        if max_features is not None:
            max_features = check_max_features(max_features, max_length=MAX_FORESTS - 1)
        self._target = data.target
        self._scorings = list_preloaded_scorings(check_scoring(scoring, data.target))
        self._test_set = check_test_set(test, data, estimator)
        fit = fit_bagged_forest(estimator, data)
        results = compute_oob_curves(fit, self._scorings, self._test_set)
        # By features per split. The user's model is the first.
        self._forests = {
            get_features_per_split(results[self._scorings[0].key]): _Forest(results, None)
        }
        self.scoring = self._scorings[0].key
        self._refit_detector = RefitDetector(fit)
        if max_features is None:
            max_features = [] if is_fitted(estimator) else get_default_max_features(self.result)
        self._fit_forests(max_features)
        self._description = describe_model_origin(model, fit)
        self._votes = compute_row_votes(fit, sample_vote_rows(self.result))
        super().__init__(
            self._build_payload(),
            self._get_ranges(),
            n_trees=len(self.result.table) if n_trees is None else n_trees,
            row=self._votes.row_indices[0] if row is None else row,
            view=view,
        )

    @property
    def result(self) -> OOBResult:
        """The result of `oob_curve` for the model."""
        return next(iter(self.results.values()))

    @property
    def results(self) -> dict[int, OOBResult]:
        """The result of each forest that is drawn, by its number of features per split."""
        return {count: forest.results[self.scoring] for count, forest in self._forests.items()}

    @browser_action
    def add_forest(self, max_features: int | float | str) -> None:
        """Fit and draw a clone of the model, unless it is drawn already.

        Parameters
        ----------
        max_features : int, float or str
            The clone's value of scikit-learn's `max_features`. At most eight forests are drawn.
        """
        self._refit_detector.check_unchanged()
        self._fit_forests([max_features])
        self._send_payload()

    @browser_action
    def remove_forest(self, max_features: int | float | str) -> None:
        """Remove a clone of the model from the charts and from `results`.

        Parameters
        ----------
        max_features : int, float or str
            The clone's value of scikit-learn's `max_features`, such as its key in `results`.
        """
        (count,), clone_counts = (
            resolve_max_features([max_features], self.result),
            [*self._forests][1:],
        )
        if count not in clone_counts:
            raise ValueError(
                f"max_features={max_features!r} is not that of a forest that can be removed. The "
                f"model itself is always drawn, and its clones have {clone_counts}."
            )
        del self._forests[count]
        self._send_payload()

    def _create_tab_figure(self) -> Figure:
        """Draw the open view at `n_trees` with matplotlib."""
        from treewidgets.plots.oob import error, features, left_out, row

        curves = self._list_curves(self.scoring)
        if self.view == "row":
            return row.create_row_figure(self.result, self._votes, self.row, self.n_trees)
        if self.view == "left_out":
            return left_out.create_left_out_figure(self.result, self.n_trees)
        if self.view == "features":
            return features.create_features_figure(curves, self.n_trees)
        return error.create_error_figure(curves, self._votes, self.n_trees)

    def _draw_main_panel(self, ax: Axes) -> None:
        from treewidgets.plots.oob import features, left_out, panels, row

        if self.view == "row":
            row.plot_row_votes(self.result, self._votes, self.row, ax)
        elif self.view == "left_out":
            left_out.plot_oob_fractions(self.result, ax)
        elif self.view == "features":
            features.plot_error_by_features(self._list_curves(self.scoring), self.n_trees, ax)
        else:
            panels.plot_error_curves(self._list_curves(self.scoring), ax)

    def _load_scorings(self, scorings: list[Scoring]) -> None:
        new_scorings = [scoring for scoring in scorings if scoring not in self._scorings]
        if not new_scorings:
            return
        self._refit_detector.check_unchanged()
        for forest in self._forests.values():
            fit = forest.results[self.scoring].fit
            forest.results.update(compute_oob_curves(fit, new_scorings, self._test_set))
        self._scorings += new_scorings
        self._send_payload()

    @traitlets.observe("row")
    def _send_missing_row(self, _change: object) -> None:
        """Send a new payload if the current one omits the selected row."""
        if self.row not in self._votes.row_indices:
            self._refit_detector.check_unchanged()
            row_indices = np.union1d(sample_vote_rows(self.result), [self.row])
            self._votes = compute_row_votes(self.result.fit, row_indices)
            self._send_payload()

    def _fit_forests(self, max_features: list[Any]) -> None:
        """Add a forest to `results` for each value of `max_features` that it does not have yet."""
        counts = resolve_max_features(max_features, self.result)
        new_counts = [count for count in dict.fromkeys(counts) if count not in self._forests]
        n_existing = len(self._forests)
        if n_existing + len(new_counts) > MAX_FORESTS:
            raise ValueError(
                f"At most {MAX_FORESTS} forests can be drawn. Call `remove_forest` first."
            )
        progress = show_progress(
            "Growing forests", len(new_counts), lambda: len(self._forests) - n_existing
        )
        # A single forest shows its own progress bar, which counts trees.
        with progress if len(new_counts) > 1 else nullcontext():
            for count in new_counts:
                fit = refit_forest(self.result, count)
                used_colors = {forest.color_index for forest in self._forests.values()}
                self._forests[count] = _Forest(
                    compute_oob_curves(fit, self._scorings, self._test_set),
                    next(index for index in FOREST_COLOR_INDICES if index not in used_colors),
                )

    def _list_curves(self, key: str) -> list[ForestCurve]:
        return [ForestCurve(results[key], color) for results, color in self._forests.values()]

    def _get_ranges(self) -> Ranges:
        return {"n_trees": (1, len(self.result.table)), "row": (0, len(self.result.fit.data) - 1)}

    def _build_payload(self) -> dict[str, object]:
        curves_by_loss = [self._list_curves(scoring.key) for scoring in self._scorings]
        return build_payload(curves_by_loss, self._votes, self._description)

    def _send_payload(self) -> None:
        self._sync_state(self._build_payload(), self._get_ranges())
