"""`boosting_path` against the staged predictions and logs of scikit-learn and XGBoost."""

import pickle

import numpy as np
import pytest
import xgboost
from scipy.special import huber
from sklearn import metrics
from sklearn.base import clone

import treewidgets as tw
from support.synthetic import (
    BOOSTERS,
    make_mixed_table,
    make_table_for_family,
    to_numpy_dtypes,
    wrap_in_pipeline,
)
from treewidgets.models.adapters import booster as booster_module
from treewidgets.stats.boosting import staged_errors

REGRESSION_LOSSES = [
    ("gradient boosting", {}, metrics.mean_squared_error),
    ("gradient boosting", {"init": "zero", "subsample": 0.5}, metrics.mean_squared_error),
    ("gradient boosting", {"loss": "absolute_error"}, metrics.mean_absolute_error),
    (
        "gradient boosting",
        {"loss": "quantile", "alpha": 0.8},
        lambda *pair, **weights: metrics.mean_pinball_loss(*pair, alpha=0.8, **weights),
    ),
    ("histogram boosting", {}, metrics.mean_squared_error),
    ("histogram boosting", {"loss": "poisson"}, metrics.mean_poisson_deviance),
    ("histogram boosting", {"loss": "gamma"}, metrics.mean_gamma_deviance),
    ("histogram boosting", {"loss": "quantile", "quantile": 0.5}, metrics.mean_pinball_loss),
]


def make_weights(y):
    return np.random.default_rng(0).uniform(0.2, 3, len(y))


@pytest.mark.parametrize(("family", "options", "metric"), REGRESSION_LOSSES)
def test_errors_match_staged_predict(family, options, metric):
    X, y = make_table_for_family(family, 0)
    weights, model = make_weights(y), BOOSTERS[family](**options)
    result = tw.boosting_path(X, y, model=model, sample_weight=weights)
    training, validation = result.split.training_rows, result.split.validation_rows
    assert (len(training), len(validation)) == (90, 30)
    X = to_numpy_dtypes(X)
    model.fit(X.iloc[training], y.iloc[training], sample_weight=weights[training])
    for column, rows in [("train_error", training), ("validation_error", validation)]:
        expected = [
            metric(y.iloc[rows], stage, sample_weight=weights[rows])
            for stage in model.staged_predict(X.iloc[rows])
        ]
        np.testing.assert_allclose(result.table[column][1:], expected)
    assert result.best["round"] == result.table["validation_error"].argmin()


@pytest.mark.parametrize("family", ["gradient boosting", "histogram boosting"])
@pytest.mark.parametrize("classes", [2, 11])
def test_classification_errors_match_log_loss_through_pipeline(family, classes):
    X, y = make_mixed_table(0, classes=classes, levels="text")
    X, y = to_numpy_dtypes(X), "class " + y.astype(str)
    model = wrap_in_pipeline(BOOSTERS[family](classes)).fit(X, y)
    pickled_model = pickle.dumps(model)
    result = tw.boosting_path(X, y, model=model)
    stages = model[-1].staged_predict_proba(model[:-1].transform(X))
    frequencies = y.value_counts(normalize=True)
    expected = [
        -frequencies @ np.log(frequencies),
        *(metrics.log_loss(y, stage) for stage in stages),
    ]
    np.testing.assert_allclose(result.table["train_error"], expected)
    assert result.loss == "log loss"
    assert result.table["validation_error"].isna().all()
    assert result.best is None
    assert pickle.dumps(model) == pickled_model


def test_huber_and_exponential_losses_match_formulas():
    X, y = make_mixed_table(0, missing=False)
    model = BOOSTERS["gradient boosting"](loss="huber").fit(X, y)
    result = tw.boosting_path(X, y, model=model)
    *_, before_last, last = (y - stage for stage in model.staged_predict(X))
    delta = np.quantile(np.abs(before_last), 0.9, method="inverted_cdf")
    assert result.table["train_error"].iloc[-1] == pytest.approx(huber(delta, last).mean())

    sign = np.where(y > y.median(), 1, -1)
    model = BOOSTERS["gradient boosting"](2, loss="exponential").fit(X, sign)
    errors = tw.boosting_path(X, sign, model=model).table["train_error"]
    assert errors.iloc[-1] == pytest.approx(np.exp(-sign * model.decision_function(X)).mean())


@pytest.mark.parametrize(
    ("classes", "options", "convert_metric"),
    [
        (0, {}, np.square),
        (0, {"gamma": 0.3, "tree_method": "exact", "enable_categorical": False}, np.square),
        (0, {"objective": "reg:absoluteerror"}, np.asarray),
        (0, {"objective": "reg:quantileerror", "quantile_alpha": 0.3}, np.asarray),
        (0, {"objective": "reg:pseudohubererror", "huber_slope": 2.0}, np.asarray),
        (0, {"objective": "reg:gamma"}, np.asarray),
        (2, {"scale_pos_weight": 2}, np.asarray),
        (3, {}, np.asarray),
    ],
)
def test_errors_match_xgboost_eval_log(classes, options, convert_metric):
    levels = "category" if options.get("enable_categorical", True) else None
    X, y = make_mixed_table(0, 200, classes=classes, levels=levels)
    X, weights = to_numpy_dtypes(X), make_weights(y)
    training, held_out = (X[:150], y[:150]), (X[150:], y[150:])
    model = BOOSTERS["xgboost"](classes, **options)
    # XGBoost leaves its class weight out of the logged metric.
    log_weights = weights * np.where(y == 1, options.get("scale_pos_weight", 1), 1)
    fitted_with_log = clone(model).fit(
        *training,
        sample_weight=weights[:150],
        eval_set=[training, held_out],
        sample_weight_eval_set=[log_weights[:150], log_weights[150:]],
        verbose=False,
    )
    for estimator in (model, fitted_with_log):
        table = tw.boosting_path(
            *training,
            model=estimator,
            validation=(*held_out, weights[150:]),
            sample_weight=weights[:150],
        ).table
        for column, log in zip(
            table.columns[1:], fitted_with_log.evals_result().values(), strict=True
        ):
            np.testing.assert_allclose(table[column][1:], convert_metric(*log.values()), rtol=1e-4)


@pytest.mark.parametrize(("objective", "power"), [("count:poisson", 1), ("reg:tweedie", 1.5)])
def test_xgboost_deviances_match_sklearn_metric(objective, power):
    X, y = make_mixed_table(0)
    X, y = to_numpy_dtypes(X), y.round() - 1 + (y < 0.5)
    model = BOOSTERS["xgboost"](objective=objective).fit(X, y)
    errors = tw.boosting_path(X, y, model=model).table["train_error"]
    expected = metrics.mean_tweedie_deviance(y, model.predict(X), power=power)
    assert errors.iloc[-1] == pytest.approx(expected, rel=1e-4)


def test_xgboost_early_stopping_uses_validation_rows_with_text_classes():
    X, y = make_mixed_table(0, 200, classes=3, levels="text")
    model = xgboost.XGBClassifier(n_estimators=200, early_stopping_rounds=4)
    result = tw.boosting_path(X, y.map(dict(enumerate("cab"))), model=model)
    assert result.best["round"] == result.model[-1].best_iteration + 1 == len(result.table) - 5


@pytest.mark.parametrize("family", BOOSTERS)
def test_round_zero_is_variance_and_threaded_batches_match_single_batch(family, monkeypatch):
    X, y = make_table_for_family(family, 0, levels="text")
    options = {"model": BOOSTERS[family](), "validation": None}
    expected = tw.boosting_path(X, y, **options).table
    assert expected["train_error"][0] == pytest.approx(y.var(ddof=0))
    monkeypatch.setattr(booster_module, "MAX_SCORES_PER_BATCH", 7 * len(expected))
    monkeypatch.setattr(staged_errors, "MIN_BATCH_ROWS_FOR_THREADS", 1)
    np.testing.assert_allclose(tw.boosting_path(X, y, **options).table, expected)


def test_single_row_class_stays_in_training_set():
    result = tw.boosting_path(np.arange(10), list("aaaaabbbbc"))
    assert 9 in result.split.training_rows
    assert np.isfinite(result.table).all(axis=None)
