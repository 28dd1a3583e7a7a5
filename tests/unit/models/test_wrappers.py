"""scikit-learn's wrappers are unwrapped, served through `predict`, or refused by name."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFE, RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    HalvingGridSearchCV,
    KFold,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.fits import fit_on_table
from support.synthetic import MODELS, make_mixed_table, to_numpy_dtypes, wrap_in_pipeline
from treewidgets.models.fitting import fit_model, resolve_best_estimator
from treewidgets.models.inputs import check_inputs

TABLE, y = make_mixed_table(0, missing=False, levels="text")
X = TABLE[["smooth", "tenths", "count"]]
LABELS = np.where(y > y.median(), "high", "low")
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, len(X))
COMPUTATIONS = {
    "tree": tw.pruning_path,
    "forest": tw.oob_curve,
    "gradient boosting": tw.boosting_path,
}
parametrize_fitted = pytest.mark.parametrize("is_prefit", [False, True], ids=["unfitted", "fitted"])


def wrap_in_log(model):
    return TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp)


@parametrize_fitted
@pytest.mark.parametrize("family", COMPUTATIONS)
def test_transformed_target_gives_the_table_of_the_inner_model(family, is_prefit):
    inner, wrapper = MODELS[family](), wrap_in_log(MODELS[family]())
    if is_prefit:
        inner.fit(X, np.log(y), sample_weight=WEIGHTS)
        wrapper.fit(X, y, sample_weight=WEIGHTS)
    result = COMPUTATIONS[family](X, y, model=wrapper, sample_weight=WEIGHTS)
    expected = COMPUTATIONS[family](X, np.log(y), model=inner, sample_weight=WEIGHTS)
    pd.testing.assert_frame_equal(result.table, expected.table)
    assert result.fit.data.target.name == "log(outcome)"


@parametrize_fitted
def test_held_out_target_is_transformed_like_the_training_target(is_prefit):
    training, test = slice(90), slice(90, None)
    X_train, y_train = X.iloc[training], y.iloc[training]
    wrapper = make_pipeline(
        StandardScaler(),
        wrap_in_log(TransformedTargetRegressor(MODELS["forest"](), transformer=PowerTransformer())),
    )
    reference = clone(wrapper).fit(X_train, y_train)
    model = reference if is_prefit else wrapper
    result = tw.oob_curve(X_train, y_train, model=model, test=(X.iloc[test], y.iloc[test]))
    inner = reference[-1].regressor_
    residuals = inner.transformer_.transform(np.log(y.iloc[test].to_numpy())[:, None])[:, 0]
    residuals -= inner.regressor_.predict(reference[0].transform(X.iloc[test]))
    assert result.table["test_error"].iloc[-1] == pytest.approx(np.mean(residuals**2))
    assert result.fit.data.target.name == "PowerTransformer(log(outcome))"


def test_undefined_transformed_target_is_refused():
    with pytest.raises(ValueError, match=r"log\(outcome\) is infinite or undefined in 1 row"):
        tw.pruning_path(X, y - y.min(), model=wrap_in_log(MODELS["tree"]()))


def test_unfitted_search_over_a_transformed_target_is_refused():
    search = GridSearchCV(wrap_in_log(MODELS["tree"]()), {"regressor__max_depth": [1, 2]})
    with pytest.raises(ValueError, match="Fit the search first"):
        tw.pruning_path(X, y, model=search)


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (wrap_in_log(MODELS["forest"]()), y),
        (wrap_in_log(make_pipeline(StandardScaler(), MODELS["tree"]())), y),
        (RFE(MODELS["tree"](), n_features_to_select=2), y),
        (RFECV(MODELS["tree"](), cv=2), y),
        (CalibratedClassifierCV(MODELS["tree"](2), cv=2), LABELS),
        (FixedThresholdClassifier(MODELS["forest"](2), threshold=0.2), LABELS),
    ],
    ids=lambda value: type(value).__name__,
)
def test_ice_curves_are_those_of_the_wrapper(model, target):
    model = clone(model).fit(X, target)
    curves = tw.ice_curves(X, model=model, features=["smooth"])["smooth"]
    tables = [X.assign(smooth=value) for value in curves.grid[::10]]
    expected = [model.predict(t) if target is y else model.predict_proba(t)[:, 1] for t in tables]
    np.testing.assert_allclose(curves.average[::10], np.mean(expected, axis=1))


@pytest.mark.parametrize("model", [wrap_in_log(MODELS["tree"]()), RFE(MODELS["tree"]())], ids=repr)
def test_wrapper_is_fitted_with_sample_weight(model):
    data, estimator = check_inputs(X, y, model, "any", WEIGHTS)
    actual = fit_model(estimator, data).model.predict(data.features)[:, 0]
    np.testing.assert_allclose(actual, clone(model).fit(X, y, sample_weight=WEIGHTS).predict(X))


def test_pipeline_inside_a_wrapper_receives_the_text_columns():
    model, table = wrap_in_log(wrap_in_pipeline(MODELS["tree"]())), to_numpy_dtypes(TABLE)
    fit = fit_on_table(table, y, model)
    expected = clone(model).fit(table, y).predict(table)
    np.testing.assert_allclose(fit.model.predict(fit.data.features)[:, 0], expected)


@pytest.mark.parametrize("family", COMPUTATIONS)
def test_frozen_model_gives_the_table_of_the_inner_model(family):
    scaler = FrozenEstimator(StandardScaler().fit(X))
    inner = make_pipeline(scaler, make_pipeline(MODELS[family]())).fit(X, y)
    actual = COMPUTATIONS[family](X, y, model=FrozenEstimator(inner)).table
    pd.testing.assert_frame_equal(actual, COMPUTATIONS[family](X, y, model=inner).table)


@parametrize_fitted
@pytest.mark.parametrize("wrapper_class", [FixedThresholdClassifier, TunedThresholdClassifierCV])
def test_booster_in_a_threshold_classifier_is_stepped(wrapper_class, is_prefit):
    inner = MODELS["gradient boosting"](2)
    wrapper = wrapper_class(clone(inner))
    for model in (inner, wrapper) if is_prefit else ():
        model.fit(X, LABELS)
    actual = tw.boosting_path(X, LABELS, model=wrapper).table
    pd.testing.assert_frame_equal(actual, tw.boosting_path(X, LABELS, model=inner).table)


@pytest.mark.parametrize("family", ["tree", "forest"])
@pytest.mark.parametrize(
    "wrapper_class",
    [FixedThresholdClassifier, TunedThresholdClassifierCV, CalibratedClassifierCV, RFE, RFECV],
)
def test_wrapper_that_changes_the_predictions_is_refused_by_name(wrapper_class, family):
    with pytest.raises(TypeError, match=wrapper_class.__name__):
        COMPUTATIONS[family](X, LABELS, model=wrapper_class(MODELS[family](2)))


def resolve_search(X, y, search, **arguments):
    data, estimator = check_inputs(X, y, search, "any", **arguments)
    return resolve_best_estimator(estimator, data)


@pytest.mark.parametrize("has_text", [False, True])
def test_search_fits_and_scores_with_sample_weight(has_text):
    # The first half is a step function, and the second half, which has no weight, is noise.
    x = np.tile(np.arange(60.0), 2)
    target = np.where(np.arange(120) < 60, x // 15, 50.0 * (x > 30))
    weights = np.where(np.arange(120) < 60, 1, 1e-9)
    table = pd.DataFrame({"x": x} | ({"region": TABLE["region"].to_numpy()} if has_text else {}))
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(DecisionTreeRegressor(), {"max_leaf_nodes": [2, 4]}, cv=folds)
    scores = []
    search.refit = lambda results: scores.append(results["mean_test_score"]) or 1
    resolve_search(table, target, search, sample_weight=weights)
    clone(search).set_params(estimator__random_state=0).fit(
        table[["x"]], target, sample_weight=weights
    )
    np.testing.assert_allclose(scores[0], scores[1], atol=0.1 if has_text else 1e-12)
    assert scores[0][1] > 0.9


def test_search_keeps_groups_whole():
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.arange(120) % 20)
    table, target = rng.normal(size=(20, 2))[groups], rng.normal(size=20)[groups]
    search = GridSearchCV(DecisionTreeRegressor(random_state=0), {"min_samples_leaf": [1, 60]})
    grouped_scores = [
        cross_val_score(
            clone(search.estimator).set_params(min_samples_leaf=size),
            table,
            target,
            groups=groups,
            cv=GroupKFold(5),
        ).mean()
        for size in (1, 60)
    ]
    assert grouped_scores[1] > grouped_scores[0]
    assert resolve_search(table, target, search).min_samples_leaf == 1
    assert resolve_search(table, target, search, groups=groups).min_samples_leaf == 60
    with pytest.raises(ValueError, match="KFold ignores `groups`"):
        resolve_search(table, target, search.set_params(cv=KFold()), groups=groups)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "search",
    [
        GridSearchCV(MODELS["tree"](), {"criterion": ["absolute_error", "poisson"]}, cv=2),
        HalvingGridSearchCV(
            MODELS["forest"](),
            {"max_depth": [1, 3]},
            resource="n_estimators",
            max_resources=3,
            cv=2,
        ),
    ],
    ids=["criterion", "resource"],
)
def test_search_encodes_text_for_every_candidate(search):
    fit = fit_on_table(TABLE[["smooth", "region"]], y, search)
    assert type(fit.model.final_estimator) is type(search.estimator)
    assert fit.model.adapter is not None
