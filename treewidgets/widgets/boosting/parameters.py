"""Validation of the arguments and traits of `BoostingStepper`."""

import math
from collections.abc import Hashable, Iterable
from numbers import Integral, Real

from treewidgets.stats.boosting.path import BoostingResult
from treewidgets.validation.features import Features
from treewidgets.validation.labels import format_name_list
from treewidgets.validation.target import Target
from treewidgets.viewmodels.boosting.row_sample import get_output_classes
from treewidgets.widgets.traits import ControlError

# More lines than this cannot be distinguished in one chart.
MAX_LEARNING_RATES = 6


def check_learning_rate(rate: object) -> float:
    """Return `rate` as a positive, finite float."""
    if isinstance(rate, bool) or not isinstance(rate, Real) or not 0 < float(rate) < math.inf:
        raise ValueError(f"A learning rate must be a number above 0, such as 0.1, not {rate!r}.")
    return float(rate)


def check_learning_rates(rates: object) -> list[float]:
    """Return the distinct learning rates in `rates`, in increasing order."""
    if isinstance(rates, str) or not isinstance(rates, Iterable):
        raise TypeError(f"`learning_rates` must be a list, such as [0.03, 0.3], not {rates!r}.")
    distinct_rates = sorted({check_learning_rate(rate) for rate in rates})
    if len(distinct_rates) > MAX_LEARNING_RATES:
        raise ValueError(
            f"`learning_rates` has {len(distinct_rates)} values, and the limit for one chart is "
            f"{MAX_LEARNING_RATES}. Pass fewer."
        )
    return distinct_rates


def check_max_depth(max_depth: object) -> int:
    """Return `max_depth` as a positive int."""
    if isinstance(max_depth, bool) or not isinstance(max_depth, Integral) or int(max_depth) < 1:
        raise ValueError(f"`max_depth` must be an integer of at least 1, not {max_depth!r}.")
    return int(max_depth)


def resolve_feature(feature: Hashable, features: Features) -> str:
    """Return the value of the `feature` trait for a column label, display name or index."""
    try:
        index = features.get_index(feature)
        # `get_column` raises for a column that cannot be drawn.
        display_name, key = features.get_column(index).name, features.keys[index]
    except ValueError as error:
        raise ControlError(str(error)) from None
    # A display name may be truncated, and `X[widget.feature]` must select the column.
    return key if isinstance(key, str) else display_name


def resolve_target_class(label: Hashable, target: Target, result: BoostingResult) -> str | None:
    """Return the display name of the class `label`. None selects the model's first output."""
    output_classes = get_output_classes(result)
    if label is None:
        return output_classes[0] if output_classes else None
    if target.classes is None or target.class_names is None:
        raise ControlError("`target_class` is for classes, and y is a number. Leave it out.")
    named_classes = zip(target.classes, target.class_names, strict=True)
    name = next((name for value, name in named_classes if value == label), str(label))
    if name not in output_classes:
        raise ControlError(
            f"`target_class` must be a class for which the model fits trees, not {label!r}. "
            f"Choose from {format_name_list(output_classes)}."
        )
    return name
