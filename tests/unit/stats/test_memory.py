"""Peak memory stays near the size of the data, however many trees or subtrees there are."""

import tracemalloc

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

import treewidgets as tw

N_ROWS, N_TREES = 60_000, 500
rng = np.random.default_rng(0)
X = rng.random((N_ROWS, 2))
y = X[:, 0] + rng.normal(size=N_ROWS)


def compute_oob_curve():
    forest = RandomForestRegressor(N_TREES, max_depth=1, max_samples=50, random_state=0)
    return tw.oob_curve(X, y, model=forest)


def compute_boosting_path():
    model = GradientBoostingRegressor(n_estimators=N_TREES, max_depth=1).fit(X[:50], y[:50])
    return tw.boosting_path(X, y, model=model)


def compute_pruning_path():
    return tw.pruning_path(X[:10_000], y[:10_000], cv=2)


@pytest.mark.parametrize(
    "compute_result", [compute_oob_curve, compute_boosting_path, compute_pruning_path]
)
def test_peak_memory_is_below_rows_by_steps_matrix(compute_result):
    tracemalloc.start()
    try:
        result = compute_result()
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    float32_matrix_bytes = 4 * len(result.fit.data) * len(result.table)
    assert peak_bytes < float32_matrix_bytes / 2
