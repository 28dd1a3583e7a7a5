"""What the adapter reads from LightGBM's saved model matches its predictions and its metrics."""

import subprocess
import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import log_loss

import treewidgets as tw
from support.boosters import assert_adapter_matches_library, make_booster_table, make_lightgbm
from support.fits import fit_on_table
from treewidgets.models.adapters import find_adapter


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(
    "params",
    [{}, {"zero_as_missing": True}, {"use_missing": False}, {"boost_from_average": False}],
    ids=str,
)
def test_trees_match_raw_scores_on_missing_values_and_new_levels(classes, params):
    X, y = make_booster_table(classes=classes)
    model = make_lightgbm(classes, **params).fit(X, y)
    assert find_adapter(model).categorical_columns == {7, 8}
    new_rows = X.mask(np.random.default_rng(0).random(X.shape) < 0.2).astype({"flag": float})
    new_rows["region"] = pd.Categorical(X["region"].astype(object).replace("Ost", "new"))
    new_rows.iloc[:20, 0] = 0
    assert_adapter_matches_library(model, new_rows)


def test_declared_level_codes_match_including_negative_and_large_codes():
    codes = np.random.default_rng(0).choice([0, 1, 31, 32, 70], 200).astype(float)[:, None]
    model = make_lightgbm().fit(codes, np.isin(codes, [0, 32, 70])[:, 0], categorical_feature=[0])
    assert find_adapter(model).get_tree(0).level_left
    probes = np.array([-3, -1, -0.5, 0, 1.5, 31, 32, 33, 70, 96, 500, np.nan])
    assert_adapter_matches_library(model, probes[:, None])


@pytest.mark.parametrize("convert", [sparse.csr_matrix, np.float32, np.int64])
def test_arrays_are_converted_as_lightgbm_converts_them(convert):
    values = np.random.default_rng(0).integers(0, 30, (200, 2)) + np.array([0, 2**25])
    model = make_lightgbm().fit(values.astype(float), values.sum(axis=1) % 7)
    assert_adapter_matches_library(model, convert(values.astype(float)))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_single_leaf_trees_give_a_constant_path(classes):
    X, y = make_booster_table(classes=classes)
    model = make_lightgbm(classes, min_child_samples=500).fit(X, y)
    assert_adapter_matches_library(model, X)
    errors = tw.boosting_path(X, y, model=model).table["train_error"]
    np.testing.assert_allclose(errors, np.log(classes) if classes else y.var(ddof=0), rtol=1e-6)


@pytest.mark.parametrize(
    ("classes", "params"),
    [
        (0, {}),
        (0, {"objective": "mae"}),
        (0, {"objective": "huber", "alpha": 0.2}),
        (0, {"objective": "fair", "fair_c": 0.4}),
        (0, {"objective": "quantile", "alpha": 0.2}),
        (0, {"objective": "mape"}),
        (2, {"sigmoid": 2.5}),
        (2, {"objective": "xentropy"}),
        (3, {}),
    ],
    ids=str,
)
def test_path_equals_lightgbm_evaluation_history(classes, params):
    X, y = make_booster_table(classes=classes)
    model = make_lightgbm(classes, **params).fit(X, y, eval_X=X, eval_y=y)
    (histories,) = model.evals_result_.values()
    (expected,) = histories.values()
    errors = tw.boosting_path(X, y, model=model).table["train_error"]
    np.testing.assert_allclose(errors[1:], expected, rtol=1e-5)


def test_reg_sqrt_is_scored_on_the_square_root():
    X, y = make_booster_table()
    y -= 1.5
    model = make_lightgbm(reg_sqrt=True).fit(X, y)
    assert_adapter_matches_library(model, X)
    residuals = np.sign(y) * np.sqrt(y.abs()) - model.predict(X, raw_score=True)
    errors = tw.boosting_path(X, y, model=model).table["train_error"]
    assert errors.iloc[-1] == pytest.approx((residuals**2).mean())


def test_round_zero_of_fitted_model_is_the_weighted_mean():
    X, y = make_booster_table()
    weights = np.arange(len(y)) % 5 + 1
    adapter = find_adapter(make_lightgbm(reg_lambda=20).fit(X, y, sample_weight=weights))
    assert adapter.initial_scores == pytest.approx([np.average(y, weights=weights)], rel=1e-5)


@pytest.mark.parametrize(
    ("params", "is_fitted"),
    [
        ({"is_unbalance": True}, True),
        ({"scale_pos_weight": 9, "sigmoid": 2}, True),
        ({"subsample": 0.5, "subsample_freq": 1}, False),
    ],
    ids=str,
)
def test_round_zero_is_the_prior_when_the_first_root_has_a_gradient(params, is_fitted):
    X, y = make_booster_table(classes=5)
    y = y == 4
    model = make_lightgbm(2, **params)
    fit = fit_on_table(X, y, model.fit(X, y) if is_fitted else model)
    adapter = fit.model.adapter
    before = adapter.compute_staged_scores(fit.matrix)
    adapter.recover_initial_scores(fit.data, is_fitted_on_data=fit.is_fitted_on_data)
    assert adapter.initial_scores == pytest.approx([np.log(1 / 4)])
    np.testing.assert_allclose(adapter.compute_staged_scores(fit.matrix)[1:], before[1:])


@pytest.mark.parametrize("alias", ["early_stopping_round", "early_stopping", "n_iter_no_change"])
def test_unfitted_model_stops_early_on_validation_rows_with_text_labels(alias):
    X, codes = make_booster_table(n_rows=200, classes=2)
    y = codes.map({0: "no", 1: "yes"})
    model = make_lightgbm(2, n_estimators=200, learning_rate=0.3, **{alias: 3})
    expected = clone(model).fit(X[:140], codes[:140], eval_X=X[140:], eval_y=codes[140:])
    result = tw.boosting_path(X[:140], y[:140], model=model, validation=(X[140:], y[140:]))
    assert result.best["round"] == expected.best_iteration_ < 200
    expected_loss = log_loss(codes[140:], expected.predict_proba(X[140:]))
    assert result.best["validation_error"] == pytest.approx(expected_loss)


def test_rounds_after_best_iteration_are_staged_but_not_predicted():
    X, y = make_booster_table()
    booster = lightgbm.train(
        {"learning_rate": 0.9, "min_data_in_leaf": 2, "verbose": -1, "num_threads": 1},
        lightgbm.Dataset(X[:80], y[:80]),
        valid_sets=[lightgbm.Dataset(X[80:], y[80:])],
        callbacks=[lightgbm.early_stopping(3, verbose=False)],
        keep_training_booster=True,
    )
    assert booster.best_iteration < booster.current_iteration()
    assert_adapter_matches_library(booster, X)


def test_learning_rate_schedule_has_no_single_rate():
    X, y = make_booster_table()
    schedule = lightgbm.reset_parameter(learning_rate=[0.5, 0.4, 0.3, 0.2, 0.1])
    adapter = find_adapter(make_lightgbm().fit(X, y, callbacks=[schedule]))
    assert (adapter.learning_rate, adapter.can_refit) == (None, False)


def test_category_columns_that_differ_from_training_are_refused():
    X, y = make_booster_table()
    model = make_lightgbm().fit(X, y)
    with pytest.raises(ValueError, match="2 columns of the category dtype, and X has 1"):
        tw.boosting_path(X.assign(sex=X["sex"].cat.codes), y, model=model)


@pytest.mark.slow
def test_importing_adapters_imports_neither_boosting_library():
    code = "import sys, treewidgets.stats.shap_values.explainer; print(*sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert {"lightgbm", "xgboost"}.isdisjoint(output.stdout.split())
