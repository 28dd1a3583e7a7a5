"""`track_progress` counts the fitted trees without affecting the model."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import BaggingRegressor
from sklearn.tree import BaseDecisionTree, ExtraTreeRegressor

import treewidgets as tw
from support.synthetic import BOOSTERS, FORESTS, MODELS, make_mixed_table
from treewidgets.models.adapters import find_adapter

FOREST_FACTORIES = FORESTS | {
    "bagged extra trees": lambda classes: BaggingRegressor(
        ExtraTreeRegressor(max_depth=3), n_estimators=8, random_state=1
    )
}


@pytest.mark.parametrize("family", FORESTS | BOOSTERS)
def test_count_reaches_planned_size_and_parameters_are_restored(family):
    X, y = make_mixed_table(0, missing=False)
    model = MODELS[family]()
    params, adapter = model.get_params(), find_adapter(model)
    with adapter.track_progress() as count_completed:
        assert count_completed() == 0
        model.fit(X[["smooth"]], y, **adapter.get_fit_params(y, None))
        assert count_completed() == adapter.get_planned_size() == 8
    assert repr(model.get_params()) == repr(params)
    assert not any(
        hasattr(type(model), name) and callable(value) for name, value in vars(model).items()
    )


@pytest.mark.parametrize("family", FOREST_FACTORIES)
@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_tracked_forest_equals_untracked_forest(family, classes, n_jobs):
    X, y = make_mixed_table(0, classes=classes, missing=False)
    X = X[["smooth", "tenths", "count"]]
    expected = FOREST_FACTORIES[family](classes).set_params(n_jobs=n_jobs).fit(X, y)
    forest = FOREST_FACTORIES[family](classes).set_params(n_jobs=n_jobs)
    adapter = find_adapter(forest)
    with adapter.track_progress(), adapter.configure_threads(X.size):
        forest.fit(X, y)

    assert vars(forest).keys() == vars(expected).keys()
    assert type(forest.estimator) is type(expected.estimator)
    assert type(forest.estimator_) is type(expected.estimator_)
    for tree, expected_tree in zip(forest.estimators_, expected.estimators_, strict=True):
        assert type(tree) is type(expected_tree)
        assert vars(tree).keys() == vars(expected_tree).keys()
        assert tree.get_params() == expected_tree.get_params()
        np.testing.assert_array_equal(tree.tree_.threshold, expected_tree.tree_.threshold)
        np.testing.assert_array_equal(tree.tree_.value, expected_tree.tree_.value)


def test_failed_fit_names_tree_class_and_restores_estimator():
    base_tree = ExtraTreeRegressor(max_depth=-1)
    bagging = BaggingRegressor(base_tree)
    with (
        pytest.raises(ValueError, match="'max_depth' parameter of ExtraTreeRegressor"),
        find_adapter(bagging).track_progress(),
    ):
        bagging.fit([[0], [1]], [0, 1])
    assert bagging.estimator is base_tree


@pytest.mark.parametrize("family", FOREST_FACTORIES)
def test_fitted_forest_can_be_pickled_and_cloned(family):
    X, y = make_mixed_table(0, missing=False)
    X = X[["smooth", "tenths", "count"]]
    model = FOREST_FACTORIES[family](0)
    forest = tw.oob_curve(X, y, model=model).model
    for copy in (pickle.loads(pickle.dumps(forest)), clone(forest).fit(X, y)):
        assert type(copy.estimator) is type(model.estimator)
        np.testing.assert_allclose(copy.predict(X), forest.predict(X))


@pytest.mark.parametrize("family", FOREST_FACTORIES)
@pytest.mark.parametrize("error_class", [KeyboardInterrupt, MemoryError])
def test_aborted_forest_can_be_pickled_cloned_and_refitted(family, error_class, monkeypatch):
    X, y = make_mixed_table(0, missing=False)
    X = X[["smooth", "tenths", "count"]]
    expected = FOREST_FACTORIES[family](0).fit(X, y).predict(X)
    forest, fit_tree = FOREST_FACTORIES[family](0), BaseDecisionTree._fit

    def abort_after_three_trees(*args, **kwargs):
        if count_completed() == 3:
            raise error_class
        return fit_tree(*args, **kwargs)

    with (
        monkeypatch.context() as patch,
        pytest.raises(error_class),
        find_adapter(forest).track_progress() as count_completed,
    ):
        patch.setattr(BaseDecisionTree, "_fit", abort_after_three_trees)
        forest.fit(X, y)
    for copy in (pickle.loads(pickle.dumps(forest)), clone(forest), forest):
        np.testing.assert_array_equal(copy.fit(X, y).predict(X), expected)
