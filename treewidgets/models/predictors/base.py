"""`Predictor`, the interface of a model that is used only through its predictions."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, ClassVar, Self, override

import numpy as np
from numpy.typing import ArrayLike

from treewidgets.models.fitting import Fit
from treewidgets.models.model import Model
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.features import Features
from treewidgets.validation.types import Estimator, Floats


class Predictor(Model):
    """A model with no adapter. It may predict NaN for a row that it cannot evaluate."""

    # Whether the predictions estimate `y`, so that a regression of `y` is comparable with them.
    predicts_target: ClassVar[bool] = True

    @classmethod
    def is_fitted(cls, estimator: Estimator) -> bool:
        return True

    @classmethod
    def is_classifier(cls, estimator: Estimator) -> bool:
        """Return whether `estimator`, which may be unfitted, predicts class probabilities."""
        return False

    @classmethod
    def wrap_fitted(cls, estimator: Estimator) -> Self:
        return cls(estimator)

    @classmethod
    def fit_copy(cls, estimator: Estimator, data: Dataset) -> Fit:
        """Fit a copy of an estimator for which `is_fitted` is false."""
        raise NotImplementedError

    @property
    def target_name(self) -> str | None:
        """The name of the outcome, if the model records it."""
        return None

    @property
    def quantity(self) -> str | None:
        """What the model predicts, if that is not the outcome."""
        return None

    def align_features(self, features: Features) -> Features:
        """Return `features` in the model's order, after checking that none is absent."""
        return features

    def align_target(self, data: Dataset) -> Dataset:
        """Return `data` with its class labels indexed into those of the model."""
        if self.classes is None:
            return data
        return replace(data, target=data.target.align_classes(self.classes, "the fitted model"))

    def find_categorical_columns(self, features: Features) -> dict[int, Collection[Any] | None]:
        """Map each column that is read as levels to the levels allowed, or to None for any."""
        return {}

    @override
    def predict(self, features: Features) -> Floats:
        # A batch repeats rows, and a model may align its result on the index.
        frame = features.frame.reset_index(drop=True)
        values = self._compute_predictions(replace(features, frame=frame))
        predictions = np.asarray(values, dtype=np.float64)
        n_outputs = 1 if self.classes is None else len(self.classes)
        if predictions.size != len(features) * n_outputs:
            raise ValueError(
                f"`model` ({self.name}) returned shape {predictions.shape} for {len(features):,} "
                "rows. Pass a function that returns one number for each row, such as "
                "`lambda X: model.predict_proba(X)[:, 1]`."
            )
        return predictions.reshape(-1, n_outputs)

    def _compute_predictions(self, features: Features) -> ArrayLike:
        """Return one prediction for each row, or one probability for each row and class."""
        raise NotImplementedError
