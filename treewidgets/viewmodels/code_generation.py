"""Text that identifies a model: its constructor call, and a sentence on its origin."""

import numpy as np

from treewidgets.models.fitting import Fit
from treewidgets.models.pipelines import get_final_step, has_user_preprocessing, is_fitted
from treewidgets.validation.types import Estimator


def format_constructor_call(estimator: Estimator, **overrides: object) -> str:
    """Return a call of the class of `estimator` with its non-default parameters and `overrides`."""
    defaults = type(estimator)().get_params(deep=False)
    parameters = {
        name: value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        for name, value in estimator.get_params(deep=False).items()
        if repr(value) != repr(defaults.get(name))
    }
    return f"{type(estimator).__name__}({format_keyword_arguments(parameters | overrides)})"


def describe_model_origin(user_model: Estimator, fit: Fit) -> str:
    """Return a sentence that says which model is shown, given the user's `model` argument."""
    if user_model is None:
        call = format_constructor_call(get_final_step(fit.model.estimator))
        return f"No model was given, so this is {call.replace(repr(1 / 3), '1/3')}."
    name = f"{fit.model.name} pipeline" if has_user_preprocessing(user_model) else fit.model.name
    if is_fitted(user_model):
        return f"Your fitted {name}, as it is."
    return f"A fitted copy of your {name}."


def format_keyword_arguments(parameters: dict[str, object]) -> str:
    """Return `name=value, ...`, or `**{...}` if a name, such as "my tree__x", is no identifier."""
    if all(name.isidentifier() for name in parameters):
        return ", ".join(f"{name}={value!r}" for name, value in parameters.items())
    return f"**{parameters!r}"
