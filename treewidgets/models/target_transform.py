"""Unwrapping a `TransformedTargetRegressor`, whose trees predict the transformed target."""

from dataclasses import replace

import numpy as np
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import FunctionTransformer

from treewidgets.models.pipelines import find_search, get_final_step, is_fitted, replace_final_step
from treewidgets.validation.target import Target
from treewidgets.validation.types import Estimator, Floats


def unwrap_target_regressors(model: Estimator) -> tuple[Estimator, list[Estimator]]:
    """Return `model` without any `TransformedTargetRegressor`, and those, outermost first."""
    wrapper = get_final_step(model)
    if not isinstance(wrapper, TransformedTargetRegressor):
        return model, []
    if find_search(model) is not None and not is_fitted(model):
        raise ValueError(
            "An unfitted search over a TransformedTargetRegressor cannot be shown, since it may "
            "change the scale of the trees. Fit the search first, or pass its `best_estimator_`."
        )
    regressor = getattr(wrapper, "regressor_", wrapper.regressor)
    regressor = LinearRegression() if regressor is None else regressor
    if not is_fitted(wrapper):
        regressor = clone(regressor)
    inner_model, inner_wrappers = unwrap_target_regressors(replace_final_step(model, regressor))
    return inner_model, [wrapper, *inner_wrappers]


def transform_target(target: Target, wrapper: Estimator) -> Target:
    """Return `target` on the scale of the regressor in `wrapper`, under a name that says so."""
    if wrapper.transformer is None and wrapper.func is None:
        return target
    if wrapper.transformer is None:
        function_name = getattr(wrapper.func, "__name__", "")
    else:
        function_name = type(wrapper.transformer).__name__
    name = f"{function_name if function_name.isidentifier() else 'transformed'}({target.name})"
    if is_fitted(wrapper):
        transformer = wrapper.transformer_
    elif wrapper.transformer is None:
        transformer = FunctionTransformer(wrapper.func)
    else:
        transformer = clone(wrapper.transformer).fit(target.values[:, None])

    def apply_transformer(values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            transformed = np.asarray(transformer.transform(values[:, None]), dtype=np.float64)
        if n_invalid := np.count_nonzero(~np.isfinite(transformed)):
            raise ValueError(
                f"{name} is infinite or undefined in {n_invalid:,} rows. "
                "Drop those rows, or give the TransformedTargetRegressor another function."
            )
        return transformed.ravel()

    def transform(values: Floats) -> Floats:
        return apply_transformer(values if target.transform is None else target.transform(values))

    return replace(target, name=name, values=apply_transformer(target.values), transform=transform)
