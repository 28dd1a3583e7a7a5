"""A scikit-learn interface for the `Booster` objects of XGBoost and LightGBM."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from treewidgets.validation.labels import format_name_list
from treewidgets.validation.target import Target
from treewidgets.validation.types import Floats, Table


class NativeBooster(BaseEstimator, ABC):
    """A fitted classifier or regressor, according to the objective of `booster`.

    `n_classes` is 0 for regression, and `feature_names` is None for a model trained on an array.
    """

    def __init__(
        self, booster: Any, n_features: int, feature_names: list[str] | None, n_classes: int
    ) -> None:
        self.booster = booster
        self.n_features_in_ = n_features
        if feature_names is not None:
            self.feature_names_in_ = np.array(feature_names, dtype=object)
        if n_classes:
            self.classes_: NDArray[Any] = np.arange(n_classes)

    @abstractmethod
    def _predict_outputs(self, X: Table) -> Floats:
        """Return the means, the positive class's probabilities or every class's probabilities."""

    def _is_classifier(self) -> bool:
        return hasattr(self, "classes_")

    def predict(self, X: Table) -> NDArray[Any]:
        if self._is_classifier():
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        return self._predict_outputs(X)

    @available_if(_is_classifier)
    def predict_proba(self, X: Table) -> Floats:
        outputs = self._predict_outputs(X)
        return np.column_stack([1 - outputs, outputs]) if outputs.ndim == 1 else outputs

    def label_classes(self, target: Target) -> Self:
        """Return a Booster whose `classes_` match `target`, which must hold codes or booleans.

        A Booster stores no labels, so the code of any other label is unknown.
        """
        assert target.classes is not None
        labels = target.classes[np.unique(target.values)].tolist()
        is_boolean = all(isinstance(label, bool) for label in labels)
        if not set(labels) <= set(self.classes_.tolist()):
            raise ValueError(
                f"The Booster has {len(self.classes_)} classes and stores no labels, but y has "
                f"{len(labels)}: {format_name_list(labels)}. Pass y as the class codes "
                "that the Booster was trained on: 0, 1 and so on."
            )
        if not is_boolean or len(self.classes_) > 2:
            return self
        labelled = copy(self)
        labelled.classes_ = np.array([False, True])
        return labelled

    def fit(self, X: Table, y: object, **params: object) -> NoReturn:
        raise TypeError("A Booster cannot be refitted. Pass its library's scikit-learn estimator.")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        if self._is_classifier():
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags
