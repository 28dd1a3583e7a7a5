"""The `PruningPath` widget: its arguments, traits and actions."""

import inspect
from collections import deque
from typing import Any

import traitlets

from treewidgets.models.inputs import check_inputs
from treewidgets.progress import show_progress
from treewidgets.stats.pruning.path import PruneBy, PruningResult, SubtreePath
from treewidgets.stats.pruning.shuffles import FoldShuffler, ShuffleResult
from treewidgets.stats.scoring import Scoring, check_scoring
from treewidgets.validation.types import Estimator, Table, Vector
from treewidgets.viewmodels.code_generation import describe_model_origin
from treewidgets.viewmodels.plane import PartitionPlane
from treewidgets.viewmodels.pruning import build_pruned_subtrees, get_cost_name
from treewidgets.viewmodels.scoring import list_preloaded_scorings
from treewidgets.viewmodels.tree_code import generate_tree_code
from treewidgets.widgets.base import Axes, Figure, Ranges, TreeWidget, browser_action
from treewidgets.widgets.call_site import read_argument_expressions
from treewidgets.widgets.pruning.payload import (
    select_steps,
    serialize_code,
    serialize_links,
    serialize_loss,
    serialize_path,
)
from treewidgets.widgets.scoring_trait import ScoringKey
from treewidgets.widgets.traits import BoundedInt, ControlError, ViewKey
from treewidgets.widgets.tree_payload import serialize_plane, serialize_tree
from treewidgets.widgets.tree_traits import ZoomPath

_MAX_SHUFFLES = 30


class _LeafCount(BoundedInt):
    """A number of leaves. A value from a linked slider is rounded down to a size on the path."""

    def clamp(self, widget: TreeWidget, value: int) -> int:
        sizes = widget.result.table["n_leaves"]
        return int(sizes[sizes <= max(value, 1)].iloc[-1])


class PruningPath(TreeWidget):
    """Show the training and cross-validated error of each subtree, beside the pruned tree.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_samples, n_features)
        The features.
    y : array-like of shape (n_samples,)
        The outcome.
    model : decision tree or Pipeline ending in one, default=None
        The tree to prune. None means an unrestricted one. A fitted tree must have been fitted on
        these rows. Its `ccp_alpha` ends the path, as rpart's control `cp` does.
    cv : int, cross-validation splitter or list of index pairs, default=10
        An int means that many shuffled folds, stratified for classes or made of whole `groups`.
    scoring : str, default=None
        scikit-learn's name of a score, such as "neg_log_loss" or "roc_auc", whose loss is drawn.
        None means squared error or misclassification.
    prune_by : {"impurity", "error"}, default="impurity"
        Whether a classifier is pruned by impurity, as in scikit-learn, or by misclassification,
        as in rpart.
    groups : array-like of shape (n_samples,), default=None
        Each row's cluster, such as its firm. Folds keep it whole, and `cv_se` is clustered.
    sample_weight : array-like of shape (n_samples,), default=None
        Weights for every fit and every error. The model's `class_weight` multiplies them.
    random_state : int, default=0
        The seed of the folds.
    n_leaves : int, default=None
        The size of the subtree that is shown first, which must be on the path. None means the
        smallest within one standard error of the best.
    view : {"error", "partition", "links", "costs", "folds", "code"}, default="error"
        The open tab. "partition" needs one or two features.

    Attributes
    ----------
    n_leaves : int
        The value of the slider. It can be set and observed, like the next four attributes.
    scoring : str
        The name of the score, which `result` follows.
    view : str
        The open tab.
    zoom_path : str
        The branch that the tree diagram is zoomed in on, such as "LR", or "" for the whole tree.
    zoom_costs : bool
        Whether the "costs" tab is zoomed in on the subtree.
    result : PruningResult
        The result of `pruning_path` with the current folds and `scoring`.
    code : str
        The text of the "code" tab.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> path = tw.PruningPath(boston[["lstat", "rm"]], boston["medv"])
    >>> path.n_leaves = 3
    >>> int(path.tree().get_n_leaves())
    3
    """

    _bundle = "pruning"

    n_leaves = _LeafCount("The number of leaves of the tree that is shown.")
    scoring = ScoringKey()
    view = ViewKey("error", "partition", "links", "costs", "folds", "code")
    zoom_path = ZoomPath()
    zoom_costs = traitlets.Bool(False, help='Whether the "costs" tab is zoomed in.').tag(sync=True)

    def __init__(
        self,
        X: Table,
        y: Vector,
        *,
        model: Estimator = None,
        cv: Any = 10,
        scoring: str | None = None,
        prune_by: PruneBy = "impurity",
        groups: Vector = None,
        sample_weight: Vector = None,
        random_state: int = 0,
        n_leaves: int | None = None,
        view: str = "error",
    ) -> None:
        PruningPath.view.check_key(view)
        data, estimator = check_inputs(X, y, model, "tree", sample_weight, groups)
        self._target = data.target
        self._scorings = list_preloaded_scorings(check_scoring(scoring, data.target))
        self._shuffler = FoldShuffler.from_arguments(cv, random_state)
        folds = self._shuffler.make_folds(data)
        self._path, self._n_folds = SubtreePath(data, estimator, prune_by), len(folds)
        # Both hold an entry for each of `_scorings`, by its key.
        self._results = self._path.cross_validate(folds, self._scorings)
        self._shuffles = {
            key: deque([ShuffleResult.from_result(result, 1)], maxlen=_MAX_SHUFFLES)
            for key, result in self._results.items()
        }
        self.scoring = self._scorings[0].key

        self._subtrees = build_pruned_subtrees(self.result)
        n_features = len(self._subtrees.column_mapping.columns)
        self._plane = (
            PartitionPlane(self._subtrees, tuple(range(n_features))) if n_features <= 2 else None
        )
        self._model_description = describe_model_origin(model, self.result.fit)
        self._code = generate_tree_code(
            self.result,
            self._path.routing,
            {"X": X, "y": y, "model": model},
            read_argument_expressions(PruningPath, inspect.currentframe()),
        )
        super().__init__(
            self._build_payload(),
            self._get_ranges(),
            n_leaves=self.result.one_se["n_leaves"] if n_leaves is None else n_leaves,
            view=view,
        )

    @property
    def result(self) -> PruningResult:
        """The result of `pruning_path` with the current folds and `scoring`."""
        return self._results[self.scoring]

    @property
    def code(self) -> str:
        """Code that gives the subtree with `n_leaves` leaves, as in the "code" tab."""
        return self._code.format_text(self.result, self.result.get_step(self.n_leaves))

    def tree(self) -> Estimator:
        """Return the subtree with `n_leaves` leaves.

        Returns
        -------
        estimator
            A fitted scikit-learn model that accepts your `X`.
        """
        return self.result.tree(self.n_leaves)

    @browser_action
    def reshuffle(self, times: int = 1) -> None:
        """Cross-validate again with the next seed, and update `result`.

        Parameters
        ----------
        times : int, default=1
            The number of shuffles. The "folds" view keeps the last 30.
        """
        if not self._shuffler.is_random:
            raise ValueError(
                "These folds are fixed, so they cannot be reshuffled. "
                "Pass a number as `cv`, or a splitter with `shuffle=True`."
            )
        shuffles = self._shuffles[self.scoring]
        n_previous = shuffles[-1].number
        try:
            with show_progress("Reshuffling", times, lambda: shuffles[-1].number - n_previous):
                for number in range(n_previous + 1, n_previous + times + 1):
                    self._results = self._cross_validate(number, self._scorings)
                    for key, result in self._results.items():
                        self._shuffles[key].append(ShuffleResult.from_result(result, number))
        finally:
            # The browser must match `result` after a KeyboardInterrupt too.
            self._send_payload()

    def _cross_validate(
        self, shuffle_number: int, scorings: list[Scoring]
    ) -> dict[str, PruningResult]:
        folds = self._shuffler.make_folds(self._path.fit.data, shuffle_number)
        return self._path.cross_validate(folds, scorings)

    def _load_scorings(self, scorings: list[Scoring]) -> None:
        """Score the folds of every shuffle by those of `scorings` that are new."""
        new_scorings = [scoring for scoring in scorings if scoring not in self._scorings]
        if not new_scorings:
            return
        shuffles: dict[str, deque[ShuffleResult]] = {
            scoring.key: deque(maxlen=_MAX_SHUFFLES) for scoring in new_scorings
        }
        for shuffle in self._shuffles[self.scoring]:
            results = self._cross_validate(shuffle.number, new_scorings)
            for key, result in results.items():
                shuffles[key].append(ShuffleResult.from_result(result, shuffle.number))
        self._results |= results
        self._shuffles |= shuffles
        self._scorings += new_scorings
        self._send_payload()

    def _create_tab_figure(self) -> Figure:
        """Draw the open tab at `n_leaves`. The "code" tab gives the figure of the "error" tab."""
        from treewidgets.plots.pruning import costs, error, folds, links, partition

        result, step = self.result, self.result.get_step(self.n_leaves)
        match self.view:
            case "partition" if self._plane:
                return partition.create_partition_figure(result, self._plane, step)
            case "links":
                return links.create_links_figure(result, self._subtrees, step)
            case "costs":
                return costs.create_costs_figure(result, step)
            case "folds":
                return folds.create_folds_figure(result, self._shuffles[self.scoring])
            case _:
                return error.create_error_figure(result, self._subtrees, step)

    def _draw_main_panel(self, ax: Axes) -> None:
        """Draw the left panel of the open tab, or for the "code" tab the subtree."""
        from treewidgets.plots.plane import plot_partition
        from treewidgets.plots.pruning import costs, error, folds, links
        from treewidgets.plots.tree import plot_tree

        result, step = self.result, self.result.get_step(self.n_leaves)
        match self.view:
            case "partition" if self._plane:
                plot_partition(self._plane, step, ax=ax)
            case "links":
                links.plot_weakest_links(result, self._subtrees, step, ax)
            case "costs":
                costs.plot_all_cost_lines(result, step, ax)
            case "folds":
                folds.plot_shuffle_errors(result, self._shuffles[self.scoring], ax)
            case "code":
                plot_tree(self._subtrees, step, ax=ax)
            case _:
                error.plot_errors(result, ax)

    @traitlets.validate("view")
    def _validate_view(self, proposal: Any) -> str:
        if proposal["value"] == "partition" and self._plane is None:
            raise ControlError("view='partition' needs one or two features. Pass only those as X.")
        return proposal["value"]

    @traitlets.validate("n_leaves")
    def _validate_n_leaves(self, proposal: Any) -> int:
        try:
            self.result.get_step(proposal["value"])
        except ValueError as error:
            raise ControlError(str(error)) from None
        return proposal["value"]

    @traitlets.observe("n_leaves")
    def _send_subtree_if_missing(self, _change: object) -> None:
        if self.result.get_step(self.n_leaves) not in self._sent_steps:
            self._send_payload()

    def _send_payload(self) -> None:
        self._sync_state(self._build_payload(self.n_leaves), self._get_ranges())

    def _get_ranges(self) -> Ranges:
        return {"n_leaves": (1, self.result.table["n_leaves"].iloc[-1])}

    def _build_payload(self, n_leaves: int = 1) -> dict[str, object]:
        """Return a payload that has the subtree with `n_leaves` leaves, and set `_sent_steps`."""
        result, results = self.result, self._results
        choices = [row["n_leaves"] for each in results.values() for row in (each.best, each.one_se)]
        self._sent_steps = steps = select_steps(result, [n_leaves, *choices])
        return {
            "modelDescription": self._model_description,
            "costName": get_cost_name(result),
            "path": serialize_path(result, steps),
            "losses": [
                serialize_loss(results, key, self._shuffles[key], self._n_folds, steps)
                for key in results
            ],
            "links": serialize_links(result, self._subtrees, steps),
            "tree": serialize_tree(self._subtrees),
            "plane": self._plane and serialize_plane(self._plane),
            "canReshuffle": self._shuffler.is_random,
            "code": serialize_code(self._code, result, steps),
        }
