"""Inspection and cloning of estimators that may be pipelines, searches or other wrappers."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import takewhile

from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import RFE, RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from treewidgets.models.adapters.search import is_search
from treewidgets.models.encoder import LevelEncoder
from treewidgets.validation.types import Estimator, Floats

_THRESHOLD_CLASSIFIERS = (FixedThresholdClassifier, TunedThresholdClassifierCV)


def get_wrapped_attribute(estimator: Estimator) -> str | None:
    """Return the attribute that holds the model with the same predictions or probabilities.

    It is None unless `estimator` is a search, a `FrozenEstimator` or a threshold classifier.
    """
    if isinstance(estimator, FrozenEstimator):
        return "estimator"
    if is_search(estimator):
        return "best_estimator_" if hasattr(estimator, "best_estimator_") else "estimator"
    if isinstance(estimator, _THRESHOLD_CLASSIFIERS):
        return "estimator_" if hasattr(estimator, "estimator_") else "estimator"
    return None


def _iterate_layers(estimator: Estimator) -> Iterator[Estimator]:
    """Yield `estimator` and each wrapped model or last pipeline step, down to the final step."""
    yield estimator
    if attribute := get_wrapped_attribute(estimator):
        yield from _iterate_layers(getattr(estimator, attribute))
    elif isinstance(estimator, Pipeline):
        yield from _iterate_layers(estimator.steps[-1][1])


def split_pipeline(estimator: Estimator) -> tuple[list[Estimator], Estimator]:
    """Return the transformers and the final estimator, looking inside any wrappers."""
    *outer_layers, final_step = _iterate_layers(estimator)
    return _list_transformers(outer_layers), final_step


def list_transformers_before(estimator: Estimator, layer: Estimator) -> list[Estimator]:
    """Return the transformers that run before `layer`, which is a model nested in `estimator`."""
    layers = _iterate_layers(estimator)
    return _list_transformers(takewhile(lambda outer_layer: outer_layer is not layer, layers))


def _list_transformers(layers: Iterable[Estimator]) -> list[Estimator]:
    return [
        step
        for layer in layers
        if isinstance(layer, Pipeline)
        for _, step in layer.steps[:-1]
        if step not in (None, "passthrough")
    ]


def get_first_step(estimator: Estimator) -> Estimator:
    """Return the step that receives `X`: the first transformer, or else the final estimator."""
    transformers, final_step = split_pipeline(estimator)
    return transformers[0] if transformers else final_step


def get_final_step(estimator: Estimator) -> Estimator:
    """Return the last step of a pipeline, or the estimator itself."""
    return split_pipeline(estimator)[1]


def replace_final_step(estimator: Estimator, final_step: Estimator) -> Estimator:
    """Return the preprocessing of `estimator`, fitted or not, followed by `final_step`."""
    return replace_layer(estimator, get_final_step(estimator), final_step)


def replace_layer(estimator: Estimator, layer: Estimator, replacement: Estimator) -> Estimator:
    """Return `estimator` with its nested model `layer` replaced, and no wrapper around that."""
    if estimator is layer:
        return replacement
    if attribute := get_wrapped_attribute(estimator):
        return replace_layer(getattr(estimator, attribute), layer, replacement)
    name, last_step = estimator.steps[-1]
    return Pipeline([*estimator.steps[:-1], (name, replace_layer(last_step, layer, replacement))])


def clone_with_params(estimator: Estimator, **params: object) -> Estimator:
    """Return an unfitted clone, without any wrapper, with `params` set on its final step."""
    cloned = clone(replace_final_step(estimator, get_final_step(estimator)))
    get_final_step(cloned).set_params(**params)
    return cloned


def has_user_preprocessing(estimator: Estimator) -> bool:
    """Return whether `estimator` has a transformer other than a `LevelEncoder`."""
    return any(not isinstance(step, LevelEncoder) for step in split_pipeline(estimator)[0])


def find_search(estimator: Estimator) -> Estimator | None:
    """Return the hyperparameter search that `estimator` is or ends in, if any."""
    return next(filter(is_search, _iterate_layers(estimator)), None)


def find_threshold_classifier(estimator: Estimator) -> Estimator | None:
    """Return the wrapper that gives `estimator` its own decision threshold, if any."""
    layers = _iterate_layers(estimator)
    return next((layer for layer in layers if isinstance(layer, _THRESHOLD_CLASSIFIERS)), None)


def get_weight_params(estimator: Estimator, weights: Floats | None) -> dict[str, Floats]:
    """Return the arguments of `estimator.fit` that give `weights` to its model and encoder."""
    if weights is None:
        return {}
    if isinstance(estimator, Pipeline):
        return {
            f"{step_name}__{name}": weights
            for index, (step_name, step) in enumerate(estimator.steps, 1)
            if index == len(estimator.steps) or isinstance(step, LevelEncoder)
            for name in get_weight_params(step, weights)
        }
    # These pass the keyword arguments of `fit` to the model that they wrap.
    if isinstance(estimator, TransformedTargetRegressor):
        regressor = estimator.regressor
        return get_weight_params(LinearRegression() if regressor is None else regressor, weights)
    if is_search(estimator) or (isinstance(estimator, RFE) and not isinstance(estimator, RFECV)):
        return get_weight_params(estimator.estimator, weights)
    if not has_fit_parameter(estimator, "sample_weight"):
        raise TypeError(
            f"{type(estimator).__name__} cannot be fitted with `sample_weight`. "
            "Use a model that can, or fit this one yourself first."
        )
    return {"sample_weight": weights}


def is_fitted(estimator: Estimator) -> bool:
    """Return whether `estimator` is fitted. One without scikit-learn's API is assumed to be."""
    final_step = get_final_step(estimator)
    if not hasattr(final_step, "__sklearn_tags__") or not hasattr(final_step, "fit"):
        return True
    if (search := find_search(estimator)) is not None:
        return hasattr(search, "best_estimator_")
    try:
        check_is_fitted(final_step)
    except NotFittedError:
        return False
    return True


def predicts_classes(estimator: Estimator) -> bool:
    """Return whether the final step is a classifier, with or without scikit-learn's tags."""
    final_step = get_final_step(estimator)
    if hasattr(final_step, "predict_proba") or hasattr(final_step, "classes_"):
        return True
    has_tags = hasattr(final_step, "__sklearn_tags__")
    return has_tags and final_step.__sklearn_tags__().estimator_type == "classifier"


def clone_with_seed(estimator: Estimator) -> Estimator:
    """Return an unfitted clone in which each `random_state` that was None is 0."""
    cloned = clone(estimator)
    unseeded = [
        name
        for name, value in cloned.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return cloned.set_params(**dict.fromkeys(unseeded, 0))


def get_expected_columns(estimator: Estimator) -> Sequence[Hashable] | int | None:
    """Return the column names seen during `fit`, or else their number, or else None."""
    first_step = get_first_step(estimator)
    if isinstance(first_step, LevelEncoder):
        return first_step.columns_
    if (names := getattr(first_step, "feature_names_in_", None)) is not None:
        return [str(name) for name in names]
    n_features = getattr(first_step, "n_features_in_", None)
    return None if n_features is None else int(n_features)
