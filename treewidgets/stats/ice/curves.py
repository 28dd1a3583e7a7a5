"""`ice_curves` and its result: ICE curves and their average, the partial dependence."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treewidgets.models.model import Model
from treewidgets.stats.ice.brute_method import compute_curves_by_prediction
from treewidgets.stats.ice.grids import Grids, Spacing, make_grids
from treewidgets.stats.ice.inputs import check_fitted_ice_inputs
from treewidgets.stats.ice.levels import find_level_grids
from treewidgets.stats.ice.tree_method import compute_curves_by_traversal
from treewidgets.validation.features import Features
from treewidgets.validation.labels import format_name_list
from treewidgets.validation.target import find_class_indices
from treewidgets.validation.types import Estimator, Floats, Table, Vector
from treewidgets.validation.weights import check_weights


@dataclass(frozen=True, eq=False)
class FeatureCurves:
    """The prediction for every row as one feature is set to each value of a grid.

    Attributes
    ----------
    grid : ndarray of shape (n_points,)
        The values that the feature is set to.
    curves : ndarray of shape (n_rows, n_points)
        The ICE curve of each row.
    average : ndarray of shape (n_points,)
        The mean of the curves, weighted by any `sample_weight`: the partial dependence.
    n_rows : int
        The number of curves in `average`. A curve with a missing or infinite value is excluded.
    """

    grid: NDArray[Any]
    curves: Floats
    average: Floats
    n_rows: int


@dataclass(frozen=True, eq=False, repr=False)
class ICEResult(Mapping[Hashable, FeatureCurves]):
    """A mapping from each feature's column label to its `.grid`, `.curves` and `.average`.

    Attributes
    ----------
    by_feature : mapping from column label to FeatureCurves
        The entries of the result.
    target_class : class label or None
        The class whose probability the curves show, or None for a regression.
    table : DataFrame
        The partial dependence, with a row for each feature and grid value. Its columns are
        `feature`, `value`, `average` and `n_rows`.
    """

    by_feature: Mapping[Hashable, FeatureCurves]
    target_class: object

    @property
    def table(self) -> pd.DataFrame:
        """The partial dependence of every feature, in long format."""
        records = [
            (feature, value, average, entry.n_rows)
            for feature, entry in self.items()
            for value, average in zip(entry.grid.tolist(), entry.average.tolist(), strict=True)
        ]
        return pd.DataFrame(records, columns=["feature", "value", "average", "n_rows"])

    def __getitem__(self, feature: Hashable) -> FeatureCurves:
        if feature not in self.by_feature:
            raise KeyError(
                f"No curves for {feature!r}. Choose from {format_name_list(list(self))}."
            )
        return self.by_feature[feature]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.by_feature)

    def __len__(self) -> int:
        return len(self.by_feature)

    def __repr__(self) -> str:
        return f"ICEResult for {format_name_list(list(self))}"


def ice_curves(
    X: Table,
    *,
    model: Estimator,
    features: Iterable[Hashable] | Hashable | None = None,
    grid: int | Mapping[Hashable, Vector] = 100,
    spacing: Spacing = "uniform",
    target_class: object = None,
    sample_weight: Vector = None,
) -> ICEResult:
    """Compute individual conditional expectation (ICE) curves and the partial dependence.

    A row's ICE curve is the model's prediction as one feature varies and the row's other features
    are held fixed. The partial dependence is the average of the curves.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_features)
        The rows, each of which gets a curve. Pass a sample of a large table.
    model : fitted estimator or callable
        Anything that predicts: a scikit-learn or boosting model, a statsmodels result, a model with
        an `effect` method, or a function that maps a table to one number for each row. The trees of
        a tree model are traversed directly, which is much faster than calling `predict`.
    features : column label or list of column labels, default=None
        The features to vary. If None, the keys of `grid` if it is a mapping, and otherwise all.
    grid : int or mapping from column label to array-like, default=100
        The values that each feature is set to. An int is the number of values from the column's
        minimum to its maximum. A column with no more distinct values than that uses its own, and so
        does one that is text or categorical, or that the model reads as categorical.
    spacing : {"uniform", "quantile"}, default="uniform"
        Whether those values are equally spaced, or are the column's distinct values at equally
        spaced quantiles, weighted by any `sample_weight`.
    target_class : class label, default=None
        The class whose probability is computed. If None, the last class, which for a binary
        outcome is the second.
    sample_weight : array-like of shape (n_rows,), default=None
        The weights of the rows in the average. The model's class weights do not enter it.

    Returns
    -------
    ICEResult
        A mapping from each feature to its `.grid`, `.curves` (rows by grid values) and `.average`.
        Its `.table` has all the averages as a DataFrame.

    Examples
    --------
    >>> import treewidgets as tw
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> boston = tw.load_dataset("boston")
    >>> X, y = boston[["lstat", "rm"]], boston["medv"]
    >>> model = DecisionTreeRegressor(max_depth=2).fit(X, y)
    >>> result = tw.ice_curves(X, model=model, grid={"rm": [5, 7, 8]})
    >>> result["rm"].curves.shape
    (506, 3)
    >>> result["rm"].average.round(1).tolist()
    [20.4, 32.1, 45.1]
    """
    table, fitted_model = check_fitted_ice_inputs(X, model)
    weights, level_grids = check_weights(sample_weight, X), find_level_grids(fitted_model, table)
    grids = make_grids(
        table, features, grid, spacing=spacing, weights=weights, level_grids=level_grids
    )
    return compute_ice(fitted_model, table, grids, target_class, weights)


def compute_ice(
    model: Model,
    features: Features,
    grids: Grids,
    target_class: object = None,
    weights: Floats | None = None,
) -> ICEResult:
    """Compute `ice_curves` from validated inputs."""
    output = get_output_index(model, target_class)
    curves = compute_curves_by_traversal(model, features, grids, output)
    remaining_grids = {index: grid for index, grid in grids.items() if index not in curves}
    curves |= compute_curves_by_prediction(model, features, remaining_grids, output)
    weights = np.ones(len(features)) if weights is None else weights
    by_feature = {
        features.keys[index]: _average_curves(features.names[index], grid, curves[index], weights)
        for index, grid in grids.items()
    }
    return ICEResult(by_feature, get_class_label(model, output))


def _average_curves(
    name: str, grid: NDArray[Any], curves: Floats, weights: Floats
) -> FeatureCurves:
    """Average the curves that are finite at every point, so that each point has the same rows."""
    with np.errstate(invalid="ignore"):
        average = weights / weights.sum() @ curves
    if np.isfinite(average).all():
        return FeatureCurves(grid, curves, average, len(curves))
    is_finite = np.isfinite(curves)
    is_complete = is_finite.all(axis=1)
    if not weights[is_complete].any():
        value = grid.tolist()[is_finite.sum(axis=0).argmin()]
        raise ValueError(
            f"`model` predicts NaN or infinity with {name!r} set to {value!r}, so no row has a "
            "whole curve. Use values of that feature for which the model is defined."
        )
    average = np.average(curves[is_complete], axis=0, weights=weights[is_complete])
    return FeatureCurves(grid, curves, average, int(is_complete.sum()))


def get_output_index(model: Model, target_class: object) -> int:
    """Return the column of `model.predict` for `target_class`, which defaults to the last."""
    if model.classes is None:
        if target_class is not None:
            raise ValueError(f"{model.name} has no classes. Omit `target_class`.")
        return 0
    if target_class is None:
        return len(model.classes) - 1
    output = int(find_class_indices(np.array([target_class]), model.classes)[0])
    if output < 0:
        choices = format_name_list(model.classes.tolist())
        raise ValueError(f"The model has no class {target_class!r}. Choose from {choices}.")
    return output


def get_class_label(model: Model, output: int) -> object:
    """Return the user's label for the class `output`, or None for a regression."""
    return None if model.classes is None else model.classes.tolist()[output]
