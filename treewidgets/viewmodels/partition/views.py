"""The data of every tab of `PartitionViewer`, for one choice of features."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from treewidgets.checks.split_rss import SplitRSS, SplitRSSReport, check_split_rss
from treewidgets.models.pipelines import is_fitted
from treewidgets.stats.growth.cut_curves import NodeCuts
from treewidgets.stats.growth.grower import TreeGrower
from treewidgets.viewmodels.partition.partition import Partition
from treewidgets.viewmodels.rules import get_node_rules

_NO_VALIDATION_MESSAGE = (
    "This view needs rows that the tree has not seen: pass validation=(X_new, y_new)."
)


@dataclass(frozen=True, eq=False)
class PartitionViews:
    """The data of every tab. A string instead of a partition says why it is unavailable."""

    # Indices in `TreeGrower.feature_names`.
    feature_indices: tuple[int, ...]
    all_columns: bool
    main: Partition
    cuts: list[NodeCuts]
    student_report: SplitRSSReport | None
    # The partition that has validation rows, which may be `main`.
    held_out: Partition | str
    bootstrap: Partition | str = ""
    # The test at the root of the tree on each bootstrap sample so far.
    bootstrap_root_splits: tuple[str, ...] = ()

    def draw_bootstrap_sample(self) -> Self:
        """Return a copy in which `bootstrap` is the partition on the sample of the next seed."""
        root_splits = self.bootstrap_root_splits
        bootstrap = _try_refit(lambda: self.main.refit_on_bootstrap_sample(seed=len(root_splits)))
        if isinstance(bootstrap, str):
            return replace(self, bootstrap=bootstrap)
        root_split = get_node_rules(bootstrap.grown_tree.subtrees).split_tests[0] or "no split"
        return replace(self, bootstrap=bootstrap, bootstrap_root_splits=(*root_splits, root_split))


def compute_views(
    grower: TreeGrower,
    feature_indices: tuple[int, ...],
    split_rss: SplitRSS | None,
    *,
    all_columns: bool,
    auto_validation: bool,
) -> PartitionViews:
    """Grow the trees of all tabs.

    If `grower` has no validation rows, `auto_validation` allows a second tree that holds some out.
    """
    main = Partition.from_growth(*grower.grow_tree(feature_indices, all_columns=all_columns))
    cuts = main.compute_cuts()
    report = None
    if split_rss is not None:
        y = main.grown_tree.subtrees.target.values
        report = check_split_rss(split_rss, main.plane.columns, y, cuts[0] if cuts else None)
    held_out: Partition | str
    if main.grown_tree.validation is not None:
        held_out = main
    elif auto_validation and not is_fitted(grower.estimator):
        held_out = _try_refit(main.refit_with_held_out_rows)
    else:
        held_out = _NO_VALIDATION_MESSAGE
    views = PartitionViews(feature_indices, all_columns, main, cuts, report, held_out)
    return views.draw_bootstrap_sample()


def _try_refit(refit: Callable[[], Partition]) -> Partition | str:
    """Return `refit()` or its error message, so that one failing tab does not fail the widget."""
    try:
        return refit()
    except ValueError as error:
        return f"This view could not be made. {error}"
