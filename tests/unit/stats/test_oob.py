"""`oob_curve` against scikit-learn's out-of-bag estimates."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import BaggingRegressor, RandomForestClassifier, RandomForestRegressor

import treewidgets as tw
from support.synthetic import FORESTS, make_mixed_table, to_numpy_dtypes, wrap_in_pipeline

pytestmark = pytest.mark.filterwarnings("ignore:Some inputs do not have OOB", "ignore:invalid val")


def get_sklearn_oob_predictions(forest):
    return getattr(forest, "oob_decision_function_", getattr(forest, "oob_prediction_", None))


@pytest.mark.parametrize("family", FORESTS)
@pytest.mark.parametrize("classes", [0, 2, 11])
@pytest.mark.parametrize("weighted", [False, True])
def test_oob_error_matches_sklearn_at_each_forest_size(family, classes, weighted):
    X, y = make_mixed_table(classes, classes=classes)
    weights = np.random.default_rng(0).uniform(0.1, 4, len(y)) if weighted else None
    result = tw.oob_curve(X, y, model=FORESTS[family](classes), sample_weight=weights)
    for n_trees in (1, 8):
        forest = FORESTS[family](classes, n_estimators=n_trees, oob_score=True)
        forest.fit(to_numpy_dtypes(X), y, sample_weight=weights)
        bags = [np.isin(np.arange(len(y)), bag) for bag in forest.estimators_samples_]
        is_covered, expected = ~np.all(bags, axis=0), get_sklearn_oob_predictions(forest)
        losses = expected.argmax(axis=1) != y if classes else (expected - y) ** 2
        error = np.average(losses[is_covered], weights=weights[is_covered] if weighted else None)
        assert result.table.iloc[n_trees - 1].tolist() == pytest.approx(
            [n_trees, error, np.average(is_covered, weights=weights)]
        )
    np.testing.assert_allclose(result.predictions[is_covered], expected[is_covered])
    assert np.isnan(result.predictions[~is_covered]).all()
    np.testing.assert_allclose(result.left_out, 1 - np.mean(bags, axis=1))

    pickled_forest = pickle.dumps(forest)
    fitted_result = tw.oob_curve(X, y, model=forest, sample_weight=weights)
    assert fitted_result.table.equals(result.table)
    assert pickle.dumps(forest) == pickled_forest


@pytest.mark.parametrize("family", FORESTS)
def test_fitted_forest_matches_sklearn_with_same_seed(family):
    X, y = make_mixed_table(0)
    actual = tw.oob_curve(to_numpy_dtypes(X), y, model=FORESTS[family]()).model
    expected = FORESTS[family]().fit(to_numpy_dtypes(X), y)
    assert vars(actual).keys() == vars(expected).keys()
    for tree, expected_tree in zip(actual.estimators_, expected.estimators_, strict=True):
        assert tree.get_params() == expected_tree.get_params()
        np.testing.assert_array_equal(tree.tree_.threshold, expected_tree.tree_.threshold)


def test_test_error_matches_pipeline_predictions():
    (X, y), (X_test, y_test) = (make_mixed_table(seed, levels="text") for seed in (0, 1))
    X, X_test, model = (
        to_numpy_dtypes(X),
        to_numpy_dtypes(X_test),
        wrap_in_pipeline(FORESTS["forest"]()),
    )
    table = tw.oob_curve(X, y, model=model, test=(X_test.iloc[:, ::-1], y_test)).table
    expected = np.mean((clone(model).fit(X, y).predict(X_test) - y_test) ** 2)
    assert table["test_error"].iloc[-1] == pytest.approx(expected)


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(5, class_weight="balanced"),
        RandomForestClassifier(5, class_weight="balanced_subsample"),
        RandomForestRegressor(5, criterion="absolute_error", max_samples=0.5),
        RandomForestRegressor(5, ccp_alpha=0.01, criterion="poisson"),
        BaggingRegressor(bootstrap=False, max_samples=0.6, bootstrap_features=True),
    ],
    ids=repr,
)
def test_fitted_forest_accepts_only_its_training_rows(model):
    X, y = make_mixed_table(0, classes=3 if hasattr(model, "predict_proba") else 0, missing=False)
    model.set_params(random_state=0).fit(X, y)
    assert tw.oob_curve(X, y, model=model).table["coverage"].iloc[-1] > 0.8
    for rows in (np.arange(len(y))[::-1], np.arange(len(y) - 1)):
        with pytest.raises(ValueError, match=r"not the rows .* another order"):
            tw.oob_curve(X.iloc[rows], y.iloc[rows], model=model)


def test_swapped_rows_or_different_target_are_rejected():
    X, y = make_mixed_table(0)
    forest = RandomForestRegressor(30, random_state=0).fit(to_numpy_dtypes(X), y)
    swapped = np.r_[1, 0, 2 : len(y)]
    for features, outcome in [(X.iloc[swapped], y.iloc[swapped]), (X, np.log(y))]:
        with pytest.raises(ValueError, match="not the rows"):
            tw.oob_curve(features, outcome, model=forest)


def test_curve_is_invariant_to_large_target_offset():
    X, y = make_mixed_table(0)
    model = RandomForestRegressor(5, min_samples_leaf=10)
    centred, shifted = (tw.oob_curve(X, y + shift, model=model) for shift in (0, 1e8))
    np.testing.assert_allclose(shifted.table, centred.table, rtol=1e-5)
    np.testing.assert_allclose(shifted.predictions - 1e8, centred.predictions, atol=1e-6)
    assert tw.oob_curve(X, y + 1e8, model=shifted.model).table.equals(shifted.table)
