"""Copies of a forest, fitted on the same rows with another number of features per split."""

from collections.abc import Iterable
from typing import Any

from sklearn.tree import DecisionTreeRegressor

from treewidgets.models.fitting import Fit
from treewidgets.models.pipelines import clone_with_params, get_final_step
from treewidgets.stats.oob.bags import fit_bagged_forest, get_forest
from treewidgets.stats.oob.curve import OOBResult


def get_features_per_split(result: OOBResult) -> int:
    """Return the number of candidate features at each split of the forest."""
    return get_forest(result.fit).features_per_split[0]


def get_feature_count(result: OOBResult) -> int:
    """Return the number of features, after encoding, from which the candidates are drawn."""
    return get_forest(result.fit).features_per_split[1]


def check_max_features(max_features: Any, max_length: int) -> list[Any]:
    """Return one or up to `max_length` values of scikit-learn's `max_features` as a list."""
    is_scalar = isinstance(max_features, str) or not isinstance(max_features, Iterable)
    values = [max_features] if is_scalar else list(max_features)
    if len(values) > max_length:
        raise ValueError(
            f"`max_features` has {len(values)} values, and the limit is {max_length}. "
            "Keep a few that are far apart."
        )
    for value in values:
        _to_feature_count(value, n_features=1)
    return values


def resolve_max_features(max_features: list[Any], result: OOBResult) -> list[int]:
    """Return the features per split that each value of `max_features` means for the forest."""
    n_features = get_feature_count(result)
    counts = [_to_feature_count(value, n_features) for value in max_features]
    if max(counts, default=0) > n_features:
        raise ValueError(
            f"max_features={max(counts)} is more than the {n_features} features that the trees "
            f"have. Use numbers from 1 to {n_features}."
        )
    return counts


def get_default_max_features(result: OOBResult) -> list[Any]:
    """Return the `max_features` to compare with: all features, or for bagging Breiman's default."""
    n_features = get_feature_count(result)
    if get_features_per_split(result) < n_features:
        return [n_features]
    return [1 / 3 if result.classes is None else "sqrt"]


def refit_forest(result: OOBResult, features_per_split: int) -> Fit:
    """Fit a clone of the forest with `features_per_split`."""
    estimator = clone_with_params(result.model)
    params = get_forest(result.fit).get_max_features_params(features_per_split)
    get_final_step(estimator).set_params(**params)
    return fit_bagged_forest(estimator, result.fit.data)


def _to_feature_count(max_features: Any, n_features: int) -> int:
    """Let scikit-learn validate and interpret `max_features`, by fitting a tree on one row."""
    tree = DecisionTreeRegressor(max_features=max_features, random_state=0)
    try:
        tree.fit([[0] * n_features], [0])
    except TypeError, ValueError:
        raise ValueError(
            f"`max_features` cannot be {max_features!r}. Use numbers of features, fractions up to "
            '1.0, "sqrt" or "log2", such as `max_features=[1.0, "sqrt", 2]`.'
        ) from None
    return int(tree.max_features_)
