"""Seeded tables of edge cases, and an estimator of every supported family, for property tests."""

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble, tree
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

# Column names that need escaping in HTML or mathtext, another font, or truncation.
SPECIAL_NAMES = ["</script><b>", "$x^$", "收入", "a very long name " * 6]


def make_mixed_table(seed, n_rows=120, *, classes=0, missing=True, levels=None):
    """Return `(X, y)` with ties, a constant column, several dtypes and a shuffled index.

    `classes` is the number of classes, or 0 for regression. `levels` adds two columns of labels,
    with the dtype "text" or "category".
    """
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "smooth": rng.normal(size=n_rows),
            # Many midpoints between these values are not representable in float32.
            "tenths": rng.integers(0, 40, n_rows) / 10,
            "count": rng.integers(0, 6, n_rows),
            "flag": rng.random(n_rows) < 0.4,
            "constant": 7.0,
            "nullable": pd.array(rng.integers(-20, 20, n_rows), dtype="Int64"),
            "arrow": pd.array(rng.lognormal(size=n_rows), dtype="float64[pyarrow]"),
        }
    )
    signal = X["smooth"] * X["flag"] + np.sin(2 * X["tenths"]) + 0.3 * X["count"]
    if levels:
        region = rng.integers(0, 5, n_rows)
        region_names = np.array(["west", "Ost", "nord", "南", "centre"])
        X["region"] = region_names[region]
        X["sex"] = rng.choice(["m", "f"], n_rows)
        signal += np.array([1, -1, 2, 0, -2])[region] + (X["sex"] == "f")
        if levels == "category":
            X["region"] = pd.Categorical(X["region"], [*rng.permutation(region_names), "unused"])
            X["sex"] = X["sex"].astype("category")
    if missing:
        for name in ["smooth", "nullable", "arrow", *(["region"] if levels else [])]:
            is_missing = rng.random(n_rows) < 0.15
            X[name] = X[name].mask(is_missing)
            signal += is_missing
    y = pd.Series(np.exp(0.3 * (signal + 0.5 * rng.normal(size=n_rows))), name="outcome")
    if classes:
        y = pd.qcut(y, classes, labels=False).rename("outcome")
    X.index = y.index = rng.permutation(n_rows) * 3
    return X, y


def _make_model_factory(regressor, classifier, **options):
    """Return a function that creates a seeded regressor, or a classifier given `classes`."""

    def make_model(classes=0, **overrides):
        return (classifier if classes else regressor)(random_state=1, **(options | overrides))

    return make_model


def _make_categorical_factory(regressor, binary_classifier, multiclass_classifier, **options):
    """Return a model factory with native categorical splits, which are random for many classes."""

    def make_model(classes=0, **overrides):
        classifier = multiclass_classifier if classes > 2 else binary_classifier
        factory = _make_model_factory(regressor, classifier, categorical_features="from_dtype")
        return factory(classes, **(options | overrides))

    return make_model


TREES = {
    "tree": _make_model_factory(
        tree.DecisionTreeRegressor, tree.DecisionTreeClassifier, min_samples_leaf=3
    ),
    "extra tree": _make_model_factory(
        tree.ExtraTreeRegressor, tree.ExtraTreeClassifier, max_depth=6
    ),
    "categorical tree": _make_categorical_factory(
        tree.DecisionTreeRegressor,
        tree.DecisionTreeClassifier,
        tree.ExtraTreeClassifier,
        min_samples_leaf=3,
    ),
}
FORESTS = {
    "forest": _make_model_factory(
        ensemble.RandomForestRegressor, ensemble.RandomForestClassifier, n_estimators=8
    ),
    "extra trees": _make_model_factory(
        ensemble.ExtraTreesRegressor,
        ensemble.ExtraTreesClassifier,
        n_estimators=8,
        bootstrap=True,
        min_samples_leaf=2,
    ),
    "bagging": _make_model_factory(
        ensemble.BaggingRegressor, ensemble.BaggingClassifier, n_estimators=8, max_features=0.7
    ),
    "categorical forest": _make_categorical_factory(
        ensemble.RandomForestRegressor,
        ensemble.RandomForestClassifier,
        ensemble.ExtraTreesClassifier,
        n_estimators=8,
        bootstrap=True,
    ),
}
BOOSTERS = {
    "gradient boosting": _make_model_factory(
        ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier, n_estimators=8
    ),
    "histogram boosting": _make_model_factory(
        ensemble.HistGradientBoostingRegressor,
        ensemble.HistGradientBoostingClassifier,
        max_iter=8,
        min_samples_leaf=4,
    ),
    "xgboost": _make_model_factory(
        xgboost.XGBRegressor,
        xgboost.XGBClassifier,
        n_estimators=8,
        enable_categorical=True,
        max_cat_to_onehot=2,
    ),
    "lightgbm": _make_model_factory(
        lightgbm.LGBMRegressor,
        lightgbm.LGBMClassifier,
        n_estimators=8,
        min_child_samples=4,
        min_data_per_group=4,
        cat_smooth=1,
        n_jobs=1,
        verbose=-1,
    ),
}
MODELS = TREES | FORESTS | BOOSTERS


def wrap_fitted_model(form, family, X, y, classes=0):
    """Return a model of `family`, fitted on `X` and `y`, in a wrapper or as a native Booster."""
    model = MODELS[family](classes)
    match form:
        case "frozen":
            return FrozenEstimator(model.fit(X, y))
        case "log target":
            return TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp).fit(X, y)
        case "threshold":
            return FixedThresholdClassifier(model, threshold=0.3).fit(X, y)
        case "booster":
            return (
                model.fit(X, y).get_booster() if family == "xgboost" else model.fit(X, y).booster_
            )
    raise ValueError(f"Unknown form {form!r}.")


def make_table_for_family(family, seed, **options):
    """Call `make_mixed_table`, with missing values only if `family` accepts them."""
    return make_mixed_table(seed, missing=family != "gradient boosting", **options)


def wrap_in_pipeline(model):
    """Return a pipeline that imputes, scales and one-hot encodes a mixed table for `model`."""
    numeric_steps = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    preprocessing = make_column_transformer(
        (numeric_steps, make_column_selector(dtype_include=np.float64)),
        (OneHotEncoder(handle_unknown="ignore"), ["region", "sex"]),
        ("passthrough", ["count"]),
    )
    return make_pipeline(preprocessing, model)


def to_numpy_dtypes(X):
    """Convert the nullable and Arrow columns of a mixed table to float64."""
    return X.astype({"nullable": float, "arrow": float})
