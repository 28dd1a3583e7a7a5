"""Validation of the arguments of ICE curves, for any model that predicts and an optional `y`."""

from dataclasses import replace

import numpy as np

from treewidgets.models.fitting import Fit, fit_model
from treewidgets.models.inputs import check_fitted_inputs, check_inputs
from treewidgets.models.model import Model
from treewidgets.models.pipelines import get_final_step, is_fitted
from treewidgets.models.predictors import Predictor, find_predictor_class
from treewidgets.validation.dataset import Dataset, check_data
from treewidgets.validation.features import Features, check_features
from treewidgets.validation.target import Target
from treewidgets.validation.types import Estimator, Ints, Table, Vector
from treewidgets.validation.weights import check_weights


def is_ready_to_predict(estimator: Estimator) -> bool:
    """Return whether `estimator`, which is any value of `model` but None, needs no fitting."""
    predictor_class = find_predictor_class(estimator)
    return is_fitted(estimator) if predictor_class is None else predictor_class.is_fitted(estimator)


def check_fitted_ice_inputs(X: Table, estimator: Estimator) -> tuple[Features, Model]:
    """Return the validated features, in the model's order, and the wrapped fitted model."""
    predictor_class = find_predictor_class(estimator)
    if predictor_class is None:
        return check_fitted_inputs(X, estimator)
    if not predictor_class.is_fitted(estimator):
        name = type(get_final_step(estimator)).__name__
        raise ValueError(f"{name} is not fitted. Call `model.fit(X, y)` first.")
    predictor = predictor_class.wrap_fitted(estimator)
    return predictor.align_features(check_features(X, encoded_by_model=True)), predictor


def check_ice_inputs(
    X: Table, y: Vector, estimator: Estimator, sample_weight: Vector
) -> tuple[Dataset, Model | Estimator]:
    """Return the validated data, and the argument for `fit_ice_model`. Fit nothing.

    If `y` is None, the dataset's target has the model's classes and placeholder values.
    """
    if y is None:
        if estimator is None or not (isinstance(estimator, type) or is_ready_to_predict(estimator)):
            raise ValueError("`y` is needed to fit a model. Pass `y`, or a fitted `model`.")
        features, model = check_fitted_ice_inputs(X, estimator)
        target = Target("y", np.zeros(len(features), dtype=np.intp), model.classes)
        return Dataset(features, target, check_weights(sample_weight, X)), model
    predictor_class = find_predictor_class(estimator)
    if predictor_class is None:
        return check_inputs(X, y, estimator, "any", sample_weight)
    classify = predictor_class.is_classifier(estimator)
    data = check_data(X, y, sample_weight, classify=classify, encoded_by_model=True)
    if not predictor_class.is_fitted(estimator):
        return data, estimator
    predictor = predictor_class.wrap_fitted(estimator)
    data = replace(data, features=predictor.align_features(data.features))
    return predictor.align_target(data), predictor


def fit_ice_model(estimator: Model | Estimator, data: Dataset) -> Fit:
    """Fit a copy of the second result of `check_ice_inputs`, unless it is already fitted."""
    if isinstance(estimator, Model):
        return Fit(estimator, data)
    predictor_class = find_predictor_class(estimator)
    if predictor_class is None:
        return fit_model(estimator, data)
    return predictor_class.fit_copy(estimator, data)


def select_predictable_rows(model: Model, features: Features) -> Ints:
    """Return the indices of the rows for which the model's prediction is finite."""
    if not isinstance(model, Predictor):
        return np.arange(len(features))
    rows = np.flatnonzero(np.isfinite(model.predict(features)).all(axis=1))
    if not len(rows):
        raise ValueError(
            f"`model` ({model.name}) has no finite prediction for any row of X. "
            "Check X for missing values and for levels that the model was not fitted on."
        )
    return rows
