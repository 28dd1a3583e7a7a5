"""One adapter for each model family, and the lookup from an estimator to its adapter.

Only this package uses private modules and attributes of the model libraries.

To add a model family:

1. Write a module here with a subclass of `BoosterAdapter`, `ForestAdapter` or
   `DecisionTreeAdapter`. The base class decides which widgets accept the family. A direct subclass
   of `ModelAdapter` serves ICE curves and SHAP values only.
2. Implement the abstract methods, and reject in `check_options` every parameter under which the
   predictions are not a plain sum of the trees.
3. Register the estimator classes in `_ESTIMATOR_CLASSES`. A library that is slow to import gets a
   branch in `get_adapter_class` instead, as XGBoost does. Add its package to `_LIBRARY_PREFIXES`.
4. Add the family to `tests/support/synthetic.py`, which runs it through the property tests, and pin
   each private attribute that it reads in `tests/unit/models/adapters/`.
"""

import sys

from sklearn import ensemble
from sklearn.tree import BaseDecisionTree

from treewidgets.models.adapters.base import ModelAdapter, UnsupportedOptionError
from treewidgets.models.adapters.booster import BoosterAdapter
from treewidgets.models.adapters.decision_tree import DecisionTreeAdapter
from treewidgets.models.adapters.forest import BaggingAdapter, ForestAdapter
from treewidgets.models.adapters.gradient_boosting import (
    GradientBoostingAdapter,
    HistGradientBoostingAdapter,
)
from treewidgets.models.adapters.native_booster import NativeBooster
from treewidgets.validation.types import Estimator

__all__ = [
    "BoosterAdapter",
    "DecisionTreeAdapter",
    "ForestAdapter",
    "ModelAdapter",
    "find_adapter",
    "find_supported_adapter",
    "get_adapter_class",
    "wrap_native_booster",
]

_ESTIMATOR_CLASSES: dict[type[ModelAdapter], tuple[type, ...]] = {
    DecisionTreeAdapter: (BaseDecisionTree,),
    ForestAdapter: (
        ensemble.RandomForestRegressor,
        ensemble.RandomForestClassifier,
        ensemble.ExtraTreesRegressor,
        ensemble.ExtraTreesClassifier,
    ),
    BaggingAdapter: (ensemble.BaggingRegressor, ensemble.BaggingClassifier),
    GradientBoostingAdapter: (
        ensemble.GradientBoostingRegressor,
        ensemble.GradientBoostingClassifier,
    ),
    HistGradientBoostingAdapter: (
        ensemble.HistGradientBoostingRegressor,
        ensemble.HistGradientBoostingClassifier,
    ),
}
# A `predict` method that is defined outside these packages is a user's override.
_LIBRARY_PREFIXES = ("sklearn.", "xgboost.", "lightgbm.", f"{__name__}.")


def get_adapter_class(estimator: Estimator) -> type[ModelAdapter]:
    """Return the adapter class of the estimator's family, or `ModelAdapter` if it has none."""
    for adapter_class, estimator_classes in _ESTIMATOR_CLASSES.items():
        if isinstance(estimator, estimator_classes):
            return adapter_class
    if _is_instance(estimator, "xgboost", "XGBModel") or _wraps_booster(estimator, "xgboost"):
        from treewidgets.models.adapters.xgboost import XGBoostAdapter

        return XGBoostAdapter
    if _is_instance(estimator, "lightgbm", "LGBMModel") or _wraps_booster(estimator, "lightgbm"):
        from treewidgets.models.adapters.lightgbm import LightGBMAdapter

        return LightGBMAdapter
    return ModelAdapter


def find_adapter(estimator: Estimator) -> ModelAdapter | None:
    """Return an adapter for `estimator`, or None if it is not a known tree model.

    A subclass that overrides `predict` has none, since its trees may not explain its predictions.
    """
    adapter_class = get_adapter_class(estimator)
    if adapter_class is ModelAdapter or _has_predict_override(estimator):
        return None
    return adapter_class(estimator)


def find_supported_adapter(estimator: Estimator) -> ModelAdapter | None:
    """Return the result of `find_adapter`, or None if its `check_options` fails."""
    adapter = find_adapter(estimator)
    try:
        if adapter is not None:
            adapter.check_options()
    except UnsupportedOptionError:
        return None
    return adapter


def wrap_native_booster(model: Estimator) -> Estimator:
    """Return a `NativeBooster` for a `Booster` of XGBoost or LightGBM, or else `model` itself."""
    if _is_instance(model, "xgboost", "Booster"):
        from treewidgets.models.adapters.xgboost import XGBoostBooster

        return XGBoostBooster(model)
    if _is_instance(model, "lightgbm", "Booster"):
        from treewidgets.models.adapters.lightgbm import LightGBMBooster

        return LightGBMBooster(model)
    return model


def _is_instance(value: object, package: str, class_name: str) -> bool:
    """Return whether `value` is an instance of a class of `package`, without importing it."""
    return package in sys.modules and isinstance(value, getattr(sys.modules[package], class_name))


def _wraps_booster(estimator: Estimator, package: str) -> bool:
    is_native = isinstance(estimator, NativeBooster)
    return is_native and _is_instance(estimator.booster, package, "Booster")


def _has_predict_override(estimator: Estimator) -> bool:
    return any(
        {"predict", "predict_proba"} & vars(base).keys()
        and not base.__module__.startswith(_LIBRARY_PREFIXES)
        for base in type(estimator).__mro__
    )
