"""`Features`, and the validation of `X` that creates it."""

import difflib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from treewidgets.validation.column_validation import find_feature_error
from treewidgets.validation.columns import (
    Column,
    ColumnKind,
    infer_column_kind,
    read_column,
    to_floats,
)
from treewidgets.validation.labels import format_full_label, format_name_list, format_unique_labels
from treewidgets.validation.limits import check_limit
from treewidgets.validation.native import NativeFormat, convert_to_pandas
from treewidgets.validation.types import Ints, Table


@dataclass(frozen=True, eq=False)
class Features:
    """A table of features. `frame` keeps the user's own labels, dtypes and index."""

    frame: pd.DataFrame
    kinds: tuple[ColumnKind, ...]
    # Whether `X` had no column labels.
    from_array: bool = False
    # Error messages, by label, for columns that the user's pipeline accepts but plots cannot show.
    invalid_columns: Mapping[Hashable, str] = field(default_factory=dict)
    # The format of `X`, if it was a table of a library other than pandas.
    native_format: NativeFormat | None = None

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def keys(self) -> list[Hashable]:
        """The column labels as the user indexes them."""
        return list(self.frame.columns)

    @cached_property
    def full_names(self) -> list[str]:
        """The column labels as untruncated text."""
        return [f"x{key}" if self.from_array else format_full_label(key) for key in self.keys]

    @cached_property
    def names(self) -> list[str]:
        """The display names of the columns, truncated and unique."""
        return format_unique_labels(self.full_names)

    @cached_property
    def _key_texts(self) -> list[str]:
        return [str(key) for key in self.keys]

    def get_index(self, feature: Hashable) -> int:
        """Return the index of a column given by its label, display name or index."""
        for labels in (self.keys, self.names, self._key_texts, range(len(self.keys))):
            if feature in labels:
                return list(labels).index(feature)
        close_matches = difflib.get_close_matches(str(feature), self.names, n=1)
        hint = f" Did you mean {close_matches[0]!r}?" if close_matches else ""
        raise ValueError(
            f"X has no feature {feature!r}.{hint} Choose from {format_name_list(self.names)}."
        )

    def get_column(self, index: int) -> Column:
        """Return column `index` as a `Column`. Raise `ValueError` if it is in `invalid_columns`."""
        if message := self.invalid_columns.get(self.keys[index]):
            raise ValueError(message)
        return read_column(self.names[index], self.frame.iloc[:, index])

    def list_valid_indices(self) -> list[int]:
        """Return the indices of the columns that are valid and not entirely missing."""
        has_values = self.frame.notna().any().tolist()
        return [
            index
            for index, key in enumerate(self.keys)
            if has_values[index] and key not in self.invalid_columns
        ]

    def concatenate(self, other: Features) -> Self:
        """Return these rows followed by those of `other`, which has the same columns."""
        return replace(self, frame=pd.concat([self.frame, other.frame]))

    def take(self, rows: Ints | slice) -> Self:
        """Return the rows with these indices."""
        return replace(self, frame=self.frame.iloc[rows])

    def select(self, indices: Sequence[int]) -> Self:
        """Return the columns with these indices."""
        kinds = tuple(self.kinds[index] for index in indices)
        return replace(self, frame=self.frame.iloc[:, list(indices)], kinds=kinds)

    def replace_columns(self, values: Mapping[int, Any]) -> Self:
        """Return a copy with new columns, where `values` maps a column index to its values."""
        frame = self.frame.copy(deep=False)
        for index, column in values.items():
            dtype = None if self.kinds[index] == "number" else frame.dtypes.iloc[index]
            frame.isetitem(index, pd.Series(column, index=frame.index, dtype=dtype))
        return replace(self, frame=frame)

    def to_native(self) -> Table:
        """Return `frame` in the table library of `X`, for the user's own pipeline or function."""
        return self.native_format.from_pandas(self.frame) if self.native_format else self.frame

    def to_numpy_dtypes(self) -> pd.DataFrame:
        """Return `frame` with numbers and booleans in NumPy dtypes, which every model accepts."""
        frame = self.frame.copy(deep=False)
        if all(dtype == np.float32 for dtype in frame.dtypes):
            # scikit-learn would get a read-only view, on which its check for NaN fails.
            return frame.astype(np.float64)
        for index, (kind, dtype) in enumerate(zip(self.kinds, frame.dtypes, strict=True)):
            has_numpy_dtype = isinstance(dtype, np.dtype) and dtype.kind != "O"
            if kind in ("number", "boolean") and not has_numpy_dtype:
                frame.isetitem(index, to_floats(frame.iloc[:, index]))
        return frame

    def align_columns(self, expected: Sequence[Hashable] | int, owner: str) -> Self:
        """Return the features in the order of `expected`: column labels, or only their number.

        `owner` names the source of `expected` in error messages, such as "the fitted model".
        """
        n_expected = expected if isinstance(expected, int) else len(expected)
        if isinstance(expected, int) or self.from_array:
            if n_expected != len(self.keys):
                raise ValueError(
                    f"X has {len(self.keys)} columns but {owner} has {n_expected}. "
                    "Pass the same columns, in the same order."
                )
            if isinstance(expected, int):
                return self
            return replace(self, frame=self.frame.set_axis(expected, axis=1), from_array=False)
        expected_names, actual_names = [str(key) for key in expected], self._key_texts
        if expected_names == actual_names:
            return self
        missing_names = sorted(set(expected_names) - set(actual_names))
        extra_names = sorted(set(actual_names) - set(expected_names))
        if missing_names or extra_names:
            differences = [
                f"{verb} {format_name_list(names)}"
                for verb, names in (("lacks", missing_names), ("also has", extra_names))
                if names
            ]
            raise ValueError(
                f"The columns of X do not match {owner}: X {' and '.join(differences)}. "
                f"Pass exactly the columns {format_name_list(expected_names)}."
            )
        return self.select([actual_names.index(name) for name in expected_names])


def check_features(X: Table, *, encoded_by_model: bool = False) -> Features:
    """Validate `X`.

    With `encoded_by_model`, the user's pipeline may accept any column, so invalid columns are
    recorded in `invalid_columns` instead of raising an error.
    """
    features = _convert_to_features(X)
    messages = {
        key: message
        for key, series in features.frame.items()
        if (message := find_feature_error(key, series, encoded_by_model=encoded_by_model))
    }
    if messages and not encoded_by_model:
        raise ValueError(next(iter(messages.values())))
    return replace(features, invalid_columns=messages)


def wrap_frame(frame: pd.DataFrame, *, from_array: bool = False) -> Features:
    """Return `frame` as `Features`, without validation."""
    return Features(
        frame, tuple(infer_column_kind(series) for _, series in frame.items()), from_array
    )


def _convert_to_features(X: Table) -> Features:
    """Convert `X` to `Features`, validating its shape and labels but not its values."""
    if sparse.issparse(X):
        raise TypeError("X is a sparse matrix. Convert it to a dense array first: `X.toarray()`.")
    X, native_format = convert_to_pandas("X", X)
    if isinstance(X, pd.Series):
        X = X.to_frame("x" if X.name is None else X.name)
    elif isinstance(X, dict):
        X = pd.DataFrame(X)
    from_array = not isinstance(X, pd.DataFrame)
    if from_array:
        # With dtype object, NumPy does not convert the numbers in mixed rows to text.
        X = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
        if X.ndim not in (1, 2):
            raise TypeError(
                "X must be a table with one row for each observation, such as a DataFrame or a "
                f"2-D array, but it has {X.ndim} dimensions."
            )
    if len(X) == 0:
        raise ValueError("X has no rows. Check the filter or `dropna` that made it.")
    n_columns = X.shape[1] if X.ndim == 2 else 1
    if n_columns == 0:
        raise ValueError("X has no columns. Pass at least one feature.")
    check_limit("X", len(X), "rows")
    check_limit("X", n_columns, "columns")
    frame = pd.DataFrame(X).infer_objects() if from_array else X.copy(deep=False)
    frame.attrs = {}
    names = pd.Index([str(key) for key in frame.columns])
    if names.has_duplicates:
        duplicates = sorted(set(names[names.duplicated()]))
        raise ValueError(
            f"X has duplicate column names: {format_name_list(duplicates)}. "
            "Rename them, or keep the first of each: `X.loc[:, ~X.columns.duplicated()]`."
        )
    return replace(wrap_frame(frame, from_array=from_array), native_format=native_format)
