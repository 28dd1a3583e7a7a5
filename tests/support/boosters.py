"""The boosting libraries' own raw scores, and a comparison of an adapter with them."""

import lightgbm
import numpy as np
import xgboost

from support.synthetic import make_mixed_table, to_numpy_dtypes
from treewidgets.models.adapters import find_adapter, wrap_native_booster


def make_booster_table(seed=0, n_rows=120, **options):
    """Return `make_mixed_table` in the dtypes that every boosting library accepts."""
    X, y = make_mixed_table(seed, n_rows, **({"levels": "category"} | options))
    return to_numpy_dtypes(X), y


def make_lightgbm(classes=0, **overrides):
    """Return a small seeded LightGBM regressor, or a classifier given `classes`."""
    model_class = lightgbm.LGBMClassifier if classes else lightgbm.LGBMRegressor
    params = {"n_estimators": 5, "min_child_samples": 4, "min_data_per_group": 4, "cat_smooth": 1}
    return model_class(**(params | {"random_state": 1, "n_jobs": 1, "verbose": -1} | overrides))


def predict_staged_scores(model, X):
    """Return the library's raw scores after each round, of shape (n_rounds, n_rows, n_outputs)."""
    if isinstance(model, lightgbm.LGBMModel | lightgbm.Booster):
        booster = getattr(model, "booster_", model)
        is_binary = booster.dump_model(1)["objective"].startswith("binary")
        sigmoid = booster.params.get("sigmoid", 1) if is_binary else 1
        stages = [
            sigmoid * model.predict(X, raw_score=True, num_iteration=index + 1)
            for index in range(booster.current_iteration())
        ]
    elif isinstance(model, xgboost.XGBModel):
        stages = [
            model.predict(X, output_margin=True, iteration_range=(0, index + 1))
            for index in range(model.get_booster().num_boosted_rounds())
        ]
    elif isinstance(model, xgboost.Booster):
        stages = [
            model.inplace_predict(X, predict_type="margin", iteration_range=(0, index + 1))
            for index in range(model.num_boosted_rounds())
        ]
    elif hasattr(model, "classes_"):
        stages = list(model.staged_decision_function(X))
    else:
        link = np.log if model.loss in ("poisson", "gamma") else np.asarray
        stages = [link(predictions) for predictions in model.staged_predict(X)]
    return np.reshape(stages, (len(stages), X.shape[0], -1))


def assert_adapter_matches_library(model, X):
    """Compare the staged scores, the converted trees and the inverse link with the library."""
    estimator = wrap_native_booster(model)
    adapter = find_adapter(estimator)
    adapter.check_options()
    matrix, expected = adapter.to_matrix(X), predict_staged_scores(model, X)
    tolerances = {"atol": 1e-11 + 10 * adapter.relative_precision, "rtol": 1e-6}
    np.testing.assert_allclose(adapter.compute_staged_scores(matrix)[1:], expected, **tolerances)
    scores = [
        constant + sum(tree.value[tree.apply(matrix), 0] for tree in trees)
        for constant, trees in adapter.get_additive_terms(0)
    ]
    used_scores = expected[adapter.n_rounds_used - 1]
    np.testing.assert_allclose(np.transpose(scores), used_scores, **tolerances)
    is_classifier = hasattr(estimator, "classes_")
    predictions = estimator.predict_proba(X)[:, 1] if is_classifier else estimator.predict(X)
    actual = adapter.scores_to_predictions(scores, int(is_classifier))
    np.testing.assert_allclose(actual, predictions, **tolerances)
