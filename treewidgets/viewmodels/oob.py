"""The labels, colours and axis limits of `OOBCurve`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from treewidgets.stats.oob.bags import get_forest
from treewidgets.stats.oob.curve import OOBResult
from treewidgets.stats.oob.max_features import get_feature_count, get_features_per_split
from treewidgets.stats.scoring import MISCLASSIFICATION
from treewidgets.stats.standard_errors import compute_mean_influence, compute_standard_error
from treewidgets.viewmodels.scoring import get_short_loss_name

# Each forest's index into the palette's class colours. The user's model comes first and has None,
# which stands for the colour of held-out data. The class colours that resemble those of training
# data (0, 4) and held-out data (1) are used late.
FOREST_COLOR_INDICES = (None, 6, 2, 3, 0, 4, 7, 1)
# More lines than this cannot be distinguished in one chart.
MAX_FORESTS = len(FOREST_COLOR_INDICES)
# The fraction of initial trees excluded from the plateau, because their errors are far larger.
_BURN_IN_FRACTION = 0.15


class ForestCurve(NamedTuple):
    """One forest's errors under one loss, and its entry of `FOREST_COLOR_INDICES`."""

    result: OOBResult
    color_index: int | None


def format_forest_label(result: OOBResult) -> str:
    """Return the label of a forest's line, such as "Bagging" or "4 of 12 features"."""
    if get_forest(result.fit).is_plain_bagging:
        return "Bagging"
    n_features = get_feature_count(result)
    return f"{get_features_per_split(result):,} of {n_features:,} feature{'s' * (n_features > 1)}"


def is_weighted(result: OOBResult) -> bool:
    """Return whether sample or class weights enter the out-of-bag error and the coverage."""
    return result.fit.weighted_data.sample_weight is not None


def format_error_name(result: OOBResult) -> str:
    """Return the name of the loss in the `error` column, such as "weighted MSE"."""
    return "weighted " * is_weighted(result) + get_short_loss_name(result.scoring)


def format_test_label(result: OOBResult) -> str:
    """Return "test", with the test set's weighting if that differs from the training rows'."""
    fit, test_fit = result.fit, result.test_fit
    if test_fit is None or (fit.data.sample_weight is None) == (
        test_fit.data.sample_weight is None
    ):
        return "test"
    if test_fit.data.sample_weight is not None:
        return "sample-weighted test"
    return "unweighted test" if fit.class_weights is None else "class-weighted test"


def format_error_axis_name(result: OOBResult) -> str:
    """Return the name of the loss on an axis, with each weighting if the curves have two."""
    if (test_label := format_test_label(result)) == "test":
        return format_error_name(result)
    oob_label = f"{'' if is_weighted(result) else 'un'}weighted OOB"
    return f"{get_short_loss_name(result.scoring)} ({oob_label}, {test_label})"


def describe_uninformative_loss(results: Sequence[OOBResult]) -> str:
    """Return a sentence if no forest misclassifies clearly less than a constant, and else ""."""
    if results[0].scoring != MISCLASSIFICATION.key:
        return ""
    data = results[0].fit.weighted_data
    is_wrong = data.target.values != np.bincount(data.target.values, data.weights).argmax()
    error = np.average(is_wrong, weights=data.weights)
    influence = compute_mean_influence(is_wrong.astype(np.float64), data.weights)
    threshold = error - compute_standard_error(influence, data.groups)
    if any(result.table["error"].iloc[-1] < threshold for result in results):
        return ""
    return (
        "Misclassification cannot tell forests apart here: none is clearly better than always "
        f"predicting the commonest class, at {error:.1%}."
    )


def format_figure_title(result: OOBResult, n_trees: int) -> str:
    """Return a title such as "RandomForestRegressor, 20 trees"."""
    return f"{result.fit.model.name}, {n_trees:,} tree{'s' * (n_trees > 1)}"


def compute_plateau_range(results: Iterable[OOBResult]) -> tuple[float, float]:
    """Return the minimum and maximum out-of-bag or test error after the initial trees."""
    tables = [result.table.filter(like="error") for result in results]
    errors = np.concatenate([table[int(_BURN_IN_FRACTION * len(table)) :] for table in tables])
    errors = errors[~np.isnan(errors)]
    return (errors.min(), errors.max()) if len(errors) else (0.0, 1.0)
