"""The result of `PartitionViewer`: a tree's growth, with tables that name its splits and rules."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from treewidgets.stats.growth.replay import TreeGrowth
from treewidgets.stats.scoring import Scoring
from treewidgets.viewmodels.rules import get_node_rules


@dataclass(frozen=True, eq=False, repr=False)
class GrownTree(TreeGrowth):
    """A tree whose splits are made best first, as with scikit-learn's `max_leaf_nodes`.

    Attributes
    ----------
    table : DataFrame
        One row for each `n_splits`, with the newest `split`, `train_error` and
        `validation_error`. The error is the loss of the widget's `scoring`.
        `validation_error` is NaN without validation rows.
    model : estimator
        The whole fitted tree.
    estimates : DataFrame
        The `train_mean` and `validation_` columns of `leaves`, for every node. It is available
        only with validation rows.
    name : str or None
        "held_out" or "resampled" for a tree that is not the widget's main one.

    Examples
    --------
    >>> import treewidgets as tw
    >>> result = tw.PartitionViewer([1, 2, 3, 4], [2.5, 4.5, 10.5, 12.5]).result
    >>> result.leaves(1)["rule"].tolist()
    ['x0 ≤ 2.5', 'x0 > 2.5']
    """

    name: str | None

    @classmethod
    def from_growth(cls, growth: TreeGrowth, name: str | None) -> Self:
        return cls(
            growth.subtrees,
            growth.validation,
            growth.validation_nodes,
            growth.validation_indices,
            name,
        )

    def with_scoring(self, scoring: Scoring) -> Self:
        """Return the same tree, with errors that measure `scoring`."""
        if scoring is self.scoring:
            return self
        if scoring.key not in self._copies_by_scoring:
            self._copies_by_scoring[scoring.key] = replace(self, scoring_key=scoring.key)
        return self._copies_by_scoring[scoring.key]

    @cached_property
    def _copies_by_scoring(self) -> dict[str, Self]:
        return {}

    @cached_property
    def table(self) -> pd.DataFrame:
        split_tests = get_node_rules(self.subtrees).split_tests
        return pd.DataFrame(
            {
                "n_splits": np.arange(self.max_step + 1),
                "split": ["", *(split_tests[node] for node in self.split_order)],
                "train_error": self.train_errors,
                "validation_error": self.validation_errors,
            }
        )

    def leaves(self, n_splits: int) -> pd.DataFrame:
        """Return a table of the leaves after `n_splits` splits.

        Parameters
        ----------
        n_splits : int
            The number of splits.

        Returns
        -------
        DataFrame
            Each leaf's `rule`, `n_rows` and `prediction`, and a `share_<class>` column for each
            class, indexed by its node in `model`. With validation rows, it also has `train_mean`,
            `validation_rows`, `validation_mean`, `validation_se` and, with groups,
            `validation_groups`. For classes, a mean is the share of the second of two classes, or
            else of the predicted class. The standard error is that of a regression on leaf
            dummies, robust to heteroskedasticity and clustered by any groups. A tree with a `name`
            has its own node numbers, so its index is named after it and a `tree` column holds it.
        """
        subtrees, target = self.subtrees, self.subtrees.target
        nodes, rules = subtrees.get_leaves(n_splits), get_node_rules(subtrees)
        predictions = target.to_predictions(subtrees.model_tree.value[nodes])
        table = pd.DataFrame(
            {
                "rule": [rules.format_rule(node) for node in nodes],
                "n_rows": subtrees.n_rows[nodes],
                "prediction": (
                    predictions if target.classes is None else target.classes[predictions]
                ),
            },
            index=nodes,
        )
        for index, class_name in enumerate(target.class_names or []):
            table[f"share_{class_name}"] = subtrees.model_tree.value[nodes, index]
        if self.validation is not None:
            table = table.join(self.estimates)
        if self.name is not None:
            table["tree"] = self.name
        index_name = "node" if self.name is None else f"{self.name}_node"
        return table.set_axis(pd.Index(subtrees.model_nodes[nodes], name=index_name))

    def __repr__(self) -> str:
        title = "GrownTree" if self.name is None else f"GrownTree ({self.name})"
        return f"{title}\n{self.table}"
