"""Translation of a model's trees from its encoded columns to the columns that are displayed.

The displayed columns are the features of `X`, or the outputs of the user's preprocessing.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treewidgets.models.column_sources import find_column_sources
from treewidgets.models.fitting import Fit
from treewidgets.models.pipelines import has_user_preprocessing
from treewidgets.models.tree import Tree
from treewidgets.validation.columns import Column, read_column
from treewidgets.validation.labels import format_unique_labels
from treewidgets.validation.types import Bools, Floats, Ints

# Every level is evaluated at every split, and a column can have tens of thousands of levels.
_MAX_COMPARISONS_PER_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class ColumnMapping:
    """The displayed columns for the rows of one fit, and their relation to the model's matrix."""

    columns: tuple[Column, ...]
    # The indices in `columns` of those with native categorical splits, on any subset of levels.
    categorical_columns: frozenset[int]
    # For each column of the model's matrix, the index of its source in `columns`.
    _sources: Ints
    # For each matrix column whose source has levels: its value at each level, and last at NaN.
    _level_encodings: dict[int, Floats]

    def to_matrix(self) -> Floats:
        """Stack `columns` into the matrix that `apply` of a translated tree takes."""
        return np.column_stack([column.values for column in self.columns])

    def get_level_ranks(self, index: int) -> Floats | None:
        """Return the model's number for each level of column `index`, and last for NaN.

        Return None unless the model splits that column by a threshold on one encoded column.
        """
        encoded = np.flatnonzero(self._sources == index)
        is_single = len(encoded) == 1 or self.columns[index].ordered
        if index in self.categorical_columns or not is_single:
            return None
        return self._level_encodings.get(int(encoded[0]))

    def translate_tree(self, tree: Tree) -> Tree:
        """Return `tree` with the same nodes, splitting on `columns`.

        A threshold on a one-hot or ordinal encoding becomes a split on a set of levels.
        """
        missing_left = tree.missing_left.copy()
        level_left: dict[int, Bools] = {}
        for index, encoding in self._level_encodings.items():
            nodes = np.flatnonzero(~tree.is_leaf & (tree.feature == index))
            n_batches = 1 + len(nodes) * len(encoding) // _MAX_COMPARISONS_PER_BATCH
            for batch in np.array_split(nodes, n_batches):
                goes_left = ~tree.goes_right(
                    np.repeat(batch, len(encoding)), np.tile(encoding, len(batch))
                ).reshape(len(batch), len(encoding))
                missing_left[batch] = goes_left[:, -1]
                level_left |= dict(zip(batch.tolist(), goes_left[:, :-1], strict=True))
        return replace(
            tree,
            feature=self._sources[tree.feature],
            missing_left=missing_left,
            level_left=level_left,
        )


def build_column_mapping(fit: Fit) -> ColumnMapping:
    """Return the mapping for displaying the model's trees over the rows of `fit`."""
    matrix, features = fit.matrix, fit.data.features
    sources: Ints
    if has_user_preprocessing(fit.model.estimator):
        columns = _read_pipeline_outputs(fit)
        sources = np.arange(len(columns))
    else:
        columns = [features.get_column(index) for index in range(len(features.keys))]
        sources = find_column_sources(fit, features)
    categorical_columns = set()
    for index in fit.model.adapter.categorical_columns if fit.model.adapter else ():
        source = int(sources[index])
        categorical_columns.add(source)
        columns[source] = _convert_to_unordered(columns[source], matrix[:, index])
    if any(getattr(step, "encoding", None) == "target" for step in fit.model.transformers[-1:]):
        for index, source in enumerate(sources.tolist()):
            if source not in categorical_columns:
                columns[source] = _sort_levels(columns[source], matrix[:, index])
    level_encodings = {}
    for index, source in enumerate(sources.tolist()):
        column, encoded_values = columns[source], matrix[:, index]
        if column.levels is not None:
            codes = np.nan_to_num(column.values, nan=-1).astype(np.intp)
            level_encodings[index] = np.full(len(column.levels) + 1, np.nan)
            level_encodings[index][codes] = encoded_values
        elif (is_missing := np.isnan(encoded_values)).any():
            # XGBoost's `missing` parameter can declare a number such as -999 to be missing.
            columns[source] = replace(column, values=np.where(is_missing, np.nan, column.values))
    return ColumnMapping(tuple(columns), frozenset(categorical_columns), sources, level_encodings)


def _sort_levels(column: Column, ranks: Floats) -> Column:
    """Return `column` with its levels sorted by each row's rank, so that a split is one line."""
    if column.levels is None:
        return column
    is_present = ~np.isnan(column.values)
    level_ranks = np.zeros(len(column.levels))
    level_ranks[column.values[is_present].astype(np.intp)] = ranks[is_present]
    order = np.argsort(level_ranks, kind="stable")
    new_codes = np.append(np.argsort(order), np.nan)
    values = new_codes[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    return replace(column, values=values, levels=column.levels[order])


def _convert_to_unordered(column: Column, encoded_values: Floats) -> Column:
    """Return `column` with unordered levels. The distinct values of a numeric one become those."""
    if column.levels is not None:
        return replace(column, ordered=False)
    values = pd.Series(np.where(np.isnan(encoded_values), np.nan, column.values))
    return read_column(column.name, values.convert_dtypes().astype("category"))


def _read_pipeline_outputs(fit: Fit) -> list[Column]:
    inputs = fit.inputs
    if isinstance(inputs, pd.DataFrame):
        names = format_unique_labels(inputs.columns)
        return [read_column(name, inputs.iloc[:, index]) for index, name in enumerate(names)]
    # Prefer the inputs to the matrix, which may be rounded to float32.
    values = inputs if isinstance(inputs, np.ndarray) and inputs.dtype.kind == "f" else fit.matrix
    return [
        Column(name, values[:, index].astype(np.float64))
        for index, name in enumerate(_get_output_names(fit))
    ]


def _get_output_names(fit: Fit) -> list[str]:
    """Return the names of the preprocessing's outputs, or numbered ones if a step has none."""
    names = fit.data.features.full_names
    try:
        for transformer in fit.model.transformers:
            names = transformer.get_feature_names_out(names)
    except AttributeError, ValueError:
        return [f"output {index}" for index in range(fit.matrix.shape[1])]
    return format_unique_labels(names)
