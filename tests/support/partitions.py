"""Builders and a reference RSS for the tests of tree growth and of `PartitionViewer`."""

import numpy as np
import pandas as pd

import treewidgets as tw
from support.synthetic import TREES, make_mixed_table
from treewidgets.models.inputs import check_inputs
from treewidgets.stats.growth.grower import TreeGrower
from treewidgets.stats.resampling import split_for_validation
from treewidgets.viewmodels.partition.partition import Partition

BOSTON_X = tw.load_dataset("boston")
BOSTON_Y = BOSTON_X.pop("medv")
BOSTON_PAIR = BOSTON_X[["lstat", "rm"]]

_FEATURE_SELECTIONS = [
    ("smooth", "region"),
    ("tenths", "nullable"),
    ("sex", "arrow"),
    ("region",),
    ("smooth",),
]


def build_partition(
    X, y, model=None, features=None, validation=None, sample_weight=None, groups=None
):
    data, estimator = check_inputs(X, y, model, "tree", sample_weight, groups)
    grower = TreeGrower(split_for_validation(data, estimator, validation), estimator)
    return Partition.from_growth(*grower.grow_tree(grower.resolve_features(features)))


def make_mixed_case(seed):
    """Return `X, y, model, features`, cycling with `seed` through targets, dtypes and trees."""
    n_classes = [0, 2, 5][seed % 3]
    X, y = make_mixed_table(seed, classes=n_classes, levels=["text", "category"][seed % 2])
    model = list(TREES.values())[seed // 2 % 2](n_classes)
    return X, y, model, _FEATURE_SELECTIONS[seed % len(_FEATURE_SELECTIONS)]


def make_region_table(n_rows=300, n_levels=6):
    """Return `X, y`, where y is about 10 higher in every second region."""
    rng = np.random.default_rng(0)
    codes, x = rng.integers(0, n_levels, n_rows), rng.random(n_rows)
    X = pd.DataFrame({"region": [f"r{code:02}" for code in codes], "x": x})
    return X, pd.Series(10 * (codes % 2) + 0.2 * codes + 3 * x + rng.normal(0, 0.1, n_rows))


def compute_split_rss(x, y, threshold, compare=np.less_equal):
    """Return the RSS of the split `compare(x, threshold)`, by its definition."""
    goes_left = compare(x, threshold)
    return sum(((side - side.mean()) ** 2).sum() for side in (y[goes_left], y[~goes_left]))
