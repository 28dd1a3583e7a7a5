"""The results of a statsmodels fit, from a formula or from a design matrix."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Any, Self, override

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from treewidgets.models.predictors.base import Predictor
from treewidgets.validation.features import Features
from treewidgets.validation.types import Estimator, Floats

# A factor of a formula that is one column: `code`, `C(code)` or `C(Q("a b"), Treatment(2))`.
_FACTOR_PATTERN = re.compile(
    r"""(?P<call>C\(\s*)?
    (Q\(\s*(?P<quote>['"])(?P<quoted>.*?)(?P=quote)\s*\) | `(?P<ticked>.*?)` | (?P<bare>\w+))
    (?(call)\s*(,.*)?\))""",
    re.VERBOSE,
)
# The name that `statsmodels.api.add_constant` gives to its column.
_CONSTANT_NAME = "const"


class StatsmodelsPredictor(Predictor):
    """Fitted results. A row with a missing value or an unknown level has the prediction NaN."""

    @classmethod
    @override
    def is_classifier(cls, estimator: Estimator) -> bool:
        return cls.wrap_fitted(estimator).classes is not None

    @classmethod
    @override
    def wrap_fitted(cls, estimator: Estimator) -> Self:
        from statsmodels.discrete.discrete_model import BinaryModel, MultinomialModel
        from statsmodels.genmod.families import Binomial

        if not hasattr(estimator, "params") or not hasattr(estimator, "model"):
            raise ValueError(
                f"This {type(estimator).__name__} is not fitted. Pass the result of `model.fit()`."
            )
        model = estimator.model
        if isinstance(model, MultinomialModel):
            labels = np.asarray(model.data.orig_endog)
            is_one_column = labels.size == len(labels)
            return cls(estimator, np.unique(labels) if is_one_column else np.arange(model.J))
        family = getattr(model, "family", None)
        is_binomial = isinstance(model, BinaryModel) or isinstance(family, Binomial)
        # A fractional or two-column outcome has no classes: its mean is predicted.
        is_binary = is_binomial and isinstance(model.endog_names, str)
        is_binary = is_binary and bool(np.isin(model.endog, (0, 1)).all())
        return cls(estimator, np.arange(2) if is_binary else None)

    @property
    @override
    def name(self) -> str:
        return f"statsmodels {type(self.estimator.model).__name__}"

    @property
    @override
    def target_name(self) -> str:
        names = self.estimator.model.endog_names
        # Of a binomial outcome's two columns, the first counts the successes.
        return names if isinstance(names, str) else str(names[0])

    @property
    def _has_formula(self) -> bool:
        return hasattr(self.estimator.model, "formula")

    @cached_property
    def _levels_by_name(self) -> dict[str, Collection[Any]]:
        """The levels of each column that the formula reads as categorical."""
        if not self._has_formula:
            return {}
        spec = self.estimator.model.data.model_spec
        if hasattr(spec, "factor_infos"):
            patsy_factors = spec.factor_infos.items()
            levels = {factor.name(): info.categories for factor, info in patsy_factors}
        else:
            formulaic_factors = spec.factor_contrasts.items()
            levels = {factor.expr: state.levels for factor, state in formulaic_factors}
        return {
            match["quoted"] or match["ticked"] or match["bare"]: categories
            for code, categories in levels.items()
            if categories is not None and (match := _FACTOR_PATTERN.fullmatch(code))
        }

    @override
    def align_features(self, features: Features) -> Features:
        if self._has_formula:
            if features.from_array:
                raise TypeError("A formula refers to columns by name. Pass X as a DataFrame.")
            return features
        model = self.estimator.model
        names = list(model.exog_names[: model.exog.shape[1]])
        has_constant = _CONSTANT_NAME in features.keys or len(features.keys) == len(names)
        if _CONSTANT_NAME in names and not has_constant:
            names.remove(_CONSTANT_NAME)
        is_unnamed = isinstance(model.data.orig_exog, np.ndarray)
        return features.align_columns(len(names) if is_unnamed else names, "the fitted model")

    @override
    def find_categorical_columns(self, features: Features) -> dict[int, Collection[Any] | None]:
        return {
            features.keys.index(name): levels
            for name, levels in self._levels_by_name.items()
            if name in features.keys
        }

    @override
    def _compute_predictions(self, features: Features) -> ArrayLike:
        frame = features.to_numpy_dtypes()
        n_rows, n_outputs = len(frame), 1 if self.classes is None else len(self.classes)
        for name, levels in self._levels_by_name.items():
            if name in frame:
                frame = frame[frame[name].isin(list(levels))]
        predictions = np.full((n_rows, n_outputs), np.nan)
        if len(frame):
            values = self._predict_frame(frame).reshape(len(frame), -1)
            is_binary = values.shape[1] < n_outputs
            predictions[frame.index] = np.hstack([1 - values, values]) if is_binary else values
        return predictions

    def _predict_frame(self, frame: pd.DataFrame) -> Floats:
        model = self.estimator.model
        if self._has_formula:
            try:
                return np.asarray(self.estimator.predict(frame), dtype=np.float64)
            except Exception as error:
                # statsmodels prefixes every cause with advice to pass a DataFrame.
                raise ValueError(
                    f"The formula {model.formula!r} cannot be evaluated on X. Pass every column "
                    f"that it uses, with the same types. The cause is: {error.__cause__ or error}"
                ) from error
        design = frame.to_numpy(dtype=np.float64)
        if design.shape[1] < model.exog.shape[1]:
            design = np.insert(design, model.exog_names.index(_CONSTANT_NAME), 1, axis=1)
        return np.asarray(self.estimator.predict(design), dtype=np.float64)
