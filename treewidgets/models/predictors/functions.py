"""A function of a table, and a treatment-effect model with an `effect` method."""

from typing import override

from numpy.typing import ArrayLike

from treewidgets.models.adapters.econml import get_effect_columns
from treewidgets.models.predictors.base import Predictor
from treewidgets.validation.features import Features


class FunctionPredictor(Predictor):
    """A callable that takes a table of the same library as `X`, or an array if `X` is one."""

    @property
    @override
    def name(self) -> str:
        name = getattr(self.estimator, "__name__", "")
        return f"function {name}" if name.isidentifier() else "function"

    @override
    def _compute_predictions(self, features: Features) -> ArrayLike:
        is_pandas = features.native_format is None
        return self.estimator(
            self.transform_features(features) if is_pandas else features.to_native()
        )


class EffectPredictor(Predictor):
    """A model whose `effect(X)` is each row's expected treatment effect, as in EconML."""

    predicts_target = False

    @property
    @override
    def quantity(self) -> str:
        return "treatment effect"

    @override
    def align_features(self, features: Features) -> Features:
        # EconML reads columns by position.
        if (expected := get_effect_columns(self.estimator)) is None:
            return features
        return features.align_columns(expected, "the fitted model")

    @override
    def _compute_predictions(self, features: Features) -> ArrayLike:
        return self.estimator.effect(self.transform_features(features))
