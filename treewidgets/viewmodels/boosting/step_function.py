"""The exact step function of a model with one numeric feature, which is drawn as a line."""

from collections.abc import Sequence

import numpy as np

from treewidgets.models.pipelines import has_user_preprocessing
from treewidgets.models.tree import Tree, join_trees
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.boosting.row_sample import RowSample

_MAX_STEPS = 1_000
_MAX_TREES = 5_000


def compute_step_edges(sample: RowSample, extra_trees: Sequence[Tree] = ()) -> Floats:
    """Return the sample's minimum, each cut of the model or of `extra_trees`, and its maximum.

    Each step includes its upper edge. The result is empty unless the prediction is a step
    function of one numeric feature, with few enough steps to draw.
    """
    booster, features = sample.booster, sample.data.features
    shape = (booster.n_rounds, len(booster.initial_scores))
    if (
        features.kinds != ("number",)
        or has_user_preprocessing(sample.result.fit.model.estimator)
        or np.prod(shape) > _MAX_TREES
    ):
        return np.empty(0)
    joined = join_trees([booster.get_tree(*index) for index in np.ndindex(shape)])
    cuts = np.concatenate([tree.cut[~tree.is_leaf] for tree in (joined, *extra_trees)])
    values = features.get_column(0).unique_values
    if joined.level_left or len(values) < 2:
        return np.empty(0)
    cuts = np.unique(cuts[(values[0] <= cuts) & (cuts < values[-1])])
    return np.r_[values[0], cuts, values[-1]] if len(cuts) < _MAX_STEPS else np.empty(0)


def append_step_rows(matrix: Floats, step_edges: Floats) -> Floats:
    """Return `matrix` followed by one row per step, whose prediction is the step's height."""
    if not len(step_edges):
        return matrix
    return np.concatenate([matrix, step_edges[1:, None]], dtype=matrix.dtype)
