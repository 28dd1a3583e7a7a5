"""The selection of one or two features, and the tree that is grown for them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline

from treewidgets.models.defaults import make_default_tree
from treewidgets.models.encoding import select_model_columns
from treewidgets.models.fitting import fit_model, resolve_best_estimator
from treewidgets.models.pipelines import (
    get_final_step,
    has_user_preprocessing,
    is_fitted,
    replace_final_step,
)
from treewidgets.stats.growth.replay import TreeGrowth, replay_growth
from treewidgets.stats.resampling import ValidationSplit
from treewidgets.validation.features import Features, wrap_frame
from treewidgets.validation.labels import format_label, format_name_list
from treewidgets.validation.types import Estimator

# The default features are the first two that a pilot tree splits on. These limit its size, and
# the size (rows times columns) of the sample that it is fitted on.
_MAX_PILOT_LEAVES = 12
_MAX_PILOT_CELLS = 300_000


@dataclass(frozen=True, eq=False)
class TreeGrower:
    """Grows `estimator` on `data` for any one or two of `feature_names`."""

    data: ValidationSplit
    estimator: Estimator

    @cached_property
    def feature_names(self) -> list[str]:
        """The display names of the columns of X, or of the outputs of the user's pipeline."""
        if not has_user_preprocessing(self.estimator):
            return self.data.training.features.names
        return [column.name for column in self._pilot_growth.subtrees.column_mapping.columns]

    def get_full_name(self, index: int) -> str:
        """Return `feature_names[index]`, but untruncated if it is a string label of X."""
        if has_user_preprocessing(self.estimator):
            return self.feature_names[index]
        key = self.data.training.features.keys[index]
        return key if isinstance(key, str) else self.feature_names[index]

    def resolve_features(self, features: Hashable | Sequence[Hashable] | None) -> tuple[int, ...]:
        """Return the indices in `feature_names` of the user's `features`, or of the default."""
        if features is None:
            return self._select_default_features()
        is_single = isinstance(features, str) or not hasattr(features, "__len__")
        indices = tuple(map(self._get_index, [features] if is_single else features))  # type: ignore[arg-type]
        if not 1 <= len(set(indices)) == len(indices) <= 2:
            raise ValueError(
                f"`features` must name one column or two different ones, not {features!r}. "
                "To grow the tree on every column of X, pass `all_columns=True`."
            )
        return indices

    def grow_tree(
        self, feature_indices: tuple[int, ...], *, all_columns: bool = False
    ) -> tuple[TreeGrowth, tuple[int, ...]]:
        """Return the tree for these features, and their indices among that tree's columns.

        An unfitted estimator is fitted on these features alone, unless `all_columns`. A fitted one
        is used as it is.
        """
        training, validation = self.data.training, self.data.validation
        if (
            all_columns
            or is_fitted(self.estimator)
            or len(training.features.keys) <= len(feature_indices)
            or len(self.feature_names) <= len(feature_indices)
        ):
            return self._full_growth, feature_indices
        estimator = self.estimator
        if has_user_preprocessing(estimator):
            # The user's steps may need every column, so the features are selected after them.
            tree_inputs = self._pipeline_outputs[0]
            estimator = resolve_best_estimator(estimator, training)
            selector = ColumnTransformer(
                [("kept", "passthrough", list(feature_indices))], verbose_feature_names_out=False
            )
            if get_final_step(estimator).categorical_features is not None:
                # An array would lose the categorical dtypes.
                selector.set_output(transform="pandas")
            estimator = replace_final_step(
                estimator, make_pipeline(selector, get_final_step(estimator))
            )
        else:
            tree_inputs = training.features
            training = training.select(feature_indices)
            validation = validation and validation.select(feature_indices)
        tree = get_final_step(estimator)
        if tree.monotonic_cst is not None or not isinstance(tree.categorical_features, str | None):
            # These parameters refer to every column, so a search over them needs every column too.
            estimator = resolve_best_estimator(estimator, self.data.training)
            estimator = select_model_columns(estimator, tree_inputs, feature_indices)
        growth = replay_growth(
            fit_model(estimator, training), replace(self.data, validation=validation)
        )
        return growth, tuple(range(len(feature_indices)))

    @cached_property
    def _full_growth(self) -> TreeGrowth:
        """The tree on all columns."""
        return replay_growth(fit_model(self.estimator, self.data.training), self.data)

    @cached_property
    def _pilot_growth(self) -> TreeGrowth:
        """A tree on all columns that is cheap to get: the user's fitted one, or a small one."""
        if is_fitted(self.estimator):
            return self._full_growth
        training = self.data.training
        pilot = make_default_tree(training).set_params(max_leaf_nodes=_MAX_PILOT_LEAVES)
        if has_user_preprocessing(self.estimator):
            return replay_growth(fit_model(replace_final_step(self.estimator, pilot), training))
        shuffled_rows = np.random.default_rng(0).permutation(np.flatnonzero(training.weights))
        sampled_rows = np.sort(shuffled_rows[: _MAX_PILOT_CELLS // len(self.feature_names)])
        return replay_growth(fit_model(pilot, training.take(sampled_rows)))

    @cached_property
    def _pipeline_outputs(self) -> list[Features]:
        """The pipeline's outputs as empty tables: under their full names, then their short ones.

        A ColumnTransformer names an output `step__column`. The short name omits the prefix, unless
        that makes it ambiguous.
        """
        suffixes = {name: name.split("__", 1)[-1] for name in self.feature_names}
        counts = Counter(suffixes.values())
        short_names = [suffix if counts[suffix] == 1 else name for name, suffix in suffixes.items()]
        return [
            wrap_frame(pd.DataFrame(columns=names, dtype=float))
            for names in (self.feature_names, short_names)
        ]

    def _select_default_features(self) -> tuple[int, ...]:
        """Return the first two features that the pilot tree splits on, padded with 0 and 1."""
        if len(self.feature_names) <= 2:
            return tuple(range(len(self.feature_names)))
        pilot = self._pilot_growth
        split_features = pilot.subtrees.tree.feature[pilot.split_order].tolist()
        return tuple(dict.fromkeys([*split_features, 0, 1]))[:2]

    def _get_index(self, feature: Hashable) -> int:
        if not has_user_preprocessing(self.estimator):
            return self.data.training.features.get_index(feature)
        for outputs in self._pipeline_outputs:
            with suppress(ValueError):
                return outputs.get_index(format_label(feature))
        raise ValueError(
            f"The tree is fitted on the pipeline's outputs, and {feature!r} is not one of them. "
            f"Choose `features` from {format_name_list(self.feature_names)}."
        )
