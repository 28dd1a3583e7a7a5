"""Models that predict without following scikit-learn's conventions. They serve ICE curves only."""

from treewidgets.models.pipelines import get_final_step
from treewidgets.models.predictors.base import Predictor
from treewidgets.models.predictors.catboost import CatBoostPredictor
from treewidgets.models.predictors.functions import EffectPredictor, FunctionPredictor
from treewidgets.models.predictors.statsmodels import StatsmodelsPredictor
from treewidgets.validation.types import Estimator

__all__ = ["Predictor", "find_predictor_class"]


def find_predictor_class(estimator: Estimator) -> type[Predictor] | None:
    """Return the class that wraps `estimator`, or None if `Model` does. Import no library."""
    if isinstance(estimator, type):
        return None
    if "catboost" in _list_packages(get_final_step(estimator)):
        return CatBoostPredictor
    if "statsmodels" in _list_packages(estimator):
        return StatsmodelsPredictor
    if hasattr(get_final_step(estimator), "predict"):
        return None
    if hasattr(estimator, "effect"):
        return EffectPredictor
    return FunctionPredictor if callable(estimator) else None


def _list_packages(estimator: Estimator) -> set[str]:
    """Return the top-level packages that define the class of `estimator` and its base classes."""
    return {base.__module__.partition(".")[0] for base in type(estimator).__mro__}
