"""The effective weights of a `Fit` equal those that the library applies."""

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

from support.fits import fit_on_table
from support.synthetic import make_mixed_table
from treewidgets.models.fitting import fit_model
from treewidgets.models.inputs import check_inputs

X, outcome = make_mixed_table(0, missing=False)
y = np.where(outcome > outcome.quantile(0.8), "rare", "common")
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, len(X))


def fit_with_weights(model, sample_weight):
    data, estimator = check_inputs(X, y, model, "any", sample_weight)
    return fit_model(estimator, data)


@pytest.mark.parametrize("sample_weight", [None, WEIGHTS], ids=["unweighted", "weighted"])
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(class_weight="balanced"),
        DecisionTreeClassifier(class_weight={"rare": 7}),
        ensemble.RandomForestClassifier(1, bootstrap=False, class_weight="balanced"),
        ensemble.RandomForestClassifier(1, bootstrap=False, class_weight="balanced_subsample"),
        ensemble.ExtraTreesClassifier(1, class_weight={"rare": 7, "common": 2}),
    ],
    ids=repr,
)
def test_weights_sum_to_the_leaf_weights(model, sample_weight):
    fit = fit_with_weights(model, sample_weight)
    estimator = fit.model.final_estimator
    tree = getattr(estimator, "estimators_", [estimator])[0].tree_
    leaves = tree.apply(fit.matrix)
    np.testing.assert_allclose(
        np.bincount(leaves, fit.weights)[leaves], tree.weighted_n_node_samples[leaves]
    )


@pytest.mark.parametrize("class_weight", ["balanced", {1: 7}])
def test_bagging_uses_the_class_weights_of_its_trees(class_weight):
    base_tree = DecisionTreeClassifier(class_weight=class_weight)
    fit = fit_on_table(X, y, ensemble.BaggingClassifier(base_tree, 1, bootstrap=False))
    tree = fit.model.final_estimator.estimators_[0].tree_
    assert fit.weights.sum() == pytest.approx(tree.weighted_n_node_samples[0])
    assert np.average(y == "rare", weights=fit.weights) == pytest.approx(tree.value[0, 0, 1])


def test_held_out_rows_use_the_training_frequencies():
    fit = fit_with_weights(DecisionTreeClassifier(class_weight="balanced"), WEIGHTS)
    rows = np.flatnonzero(y == "rare")[:5]
    held_out = fit.replace_data(fit.data.take(rows))
    np.testing.assert_allclose(held_out.weights, WEIGHTS[rows] * 2.5)
    np.testing.assert_allclose(held_out.replace_data(held_out.data).weights, held_out.weights)
    np.testing.assert_array_equal(fit.data.sample_weight, WEIGHTS)


def test_data_is_unchanged_without_class_weights():
    fit = fit_on_table(X, y, DecisionTreeClassifier())
    assert fit.weighted_data is fit.data
