"""A model whose trees do not reproduce its predictions is refused, or served by `predict`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree

import treewidgets as tw
from support.fits import fit_on_table
from support.synthetic import MODELS, make_table_for_family
from treewidgets.models.adapters import decision_tree, forest, gradient_boosting

rng = np.random.default_rng(0)
X = pd.DataFrame({"age": rng.normal(size=100), "score": rng.normal(size=100)})
y = X["age"] + X["score"] ** 2


class ShiftedInputs:
    """Re-encodes its input at prediction time, as a new release of a library might."""

    def _validate_X_predict(self, X, *args, **kwargs):
        return super()._validate_X_predict(X, *args, **kwargs) + np.float32(0.5)


class ShiftedTree(ShiftedInputs, tree.DecisionTreeRegressor):
    pass


class ShiftedForest(ShiftedInputs, ensemble.RandomForestRegressor):
    pass


class ShiftedBooster(ensemble.GradientBoostingRegressor):
    def _raw_predict(self, X):
        return super()._raw_predict(X) + 0.001


@pytest.mark.parametrize("is_prefit", [False, True], ids=["unfitted", "fitted"])
@pytest.mark.parametrize(
    ("model_class", "params", "compute"),
    [
        (ShiftedTree, {}, tw.pruning_path),
        (ShiftedTree, {}, tw.PartitionViewer),
        (ShiftedForest, {"n_estimators": 3}, tw.oob_curve),
        (ShiftedBooster, {"n_estimators": 3}, tw.boosting_path),
    ],
)
def test_mismatch_is_refused_by_name(model_class, params, compute, is_prefit):
    model = model_class(**params).fit(X, y) if is_prefit else model_class(**params)
    with pytest.raises(ValueError, match=f"this {model_class.__name__} cannot be shown"):
        compute(X, y, model=model)


def test_ice_curves_fall_back_to_predict():
    model = ShiftedForest(3, random_state=0).fit(X, y)
    curves = tw.ice_curves(X, model=model)["age"]
    expected = [model.predict(X.assign(age=value)).mean() for value in curves.grid]
    np.testing.assert_allclose(curves.average, expected)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("family", MODELS)
def test_every_family_is_verified(family, classes):
    X, y = make_table_for_family(family, 0, classes=classes, levels="text")
    assert fit_on_table(X, y, MODELS[family](classes)).model.adapter is not None


def swap_missing_direction(converted_tree):
    return replace(converted_tree, missing_left=~converted_tree.missing_left)


def swap_last_level(converted_tree):
    level_left = {
        node: np.append(left[:-1], ~left[-1]) for node, left in converted_tree.level_left.items()
    }
    return replace(converted_tree, level_left=level_left)


@pytest.mark.parametrize("corrupt_tree", [swap_missing_direction, swap_last_level])
@pytest.mark.parametrize("module", [decision_tree, forest], ids=["tree", "forest"])
def test_misread_branch_that_one_row_reaches_is_detected(monkeypatch, module, corrupt_tree):
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"age": rng.normal(size=6000), "region": rng.integers(0, 4, 6000)})
    y = X["age"] + 3 * (X["region"] % 2)
    X.loc[4001, "age"], X.loc[5002, "region"] = np.nan, 4
    params = {"max_depth": 3, "categorical_features": [1], "random_state": 0}
    model = (
        ensemble.RandomForestRegressor(20, bootstrap=False, **params)
        if module is forest
        else tree.DecisionTreeRegressor(**params)
    ).fit(X.to_numpy(), y)
    assert fit_on_table(X, y, model).model.adapter is not None
    convert = module.convert_sklearn_tree
    monkeypatch.setattr(module, "convert_sklearn_tree", lambda *args: corrupt_tree(convert(*args)))
    assert fit_on_table(X, y, model).model.adapter is None


def test_missing_private_attribute_counts_as_a_mismatch(monkeypatch):
    monkeypatch.setattr(gradient_boosting, "convert_sklearn_tree", lambda tree, _: tree.renamed_)
    assert fit_on_table(X, y, MODELS["gradient boosting"]()).model.adapter is None
