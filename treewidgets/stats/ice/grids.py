"""The grid of values to which each feature is set, from the `features` and `grid` arguments."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treewidgets.validation.columns import infer_column_kind, to_floats
from treewidgets.validation.features import Features
from treewidgets.validation.labels import format_name_list
from treewidgets.validation.types import Floats, Vector

# The grid of each varied feature, by its column index in X.
type Grids = Mapping[int, NDArray[Any]]
type Spacing = Literal["uniform", "quantile"]

_DEFAULT_GRID_SIZE = 100


def make_grids(
    table: Features,
    features: Iterable[Hashable] | Hashable | None = None,
    grid: int | Mapping[Hashable, Vector] = _DEFAULT_GRID_SIZE,
    *,
    spacing: Spacing = "uniform",
    weights: Floats | None = None,
    level_grids: Grids | None = None,
) -> Grids:
    """Return the grid of each chosen feature.

    `features`, `grid` and `spacing` are as in `ice_curves`, and `weights` apply to quantiles.
    `level_grids`, from `find_level_grids`, replace the default grids of their columns.
    """
    check_spacing(spacing)
    level_grids = level_grids or {}
    custom_grids, n_points = {}, grid
    if isinstance(grid, Mapping):
        custom_grids = {table.get_index(label): values for label, values in grid.items()}
        n_points = _DEFAULT_GRID_SIZE
    if not isinstance(n_points, Integral) or int(n_points) < 2:
        raise ValueError(
            "`grid` must be a number of points, at least 2, or a mapping such as "
            f"`{{'age': [20, 40, 60]}}`, not {grid!r}."
        )
    indices: Sequence[int]
    if features is None:
        indices = list(custom_grids) or table.list_valid_indices()
    elif isinstance(features, Iterable) and not _is_single_label(features, table):
        indices = [table.get_index(feature) for feature in features]
    else:
        indices = [table.get_index(features)]  # type: ignore[arg-type]
    if not indices:
        raise ValueError("There is no feature to vary. Choose a column that has values.")
    grids = {}
    for index in indices:
        if index in custom_grids:
            grids[index] = _check_custom_grid(table, index, custom_grids[index])
            if index in level_grids:
                grids[index] = _cast_if_exact(grids[index], level_grids[index].dtype)
        elif index in level_grids:
            grids[index] = level_grids[index]
        else:
            grids[index] = _make_default_grid(table, index, int(n_points), spacing, weights)
        if not len(grids[index]):
            raise ValueError(
                f"Column {table.names[index]!r} has no values that the model can use. "
                "Choose another feature."
            )
    return grids


def check_spacing(spacing: object) -> None:
    """Raise `ValueError` unless `spacing` is a `Spacing`."""
    choices = get_args(Spacing.__value__)
    if spacing not in choices:
        raise ValueError(f"`spacing` must be one of {choices}, not {spacing!r}.")


def _cast_if_exact(grid: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return whole numbers in an integer `dtype`, since some models reject floats as levels."""
    is_exact = dtype.kind in "iu" and grid.dtype.kind == "f" and (grid % 1 == 0).all()
    return grid.astype(np.int64) if is_exact else grid


def _is_single_label(features: Iterable[Hashable], table: Features) -> bool:
    """Return whether an iterable is one column label: a string, or a tuple of a MultiIndex."""
    return isinstance(features, str) or (isinstance(features, tuple) and features in table.keys)


def _make_default_grid(
    table: Features, index: int, n_points: int, spacing: Spacing, weights: Floats | None
) -> NDArray[Any]:
    column = table.get_column(index)
    if not len(column.unique_values):
        raise ValueError(f"Column {column.name!r} has no values. Choose another feature.")
    if column.levels is not None:
        return column.levels.to_numpy()
    if len(column.unique_values) <= n_points:
        return column.unique_values
    ends = column.unique_values[[0, -1]]
    if spacing == "uniform":
        return np.linspace(ends[0], ends[1], n_points)
    probabilities = np.linspace(0, 1, n_points)[1:-1]
    return np.union1d(ends, compute_quantiles(column.values, probabilities, weights))


def compute_quantiles(values: Floats, probabilities: Vector, weights: Floats | None) -> Floats:
    """Return the observed values at weighted quantiles of the finite `values`.

    The quantiles are unweighted if those values have no weight.
    """
    is_finite = np.isfinite(values)
    finite_weights = (
        weights[is_finite] if weights is not None and weights[is_finite].any() else None
    )
    return np.quantile(
        values[is_finite],
        np.asarray(probabilities, dtype=np.float64),
        weights=finite_weights,
        method="inverted_cdf",
    )


def _check_custom_grid(table: Features, index: int, values: Vector) -> NDArray[Any]:
    """Return the user's `values` as an array, if column `index` can hold all of them."""
    column, series = table.get_column(index), table.frame.iloc[:, index]
    if np.ndim(values) != 1 or not len(values):
        raise ValueError(f"The grid of {column.name!r} must be a list of values, not {values!r}.")
    grid = pd.Series(list(values))
    if column.levels is None:
        if infer_column_kind(grid) != "number" or np.isinf(to_floats(grid)).any():
            raise ValueError(f"The grid of {column.name!r} must hold finite numbers.")
        return to_floats(grid)
    if infer_column_kind(series) == "category":
        categories = list(series.cat.categories)
        if unknown := [value for value in grid.dropna() if value not in categories]:
            raise ValueError(
                f"{column.name!r} has no level {unknown[0]!r}. "
                f"Choose from {format_name_list(categories)}."
            )
    return grid.to_numpy(dtype=object)
