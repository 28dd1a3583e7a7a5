"""A grown tree over the one or two features on the axes."""

from dataclasses import dataclass
from typing import Self

from treewidgets.stats.growth.cut_curves import NodeCuts, compute_node_cuts
from treewidgets.stats.growth.refitting import refit_on_bootstrap_sample, refit_with_held_out_rows
from treewidgets.stats.growth.replay import TreeGrowth
from treewidgets.validation.labels import format_name_list
from treewidgets.viewmodels.partition.grown_tree import GrownTree
from treewidgets.viewmodels.plane import PartitionPlane

# The "cut" view covers this many of the first splits.
MAX_CUT_VIEW_SPLITS = 40
# The criteria for which there are cut curves, with the name of their cost.
_COST_NAMES = {
    "squared_error": "RSS",
    "gini": "Gini × rows",
    "entropy": "entropy × rows",
    "log_loss": "entropy × rows",
}


@dataclass(frozen=True, eq=False)
class Partition:
    """A grown tree, and the rectangles of its nodes over one or two features."""

    grown_tree: GrownTree
    plane: PartitionPlane

    @classmethod
    def from_growth(
        cls, growth: TreeGrowth, feature_indices: tuple[int, ...], name: str | None = None
    ) -> Self:
        """Return the partition over `feature_indices`, which index the columns of `growth`.

        `name` is that of `GrownTree`.
        """
        return cls(
            GrownTree.from_growth(growth, name), PartitionPlane(growth.subtrees, feature_indices)
        )

    @property
    def criterion(self) -> str:
        return self.grown_tree.subtrees.fit.model.final_estimator.criterion

    @property
    def cost_name(self) -> str | None:
        """The name of the cost on the cut curves, or None if `criterion` has no curves."""
        return _COST_NAMES.get(self.criterion)

    def has_hidden_splits(self, step: int) -> bool:
        """Return whether the subtree at `step` splits on a feature that is not on the axes."""
        subtrees = self.grown_tree.subtrees
        split_features = subtrees.tree.feature[subtrees.get_split_mask(step)]
        return not set(split_features.tolist()) <= set(self.plane.features)

    def compute_cuts(self) -> list[NodeCuts]:
        """Return the cut curves for each of the first splits, or [] if `criterion` has none."""
        if self.cost_name is None:
            return []
        return compute_node_cuts(
            self.grown_tree,
            self.plane.features,
            max_splits=MAX_CUT_VIEW_SPLITS,
            with_side_means=self.plane.is_step_function,
        )

    def refit_on_bootstrap_sample(self, seed: int) -> Self:
        return self._replace_growth(refit_on_bootstrap_sample(self.grown_tree, seed), "resampled")

    def refit_with_held_out_rows(self) -> Self:
        return self._replace_growth(refit_with_held_out_rows(self.grown_tree), "held_out")

    def _replace_growth(self, growth: TreeGrowth, tree_name: str) -> Self:
        """Return the partition of `growth` over the same features.

        They are matched by name, since a pipeline refitted on other rows can have other outputs.
        """
        names = [column.name for column in growth.subtrees.column_mapping.columns]
        axis_names = [column.name for column in self.plane.columns]
        if not set(axis_names) <= set(names):
            raise ValueError(
                f"On these rows the pipeline does not give {format_name_list(axis_names)}."
            )
        return self.from_growth(growth, tuple(map(names.index, axis_names)), tree_name)
