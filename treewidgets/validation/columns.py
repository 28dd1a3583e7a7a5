"""Inference of a column's kind, and its conversion to numbers or level codes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from treewidgets.validation.labels import format_unique_labels
from treewidgets.validation.types import Floats

type ColumnKind = Literal["number", "boolean", "text", "category", "date", "other"]

# The kind for each result of `pd.api.types.infer_dtype`.
_INFERRED_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal", "empty"], "number"),
    **dict.fromkeys(["string", "bytes", "mixed", "mixed-integer"], "text"),
    **dict.fromkeys(["datetime64", "datetime", "date", "time", "period"], "date"),
    **dict.fromkeys(["timedelta64", "timedelta"], "date"),
    "boolean": "boolean",
    "categorical": "category",
}


@dataclass(frozen=True, eq=False)
class Column:
    """A column as floats, with NaN for missing. With `levels`, each value is an index into them."""

    name: str
    values: Floats
    levels: pd.Index | None = None
    ordered: bool = False

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values).any())

    @cached_property
    def unique_values(self) -> Floats:
        """The sorted distinct values, without NaN."""
        return np.unique(self.values[~np.isnan(self.values)])

    @cached_property
    def level_names(self) -> list[str] | None:
        return None if self.levels is None else format_unique_labels(self.levels)

    def get_level_name(self, code: float | np.integer) -> str:
        """Return the display name of the level with this code."""
        assert self.level_names is not None
        return self.level_names[int(code)]


def infer_column_kind(series: pd.Series) -> ColumnKind:
    """Return the kind of values in `series`, whether its dtype is NumPy, nullable or Arrow."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if dtype.kind == "b":
        return "boolean"
    if dtype.kind in "iuf":
        return "number"
    if dtype.kind in "mM":
        return "date"
    if isinstance(dtype, pd.StringDtype):
        return "text"
    inferred = pd.api.types.infer_dtype(series.dropna().to_numpy(dtype=object))
    return _INFERRED_KINDS.get(inferred, "other")


def to_floats(series: pd.Series) -> Floats:
    """Convert numbers or booleans to float64, with NaN for every kind of missing value."""
    return series.to_numpy(dtype=np.float64, na_value=np.nan)


def read_column(name: str, series: pd.Series) -> Column:
    """Convert `series` to a `Column` with the levels that occur, in category or sorted order."""
    kind = infer_column_kind(series)
    if kind == "number":
        return Column(name, to_floats(series))
    if kind == "category":
        categorical = series.cat.remove_unused_categories().cat
        codes, levels = categorical.codes.to_numpy(), categorical.categories
        ordered = bool(categorical.ordered)
    else:
        codes, levels = pd.factorize(series.to_numpy(dtype=object), sort=True)
        ordered = False
    return Column(name, np.where(codes < 0, np.nan, codes), pd.Index(list(levels)), ordered)
