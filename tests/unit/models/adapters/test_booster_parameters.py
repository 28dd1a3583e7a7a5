"""Every parameter of every boosting estimator is handled exactly, refused by name or irrelevant."""

import json

import lightgbm
import numpy as np
import pytest
import xgboost
from lightgbm.basic import _ConfigAliases
from sklearn import ensemble
from sklearn.base import clone, is_classifier

import treewidgets as tw
from support import booster_parameters as tables
from support.boosters import assert_adapter_matches_library, make_booster_table
from support.parameters import ParameterTable, assert_parameters_are_classified, draw_parameters
from treewidgets.models.adapters import find_supported_adapter

pytestmark = pytest.mark.filterwarnings("ignore:.*XGBRF", "ignore:(?s).*WARNING.*learner")

TABLES = {
    ensemble.GradientBoostingRegressor: tables.GRADIENT_BOOSTING_REGRESSOR,
    ensemble.GradientBoostingClassifier: tables.GRADIENT_BOOSTING_CLASSIFIER,
    ensemble.HistGradientBoostingRegressor: tables.HISTOGRAM_BOOSTING_REGRESSOR,
    ensemble.HistGradientBoostingClassifier: tables.HISTOGRAM_BOOSTING_CLASSIFIER,
    xgboost.XGBRegressor: tables.XGBOOST_REGRESSOR,
    xgboost.XGBClassifier: tables.XGBOOST_CLASSIFIER,
    lightgbm.LGBMRegressor: tables.LIGHTGBM_REGRESSOR,
    lightgbm.LGBMClassifier: tables.LIGHTGBM_CLASSIFIER,
}
FOREST_TABLES = {
    xgboost.XGBRFRegressor: tables.XGBOOST_REGRESSOR,
    xgboost.XGBRFClassifier: tables.XGBOOST_CLASSIFIER,
}
# For each library, the parameters that its constructors take as keyword arguments.
KEYWORD_TABLES = {
    "sklearn": ParameterTable(),
    "xgboost": tables.XGBOOST_CONFIGURATION,
    "lightgbm": tables.LIGHTGBM_CONFIGURATION,
}
# A small size, and the parameters that some of the drawn values require.
BASE_PARAMS = {
    "sklearn": {"n_estimators": 3, "max_iter": 3, "quantile": 0.5, "random_state": 0},
    "xgboost": {"n_estimators": 3, "quantile_alpha": 0.5, "verbosity": 0},
    "lightgbm": {"n_estimators": 3, "min_data_per_group": 4, "n_jobs": 1, "verbose": -1},
}
REFUSED_CASES = [
    pytest.param(model_class, name, value, id=f"{model_class.__name__}-{name}-{index}")
    for model_class, table in TABLES.items()
    for source in (table, KEYWORD_TABLES[model_class.__module__.split(".")[0]])
    for name, values in source.refused.items()
    for index, value in enumerate(values)
]


def get_library(model_class):
    return model_class.__module__.split(".")[0]


def make_model(model_class, params):
    base_params = BASE_PARAMS[get_library(model_class)]
    if get_library(model_class) == "sklearn":
        names = model_class().get_params()
        base_params = {name: value for name, value in base_params.items() if name in names}
    return model_class(**(base_params | params))


def make_table(model_class, seed, classes):
    if model_class.__name__.startswith("GradientBoosting"):
        return make_booster_table(seed, classes=classes, missing=False, levels=None)
    return make_booster_table(seed, classes=classes)


def iterate_keys(config):
    """Yield the keys of the scalar values in a nested JSON value."""
    for key, value in config.items() if isinstance(config, dict) else enumerate(config):
        yield from iterate_keys(value) if isinstance(value, dict | list) else [key]


@pytest.mark.parametrize("model_class", TABLES | FOREST_TABLES)
def test_constructor_parameters_are_classified(model_class):
    assert_parameters_are_classified(model_class, (TABLES | FOREST_TABLES)[model_class])


def test_xgboost_configuration_is_classified():
    names, rows = set(), xgboost.DMatrix(np.eye(2), [1, 1])
    for objective in [*tables.XGBOOST_REGRESSOR.handled["objective"], "binary:logistic"]:
        booster = xgboost.train({"objective": objective, "quantile_alpha": 0.5}, rows, 1)
        names |= set(iterate_keys(json.loads(booster.save_config())["learner"]))
    assert names - tables.XGBOOST_REGRESSOR.names == tables.XGBOOST_CONFIGURATION.names


def test_lightgbm_configuration_is_classified():
    booster = make_model(lightgbm.LGBMRegressor, {}).fit(np.eye(3), [0, 1, 2]).booster_
    lines = booster.model_to_string().splitlines()
    names = {line[1:].split(":")[0] for line in lines if line.startswith("[")}
    constructor_names = tables.LIGHTGBM_REGRESSOR.names
    names = {name for name in names if constructor_names.isdisjoint(_ConfigAliases.get(name))}
    # A model does not save the parameters of prediction.
    assert names | {"pred_early_stop"} == tables.LIGHTGBM_CONFIGURATION.names


def draw_compatible_parameters(model_class, classes, rng):
    """Draw handled values, and drop those that the library rejects in combination."""
    handled = TABLES[model_class].handled | KEYWORD_TABLES[get_library(model_class)].handled
    table = ParameterTable({name: values for name, values in handled.items() if values})
    params = draw_parameters(table, rng, 0.25)
    incompatible = []
    if classes > 2:
        incompatible += ["base_score", "loss", "monotonic_cst", "objective"]
    if params.get("data_sample_strategy") == "goss":
        incompatible += ["subsample"]
    if params.get("objective") in ("l1", "quantile", "mape"):
        incompatible += ["monotone_constraints"]
    return {name: value for name, value in params.items() if name not in incompatible}


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(5, 60))]
)
@pytest.mark.parametrize("model_class", TABLES)
def test_random_parameters_match_the_library(model_class, seed):
    rng = np.random.default_rng(seed)
    classes = 2 + seed % 2 if is_classifier(model_class()) else 0
    X, y = make_table(model_class, seed, classes)
    model = make_model(model_class, draw_compatible_parameters(model_class, classes, rng))
    validation, weights = (X[90:], y[90:]), rng.integers(1, 4, 90)
    result = tw.boosting_path(
        X[:90], y[:90], model=model, validation=validation, sample_weight=weights
    )
    assert type(result.model) is model_class
    assert_adapter_matches_library(result.model, X)
    assert np.isfinite(result.table.to_numpy()).all()
    curves = tw.ice_curves(X[:40], model=result.model, features=["smooth"], grid=15)["smooth"]
    predict = result.model.predict_proba if classes else result.model.predict
    expected = predict(X[:40].assign(smooth=curves.grid[7])).reshape(40, -1)
    assert np.isclose(expected, curves.curves[:, [7]], atol=1e-5).all(axis=0).any()


@pytest.mark.parametrize(("model_class", "name", "value"), REFUSED_CASES)
def test_refused_value_is_named_before_and_after_fitting(model_class, name, value):
    classes = 3 if name == "multi_strategy" else 2
    X, y = make_booster_table(classes=classes, missing=False, levels=None)
    # LightGBM's forest needs a sample of the columns.
    model = make_model(
        model_class, {name: value} | ({"colsample_bytree": 0.5} if value == "rf" else {})
    )
    with pytest.raises(ValueError, match=f"with (a )?{name}"):
        tw.boosting_path(X, y, model=model)
    assert find_supported_adapter(clone(model).fit(X, y)) is None


@pytest.mark.parametrize(
    ("make_refused_model", "message"),
    [
        (lambda: xgboost.XGBRFClassifier(n_estimators=3), "num_parallel_tree=3"),
        (lambda: xgboost.XGBRanker(), "objective='rank"),
        (
            lambda: xgboost.XGBRegressor(objective="reg:quantileerror", quantile_alpha=[0.1, 0.9]),
            "quantile_alpha",
        ),
        (lambda: lightgbm.LGBMRanker(), "objective='lambdarank'"),
        (lambda: lightgbm.LGBMClassifier(objective="ova"), "objective='ova'"),
        (lambda: lightgbm.LGBMRegressor(boosting="dart"), "dart"),
        (lambda: lightgbm.LGBMRegressor(linear_trees=True), "linear_tree"),
    ],
)
def test_other_non_additive_models_are_refused(make_refused_model, message):
    with pytest.raises(ValueError, match=message):
        tw.boosting_path(*make_booster_table(classes=2), model=make_refused_model())
