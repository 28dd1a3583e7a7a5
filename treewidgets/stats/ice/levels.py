"""The grids of the columns that a model reads as levels, whatever their dtype."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from treewidgets.models.column_sources import NO_SOURCE, is_columnwise, trace_column_sources
from treewidgets.models.model import Model
from treewidgets.models.pipelines import has_user_preprocessing
from treewidgets.models.predictors import Predictor
from treewidgets.stats.ice.grids import Grids
from treewidgets.validation.features import Features
from treewidgets.validation.types import Estimator

_ENCODERS = (OneHotEncoder, OrdinalEncoder, TargetEncoder)


def find_level_grids(model: Model, features: Features) -> Grids:
    """Return the levels of each column that needs other grid values than its kind would give it.

    Those are the numeric columns that `model` reads as levels, and the columns of which it accepts
    only some levels. A grid has the values that occur in `features`, in the column's own dtype.
    """
    encoded = _iterate_encoded_columns(model.transformers, features.keys)
    allowed_levels: dict[int, Collection[Any] | None] = dict.fromkeys(
        [*encoded, *_find_native_columns(model, features)]
    )
    if isinstance(model, Predictor):
        allowed_levels |= model.find_categorical_columns(features)
    grids = {}
    for index in allowed_levels.keys() & set(features.list_valid_indices()):
        allowed, levels = allowed_levels[index], features.get_column(index).levels
        if levels is None:
            levels = pd.Index(np.unique(features.frame.iloc[:, index].dropna().to_numpy()))
        elif allowed is None:
            continue
        if allowed is not None:
            levels = levels[levels.isin(list(allowed))]
        grids[index] = levels.to_numpy()
    return grids


def _iterate_encoded_columns(steps: Sequence[Estimator], keys: list[Hashable]) -> Iterator[int]:
    """Yield the index in `keys` of each column that `steps` pass directly to an encoder."""
    step = next((step for step in steps if not isinstance(step, SimpleImputer)), None)
    if isinstance(step, _ENCODERS):
        yield from range(len(keys))
    elif isinstance(step, Pipeline):
        yield from _iterate_encoded_columns([nested for _, nested in step.steps], keys)
    elif isinstance(step, ColumnTransformer) and step.n_features_in_ == len(keys):
        positions = pd.Series(range(len(keys)), index=keys)
        for _, transformer, selector in step.transformers_:
            bounds = [selector.start, selector.stop] if isinstance(selector, slice) else selector
            has_names = any(isinstance(key, str) for key in np.ravel(bounds).tolist())
            indices = np.ravel((positions.loc if has_names else positions.iloc)[selector]).tolist()
            selected_keys = [keys[index] for index in indices]
            for index in _iterate_encoded_columns([transformer], selected_keys):
                yield indices[index]


def _find_native_columns(model: Model, features: Features) -> list[int]:
    """Return the columns that feed a matrix column with native categorical splits."""
    if model.adapter is None or not (columns := list(model.adapter.categorical_columns)):
        return []
    if not model.transformers:
        return columns
    is_traceable = all(map(is_columnwise, model.transformers))
    if not (is_traceable and has_user_preprocessing(model.estimator)):
        return []
    sources = trace_column_sources(model, features, model.compute_matrix(features))[columns]
    return sources[sources != NO_SOURCE].tolist()
