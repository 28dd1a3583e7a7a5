"""The feature of `X` from which each column of a model's matrix is computed."""

from typing import Any

import numpy as np
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

from treewidgets.models.encoder import LevelEncoder
from treewidgets.models.fitting import Fit
from treewidgets.models.model import Model
from treewidgets.models.pipelines import has_user_preprocessing
from treewidgets.validation.features import Features
from treewidgets.validation.types import Bools, Estimator, Floats, Ints

NO_SOURCE = -1

# Each output column of these transformers depends on one input column of the same row.
_COLUMNWISE_TRANSFORMERS = (
    LevelEncoder,
    MissingIndicator,
    SimpleImputer,
    preprocessing.Binarizer,
    preprocessing.KBinsDiscretizer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.OneHotEncoder,
    preprocessing.OrdinalEncoder,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.SplineTransformer,
    preprocessing.StandardScaler,
    preprocessing.TargetEncoder,
)


def is_columnwise(step: Estimator) -> bool:
    """Return whether a fitted pipeline step is known never to mix columns."""
    if step is None or isinstance(step, str):
        return True
    if isinstance(step, FrozenEstimator):
        return is_columnwise(step.estimator)
    named_steps: list[Any]
    if isinstance(step, ColumnTransformer):
        named_steps = step.transformers_
    elif isinstance(step, FeatureUnion):
        named_steps = step.transformer_list
    elif isinstance(step, Pipeline):
        named_steps = step.steps
    elif isinstance(step, preprocessing.FunctionTransformer):
        return step.func is None or isinstance(step.func, np.ufunc)
    else:
        return type(step) in _COLUMNWISE_TRANSFORMERS or isinstance(step, SelectorMixin)
    return all(is_columnwise(named_step[1]) for named_step in named_steps)


def find_column_sources(fit: Fit, table: Features) -> Ints:
    """Return the index of the source feature of each column of `fit.matrix`, or `NO_SOURCE`.

    A column has no source if it is constant, or if the user's preprocessing may mix features.
    `table` is all of `X`, which may have levels that the rows of `fit` lack.
    """
    model, n_columns = fit.model, fit.matrix.shape[1]
    if not model.transformers:
        return np.arange(n_columns)
    if not has_user_preprocessing(model.estimator):
        return np.array(model.transformers[-1].sources_)
    if not all(map(is_columnwise, model.transformers)):
        return np.full(n_columns, NO_SOURCE)
    features = fit.data.features.concatenate(table.take(_select_covering_rows(table)))
    return trace_column_sources(model, features, model.compute_matrix(features))


def trace_column_sources(model: Model, features: Features, matrix: Floats) -> Ints:
    """Return the source feature of each column of `matrix`, by probing columnwise transformers.

    `matrix` is `model.compute_matrix(features)`. A constant column has `NO_SOURCE`. For any other,
    take the first row and a second row that differs from it in that column. Probe row b is the
    first row, with the second row's values in the features whose index has bit b set. The probes
    in which the column changes therefore give the bits of its source's index.
    """
    differs = _find_differences(matrix, matrix[0])
    second_rows, pair_indices = np.unique(differs.argmax(axis=0), return_inverse=True)
    bits = np.arange(len(features.keys).bit_length())
    probes = features.take(np.zeros(len(second_rows) * len(bits), dtype=np.intp)).replace_columns(
        {
            index: series.array.take(np.outer(second_rows, index >> bits & 1).ravel())
            for index, (_, series) in enumerate(features.frame.items())
        }
    )
    has_changed = _find_differences(model.compute_matrix(probes), matrix[0])
    has_changed = has_changed.reshape(len(second_rows), len(bits), -1)
    sources = has_changed[pair_indices, :, np.arange(matrix.shape[1])] @ (1 << bits)
    return np.where(differs.any(axis=0), sources, NO_SOURCE)


def _find_differences(matrix: Floats, row: Floats) -> Bools:
    """Return where `matrix` differs from `row`, treating NaN as equal to NaN."""
    return (matrix != row) & ~(np.isnan(matrix) & np.isnan(row))


def _select_covering_rows(table: Features) -> Ints:
    """Return a few rows that include each column's levels, extremes and any missing value."""
    rows: list[int | np.intp] = []
    for index in table.list_valid_indices():
        column = table.get_column(index)
        values = column.values
        rows += [np.nanargmin(values), np.nanargmax(values), np.isnan(values).argmax()]
        if column.levels is not None:
            rows += np.unique(values, return_index=True)[1].tolist()
    return np.unique(np.array(rows, dtype=np.intp))
