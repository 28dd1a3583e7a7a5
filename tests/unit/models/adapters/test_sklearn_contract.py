"""Each private part of scikit-learn that an adapter uses agrees with its public behaviour.

A test's docstring names the private attributes that it pins.
"""

import numpy as np
import pytest
from sklearn import ensemble, metrics
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.tree import DecisionTreeRegressor

from support.synthetic import FORESTS, MODELS, make_mixed_table
from treewidgets.models.adapters import find_adapter
from treewidgets.models.adapters.base import UnsupportedOptionError
from treewidgets.models.adapters.search import is_search
from treewidgets.validation.dataset import check_data

COLUMNS = ["smooth", "tenths", "count"]
X, y = make_mixed_table(0, missing=False)
X = X[COLUMNS]
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, len(X))


def test_search_classes_share_base_class():
    """`model_selection._search.BaseSearchCV`."""
    tree = DecisionTreeRegressor()
    for search_class in (GridSearchCV, RandomizedSearchCV, HalvingGridSearchCV):
        assert is_search(search_class(tree, {"max_depth": [1, 2]}))
    assert not is_search(tree)


def test_pruned_tree_equals_tree_with_depth_limit():
    """The pickle state of `tree_`."""
    adapter = find_adapter(DecisionTreeRegressor(max_depth=4, random_state=0).fit(X, y))
    pruned = adapter.prune(np.arange(len(adapter.get_tree())) == 0)
    stump = DecisionTreeRegressor(max_depth=1, random_state=0).fit(X, y)
    assert (pruned.get_depth(), pruned.get_n_leaves()) == (1, 2)
    np.testing.assert_allclose(pruned.predict(X), stump.predict(X))
    np.testing.assert_allclose(pruned.feature_importances_, stump.feature_importances_)


@pytest.mark.parametrize("family", ["tree", *FORESTS])
def test_add_offset_shifts_predictions(family):
    """`tree_.value` is a writable view."""
    model = MODELS[family]().fit(X, y)
    expected = model.predict(X) + 5
    find_adapter(model).add_offset(5)
    np.testing.assert_allclose(model.predict(X), expected)


@pytest.mark.parametrize("family", FORESTS)
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("max_samples", [None, 50])
def test_bag_counts_match_estimators_samples(family, weights, max_samples):
    """`_get_estimators_indices` and `_seeds`."""
    model = MODELS[family](max_samples=max_samples).fit(X, y, sample_weight=weights)
    expected = [np.bincount(rows, minlength=len(X)) for rows in model.estimators_samples_]
    np.testing.assert_array_equal(list(find_adapter(model).iterate_bag_counts(len(X))), expected)


@pytest.mark.parametrize("family", FORESTS)
def test_weighted_forest_recognises_only_its_training_rows(family):
    """`_n_samples`, and that `sample_weight` affects a tree only through its bag."""
    adapter = find_adapter(MODELS[family]().fit(X, y, sample_weight=WEIGHTS))
    data, matrix, rows = check_data(X, y, WEIGHTS), adapter.to_matrix(X), np.arange(len(X))
    assert adapter.was_fitted_on(matrix, data)
    for other_rows in (rows[:-1], rows[::-1]):
        assert not adapter.was_fitted_on(matrix[other_rows], data.take(other_rows))


def test_warm_started_bagging_is_rejected():
    """`_seeds` covers only the last call to `fit`."""
    model = MODELS["bagging"](warm_start=True).fit(X, y).set_params(n_estimators=10).fit(X, y)
    assert len(model.estimators_samples_) == 2
    with pytest.raises(UnsupportedOptionError, match="warm_start=True"):
        find_adapter(model).check_bootstrap()


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("family", ["gradient boosting", "histogram boosting"])
def test_staged_scores_match_staged_predictions(family, classes):
    """`_raw_predict_init` and, for histogram boosting, its fitted state.

    That is `_baseline_prediction`, `_predictors`, `_bin_mapper` and `_preprocess_X`.
    """
    is_histogram = family == "histogram boosting"
    X, y = make_mixed_table(0, classes=classes, missing=is_histogram, levels="category")
    X = X[[*COLUMNS, "region"] if is_histogram else COLUMNS]
    model = MODELS[family](classes).fit(X, y)
    stages = model.staged_decision_function(X) if classes else model.staged_predict(X)
    expected = np.reshape(list(stages), (8, len(X), -1))

    adapter = find_adapter(model)
    matrix = adapter.to_matrix(X)
    np.testing.assert_allclose(adapter.compute_staged_scores(matrix)[1:], expected, atol=1e-12)
    for output, (constant, trees) in enumerate(adapter.get_additive_terms(0)):
        scores = constant + sum(tree.value[tree.apply(matrix), 0] for tree in trees)
        np.testing.assert_allclose(scores, expected[-1, :, output], atol=1e-12)
        assert any(tree.level_left for tree in trees) == is_histogram
        for tree, covers in zip(trees, adapter.get_node_covers(output), strict=True):
            row_counts = np.bincount(tree.apply(matrix), minlength=len(tree))
            np.testing.assert_array_equal(covers[tree.is_leaf], row_counts[tree.is_leaf])


def compute_mean_loss(model):
    loss = find_adapter(model).loss
    return loss.compute_losses(y.to_numpy(), model.predict(X)[:, None]).mean()


@pytest.mark.parametrize(
    "model",
    [
        ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.8, n_estimators=3),
        ensemble.HistGradientBoostingRegressor(loss="quantile", quantile=0.8, max_iter=3),
    ],
)
def test_quantile_loss_matches_mean_pinball_loss(model):
    """`_loss.closs.quantile`."""
    expected = metrics.mean_pinball_loss(y, model.fit(X, y).predict(X), alpha=0.8)
    assert compute_mean_loss(model) == pytest.approx(expected)


def test_huber_loss_matches_last_train_score():
    """`_loss.closs.delta`."""
    model = ensemble.GradientBoostingRegressor(loss="huber", n_estimators=3).fit(X, y)
    assert compute_mean_loss(model) == pytest.approx(model.train_score_[-1])


def test_friedman_mse_is_an_alias_of_squared_error():
    with pytest.warns(FutureWarning, match="friedman_mse"):
        tree = DecisionTreeRegressor(criterion="friedman_mse")
    assert find_adapter(tree.fit(X, y)).impurity_name == "MSE"
