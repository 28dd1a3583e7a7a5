"""What the adapters report on a booster's training: early stopping, class weights and refits."""

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.base import clone
from sklearn.metrics import get_scorer

import treewidgets as tw
from support.boosters import make_booster_table, make_lightgbm
from support.fits import fit_on_table
from support.synthetic import MODELS
from treewidgets.models.adapters import find_adapter
from treewidgets.models.adapters.booster import EarlyStopping
from treewidgets.models.fitting import fit_model
from treewidgets.models.inputs import check_inputs

TRAINING, VALIDATION = slice(140), slice(140, None)


def fit_with_validation(model, X, y, **fit_params):
    if isinstance(model, xgboost.XGBModel):
        fit_params |= {"eval_set": [(X[VALIDATION], y[VALIDATION])], "verbose": False}
    else:
        fit_params |= {"eval_X": X[VALIDATION], "eval_y": y[VALIDATION]}
    return model.fit(X[TRAINING], y[TRAINING], **fit_params)


@pytest.mark.parametrize(
    ("library", "classes", "metric", "expected_scoring"),
    [
        ("xgboost", 0, "mae", "neg_mean_absolute_error"),
        ("xgboost", 2, "auc", "roc_auc"),
        ("xgboost", 2, "error", "accuracy"),
        ("xgboost", 3, "auc", "roc_auc_ovr_weighted"),
        ("lightgbm", 0, "l1", "neg_mean_absolute_error"),
        ("lightgbm", 2, "auc", "roc_auc"),
        ("lightgbm", 2, "average_precision", "average_precision"),
        ("lightgbm", 3, "multi_error", "accuracy"),
    ],
)
def test_scoring_reproduces_the_best_score(library, classes, metric, expected_scoring):
    X, y = make_booster_table(n_rows=200, classes=classes)
    params = {"n_estimators": 100, "early_stopping_rounds": 3}
    if library == "xgboost":
        model = fit_with_validation(MODELS["xgboost"](classes, eval_metric=metric, **params), X, y)
        best_round, best_score = model.best_iteration + 1, model.best_score
    else:
        model = fit_with_validation(make_lightgbm(classes, metric=metric, **params), X, y)
        best_round, best_score = model.best_iteration_, model.best_score_["valid_0"][metric]
    assert find_adapter(model).early_stopping == EarlyStopping(best_round, metric, expected_scoring)
    score = abs(get_scorer(expected_scoring)(model, X[VALIDATION], y[VALIDATION]))
    assert (1 - score if "error" in metric else score) == pytest.approx(best_score, rel=1e-5)


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"early_stopping_rounds": 2}, ("logloss", None)),
        ({"early_stopping_rounds": 2, "eval_metric": ["error", "auc"]}, ("auc", "roc_auc")),
        ({"early_stopping_rounds": 2, "eval_metric": "error@0.7"}, ("error@0.7", None)),
        (
            {
                "callbacks": [xgboost.callback.EarlyStopping(rounds=2, metric_name="error")],
                "eval_metric": ["error", "auc"],
            },
            ("error", "accuracy"),
        ),
    ],
)
def test_xgboost_monitored_metric_is_identified(params, expected):
    X, y = make_booster_table(n_rows=200, classes=2)
    stopping = find_adapter(
        fit_with_validation(MODELS["xgboost"](2, **params), X, y)
    ).early_stopping
    assert (stopping.metric, stopping.scoring) == expected


@pytest.mark.parametrize("seed", range(4))
def test_lightgbm_metric_that_stopped_the_fit_is_identified(seed):
    X, y = make_booster_table(seed, 200, classes=2)
    model = make_lightgbm(2, n_estimators=200, metric=["binary_logloss", "auc"])
    fit_with_validation(model, X, y, callbacks=[lightgbm.early_stopping(3, verbose=False)])
    metric = find_adapter(model).early_stopping.metric
    alone = clone(model).set_params(metric=metric, early_stopping_round=3)
    assert fit_with_validation(alone, X, y).best_iteration_ == model.best_iteration_


@pytest.mark.parametrize(
    ("family", "params", "expected"),
    [
        ("gradient boosting", {"n_estimators": 200}, ("loss", None)),
        ("histogram boosting", {"scoring": "loss"}, ("loss", None)),
        ("histogram boosting", {"scoring": "roc_auc"}, ("roc_auc", "roc_auc")),
        ("histogram boosting", {"scoring": None}, ("accuracy", "accuracy")),
    ],
)
def test_sklearn_stops_at_its_last_round(family, params, expected):
    X, y = make_booster_table(classes=2, missing=False, levels=None)
    assert find_adapter(MODELS[family](2).fit(X, y)).early_stopping is None
    if family == "histogram boosting":
        params = params | {"early_stopping": True, "max_iter": 200}
    model = MODELS[family](2, n_iter_no_change=2, **params).fit(X, y)
    n_rounds = len(list(model.staged_predict(X)))
    assert find_adapter(model).early_stopping == EarlyStopping(n_rounds, *expected)


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize(
    ("make_model", "params"),
    [
        (MODELS["histogram boosting"], {"class_weight": "balanced"}),
        (MODELS["histogram boosting"], {"class_weight": {0: 1, 1: 6}}),
        (MODELS["xgboost"], {"scale_pos_weight": 6}),
        (make_lightgbm, {"class_weight": "balanced"}),
        (make_lightgbm, {"is_unbalance": True}),
        (make_lightgbm, {"class_weight": {0: 2, 1: 1}, "scale_pos_weight": 6}),
    ],
)
def test_converged_constant_model_predicts_the_class_weighted_rate(make_model, params, is_fitted):
    X, y = np.zeros((40, 1)), np.arange(40) < 8
    weights = 1.0 + np.arange(40) % 3 + 2 * y
    # One row of weight zero differs, so that LightGBM has a column to fit trees on.
    X[-1], weights[-1] = 1, 0
    model = make_model(2, learning_rate=1.0, **params)
    if make_model is make_lightgbm:
        X[:, 0], model = np.arange(40) % 2, model.set_params(n_estimators=20)
    model = model.fit(X, y, sample_weight=weights) if is_fitted else model
    data, estimator = check_inputs(X, y.astype(int), model, "booster", weights)
    fit, is_zero = fit_model(estimator, data), X[:, 0] == 0
    expected = np.average(y[is_zero], weights=fit.weights[is_zero])
    assert fit.model.predict(data.features)[0, 1] == pytest.approx(expected, rel=1e-3)


def test_histogram_boosting_stops_on_held_out_groups():
    X, y = make_booster_table(n_rows=200, levels=None)
    model = MODELS["histogram boosting"](max_iter=200, early_stopping=True, n_iter_no_change=2)
    result = tw.boosting_path(X, y, model=model, groups=np.arange(200) // 5)
    # The model's own score is half the negated mean squared error.
    expected = -2 * result.model.validation_score_
    np.testing.assert_allclose(result.table["validation_error"], expected)
    with pytest.raises(ValueError, match="`early_stopping=True` stops on a random hold-out"):
        tw.boosting_path(X, y, model=model, groups=np.arange(200) // 5, validation=None)


def test_gradient_boosting_early_stopping_is_refused_with_groups():
    X, y = make_booster_table(missing=False, levels=None)
    model = MODELS["gradient boosting"](n_iter_no_change=2)
    with pytest.raises(ValueError, match="`n_iter_no_change` stops on a random hold-out"):
        tw.boosting_path(X, y, model=model, groups=np.arange(120) // 5)


def refit_model(model, X, y, *, has_validation):
    """Fit a clone with the adapter's `get_refit_params`, as the widget's controls do."""
    params = find_adapter(model).get_refit_params(has_validation=has_validation)
    data, estimator = check_inputs(X, y, clone(model).set_params(**params), "booster")
    training, validation = (data.take(np.arange(len(y))[rows]) for rows in (TRAINING, VALIDATION))
    return fit_model(estimator, training, validation if has_validation else None).model.estimator


@pytest.mark.parametrize("has_validation", [False, True])
@pytest.mark.parametrize("stops_by", ["parameter", "callback"])
def test_lightgbm_refit_repeats_the_arguments_of_fit(stops_by, has_validation):
    X, y = make_booster_table(n_rows=200)
    model = make_lightgbm(n_estimators=200, learning_rate=0.4)
    fit_params = {"categorical_feature": ["count", "region"], "eval_metric": "l1"}
    if stops_by == "callback":
        fit_params["callbacks"] = [lightgbm.early_stopping(3, verbose=False)]
    else:
        model.set_params(early_stopping_rounds=3)
    fit_with_validation(model, X, y, **fit_params)
    refitted = refit_model(model, X, y, has_validation=has_validation)
    np.testing.assert_allclose(refitted.predict(X), model.predict(X))


def test_xgboost_refit_resets_the_early_stopping_callback():
    X, y = make_booster_table(n_rows=200)
    callbacks = [xgboost.callback.EarlyStopping(rounds=3, save_best=True)]
    model = fit_with_validation(MODELS["xgboost"](n_estimators=200, callbacks=callbacks), X, y)
    for has_validation in (False, True):
        refitted = refit_model(model, X, y, has_validation=has_validation)
        np.testing.assert_allclose(refitted.predict(X), model.predict(X))


def test_xgboost_learning_rate_schedule_has_no_single_rate():
    schedule = xgboost.callback.LearningRateScheduler(lambda index: 0.5 / (index + 1))
    adapter = fit_on_table(
        *make_booster_table(), MODELS["xgboost"](callbacks=[schedule])
    ).model.adapter
    assert (adapter.learning_rate, adapter.can_refit) == (None, False)
