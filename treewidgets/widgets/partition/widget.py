"""The `PartitionViewer` widget: its arguments, traits and actions."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import traitlets

from treewidgets.checks.split_rss import SplitRSS, validate_split_rss_argument
from treewidgets.models.inputs import check_inputs
from treewidgets.models.pipelines import is_fitted
from treewidgets.stats.growth.grower import TreeGrower
from treewidgets.stats.resampling import split_for_validation
from treewidgets.stats.scoring import SCORINGS, Scoring, check_scoring
from treewidgets.stats.subtrees import MAX_SPLITS
from treewidgets.validation.types import Estimator, Table, Vector
from treewidgets.viewmodels.code_generation import describe_model_origin
from treewidgets.viewmodels.partition.grown_tree import GrownTree
from treewidgets.viewmodels.partition.partition import MAX_CUT_VIEW_SPLITS, Partition
from treewidgets.viewmodels.partition.views import PartitionViews, compute_views
from treewidgets.viewmodels.scoring import list_preloaded_scorings
from treewidgets.widgets.base import Axes, Figure, Ranges, TreeWidget, browser_action
from treewidgets.widgets.partition.payload import build_payload
from treewidgets.widgets.scoring_trait import ScoringKey
from treewidgets.widgets.traits import BoundedInt, ViewKey
from treewidgets.widgets.tree_traits import ZoomPath

# The initial `n_splits` of the default tree.
_DEFAULT_N_SPLITS = 3


class PartitionViewer(TreeWidget):
    """Grow a decision tree one best split at a time, beside its partition of the features.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_samples, n_features)
        The features.
    y : array-like of shape (n_samples,)
        The outcome.
    model : decision tree or Pipeline ending in one, default=None
        None means a seeded tree of 40 splits. If `X` has more than two columns, an unfitted model
        is fitted on `features` alone unless `all_columns`, and a fitted one is shown as a slice.
    features : column label or sequence of one or two, default=None
        The features on the axes. None means the first two that a tree splits on.
    all_columns : bool, default=False
        Whether to fit an unfitted model on every column of `X`. The partition is then a slice.
    n_splits : int, default=None
        The initial value of the slider. None means 0 with `split_rss`; otherwise 3 for the
        default tree, and all splits for your `model`.
    validation : "auto", float, tuple (X, y) or None, default="auto"
        The rows for held-out errors and honest leaf means: a fraction of `X`, or new rows. With
        "auto", the main tree uses every row, and those two views grow a second tree on three
        quarters of them.
    scoring : str, default=None
        The name of a scikit-learn score, such as "neg_log_loss". The errors are its loss. If None,
        mean squared error or misclassification. It does not change the splits.
    split_rss : callable, default=None
        Your own function `split_rss(x, y, s)`, which returns the RSS of the split `x <= s`. Its
        curve is drawn over the correct one.
    view : {"tree", "cut", "error", "leaves", "bootstrap"}, default=None
        The open tab. None means "cut" with `split_rss`, and "tree" otherwise.
    sample_weight : array-like of shape (n_samples,), default=None
        Weights for every fit, mean and error.
    groups : array-like of shape (n_samples,), default=None
        Each row's cluster. Held-out rows and bootstrap samples then consist of whole groups, and
        standard errors are clustered.

    Attributes
    ----------
    n_splits : int
        The value of the slider. It can be set and observed, like `features` and `view`.
    features : tuple of str
        The features on the axes. Setting it refits an unfitted `model`.
    all_columns : bool
        Whether an unfitted `model` is fitted on every column. Setting it refits the model.
    scoring : str
        The score whose loss is shown. `result.table` and `held_out.table` follow it.
    view : str
        The open tab.
    placed_cuts : dict of str to int
        The position of the "Your cut" slider, by the value of `n_splits` at which it was set.
        It is emptied when `features` or `all_columns` changes, like `revealed_splits`.
    revealed_splits : list of int
        The values of `n_splits` at which "Reveal the tree's choice" is ticked.
    zoom_path, held_out_zoom_path, resampled_zoom_path : str
        The branches from the root to the subtree that each tree's diagram shows, such as "LRL".
    result : GrownTree
        The main tree, with `.table`, `.leaves(n_splits)`, `.apply(n_splits)` and `.model`.
    held_out : GrownTree or None
        The tree that is evaluated on validation rows.
    resampled : GrownTree or None
        The tree on the current bootstrap sample.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> viewer = tw.PartitionViewer(boston[["lstat", "rm"]], boston["medv"])
    >>> viewer.n_splits = 5
    >>> len(viewer.result.leaves(viewer.n_splits))
    6
    """

    _bundle = "partition"

    n_splits = BoundedInt("The number of splits of the tree that is shown.")
    view = ViewKey("tree", "cut", "error", "leaves", "bootstrap")
    scoring = ScoringKey()
    features = traitlets.Any(help="The names of the one or two features on the axes.")
    all_columns = traitlets.Bool(help="Whether an unfitted model is fitted on every column.")
    placed_cuts = traitlets.Dict(
        key_trait=traitlets.Unicode(),
        value_trait=traitlets.Int(min=0),
        help="The index of the user's cut among the candidates, by n_splits.",
    ).tag(sync=True)
    revealed_splits = traitlets.List(
        traitlets.Int(min=0), help="The values of n_splits at which the tree's cut is revealed."
    ).tag(sync=True)
    zoom_path = ZoomPath()
    held_out_zoom_path = ZoomPath()
    resampled_zoom_path = ZoomPath()

    def __init__(
        self,
        X: Table,
        y: Vector,
        *,
        model: Estimator = None,
        features: Hashable | Sequence[Hashable] | None = None,
        all_columns: bool = False,
        n_splits: int | None = None,
        validation: Any = "auto",
        scoring: str | None = None,
        split_rss: SplitRSS | None = None,
        view: str | None = None,
        sample_weight: Vector = None,
        groups: Vector = None,
    ) -> None:
        view = PartitionViewer.view.check_key(view or ("cut" if split_rss else "tree"))
        data, estimator = check_inputs(X, y, model, "tree", sample_weight, groups)
        self._target = data.target
        self._scorings = list_preloaded_scorings(check_scoring(scoring, data.target))
        if split_rss is not None:
            validate_split_rss_argument(split_rss, data)
        if model is None:
            requested_splits = n_splits if isinstance(n_splits, int | np.integer) else 0
            max_splits = min(max(MAX_CUT_VIEW_SPLITS, requested_splits), MAX_SPLITS)
            estimator.set_params(max_leaf_nodes=1 + max_splits)
        self._auto_validation = isinstance(validation, str) and validation == "auto"
        split = split_for_validation(data, estimator, None if self._auto_validation else validation)
        if data.groups is not None and split.validation and split.validation.groups is None:
            raise ValueError(
                "With `groups`, clustered standard errors need the groups of the validation rows. "
                "Pass `validation=(X_new, y_new, None, groups_new)`; the third item is any weights."
            )
        self._grower = TreeGrower(split, estimator)
        self._user_model, self._split_rss = model, split_rss
        self._views = self._compute_views(self._grower.resolve_features(features), all_columns)
        _check_scorings(self._views, self._scorings)
        self.scoring = self._scorings[0].key
        super().__init__(
            self._build_payload(),
            self._get_ranges(),
            n_splits=self._get_default_n_splits() if n_splits is None else n_splits,
            view=view,
            features=self._get_full_names(self._views.feature_indices),
            all_columns=all_columns,
        )

    @property
    def result(self) -> GrownTree:
        """The main tree, with `.table`, `.leaves(n_splits)`, `.apply(n_splits)` and `.model`."""
        return self._views.main.grown_tree.with_scoring(SCORINGS[self.scoring])

    @property
    def held_out(self) -> GrownTree | None:
        """The tree that is evaluated on validation rows: `result` itself if you passed some."""
        return self._get_scored_tree(self._views.held_out)

    @property
    def resampled(self) -> GrownTree | None:
        """The tree on the current bootstrap sample."""
        return self._get_scored_tree(self._views.bootstrap)

    def tree(self) -> Estimator:
        """Return the tree with `n_splits` splits.

        Returns
        -------
        estimator
            A fitted scikit-learn model of the columns that the tree was grown on.
        """
        return self.result.tree(self.n_splits)

    def draw_tree(self, ax: Axes | None = None) -> Figure:
        """Draw the diagram of the tree with `n_splits` splits, without its partition.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, default=None
            The axes to draw in. If None, a new figure of the size that the tree needs is created.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        from treewidgets.plots.paper import draw_paper_figure
        from treewidgets.plots.tree import plot_tree

        subtrees, step, is_new = self.result.subtrees, self.n_splits, ax is None
        return draw_paper_figure(
            lambda ax: plot_tree(subtrees, step, resize_figure=is_new, ax=ax),
            ax,
            None,
            None,
            None,
            None,
        )

    @browser_action
    def resample(self) -> None:
        """Draw the next bootstrap sample, and grow a tree on it."""
        self._views = self._views.draw_bootstrap_sample()
        self._sync_state(self._build_payload(), self._get_ranges(), resampled_zoom_path="")

    def _create_tab_figure(self) -> Figure:
        """Draw the open tab at `n_splits`, or the "tree" tab if the open one is unavailable."""
        from treewidgets.plots.partition import bootstrap, cut, error, leaves, tree

        views, step = self._views, self.n_splits
        match self.view:
            case "cut" if views.cuts:
                return cut.create_cut_figure(
                    views.main, views.cuts, views.student_report, step, self.placed_cuts
                )
            case "error" if self.held_out:
                return error.create_error_figure(self.held_out, step)
            case "leaves" if self.held_out:
                return leaves.create_leaves_figure(self.held_out, step)
            case "bootstrap" if isinstance(views.bootstrap, Partition):
                return bootstrap.create_bootstrap_figure(views.main, views.bootstrap, step)
            case _:
                return tree.create_tree_figure(views.main, self.result, step)

    def _draw_main_panel(self, ax: Axes) -> None:
        """Draw the main panel of the open tab, or of the "tree" tab if that is unavailable."""
        from treewidgets.plots.partition import cut, error, leaves, tree

        views, step = self._views, self.n_splits
        match self.view:
            case "cut" if views.cuts:
                cut.draw_cut_panel(views.main, views.cuts, views.student_report, step, ax)
            case "error" if self.held_out:
                error.plot_errors(self.held_out, ax=ax)
            case "leaves" if self.held_out:
                leaves.plot_leaf_means(self.held_out, step, ax=ax)
            case "bootstrap" if isinstance(views.bootstrap, Partition):
                tree.draw_partition_or_tree(views.bootstrap, step, ax)
            case _:
                tree.draw_partition_or_tree(views.main, step, ax)

    # Fitting in a validator, not in an observer, leaves the widget unchanged if the fit fails.
    @traitlets.validate("features")
    def _validate_features(self, proposal: Any) -> tuple[str, ...]:
        feature_indices = self._grower.resolve_features(proposal.value)
        self._refit(feature_indices, self._views.all_columns)
        return self._get_full_names(feature_indices)

    @traitlets.validate("all_columns")
    def _validate_all_columns(self, proposal: Any) -> bool:
        self._refit(self._views.feature_indices, proposal.value)
        return proposal.value

    def _refit(self, feature_indices: tuple[int, ...], all_columns: bool) -> None:
        if (feature_indices, all_columns) == (self._views.feature_indices, self._views.all_columns):
            return
        self._views = self._compute_views(feature_indices, all_columns)
        # The user's cuts are indices among the candidates of the previous features.
        self._sync_state(
            self._build_payload(), self._get_ranges(), placed_cuts={}, revealed_splits=[]
        )

    @browser_action
    def _set_all_columns(self, value: bool) -> None:
        self.all_columns = value

    @browser_action
    def _select_feature(self, axis: int, name: str | None) -> None:
        """Put the feature `name` on `axis`, swapping the axes if the other one has it.

        The browser sends one axis only, because its copy of the other may be stale.
        """
        selected = [self._grower.feature_names[index] for index in self._views.feature_indices]
        axis_names = [*selected, None][:2]
        if axis_names[1 - axis] == name:
            axis_names[1 - axis] = axis_names[axis]
        axis_names[axis] = name
        self.features = [axis_name for axis_name in axis_names if axis_name is not None]

    def _get_scored_tree(self, partition: Partition | str) -> GrownTree | None:
        if isinstance(partition, str):
            return None
        return partition.grown_tree.with_scoring(SCORINGS[self.scoring])

    def _load_scorings(self, scorings: list[Scoring]) -> None:
        """Send the errors of those of `scorings` that are new."""
        if new_scorings := [scoring for scoring in scorings if scoring not in self._scorings]:
            _check_scorings(self._views, new_scorings)
            self._scorings += new_scorings
            self._sync_state(self._build_payload(), self._get_ranges())

    def _get_default_n_splits(self) -> int:
        if self._split_rss is not None:
            return 0
        max_step = self.result.max_step
        return min(_DEFAULT_N_SPLITS, max_step) if self._user_model is None else max_step

    def _get_full_names(self, feature_indices: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(map(self._grower.get_full_name, feature_indices))

    def _compute_views(self, feature_indices: tuple[int, ...], all_columns: bool) -> PartitionViews:
        return compute_views(
            self._grower,
            feature_indices,
            self._split_rss,
            all_columns=all_columns,
            auto_validation=self._auto_validation,
        )

    def _build_payload(self) -> dict[str, object]:
        model_description = describe_model_origin(self._user_model, self.result.subtrees.fit)
        return build_payload(
            self._views,
            self._scorings,
            self._grower.feature_names,
            model_description,
            is_prefit=is_fitted(self._grower.estimator),
        )

    def _get_ranges(self) -> Ranges:
        return {"n_splits": (0, self.result.max_step)}


def _check_scorings(views: PartitionViews, scorings: list[Scoring]) -> None:
    """Raise `ValueError` if one of `scorings` is undefined on the validation rows."""
    if isinstance(views.held_out, str):
        return
    for scoring in scorings:
        if np.isnan(views.held_out.grown_tree.with_scoring(scoring).validation_errors[0]):
            raise ValueError(
                f"scoring={scoring.key!r} is undefined, because the validation rows have only one "
                "class. Hold out more rows."
            )
