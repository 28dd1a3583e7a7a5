"""`ice_curves` matches brute-force prediction, for every model family and kind of grid."""

import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    BaggingRegressor,
    ExtraTreesRegressor,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    SplineTransformer,
)
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import (
    BOOSTERS,
    MODELS,
    make_mixed_table,
    make_table_for_family,
    to_numpy_dtypes,
    wrap_in_pipeline,
)
from treewidgets.models.fitting import fit_model
from treewidgets.models.inputs import check_inputs
from treewidgets.models.pipelines import get_final_step
from treewidgets.stats.ice import brute_method, traversal, tree_method
from treewidgets.stats.ice import curves as ice


def predict_curves(model, X, feature, grid, output=-1):
    stacked = pd.concat([X] * len(grid))
    values = np.repeat(grid, len(X))
    is_number = X[feature].dtype.kind in "iuf"
    stacked[feature] = values if is_number else pd.array(values, dtype=X[feature].dtype)
    has_classes = hasattr(model, "predict_proba")
    predicted = model.predict_proba(stacked)[:, output] if has_classes else model.predict(stacked)
    return predicted.reshape(len(grid), len(X)).T


def assert_matches_brute_force(result, model, X, output=-1):
    tolerance = 1e-5 if isinstance(get_final_step(model), xgboost.XGBModel) else 1e-11
    for feature, curves in result.items():
        expected = predict_curves(model, X, feature, curves.grid, output)
        np.testing.assert_allclose(curves.curves, expected, rtol=tolerance, atol=tolerance)
        np.testing.assert_allclose(curves.average, expected.mean(axis=0), rtol=1e-5, atol=1e-6)


@pytest.fixture
def predicted_indices(monkeypatch):
    """The indices of the features that `ice_curves` computed by prediction, not by traversal."""
    indices = []

    def record_features(model, features, grids, output):
        indices.extend(grids)
        return brute_method.compute_curves_by_prediction(model, features, grids, output)

    monkeypatch.setattr(ice, "compute_curves_by_prediction", record_features)
    return indices


@pytest.mark.parametrize("family", MODELS)
@pytest.mark.parametrize(("seed", "classes"), [(0, 0), (1, 0), (2, 2), (3, 4)])
def test_traversal_matches_brute_force(family, seed, classes, predicted_indices):
    is_native = family in ("histogram boosting", "xgboost")
    X, y = make_table_for_family(
        family, seed, classes=classes, levels="category" if is_native else None
    )
    model = MODELS[family](classes).fit(to_numpy_dtypes(X), y)
    X_before, model_before = X.copy(), pickle.dumps(model)
    target = seed % classes if classes else None
    result = tw.ice_curves(X, model=model, grid=(9, 100)[seed % 2], target_class=target)
    assert pickle.dumps(model) == model_before
    pd.testing.assert_frame_equal(X, X_before)
    assert list(result) == list(X)
    assert not predicted_indices
    assert_matches_brute_force(result, model, to_numpy_dtypes(X), target)


@pytest.mark.parametrize("family", MODELS)
def test_pipeline_is_varied_in_its_input_columns(family, predicted_indices):
    X, y = make_mixed_table(5, levels="text")
    X = to_numpy_dtypes(X)
    model = wrap_in_pipeline(MODELS[family]()).fit(X, y)
    # Over only three rows, many of the pipeline's outputs are constant.
    for rows in (X, X[:3]):
        grid = {name: X[name].dropna().drop_duplicates().sort_values() for name in X}
        assert_matches_brute_force(tw.ice_curves(rows, model=model, grid=grid), model, rows)
    assert not predicted_indices


class DoublingRegressor(DecisionTreeRegressor):
    def predict(self, X):
        return 2 * super().predict(X)


@pytest.mark.parametrize(
    "model",
    [
        LinearRegression(),
        BaggingRegressor(LinearRegression(), n_estimators=2),
        make_pipeline(PolynomialFeatures(), DecisionTreeRegressor()),
        make_pipeline(PCA(2), DecisionTreeRegressor()),
        make_pipeline(SplineTransformer(), DecisionTreeRegressor()),
        GradientBoostingRegressor(n_estimators=5, init=LinearRegression()),
        GridSearchCV(DecisionTreeRegressor(), {"max_depth": [1, 4]}, cv=2),
        DecisionTreeRegressor(min_samples_split=1000),
        DoublingRegressor(),
        BOOSTERS["histogram boosting"](loss="gamma"),
        BOOSTERS["gradient boosting"](loss="huber"),
        xgboost.XGBRegressor(n_estimators=5, booster="dart", rate_drop=0.5),
        xgboost.XGBRegressor(n_estimators=5, objective="count:poisson", missing=2),
        xgboost.XGBRegressor(n_estimators=5, tree_method="exact", gamma=0.5),
        xgboost.XGBRFRegressor(n_estimators=3),
        LogisticRegression(max_iter=1000),
        BOOSTERS["gradient boosting"](2, loss="exponential"),
    ],
    ids=lambda model: type(model).__name__,
)
def test_any_model_matches_brute_force(model):
    X, y = make_mixed_table(0, missing=False, classes=2 * hasattr(model, "predict_proba"))
    X = to_numpy_dtypes(X)
    model = fit_model(model, check_inputs(X, y, model, "any")[0]).model.estimator
    assert_matches_brute_force(tw.ice_curves(X, model=model, grid=12), model, X)


def test_xgboost_uses_best_iteration_and_treats_sparse_zeros_as_missing():
    X, y = make_mixed_table(0, 200, missing=False, levels="text")
    X = to_numpy_dtypes(X)
    encoder = make_column_transformer(
        (OneHotEncoder(), ["region", "sex"]), remainder="passthrough", sparse_threshold=1
    ).fit(X)
    encoded = encoder.transform(X)
    booster = xgboost.XGBRegressor(n_estimators=200, early_stopping_rounds=5, learning_rate=0.6)
    booster.fit(encoded[:150], y[:150], eval_set=[(encoded[150:], y[150:])], verbose=False)
    model = make_pipeline(encoder, booster)
    assert_matches_brute_force(tw.ice_curves(X, model=model, grid=12), model, X)


@pytest.mark.parametrize("family", ["tree", "histogram boosting", "xgboost"])
def test_grid_values_at_and_next_to_thresholds_match_brute_force(family):
    X, y = make_mixed_table(0)
    X = to_numpy_dtypes(X)[["tenths", "count"]]
    model = MODELS[family]().fit(X, y)
    points = np.arange(80) / 20
    float32_points = points.astype(np.float32)
    neighbors = [
        np.nextafter(values, limit) for values in (points, float32_points) for limit in (-9, 9)
    ]
    grid = {"tenths": np.unique([points, float32_points, *neighbors])}
    assert_matches_brute_force(tw.ice_curves(X, model=model, grid=grid), model, X)


def test_small_row_blocks_and_tree_batches_match_brute_force(monkeypatch):
    monkeypatch.setattr(tree_method, "MAX_ROWS_PER_BLOCK", 17)
    monkeypatch.setattr(traversal, "BATCH_SIZE", 60)
    X, y = make_mixed_table(0)
    model = MODELS["forest"]().fit(to_numpy_dtypes(X), y)
    assert_matches_brute_force(tw.ice_curves(X, model=model, grid=7), model, to_numpy_dtypes(X))


def test_custom_grid_keeps_its_order_and_may_contain_nan():
    X, y = make_mixed_table(0)
    model = MODELS["forest"]().fit(to_numpy_dtypes(X), y)
    grid = {"smooth": [*np.linspace(2, -2, 20), np.nan], "count": [2.5]}
    result = tw.ice_curves(X, model=model, grid=grid)
    np.testing.assert_array_equal(result["smooth"].grid, grid["smooth"])
    assert_matches_brute_force(result, model, to_numpy_dtypes(X))


def test_weighted_average_matches_sklearn_partial_dependence():
    X, y = make_mixed_table(0, missing=False)
    X, weights = to_numpy_dtypes(X).to_numpy(dtype=float), np.arange(len(y))
    model = MODELS["gradient boosting"]().fit(X, y)
    expected = partial_dependence(model, X, [0], method="brute", sample_weight=weights)
    grid = {0: expected["grid_values"][0]}
    actual = tw.ice_curves(X, model=model, grid=grid, sample_weight=weights)[0]
    np.testing.assert_allclose(actual.average, expected["average"][0])


def test_default_grid_depends_on_column_kind():
    X, y = make_mixed_table(0, levels="category")
    model = tw.oob_curve(X, y, model=MODELS["forest"]()).model
    result = tw.ice_curves(X, model=model, grid=10)
    assert result["smooth"].grid[[0, -1]].tolist() == [X["smooth"].min(), X["smooth"].max()]
    assert result["count"].grid.tolist() == [0, 1, 2, 3, 4, 5]
    assert result["flag"].grid.tolist() == [False, True]
    assert result["region"].grid.tolist() == X["region"].cat.categories[:-1].tolist()
    assert_matches_brute_force(result, model, X)


def make_code_table(n_codes):
    """Return a table whose outcome is 10 at the odd values of the integer column `code`."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"code": np.arange(8 * n_codes) % n_codes, "x": rng.normal(size=8 * n_codes)})
    return X, 10.0 * (X["code"] % 2) + rng.normal(0, 0.01, len(X))


def encode_code_column(encoder):
    return make_column_transformer((encoder, ["code"]), remainder="passthrough")


LIGHTGBM_PARAMS = {"min_data_per_group": 1, "min_child_samples": 1, "cat_smooth": 0, "verbose": -1}
CODE_MODELS = {
    "tree": lambda X, y: DecisionTreeRegressor(categorical_features=["code"]).fit(X, y),
    "forest": lambda X, y: RandomForestRegressor(3, categorical_features=["code"]).fit(X, y),
    "extra trees": lambda X, y: ExtraTreesRegressor(3, categorical_features=["code"]).fit(X, y),
    "frozen": lambda X, y: FrozenEstimator(CODE_MODELS["tree"](X, y)),
    "histogram boosting": lambda X, y: HistGradientBoostingRegressor(
        max_iter=3, min_samples_leaf=1, categorical_features=["code"]
    ).fit(X, y),
    "xgboost": lambda X, y: xgboost.XGBRegressor(n_estimators=3, feature_types=["c", "q"]).fit(
        X, y
    ),
    "lightgbm": lambda X, y: lightgbm.LGBMRegressor(n_estimators=3, **LIGHTGBM_PARAMS).fit(
        X, y, categorical_feature=["code"]
    ),
    "lightgbm booster": lambda X, y: CODE_MODELS["lightgbm"](X, y).booster_,
    "one-hot pipeline": lambda X, y: make_pipeline(
        encode_code_column(OneHotEncoder(handle_unknown="ignore")), DecisionTreeRegressor()
    ).fit(X, y),
    "ordinal pipeline": lambda X, y: make_pipeline(
        encode_code_column(OrdinalEncoder()), DecisionTreeRegressor()
    ).fit(X, y),
}


@pytest.mark.parametrize("family", CODE_MODELS)
def test_numeric_column_read_as_levels_is_traversed_on_its_levels(family, predicted_indices):
    X, y = make_code_table(14)
    model = CODE_MODELS[family](X, y)
    result = tw.ice_curves(X, model=model, grid=9)
    assert result["code"].grid.tolist() == list(range(14))
    assert not predicted_indices
    assert_matches_brute_force(result, model, X)


def test_native_categorical_tree_alternates_between_levels():
    X, y = make_code_table(6)
    result = tw.ice_curves(X, model=CODE_MODELS["tree"](X, y))
    np.testing.assert_allclose(result["code"].average, [0, 10, 0, 10, 0, 10], atol=0.05)


def test_transformed_target_is_predicted_on_its_original_scale():
    X, y = make_code_table(6)
    regressor = DecisionTreeRegressor(max_depth=4)
    model = TransformedTargetRegressor(regressor, func=np.log, inverse_func=np.exp).fit(X, y + 1)
    assert_matches_brute_force(tw.ice_curves(X, model=model, grid=9), model, X)


@pytest.mark.parametrize("seed", range(4))
def test_deep_categorical_splits_match_brute_force_on_shuffled_grids(seed, predicted_indices):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({name: rng.integers(0, rng.integers(2, 40), 150) for name in "abc"})
    X = X.mask(rng.random(X.shape) < 0.05)
    model = RandomForestRegressor(3, categorical_features=["a", "b"], random_state=seed)
    model.fit(X, rng.normal(size=len(X)))
    grid = {name: rng.permutation(X[name].unique()) for name in X}
    result = tw.ice_curves(X, model=model, grid=grid)
    assert not predicted_indices
    for name, values in grid.items():
        expected = predict_curves(model, X, name, values)
        np.testing.assert_allclose(result[name].curves, expected, atol=1e-11)


def test_quantile_grid_equals_quantiles_of_repeated_rows():
    rng = np.random.default_rng(0)
    X, weights = pd.DataFrame({"x": rng.lognormal(size=101)}), rng.integers(1, 5, 101)
    model = LinearRegression().fit(X, X["x"])
    result = tw.ice_curves(X, model=model, grid=9, spacing="quantile", sample_weight=weights)
    expected = np.quantile(X["x"].repeat(weights), np.linspace(0, 1, 9), method="inverted_cdf")
    np.testing.assert_array_equal(result["x"].grid, expected)
    with pytest.raises(ValueError, match="`spacing` must be one of"):
        tw.ice_curves(X, model=model, spacing="log")


def test_table_has_every_average_with_whole_labels():
    name, levels = "name " * 40, ["a" * 200, "b"]
    X = pd.DataFrame({name: levels * 3, "x": [1.0, 2, 3] * 2})
    table = tw.ice_curves(X, model=lambda X: X["x"] + 10 * (X[name] == "b")).table
    assert table.to_dict("list") == {
        "feature": [name] * 2 + ["x"] * 3,
        "value": [*levels, 1, 2, 3],
        "average": pytest.approx([2, 12, 6, 7, 8]),
        "n_rows": [6] * 5,
    }


def test_class_weights_do_not_enter_the_average():
    X, y = make_mixed_table(0, classes=2, missing=False)
    X, weights = X[["smooth", "count"]], np.arange(len(y))
    model = MODELS["tree"](2, class_weight={0: 1, 1: 9})
    widget = tw.ICEExplorer(X, y, model=model, sample_weight=weights)
    expected = partial_dependence(widget.model, X.astype(float), ["count"], sample_weight=weights)
    np.testing.assert_allclose(widget.result["count"].average, expected["average"][0])
