"""The choice of how an unfitted estimator receives the text and categorical columns of `X`."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from treewidgets.models.adapters import (
    DecisionTreeAdapter,
    ForestAdapter,
    ModelAdapter,
    get_adapter_class,
)
from treewidgets.models.encoder import MAX_LEVELS, LevelEncoder
from treewidgets.models.pipelines import clone_with_params, get_final_step, split_pipeline
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.features import Features
from treewidgets.validation.types import Estimator

# With this many levels or fewer, every split into two subsets separates one level from the rest.
_MAX_LEVELS_WITH_EXACT_DUMMIES = 3


def add_encoder_if_needed(estimator: Estimator, data: Dataset, *, native: bool = True) -> Estimator:
    """Return `estimator`, after a `LevelEncoder` if it rejects the columns' values or names.

    With `native=False`, the encoding does not rely on the estimator's categorical splits.
    """
    transformers, final_estimator = split_pipeline(estimator)
    if transformers or _contains_preprocessing(final_estimator):
        return estimator
    adapter_class = get_adapter_class(final_estimator)
    adapter = None if adapter_class is ModelAdapter else adapter_class(final_estimator)
    features = data.features
    level_counts = _count_unordered_levels(features, adapter)
    needs_encoding = not {"text", "category"}.isdisjoint(features.kinds) and (
        adapter is None
        or not adapter.supports_categories(features.frame)
        or max(level_counts.values(), default=0) > adapter.max_native_levels
    )
    # The encoder also solves these two cases, because its output is an array without names.
    has_mixed_label_types = len({isinstance(key, str) for key in features.keys}) > 1
    forbidden_characters = adapter_class.forbidden_name_characters
    has_forbidden_names = not forbidden_characters.isdisjoint("".join(features.full_names))
    if not (needs_encoding or has_mixed_label_types or has_forbidden_names):
        return estimator
    encoder, params = (
        (LevelEncoder(), {})
        if adapter is None
        else _choose_encoding(adapter, data, level_counts, native)
    )
    for name in adapter_class.per_column_parameters:
        value = getattr(final_estimator, name, None)
        keeps_meaning = encoder.encoding != "one-hot" and not isinstance(value, Mapping)
        if needs_encoding and value is not None and not keeps_meaning:
            raise ValueError(
                f"`{name}` refers to columns, and encoding the text columns changes them. "
                "Encode them yourself first, for example with `pd.get_dummies(X)`."
            )
    estimator = clone(estimator)
    get_final_step(estimator).set_params(**params)
    return Pipeline([("levels", encoder), ("model", estimator)])


def select_model_columns(
    estimator: Estimator, features: Features, indices: Sequence[int]
) -> Estimator:
    """Return a clone of a decision tree or its pipeline, to fit on the columns at `indices` only.

    `features` holds all the input columns of the final step.
    """
    tree = get_final_step(estimator)
    params: dict[str, object] = {}
    if tree.monotonic_cst is not None:
        params["monotonic_cst"] = np.take(tree.monotonic_cst, indices)
    if tree.categorical_features is not None and not isinstance(tree.categorical_features, str):
        is_declared = DecisionTreeAdapter(tree).find_declared_categorical(features.frame)
        params["categorical_features"] = np.flatnonzero(is_declared[list(indices)]).tolist() or None
    return clone_with_params(estimator, **params)


def _contains_preprocessing(estimator: Estimator) -> bool:
    """Return whether a meta-estimator passes `X` to a pipeline or to an already fitted model."""
    nested = estimator.get_params().values()
    return any(isinstance(value, Pipeline | FrozenEstimator) for value in nested)


def _count_unordered_levels(features: Features, adapter: ModelAdapter | None) -> dict[int, int]:
    """Return the number of levels, with missing as one, of each unordered column by its index."""
    is_declared = None if adapter is None else adapter.find_declared_categorical(features.frame)
    counts = {}
    for index, kind in enumerate(features.kinds):
        if kind in ("text", "category"):
            series = features.frame.iloc[:, index]
            is_ordered = kind == "category" and series.cat.ordered
            if not is_ordered or (is_declared is not None and is_declared[index]):
                counts[index] = series.nunique(dropna=False)
    return counts


def _choose_encoding(
    adapter: ModelAdapter, data: Dataset, level_counts: dict[int, int], native: bool
) -> tuple[LevelEncoder, dict[str, object]]:
    """Return the encoder that lets the trees split on subsets of levels, and their parameters."""
    max_count = max(level_counts.values(), default=0)
    target_encoder = LevelEncoder(encoding="target", classify=data.target.classes is not None)
    # Ranking by the target would leak each row's `y` into the trees for which it is out of bag.
    can_use_target = not isinstance(adapter, ForestAdapter)
    max_levels = min(adapter.max_native_levels, MAX_LEVELS) if can_use_target else max_count
    columns = [index for index, count in level_counts.items() if 2 < count <= max_levels]
    params = adapter.get_categorical_params(data, columns) if native else None
    has_declared_columns = adapter.find_declared_categorical(data.features.frame).any()
    needs_same_columns = any(
        getattr(adapter.estimator, name, None) is not None for name in adapter.per_column_parameters
    )
    if params is not None and (columns or has_declared_columns or needs_same_columns):
        return target_encoder if max_count > max_levels else LevelEncoder(encoding="codes"), params
    if has_declared_columns:
        raise ValueError(
            f"{type(adapter.estimator).__name__} has no native categorical splits with these "
            "parameters and this target. Omit `categorical_features`, and the columns are encoded."
        )
    if can_use_target and (max_count > _MAX_LEVELS_WITH_EXACT_DUMMIES or needs_same_columns):
        return target_encoder, {}
    return LevelEncoder(), {}
