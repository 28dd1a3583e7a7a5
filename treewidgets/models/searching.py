"""Running a hyperparameter search with sample weights, groups and encoded columns."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

from sklearn.base import clone
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import Pipeline

from treewidgets.models.pipelines import get_weight_params
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Estimator, Table, Vector

_STEP_NAME = "searched"
# scikit-learn's default for `cv=None`.
_DEFAULT_N_FOLDS = 5


class _WeightedPipeline(Pipeline):
    """A pipeline that takes `sample_weight` by that name, so that a search also scores with it."""

    def fit(self, X: Table, y: Vector = None, sample_weight: Vector = None) -> Self:
        return super().fit(X, y, **get_weight_params(self, sample_weight))


def find_best_params(
    search: Estimator, encoded_estimator: Estimator, inputs: Table, y: Vector, data: Dataset
) -> dict[str, Any]:
    """Run a clone of `search` on `inputs` and `y`, with the weights and groups of `data`.

    `encoded_estimator` is `search.estimator`, or a pipeline of an encoder and a step "model". The
    encoder is refitted in each fold, since it may use `y`.
    """
    prefix = (
        f"{_STEP_NAME}__" if encoded_estimator is search.estimator else f"{_STEP_NAME}__model__"
    )
    grid_name = "param_grid" if hasattr(search, "param_grid") else "param_distributions"
    params: dict[str, Any] = {
        "estimator": _WeightedPipeline([(_STEP_NAME, encoded_estimator)]),
        grid_name: [
            {prefix + name: values for name, values in grid.items()} for grid in list_grids(search)
        ],
    }
    if getattr(search, "resource", "n_samples") != "n_samples":
        params["resource"] = prefix + search.resource
    fit_params: dict[str, Any] = {}
    if data.sample_weight is not None:
        # A search would report this error only after every candidate had failed.
        get_weight_params(encoded_estimator, data.sample_weight)
        fit_params["sample_weight"] = data.sample_weight
    if data.groups is not None:
        params["cv"], fit_params["groups"] = _make_group_splitter(search.cv, data), data.groups
    fitted_search = clone(search).set_params(**params).fit(inputs, y, **fit_params)
    return {name.removeprefix(prefix): value for name, value in fitted_search.best_params_.items()}


def list_grids(search: Estimator) -> list[Mapping[str, Any]]:
    """Return the mappings from parameter names to candidate values or distributions."""
    grids = search.param_grid if hasattr(search, "param_grid") else search.param_distributions
    return [grids] if isinstance(grids, Mapping) else list(grids)


def _make_group_splitter(cv: Any, data: Dataset) -> Any:
    """Return the equivalent of `cv` that keeps groups whole. A list of folds is used as it is."""
    if cv is None or isinstance(cv, Integral):
        splitter_class = GroupKFold if data.target.classes is None else StratifiedGroupKFold
        return splitter_class(cv or _DEFAULT_N_FOLDS)
    if hasattr(cv, "get_metadata_routing") and not cv.get_metadata_routing().consumes(
        "split", ["groups"]
    ):
        raise ValueError(
            f"The search's {type(cv).__name__} ignores `groups`. "
            "Give the search `GroupKFold`, or a number, as its `cv`."
        )
    return cv
