"""The errors of `oob_curve` under `scoring`, weights, groups and native categories."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.ensemble import BaggingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.class_weight import compute_sample_weight

import treewidgets as tw
from support.synthetic import FORESTS, make_mixed_table, to_numpy_dtypes

pytestmark = pytest.mark.filterwarnings("ignore:Some inputs do not have OOB", "ignore:invalid val")

SKLEARN_LOSSES = {
    "neg_mean_absolute_error": metrics.mean_absolute_error,
    "balanced_accuracy": lambda y, p, **w: 1 - metrics.balanced_accuracy_score(y, p > 0.5, **w),
    "neg_log_loss": metrics.log_loss,
    "neg_brier_score": metrics.brier_score_loss,
    "roc_auc": lambda y, p, **w: 1 - metrics.roc_auc_score(y, p, **w),
}


@pytest.mark.parametrize("scoring", SKLEARN_LOSSES)
def test_oob_and_test_loss_match_sklearn_metrics(scoring):
    classes = 0 if "error" in scoring else 2
    (X, y), (X_test, y_test) = (make_mixed_table(seed, classes=classes) for seed in (0, 1))
    X, X_test = to_numpy_dtypes(X), to_numpy_dtypes(X_test)
    weights, model = np.random.default_rng(0).uniform(0.1, 4, len(y)), FORESTS["forest"](classes)
    table = tw.oob_curve(
        X, y, model=model, scoring=scoring, sample_weight=weights, test=(X_test, y_test, weights)
    ).table
    for n_trees in (2, len(table)):
        forest = clone(model).set_params(n_estimators=n_trees, oob_score=True).fit(X, y, weights)
        rows = ~np.all([np.isin(np.arange(len(y)), bag) for bag in forest.estimators_samples_], 0)
        oob = forest.oob_decision_function_[:, 1] if classes else forest.oob_prediction_
        row = table.iloc[n_trees - 1]
        assert row["error"] == pytest.approx(
            SKLEARN_LOSSES[scoring](y[rows], oob[rows], sample_weight=weights[rows])
        )
        score = metrics.get_scorer(scoring)(forest, X_test, y_test, sample_weight=weights)
        assert row["test_error"] == pytest.approx(-score if "neg_" in scoring else 1 - score)


@pytest.mark.parametrize("groups", [None, np.arange(120) // 4])
@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 4}])
def test_class_weights_equal_same_sample_weights(class_weight, groups):
    X, y = make_mixed_table(0)
    y = (y > y.quantile(0.8)).astype(int)
    model = RandomForestClassifier(6, random_state=0)
    weights = compute_sample_weight(class_weight, y)
    test_weights = weights[:50]
    expected = tw.oob_curve(
        X, y, model=model, groups=groups, sample_weight=weights, test=(X[:50], y[:50], test_weights)
    )
    model.set_params(class_weight=class_weight)
    actual = tw.oob_curve(X, y, model=model, groups=groups, test=(X[:50], y[:50]))
    pd.testing.assert_frame_equal(actual.table, expected.table)


def make_panel(n_groups, seed):
    """Return `X, y, groups`, where the features identify the group and say little else."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(n_groups), 6)
    X = rng.normal(size=(n_groups, 3))[groups]
    return X, X[:, 0] + rng.normal(size=n_groups)[groups] + 0.1 * rng.normal(size=len(X)), groups


def test_grouped_error_estimates_error_on_new_groups():
    (X, y, groups), (X_new, y_new, _) = make_panel(200, 0), make_panel(500, 1)
    forest = RandomForestRegressor(25, random_state=0)
    error_on_new_groups = np.mean((clone(forest).fit(X, y).predict(X_new) - y_new) ** 2)
    assert tw.oob_curve(X, y, model=forest).table["error"].iloc[-1] < 0.1 * error_on_new_groups
    grouped = tw.oob_curve(X, y, model=forest, groups=groups)
    assert grouped.table["error"].iloc[-1] == pytest.approx(error_on_new_groups, rel=0.25)


@pytest.mark.parametrize("family", FORESTS)
@pytest.mark.parametrize("classes", [0, 3])
def test_grouped_forest_matches_trees_refitted_on_documented_bags(family, classes):
    X, y = make_mixed_table(0, classes=classes, missing=False)
    X, groups = X[["smooth", "tenths", "count"]].to_numpy(float), np.arange(len(y)) // 5
    weights = 1 + X[:, 2]
    model = FORESTS[family](classes, n_estimators=4, max_samples=None)
    result = tw.oob_curve(X, y, model=model, groups=groups, sample_weight=weights)
    forest, votes, is_oob = result.model, [], []
    for index, tree in enumerate(forest.estimators_):
        drawn = np.random.default_rng(tree.random_state).choice(24, 24)
        counts = np.bincount(drawn, minlength=24)[groups]
        columns = forest.estimators_features_[index] if family == "bagging" else slice(None)
        tree = clone(tree).fit(X[:, columns], y, weights * counts)
        predictions = tree.predict_proba(X[:, columns]) if classes else tree.predict(X[:, columns])
        votes.append(predictions.T)
        is_oob.append(counts == 0)
    predictions = forest.predict_proba(X) if classes else forest.predict(X)
    np.testing.assert_allclose(predictions.T, np.mean(votes, axis=0))
    oob_sums = sum(vote * mask for vote, mask in zip(votes, is_oob, strict=True))
    np.testing.assert_allclose(result.predictions.T, oob_sums / np.sum(is_oob, axis=0))


@pytest.mark.parametrize("max_samples", [0.5, 60])
def test_max_samples_gives_share_of_groups(max_samples):
    X, y, groups = make_panel(20, 0)
    model = BaggingRegressor(n_estimators=3, bootstrap=False, max_samples=max_samples)
    result = tw.oob_curve(X, y, model=model, groups=groups)
    assert result.left_out.tolist() == [0.5] * 3
    assert result.model.max_samples == max_samples


def test_groups_need_unfitted_forest_and_two_groups():
    X, y, groups = make_panel(5, 0)
    with pytest.raises(ValueError, match="`groups` needs an unfitted forest"):
        tw.oob_curve(X, y, model=RandomForestRegressor(2).fit(X, y), groups=groups)
    with pytest.raises(ValueError, match="only one group"):
        tw.oob_curve(X, y, groups=0 * groups)


# scikit-learn warns about its own encoded array when it fits such a forest on a DataFrame.
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("levels", [range(1, 7), list("uvwxyz")])
def test_native_categorical_splits_match_sklearn(levels):
    rng = np.random.default_rng(0)
    codes = rng.integers(6, size=100)
    X = pd.DataFrame({"x": rng.random(100), "region": np.array(levels)[codes]})
    y = 10 * (codes % 2) + rng.normal(size=100)
    model = RandomForestRegressor(
        15, categorical_features=["region"], oob_score=True, random_state=0
    )
    fitted = clone(model).fit(X, y)
    for forest in (model, fitted):
        widget = tw.OOBCurve(X, y, model=forest, max_features=1)
        np.testing.assert_allclose(widget.result.predictions, fitted.oob_prediction_)
        assert list(widget.results) == [2, 1]
    grouped = tw.oob_curve(X, y, model=model.set_params(max_depth=1), groups=np.arange(100) // 2)
    assert grouped.table["error"].iloc[-1] < 1.5
    assert np.mean((grouped.model.predict(X) - y) ** 2) < 1.5


def test_grouped_bagging_of_categorical_trees_predicts_from_levels():
    X = 10 + np.arange(60)[:, None] % 6
    model = BaggingRegressor(DecisionTreeRegressor(max_depth=1, categorical_features=[0]), 3)
    result = tw.oob_curve(X, X[:, 0] % 2 / 2, model=model, groups=np.arange(60) // 6)
    np.testing.assert_array_equal(result.model.predict(X), X[:, 0] % 2 / 2)
    assert result.table["error"].iloc[-1] == 0
