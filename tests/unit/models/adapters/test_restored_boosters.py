"""Native Boosters, and models that are restored from a file, give the results of the original."""

import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost

import treewidgets as tw
from support.boosters import assert_adapter_matches_library, make_booster_table, make_lightgbm
from support.synthetic import MODELS
from treewidgets.models.adapters import find_adapter, wrap_native_booster

MODEL_FACTORIES = {"xgboost": MODELS["xgboost"], "lightgbm": make_lightgbm}


def restore_model(model, form, directory):
    """Return a fitted estimator as a "booster", a "booster file" or an "estimator file"."""
    is_xgboost = isinstance(model, xgboost.XGBModel)
    booster = model.get_booster() if is_xgboost else model.booster_
    if form == "booster":
        return booster
    booster.save_model(path := directory / "model.json")
    if form == "booster file":
        return (xgboost if is_xgboost else lightgbm).Booster(model_file=path)
    restored = type(model)()
    restored.load_model(path)
    return restored


def compute_ice_values(X, model):
    return tw.ice_curves(X, model=model, features=["tenths"])["tenths"].curves


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(
    ("library", "form"),
    [
        ("xgboost", "booster"),
        ("xgboost", "booster file"),
        ("xgboost", "estimator file"),
        ("lightgbm", "booster file"),
    ],
)
def test_restored_model_gives_the_results_of_the_original(library, form, classes, tmp_path):
    X, y = make_booster_table(classes=classes)
    model = MODEL_FACTORIES[library](classes, learning_rate=0.05, max_depth=3).fit(X, y)
    restored = restore_model(model, form, tmp_path)
    assert_adapter_matches_library(restored, X)
    reordered = X.iloc[:, ::-1]
    pd.testing.assert_frame_equal(
        tw.boosting_path(reordered, y, model=restored).table,
        tw.boosting_path(X, y, model=model).table,
    )
    np.testing.assert_allclose(
        compute_ice_values(reordered, restored), compute_ice_values(X, model)
    )
    adapter = find_adapter(wrap_native_booster(restored))
    assert (adapter.learning_rate, adapter.max_depth, adapter.can_refit) == (0.05, 3, False)


@pytest.mark.parametrize(
    ("params", "expected_loss"),
    [
        ({"objective": "reg:tweedie", "tweedie_variance_power": 1.2}, "Tweedie (power 1.2)"),
        ({"objective": "reg:quantileerror", "quantile_alpha": 0.3}, "pinball loss at quantile 0.3"),
        ({"objective": "reg:pseudohubererror", "huber_slope": 2}, "pseudo-Huber loss (δ = 2)"),
    ],
)
def test_loss_parameters_are_read_from_the_file(params, expected_loss, tmp_path):
    X, y = make_booster_table()
    restored = restore_model(MODELS["xgboost"](**params).fit(X, y), "estimator file", tmp_path)
    assert tw.boosting_path(X, y, model=restored).loss.startswith(expected_loss)


@pytest.mark.filterwarnings("ignore:.*booster=.* is deprecated")
@pytest.mark.parametrize("form", ["booster file", "estimator file"])
@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"booster": "dart", "rate_drop": 0.5}, "dart"),
        ({"rate_drop": 0.5}, "rate_drop"),
        ({"num_parallel_tree": 3}, "num_parallel_tree=3"),
        ({"booster": "gblinear"}, "gblinear"),
        ({"objective": "reg:squaredlogerror"}, "reg:squaredlogerror"),
    ],
    ids=str,
)
def test_restored_non_additive_model_is_refused_and_keeps_ice(params, message, form, tmp_path):
    X, y = make_booster_table(levels=None)
    model = xgboost.XGBRegressor(n_estimators=5, **params).fit(X, y)
    restored = restore_model(model, form, tmp_path)
    with pytest.raises(ValueError, match=message):
        tw.boosting_path(X, y, model=restored)
    curves = tw.ice_curves(X, model=restored, features=["tenths"])["tenths"]
    expected = model.predict(X.assign(tenths=curves.grid[3]))
    np.testing.assert_allclose(curves.curves[:, 3], expected, rtol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_derived_learning_rate_is_exact_or_unknown(seed, tmp_path):
    rng = np.random.default_rng(seed)
    classes, rate = rng.choice([0, 2, 3]), rng.choice([0.003, 0.0125, 0.3, 1.0])
    adjustments = [{}, {}, {"reg_alpha": 1}, {"max_delta_step": 0.1}, {"subsample": 0.5}, {}]
    params = {"max_depth": rng.integers(1, 5), "reg_lambda": rng.choice([0, 1, 30])}
    X, y = make_booster_table(seed, classes=classes)
    model = MODELS["xgboost"](classes, learning_rate=rate, **params, **adjustments[seed % 6])
    restored = restore_model(model.fit(X, y), "estimator file", tmp_path)
    is_clipped = model.max_delta_step is not None
    assert find_adapter(restored).learning_rate in ([rate, None] if is_clipped else [rate])


def test_learning_rate_of_clipped_leaves_is_known_only_to_the_live_booster(tmp_path):
    model = MODELS["xgboost"](learning_rate=0.2, max_delta_step=0.1).fit(*make_booster_table())
    for form, expected in [("booster", 0.2), ("booster file", None), ("estimator file", None)]:
        restored = wrap_native_booster(restore_model(model, form, tmp_path))
        assert find_adapter(restored).learning_rate == expected


def test_booster_with_learning_rate_schedule_has_no_single_rate():
    schedule = xgboost.callback.LearningRateScheduler(lambda index: 0.5 * 0.97**index)
    model = MODELS["xgboost"](callbacks=[schedule]).fit(*make_booster_table())
    assert find_adapter(wrap_native_booster(model.get_booster())).learning_rate is None


@pytest.mark.parametrize("library", MODEL_FACTORIES)
def test_pickled_estimator_can_be_refitted(library):
    model = MODEL_FACTORIES[library](learning_rate=0.05).fit(*make_booster_table())
    adapter = find_adapter(pickle.loads(pickle.dumps(model)))
    assert (adapter.learning_rate, adapter.can_refit) == (0.05, True)


@pytest.mark.parametrize("library", MODEL_FACTORIES)
def test_booster_accepts_only_class_codes_and_booleans(library):
    X, codes = make_booster_table(classes=2)
    booster = restore_model(MODEL_FACTORIES[library](2).fit(X, codes), "booster", None)
    expected = tw.boosting_path(X, codes, model=booster).table
    pd.testing.assert_frame_equal(tw.boosting_path(X, codes == 1, model=booster).table, expected)
    # In sorted order, "bad" would be class 0.
    for y in (codes.map({0: "good", 1: "bad"}), codes + 1):
        with pytest.raises(ValueError, match=r"stores no labels.*Pass y as the class codes"):
            tw.boosting_path(X, y, model=booster)


@pytest.mark.parametrize("form", ["booster file", "estimator file"])
@pytest.mark.parametrize(
    ("classes", "metric"), [(2, "auc"), (2, "error"), (2, "logloss"), (3, "merror"), (0, "mae")]
)
def test_restored_xgboost_is_scored_by_its_stopping_metric(classes, metric, form, tmp_path):
    X, y = make_booster_table(classes=classes)
    training, validation = (X[::2], y[::2]), (X[1::2], y[1::2])
    model = MODELS["xgboost"](classes, eval_metric=metric, early_stopping_rounds=3)
    model.fit(*training, eval_set=[validation], verbose=False)
    expected = tw.boosting_path(*training, model=model, validation=validation)
    restored = restore_model(model, form, tmp_path)
    result = tw.boosting_path(*training, model=restored, validation=validation)
    assert result.loss == expected.loss
    assert result.best["round"] == result.stopping_round == model.best_iteration + 1
    other_rows = tw.boosting_path(*validation, model=restored, validation=training)
    assert other_rows.loss == ("log loss" if classes else "mean squared error")


def test_xgboost_booster_predicts_with_all_rounds_after_early_stopping():
    X, y = make_booster_table(classes=3)
    booster = xgboost.train(
        {"objective": "multi:softmax", "num_class": 3, "eta": 0.9},
        xgboost.DMatrix(X[:80], y[:80], enable_categorical=True),
        num_boost_round=50,
        evals=[(xgboost.DMatrix(X[80:], y[80:], enable_categorical=True), "validation")],
        early_stopping_rounds=2,
        verbose_eval=False,
    )
    assert_adapter_matches_library(booster, X)
    adapter = find_adapter(wrap_native_booster(booster))
    assert adapter.n_rounds_used == adapter.early_stopping.round + 2


@pytest.mark.parametrize("form", ["estimator", "booster"])
def test_column_names_that_lightgbm_rewrites_are_matched(form):
    X, y = make_booster_table()
    X = X.rename(columns={"smooth": "years of school"})
    model = make_lightgbm().fit(X, y)
    restored = model.booster_ if form == "booster" else model
    errors = tw.boosting_path(X.iloc[:, ::-1], y, model=restored).table["train_error"]
    assert errors.iloc[-1] == pytest.approx(np.mean((y - model.predict(X)) ** 2))


@pytest.mark.parametrize("library", MODEL_FACTORIES)
def test_column_names_that_the_library_rejects_do_not_change_the_fit(library):
    X, y = make_booster_table()
    renamed = X.rename(columns={"smooth": "wage [USD, 2020]"})
    model = MODEL_FACTORIES[library]()
    pd.testing.assert_frame_equal(
        tw.boosting_path(renamed, y, model=model).table, tw.boosting_path(X, y, model=model).table
    )
