"""CatBoost's estimators, alone or at the end of a pipeline or search.

A regressor has `classes_`, an unfitted estimator has it too, and `sklearn.base.clone` fails on one
with `cat_features`.
"""

import copy
from collections.abc import Collection
from typing import Any, Self, override

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from treewidgets.models.encoder import LevelEncoder
from treewidgets.models.fitting import Fit
from treewidgets.models.model import prepare_model_input
from treewidgets.models.pipelines import get_expected_columns, get_final_step, get_weight_params
from treewidgets.models.predictors.base import Predictor
from treewidgets.progress import show_progress
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.features import Features
from treewidgets.validation.types import Estimator

# CatBoost accepts at most one of these.
_LOGGING_PARAMETERS = frozenset({"verbose", "silent", "logging_level", "verbose_eval"})


class CatBoostPredictor(Predictor):
    """A `CatBoostRegressor` or `CatBoostClassifier`."""

    @classmethod
    @override
    def is_fitted(cls, estimator: Estimator) -> bool:
        return bool(get_final_step(estimator).is_fitted())

    @classmethod
    @override
    def is_classifier(cls, estimator: Estimator) -> bool:
        return hasattr(get_final_step(estimator), "predict_proba")

    @classmethod
    @override
    def wrap_fitted(cls, estimator: Estimator) -> Self:
        classes = get_final_step(estimator).classes_
        return cls(estimator, np.asarray(classes) if cls.is_classifier(estimator) else None)

    @classmethod
    @override
    def fit_copy(cls, estimator: Estimator, data: Dataset) -> Fit:
        estimator = copy.deepcopy(estimator)
        final_estimator = get_final_step(estimator)
        parameters = final_estimator.get_params()
        if _LOGGING_PARAMETERS.isdisjoint(parameters):
            final_estimator.set_params(logging_level="Silent")
        if "train_dir" not in parameters:
            final_estimator.set_params(allow_writing_files=False)
        has_levels = not {"text", "category"}.isdisjoint(data.features.kinds)
        if has_levels and "cat_features" not in parameters and not cls(estimator).transformers:
            estimator = Pipeline([("levels", LevelEncoder()), ("model", estimator)])
        weights = get_weight_params(estimator, data.sample_weight)
        inputs = prepare_model_input(data.features, estimator, fitted=False)
        with show_progress(f"Fitting {type(final_estimator).__name__}", None, lambda: 0):
            estimator.fit(inputs, data.target.labels, **weights)
        model = cls.wrap_fitted(estimator)
        return Fit(model, model.align_target(data), is_fitted_on_data=True)

    @override
    def align_features(self, features: Features) -> Features:
        if self.transformers:
            expected = get_expected_columns(self.estimator)
        else:
            names = self.final_estimator.feature_names_
            is_unnamed = names == [str(index) for index in range(len(names))]
            expected = len(names) if is_unnamed else names
        if expected is None:
            return features
        return features.align_columns(expected, "the fitted model")

    @override
    def find_categorical_columns(self, features: Features) -> dict[int, Collection[Any] | None]:
        indices = [] if self.transformers else self.final_estimator.get_cat_feature_indices()
        return dict.fromkeys(indices)

    @override
    def _compute_predictions(self, features: Features) -> ArrayLike:
        estimator = self.final_estimator
        predict = estimator.predict if self.classes is None else estimator.predict_proba
        if self.transformers:
            return predict(self.transform_features(features))
        # CatBoost rejects floats as levels, so those columns keep their own dtypes.
        frame = features.to_numpy_dtypes()
        for index in self.find_categorical_columns(features):
            frame.isetitem(index, features.frame.iloc[:, index])
        return predict(frame)
