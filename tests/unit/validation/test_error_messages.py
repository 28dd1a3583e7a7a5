"""Invalid data, models and options raise an error that names the cause and the remedy."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treewidgets as tw

rng = np.random.default_rng(0)
X = pd.DataFrame({"age": rng.normal(size=30), "rooms": rng.integers(1, 5, 30)})
y = pd.Series(rng.normal(size=30), name="price")
FITTED_TREE = DecisionTreeRegressor().fit(X, y)

INVALID_DATA = [
    (X, y[:-1], "30 rows but y has 29"),
    (X[:0], y[:0], "no rows"),
    (X[[]], y, "no columns"),
    (X, "price", r"data\['price'\]"),
    (X, X, "Pass one column"),
    (X, y.mask(y.index < 3), r"3 missing values.*dropna\(subset=\['price'\]\)"),
    (X, y.mask(y.index < 1, np.inf), "infinite"),
    (X, y.round(2).astype(str).str.replace(".", ","), "reads as numbers"),
    (X, y[::-1], r"index of y.*y.loc\[X.index\]"),
    (X, ["same"] * 30, "one class"),
    (X[["age", "age"]], y, "duplicate column names: 'age'"),
    (X.assign(age=-np.inf), y, "'age' has 30 infinite"),
    (X.assign(day=pd.date_range("2020", periods=30)), y, "'day' holds dates"),
    (X.assign(day=pd.date_range("2020", periods=30).date), y, "'day' holds dates"),
    (X.assign(day=["31.01.2020", "28.02.2020"] * 15), y, "'day' holds dates as text"),
    *(
        (X.assign(pay=[text, "5"] * 15), y, "'pay' is text that reads as numbers.*category")
        for text in ["4", "0,23", "1,200", "$7", "12%", "1 200", "?"]
    ),
    (X.assign(name=[f"firm {i}" for i in range(30)]), y, "'name' .* identifier"),
    (X.assign(tags=[[1]] * 30), y, "neither numbers nor text"),
    (np.zeros((1_000_001, 1)), y, "limit is 1,000,000"),
    (np.zeros((30, 1001)), y, "limit is 1,000\\."),
    (np.zeros((51, 1)), [f"class {i}" for i in range(51)], "limit is 50"),
]


@pytest.mark.parametrize("function", [tw.pruning_path, tw.oob_curve, tw.boosting_path])
@pytest.mark.parametrize(
    ("X", "y", "message"), INVALID_DATA, ids=[case[2] for case in INVALID_DATA]
)
def test_invalid_data_raises_error_with_cause(function, X, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(X, y)


INVALID_OPTIONS = [
    (tw.pruning_path, {"model": ensemble.RandomForestRegressor()}, "single tree.*OOBCurve"),
    (tw.oob_curve, {"model": FITTED_TREE}, "must be a forest"),
    (tw.boosting_path, {"model": LinearRegression()}, "boosting model.*ICEExplorer"),
    (tw.pruning_path, {"model": DecisionTreeRegressor}, "Add brackets"),
    (tw.pruning_path, {"model": "tree"}, "`predict` method"),
    (tw.pruning_path, {"model": DecisionTreeClassifier()}, "fractions"),
    (tw.pruning_path, {"model": DecisionTreeRegressor().fit(X[:20], y[:20])}, "not the rows"),
    (tw.pruning_path, {"model": DecisionTreeRegressor().fit(X[["age"]], y)}, "also has 'rooms'"),
    (tw.pruning_path, {"model": DecisionTreeRegressor().fit(X, y, X["rooms"])}, "`sample_weight`"),
    (tw.pruning_path, {"cv": 31}, "cannot split 30 rows"),
    (tw.pruning_path, {"cv": "five"}, "number of folds"),
    (tw.pruning_path, {"cv": [0, 1] * 15}, "PredefinedSplit"),
    (tw.pruning_path, {"cv": [([0, 1], [40])]}, "from 0 to 29"),
    (tw.pruning_path, {"cv": GroupKFold(2)}, "Pass `groups=`"),
    (tw.pruning_path, {"cv": KFold(2), "groups": X["rooms"]}, "ignores `groups`"),
    (tw.pruning_path, {"prune_by": "gini"}, "'impurity' or 'error'"),
    (tw.pruning_path, {"sample_weight": -np.ones(30)}, "negative"),
    (tw.pruning_path, {"sample_weight": np.ones(3)}, "sample_weight has 3"),
    (tw.oob_curve, {"model": ensemble.ExtraTreesRegressor()}, "bootstrap=True"),
    (tw.oob_curve, {"model": ensemble.BaggingRegressor(bootstrap=False)}, "bootstrap=True"),
    (tw.oob_curve, {"model": ensemble.BaggingRegressor(LinearRegression())}, "estimator=Linear"),
    (tw.oob_curve, {"model": ensemble.RandomForestRegressor(5001)}, "limit is 5,000"),
    (tw.oob_curve, {"test": (X[["age"]], y)}, "In `test`.*lacks 'rooms'"),
    (tw.oob_curve, {"test": 0.2}, "must be a pair"),
    (tw.boosting_path, {"validation": 25}, "between 0 and 1"),
    (
        tw.boosting_path,
        {"model": ensemble.GradientBoostingRegressor(n_estimators=2).fit(X, y), "validation": 0.2},
        "may have seen any row",
    ),
    (tw.boosting_path, {"model": ensemble.GradientBoostingRegressor(init=FITTED_TREE)}, "init="),
    (tw.boosting_path, {"model": xgboost.XGBRegressor(booster="dart")}, "booster='dart'"),
    (tw.boosting_path, {"model": xgboost.XGBRegressor(objective="rank:ndcg")}, "objective="),
    (tw.boosting_path, {"model": xgboost.XGBRFRegressor()}, "num_parallel_tree"),
    (tw.boosting_path, {"model": xgboost.XGBRegressor(n_estimators=5001)}, "limit is 5,000"),
    (
        tw.boosting_path,
        {"model": xgboost.XGBRegressor(early_stopping_rounds=2), "validation": None},
        "needs validation rows",
    ),
]


@pytest.mark.parametrize(
    ("function", "options", "message"), INVALID_OPTIONS, ids=[case[2] for case in INVALID_OPTIONS]
)
def test_invalid_option_raises_error_with_cause(function, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(X, y, **options)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (X, {"features": ["agee"]}, "no feature 'agee'. Did you mean 'age'"),
        (X, {"grid": 1}, "at least 2"),
        (X, {"grid": {"age": ["old"]}}, "finite numbers"),
        (X, {"target_class": 1}, "has no classes"),
        (X, {"model": DecisionTreeRegressor()}, "not fitted"),
        (X, {"model": LinearSVC().fit(X, y > 0)}, "no probabilities"),
        (X.to_numpy()[:, :1], {}, "1 columns but the fitted model has 2"),
        (X.assign(rooms="many"), {}, "'rooms' holds labels"),
        (
            X.assign(age=X["age"].mask(y > 0)),
            {"model": ensemble.GradientBoostingRegressor(n_estimators=2).fit(X, y)},
            "missing values in 'age'",
        ),
    ],
)
def test_invalid_ice_argument_raises_error_with_cause(X, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tw.ice_curves(X, **{"model": FITTED_TREE} | options)


def test_regressor_rejects_class_labels():
    with pytest.raises(TypeError, match="Use a classifier"):
        tw.pruning_path(X, ["a", "b"] * 15, model=DecisionTreeRegressor())


def test_xgboost_rejects_target_beyond_float32_precision():
    with pytest.raises(ValueError, match="Centre it first"):
        tw.boosting_path(X, y + 1e8, model=xgboost.XGBRegressor())
