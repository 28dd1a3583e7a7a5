"""SHAP values sum to the model's margin, and match the libraries' own where those apply."""

from itertools import permutations, product

import lightgbm
import numpy as np
import pandas as pd
import pytest
import shap
import xgboost
from scipy.special import logit
from sklearn import ensemble, linear_model
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from support.boosters import make_booster_table, make_lightgbm
from support.synthetic import (
    BOOSTERS,
    MODELS,
    make_mixed_table,
    make_table_for_family,
    to_numpy_dtypes,
    wrap_in_pipeline,
)
from treewidgets.models.encoder import LevelEncoder
from treewidgets.models.fitting import fit_model
from treewidgets.models.inputs import check_inputs
from treewidgets.models.margin import NotAdditiveError
from treewidgets.models.pipelines import get_final_step
from treewidgets.stats.shap_values.algorithms import TreeShap
from treewidgets.stats.shap_values.explainer import ShapExplainer

ROWS = np.arange(12)


def compute_shap_values(X, y, model, output=0, weights=None, rows=slice(None)):
    """Return the fitted model, contributor names, base value, and SHAP values of `ROWS`."""
    data, estimator = check_inputs(X, y, model, "any", weights)
    fit = fit_model(estimator, data)
    explanations = ShapExplainer(fit, np.arange(len(X))[rows], output).explain_rows(ROWS)
    values = np.array([explanation.values for explanation in explanations])
    # Drop the pipeline outputs that have no source column and no effect, such as a constant.
    is_kept = (np.arange(values.shape[1]) < X.shape[1]) | values.any(axis=0)
    names = np.compress(is_kept, explanations[0].names).tolist()
    return fit.model.estimator, names, explanations[0].base_value, values[:, is_kept]


def predict_margin(model, X, output, is_booster):
    final = get_final_step(model)
    if not hasattr(final, "classes_"):
        return model.predict(X)
    if not is_booster:
        return model.predict_proba(X)[:, output]
    if len(final.classes_) == 2:
        return logit(model.predict_proba(X)[:, output].astype(float))
    if isinstance(final, xgboost.XGBModel):
        return model.predict(X, output_margin=True)[:, output]
    return model.decision_function(X)[:, output]


@pytest.mark.parametrize(
    ("classes", "output"), [(0, 0), (2, 0), (3, 1), pytest.param(2, 1, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("form", ["text", "category", "pipeline"])
@pytest.mark.parametrize("family", MODELS)
def test_values_sum_to_margin_in_input_columns(family, form, classes, output):
    X, y = make_table_for_family(
        family, 1, classes=classes, levels=form.replace("pipeline", "text")
    )
    X, model = to_numpy_dtypes(X), MODELS[family](classes)
    weights = np.random.default_rng(0).integers(0, 4, len(X)) if form == "text" else None
    model = wrap_in_pipeline(model) if form == "pipeline" else model
    model, names, base, values = compute_shap_values(X, y, model, output, weights)
    expected = predict_margin(model, X.iloc[ROWS], output, family in BOOSTERS)
    np.testing.assert_allclose(base + values.sum(axis=1), expected, atol=1e-5)
    assert names == list(X)
    assert not values[:, names.index("constant")].any()


@pytest.mark.parametrize("family", ["tree", "forest", "gradient boosting", "histogram boosting"])
def test_dummy_values_match_shap_summed_by_column(family):
    X, y = make_mixed_table(2, missing=False, levels="text")
    pipeline = make_pipeline(LevelEncoder(), MODELS[family]())
    model, names, base, values = compute_shap_values(X, y, pipeline)
    explainer = shap.TreeExplainer(model[-1])
    reference = explainer.shap_values(model[0].transform(X.iloc[ROWS]))
    sources = np.array([name.split("=")[0] for name in model[0].get_feature_names_out()])
    expected = np.column_stack([reference[:, sources == name].sum(axis=1) for name in names])
    np.testing.assert_allclose(values, expected, atol=1e-9)
    assert base == pytest.approx(np.ravel(explainer.expected_value)[0])


@pytest.mark.parametrize("classes", [0, 3])
def test_xgboost_with_categories_pruning_and_early_stopping_matches_pred_contribs(classes):
    X, y = make_mixed_table(3, 200, classes=classes, levels="category")
    X = to_numpy_dtypes(X)
    options = {"n_estimators": 60, "early_stopping_rounds": 3, "gamma": 0.05}
    model = MODELS["xgboost"](classes, **options)
    model.fit(X[:150], y[:150], eval_set=[(X[150:], y[150:])], verbose=False)
    rounds = (0, model.best_iteration + 1)
    assert rounds[1] < model.get_booster().num_boosted_rounds()
    rows = xgboost.DMatrix(X.iloc[ROWS], enable_categorical=True)
    reference = model.get_booster().predict(rows, pred_contribs=True, iteration_range=rounds)
    reference = reference[:, 2] if classes else reference
    _, _, base, values = compute_shap_values(X, y, model, 2 if classes else 0)
    np.testing.assert_allclose(values, reference[:, :-1], atol=1e-5)
    assert base == pytest.approx(reference[0, -1], abs=1e-5)


@pytest.mark.parametrize("form", ["estimator", "booster"])
@pytest.mark.parametrize(
    ("classes", "params"),
    [
        (0, {"zero_as_missing": True}),
        (2, {"sigmoid": 2}),
        (3, {"subsample": 0.7, "subsample_freq": 1}),
    ],
)
def test_lightgbm_with_categories_and_early_stopping_matches_pred_contrib(classes, params, form):
    X, y = make_booster_table(3, 200, classes=classes)
    model = make_lightgbm(classes, n_estimators=60, learning_rate=0.4, **params)
    callbacks = [lightgbm.early_stopping(3, verbose=False)]
    model.fit(X[:150], y[:150], eval_X=X[150:], eval_y=y[150:], callbacks=callbacks)
    contributions = model.predict(X.iloc[ROWS], pred_contrib=True)
    # The contributions of the last class, followed by its base value.
    expected = params.get("sigmoid", 1) * contributions[:, -X.shape[1] - 1 :]
    model = model.booster_ if form == "booster" else model
    _, _, base, values = compute_shap_values(X, y, model, max(0, classes - 1))
    np.testing.assert_allclose(values, expected[:, :-1], atol=1e-9)
    assert base == pytest.approx(expected[0, -1])


def compute_brute_force_shapley_values(predictions, cell):
    """Return the Shapley values of one `cell` of an array with an axis for each feature."""
    values, orders = np.zeros(len(cell)), list(permutations(range(len(cell))))
    for order in orders:
        index = [slice(None)] * len(cell)
        for feature in order:
            before = predictions[*index].mean()
            index[feature] = cell[feature]
            values[feature] += predictions[*index].mean() - before
    return values / len(orders)


@pytest.mark.parametrize(
    "model",
    [
        MODELS["tree"](categorical_features="from_dtype", max_depth=4),
        MODELS["extra tree"](categorical_features="from_dtype"),
        MODELS["forest"](categorical_features="from_dtype", bootstrap=False, max_features=1),
        MODELS["extra trees"](categorical_features="from_dtype", bootstrap=False, max_depth=4),
        MODELS["histogram boosting"](max_depth=3),
        MODELS["xgboost"](max_depth=3),
        make_lightgbm(max_depth=3),
    ],
    ids=lambda model: type(model).__name__,
)
def test_categorical_splits_match_brute_force_shapley_values(model):
    # In a full factorial design the features are independent, so the covers of the nodes give
    # exact conditional means. 70 levels are more than shap's own categorical splits allow.
    shape = (70, 4, 3)
    cells = np.array(list(product(*map(range, shape))))
    X = pd.DataFrame(cells + 1, columns=["state", "sector", "grade"])
    y = (X["state"] % 2) * (X["sector"] % 3) + 0.3 * X["grade"] * (X["state"] % 5)
    X = X.astype({"state": "category", "sector": "category"})
    predictions = model.fit(X, y).predict(X).reshape(shape)
    order = np.random.default_rng(0).permutation(len(X))
    _, _, _, values = compute_shap_values(X.iloc[order], y.iloc[order], model)
    expected = [
        compute_brute_force_shapley_values(predictions, cell) for cell in cells[order[ROWS]]
    ]
    np.testing.assert_allclose(values, expected, atol=1e-5)


def test_log_link_is_explained_on_log_scale():
    X, y = make_mixed_table(4)
    model, _, base, values = compute_shap_values(X, y, MODELS["histogram boosting"](loss="poisson"))
    expected = np.log(model.predict(to_numpy_dtypes(X).iloc[ROWS]))
    np.testing.assert_allclose(base + values.sum(axis=1), expected)


def test_values_keep_precision_for_target_near_1e8():
    X, y = make_mixed_table(5)
    model = MODELS["forest"](max_depth=3).fit(to_numpy_dtypes(X), y)
    _, _, _, expected = compute_shap_values(to_numpy_dtypes(X), y, model)
    for tree in model.estimators_:
        tree.tree_.value[...] += 1e8
    np.testing.assert_allclose(
        compute_shap_values(to_numpy_dtypes(X), y + 1e8, model)[3], expected, atol=1e-6
    )


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_linear_model_matches_shap_linear_explainer(classes):
    X, y = make_mixed_table(6, 90, classes=classes, missing=False)
    X = X.astype(float)
    model = linear_model.LogisticRegression(max_iter=999) if classes else linear_model.Ridge()
    model, _, _, values = compute_shap_values(X, y, model, min(classes, 1))
    reference = shap.LinearExplainer(model, X).shap_values(X.iloc[ROWS])
    np.testing.assert_allclose(values, reference[..., 1] if classes == 3 else reference, atol=1e-9)


def test_linear_pipeline_is_explained_in_input_columns():
    X, y = make_mixed_table(6, levels="text")
    X = to_numpy_dtypes(X)
    model, names, base, values = compute_shap_values(
        X, y, wrap_in_pipeline(linear_model.Lasso(0.001))
    )
    assert names == list(X)
    np.testing.assert_allclose(base + values.sum(axis=1), model.predict(X.iloc[ROWS]))


def test_outputs_that_mix_columns_keep_their_names():
    X, y = make_mixed_table(7, missing=False)
    X = X.astype(float)
    model, names, base, values = compute_shap_values(
        X, y, make_pipeline(PCA(2), MODELS["forest"]())
    )
    assert names == [*X, "pca0", "pca1"]
    assert not values[:, :-2].any()
    np.testing.assert_allclose(base + values.sum(axis=1), model.predict(X.iloc[ROWS]))


def test_dummy_of_unsampled_level_is_attributed_to_its_column():
    X, y = make_mixed_table(8, missing=False, levels="text")
    X, model = to_numpy_dtypes(X), wrap_in_pipeline(MODELS["forest"]())
    rows_without_level = np.flatnonzero(X["region"] != "nord")
    _, names, _, values = compute_shap_values(X, y, model, rows=rows_without_level)
    all_rows = np.append(rows_without_level, np.flatnonzero(X["region"] == "nord"))
    assert names == list(X)
    np.testing.assert_allclose(values, compute_shap_values(X, y, model, rows=all_rows)[3])


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsRegressor(),
        linear_model.PoissonRegressor(max_iter=999),
        ensemble.BaggingRegressor(linear_model.Ridge(), 2),
        ensemble.GradientBoostingRegressor(init=linear_model.Ridge(), n_estimators=2),
        xgboost.XGBRFRegressor(n_estimators=3),
    ],
    ids=lambda model: type(model).__name__,
)
def test_non_additive_model_raises_with_its_name(model):
    X, y = make_mixed_table(9, missing=False)
    model.fit(X := X.astype(float), y)
    with pytest.raises(NotAdditiveError, match=type(model).__name__):
        compute_shap_values(X, y, model)


def test_failed_additivity_check_raises(monkeypatch):
    compute_values = TreeShap.compute_values
    monkeypatch.setattr(TreeShap, "compute_values", lambda *args: 1.001 * compute_values(*args))
    with pytest.raises(NotAdditiveError, match="do not add up"):
        compute_shap_values(*make_mixed_table(10), MODELS["forest"]())
