"""Conversion between pandas and the other tables that narwhals reads, such as polars and Arrow.

Columns are converted one at a time, because polars needs pyarrow for `to_pandas`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd


@dataclass(frozen=True, eq=False)
class NativeFormat:
    """The library and column types of a user's table, for code of theirs that expects them."""

    # An eager `nw.Implementation`.
    backend: Any
    schema: Mapping[str, nw.dtypes.DType]

    def from_pandas(self, frame: pd.DataFrame) -> Any:
        """Return `frame`, which has columns of the user's table, in the user's library."""
        columns = {}
        for name, series in frame.items():
            dtype = self.schema[name]
            if dtype.is_numeric() and not series.hasnans:
                # The user's dtype may be an integer, which cannot hold the values of a grid.
                columns[name] = nw.new_series(name, series.to_numpy(), backend=self.backend)
                continue
            values = series.to_numpy(dtype=object, na_value=None).tolist()
            column = nw.new_series(name, values, backend=self.backend)
            columns[name] = column if dtype.is_numeric() else column.cast(dtype)
        # `nw.from_dict` would turn a polars Enum into a Categorical.
        frames = [column.to_frame() for column in columns.values()]
        return nw.concat(frames, how="horizontal").to_native()


def convert_to_pandas(name: str, value: Any) -> tuple[Any, NativeFormat | None]:
    """Return another library's table or column as pandas, and the format of a table.

    Any other `value` is returned unchanged. `name` is its argument's name, for error messages.
    """
    if isinstance(value, pd.DataFrame | pd.Series):
        return value, None
    wrapped = nw.from_native(value, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise TypeError(f"{name} is a lazy table. Compute it first, as with `{name}.collect()`.")
    if isinstance(wrapped, nw.Series):
        return _convert_column(wrapped), None
    if not isinstance(wrapped, nw.DataFrame):
        return value, None
    frame = pd.DataFrame({name: _convert_column(wrapped[name]) for name in wrapped.columns})
    return frame, NativeFormat(wrapped.implementation, wrapped.schema)


def _convert_column(column: nw.Series[Any]) -> pd.Series:
    name = column.name or None
    if column.dtype.is_nested():
        return pd.Series(column.to_list(), name=name, dtype=object)
    if column.dtype not in (nw.Categorical, nw.Enum):
        return pd.Series(column.to_numpy(), name=name)
    # polars shares one list of categories between all its columns, unless the type is an Enum.
    is_ordered = nw.is_ordered_categorical(column)
    categories = column.cat.get_categories().to_list() if is_ordered else None
    return pd.Series(pd.Categorical(column.to_list(), categories, is_ordered), name=name)
