"""The encoding that an unfitted model gets, and the splits on levels that result."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import treewidgets as tw
from support.fits import fit_on_table, get_first_trees
from support.synthetic import MODELS
from treewidgets.models.column_mapping import build_column_mapping
from treewidgets.models.fitting import fit_model
from treewidgets.models.inputs import check_inputs


def make_table(n_levels, rows_per_level=25, seed=0):
    """Return a text column, and a target that is high for a random half of its levels."""
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.arange(n_levels * rows_per_level) % n_levels)
    is_high = (rng.permutation(n_levels) % 2)[codes]
    X = pd.DataFrame({"state": [f"s{code:03}" for code in codes]})
    return X, 10 * is_high + rng.normal(size=len(codes)), is_high


def assert_root_separates(fit, is_high):
    mapping = build_column_mapping(fit)
    root = mapping.translate_tree(get_first_trees(fit)[0])
    goes_right = root.goes_right(np.zeros(len(is_high), dtype=int), mapping.columns[0].values)
    assert abs(np.corrcoef(goes_right, is_high)[0, 1]) == pytest.approx(1)


@pytest.mark.parametrize("classify", [False, True], ids=["regression", "classification"])
@pytest.mark.parametrize("n_levels", [6, 50])
@pytest.mark.parametrize("kind", ["tree", "forest", "booster"])
def test_default_model_splits_on_the_best_subset(kind, n_levels, classify):
    X, y, is_high = make_table(n_levels)
    data, estimator = check_inputs(X, is_high if classify else y, None, kind)
    if kind != "tree":
        estimator.set_params(n_estimators=2)
    assert_root_separates(fit_model(estimator, data), is_high)


@pytest.mark.parametrize(
    ("model", "n_levels"),
    [
        (tree.DecisionTreeRegressor(max_depth=1), 300),
        (tree.DecisionTreeRegressor(max_depth=1, criterion="absolute_error"), 8),
        (ensemble.BaggingRegressor(n_estimators=2), 40),
        (MODELS["histogram boosting"](max_iter=1), 40),
        (MODELS["histogram boosting"](max_iter=1, categorical_features=None), 40),
        (MODELS["xgboost"](n_estimators=1), 40),
        (MODELS["xgboost"](n_estimators=1, enable_categorical=False), 40),
    ],
    ids=repr,
)
def test_user_model_splits_on_the_best_subset(model, n_levels):
    X, y, is_high = make_table(n_levels)
    assert_root_separates(fit_on_table(X, y, model), is_high)


def test_multiclass_tree_separates_the_levels_of_each_class():
    X, _, _ = make_table(12)
    y = np.array(list("abc"))[X["state"].str[1:].astype(int) % 3]
    fit = fit_on_table(X, y, tree.DecisionTreeClassifier())
    assert fit.model.final_estimator.get_n_leaves() == 3


def test_ordered_levels_are_split_by_rank():
    X, y, _ = make_table(8)
    levels = sorted(set(X["state"]), reverse=True)
    X = X.assign(grade=pd.Categorical(X["state"], levels, ordered=True), state=[*"abcd"] * 50)
    fit = fit_on_table(X, y, tree.DecisionTreeRegressor())
    mapping = build_column_mapping(fit)
    displayed_tree = mapping.translate_tree(fit.get_single_tree())
    splits = [
        left
        for node, left in displayed_tree.level_left.items()
        if displayed_tree.feature[node] == 1
    ]
    assert splits
    assert all(np.count_nonzero(np.diff(left)) == 1 for left in splits)
    assert [column.ordered for column in mapping.columns] == [False, True]
    assert list(mapping.columns[1].levels) == levels
    assert mapping.categorical_columns == {0}


def test_levels_ranked_by_target_are_displayed_in_rank_order():
    X, y, _ = make_table(8)
    mapping = build_column_mapping(fit_on_table(X, y, MODELS["gradient boosting"]()))
    expected = pd.Series(y).groupby(X["state"]).mean().sort_values().index
    assert list(mapping.columns[0].levels) == list(expected)
    assert (np.diff(mapping.get_level_ranks(0)[:-1]) > 0).all()


def test_target_ranks_are_refitted_in_each_fold():
    X, _, _ = make_table(300, rows_per_level=2)
    noise = np.random.default_rng(1).normal(size=len(X))
    model, folds = tree.DecisionTreeRegressor(max_depth=1), KFold(3)
    table = tw.pruning_path(X, noise, model=model, cv=folds).table
    pipeline = make_pipeline(tw.LevelEncoder(encoding="target"), model)
    expected = np.mean((cross_val_predict(pipeline, X, noise, cv=folds) - noise) ** 2) / noise.var()
    assert table["cv_error"].iloc[1] == pytest.approx(expected)
    assert expected > 1


@pytest.mark.parametrize("n_classes", [0, 3])
def test_forest_encoding_does_not_leak_into_the_oob_error(n_classes):
    X, _, _ = make_table(300, rows_per_level=2)
    rng = np.random.default_rng(1)
    y = rng.integers(n_classes, size=len(X)) if n_classes else rng.normal(size=len(X))
    error = tw.oob_curve(X, y, model=MODELS["forest"](n_classes)).table["error"].iloc[-1]
    assert error > (0.6 if n_classes else y.var())


def test_linear_model_gets_a_dummy_for_each_of_many_levels():
    X, y, _ = make_table(50)
    fit = fit_on_table(X, y, LinearRegression())
    expected = pd.Series(y).groupby(X["state"]).transform("mean")
    np.testing.assert_allclose(fit.model.predict(fit.data.features)[:, 0], expected)


def test_declared_columns_stay_categorical_beside_a_text_column():
    X, y, _ = make_table(6)
    X = X.assign(age=np.arange(len(X)), code=np.arange(len(X)) % 5 + 1)
    model = tree.DecisionTreeRegressor(categorical_features=["code"], monotonic_cst=[0, 1, 0])
    fit = fit_on_table(X, y, model)
    assert fit.model.final_estimator.is_categorical_.tolist() == [True, False, True]
    assert model.categorical_features == ["code"]


def test_declared_column_that_the_estimator_cannot_split_is_refused():
    X, _, _ = make_table(6)
    X["code"] = np.arange(len(X)) % 5
    model = tree.DecisionTreeClassifier(categorical_features=["code"])
    with pytest.raises(ValueError, match="Omit `categorical_features`"):
        fit_on_table(X, np.arange(len(X)) % 3, model)


def test_user_encoder_is_kept():
    X, y, _ = make_table(6)
    pipeline = make_pipeline(tw.LevelEncoder(), tree.DecisionTreeRegressor(max_depth=1))
    fit = fit_on_table(X, y, pipeline)
    expected = clone(pipeline).fit(X, y).predict(X)
    np.testing.assert_allclose(fit.model.predict(fit.data.features)[:, 0], expected)
