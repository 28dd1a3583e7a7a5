"""What the adapter reads from XGBoost's saved model and configuration matches its predictions."""

import numpy as np
import pandas as pd
import pytest
import xgboost

from support.boosters import assert_adapter_matches_library
from support.synthetic import MODELS, make_mixed_table, to_numpy_dtypes
from treewidgets.models.adapters import find_adapter


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("params", [{}, {"gamma": 0.5}], ids=["default", "gamma"])
def test_trees_match_margins(classes, params):
    X, y = make_mixed_table(0, classes=classes, levels="category")
    X = to_numpy_dtypes(X)
    assert_adapter_matches_library(MODELS["xgboost"](classes, **params).fit(X, y), X)


def test_deleted_nodes_are_dropped_from_trees_and_covers():
    X, y = make_mixed_table(0)
    X = to_numpy_dtypes(X)
    model = xgboost.XGBRegressor(n_estimators=3, tree_method="exact", gamma=1).fit(X, y)
    assert_adapter_matches_library(model, X)
    adapter, nodes = find_adapter(model), model.get_booster().trees_to_dataframe()
    for index, covers in enumerate(adapter.get_node_covers(0)):
        np.testing.assert_allclose(np.sort(covers), np.sort(nodes["Cover"][nodes["Tree"] == index]))


@pytest.mark.parametrize("levels", [["west", "Ost", "nord"], [30, 10, 20]])
def test_reordered_categories_are_recoded_to_training_levels(levels):
    X = pd.DataFrame({"region": pd.Categorical(levels * 10, levels)})
    model = MODELS["xgboost"]().fit(X, [0, 1, 5] * 10)
    assert_adapter_matches_library(
        model, X.assign(region=X["region"].cat.reorder_categories(levels[::-1]))
    )


def test_model_fitted_on_codes_uses_category_codes():
    codes = np.array([0, 1, 2] * 10)
    model = MODELS["xgboost"](feature_types=["c"]).fit(codes[:, None], codes**2)
    X = pd.DataFrame({"region": pd.Categorical.from_codes(codes, ["west", "Ost", "nord"])})
    assert_adapter_matches_library(model, X)


def test_diverged_model_with_non_finite_values_is_parsed():
    X = np.arange(0.0, 200, 10)[:, None]
    model = xgboost.XGBRegressor(n_estimators=1, learning_rate=1e38).fit(X, X[:, 0])
    assert b"Infinity" in model.get_booster().save_raw("json")
    adapter = find_adapter(model)
    scores = adapter.compute_staged_scores(adapter.to_matrix(X))
    np.testing.assert_allclose(scores[-1, :, 0], model.predict(X), rtol=1e-6)
    assert np.isinf(adapter.get_tree(0).value).any()


@pytest.mark.parametrize(
    ("params", "expected"),
    [({}, (0.3, 6)), ({"learning_rate": 0.07, "max_depth": 0, "max_leaves": 4}, (0.07, None))],
)
def test_learning_rate_and_depth_are_read_from_configuration(params, expected):
    adapter = find_adapter(xgboost.XGBRegressor(n_estimators=1, **params).fit([[0], [1]], [0, 1]))
    assert (adapter.learning_rate, adapter.max_depth) == expected
