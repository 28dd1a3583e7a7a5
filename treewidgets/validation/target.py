"""`Target`, and the validation of `y` that creates it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treewidgets.validation.column_validation import find_text_error, find_value_error
from treewidgets.validation.columns import infer_column_kind, to_floats
from treewidgets.validation.labels import format_label, format_name_list, format_unique_labels
from treewidgets.validation.limits import check_limit
from treewidgets.validation.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Target:
    """A regression target or, with `classes`, each row's index into them."""

    name: str
    values: NDArray[Any]
    classes: NDArray[Any] | None = None
    # The function that was applied to the user's `y` to give `values`, if any.
    transform: Callable[[Floats], Floats] | None = None

    @property
    def class_names(self) -> list[str] | None:
        return None if self.classes is None else format_unique_labels(self.classes)

    @property
    def labels(self) -> NDArray[Any]:
        """The numbers, or each row's class label."""
        return self.values if self.classes is None else self.classes[self.values]

    def take(self, rows: Ints | slice) -> Self:
        """Return the rows with these indices, keeping all of `classes`."""
        return replace(self, values=self.values[rows])

    def to_predictions(self, predictions: Floats) -> NDArray[Any]:
        """Convert rows of means or class probabilities to numbers or class indices."""
        return predictions[..., 0] if self.classes is None else predictions.argmax(axis=-1)

    def align_classes(self, classes: NDArray[Any], owner: str) -> Self:
        """Return the target re-indexed into `classes`, whose source `owner` names in errors."""
        assert self.classes is not None
        class_indices = find_class_indices(self.classes, classes)
        if len(unknown := self.classes[class_indices < 0]):
            raise ValueError(
                f"y has the classes {format_name_list(unknown.tolist())}, but "
                f"{owner} has only {format_name_list(classes.tolist())}. "
                "Use the same labels in both."
            )
        return replace(self, values=class_indices[self.values], classes=classes)


def find_class_indices(labels: NDArray[Any], classes: NDArray[Any]) -> Ints:
    """Return each label's index in `classes`, or -1. True, 1 and 1.0 are the same label."""
    index_by_label = {label: index for index, label in enumerate(classes.tolist())}
    return np.array([index_by_label.get(label, -1) for label in labels.tolist()], dtype=np.intp)


def check_target(y: pd.Series, *, classify: bool | None) -> Target:
    """Validate `y` as class labels if `classify` is true, or as numbers if it is false.

    If it is None, text, boolean, categorical and 0/1 targets are treated as class labels.
    """
    name = "y" if y.name is None else format_label(y.name)
    subject = "y" if y.name is None else f"y ({y.name!r})"
    if n_missing := int(y.isna().sum()):
        remedy = "`X[y.notna()], y[y.notna()]`"
        if y.name is not None:
            remedy = f"`data.dropna(subset=[{y.name!r}])`"
        raise ValueError(
            f"{subject} has {n_missing:,} missing value{'s' * (n_missing > 1)}. "
            f"Drop those rows first: {remedy}."
        )
    kind = infer_column_kind(y)
    message = find_value_error(subject, "y", y, kind)
    if kind == "text" and not classify:
        message = message or find_text_error(subject, "y", y.unique())
    if message:
        raise ValueError(message)
    if classify is None:
        classify = kind != "number" or _is_zero_one(to_floats(y))
    if classify:
        return _encode_classes(name, subject, y)
    value_kind = infer_column_kind(y.astype(object)) if kind == "category" else kind
    if value_kind not in ("number", "boolean"):
        raise TypeError(
            f"{subject} holds labels such as {y.iloc[0]!r}, but the model is a regressor. "
            "Use a classifier, or omit `model`."
        )
    return Target(name, to_floats(y).copy())


def _is_zero_one(values: Floats) -> bool:
    """Return whether `values` holds both 0 and 1, and nothing else."""
    n_ones = np.count_nonzero(values == 1)
    return bool(0 < n_ones < len(values) and n_ones == np.count_nonzero(values))


def _encode_classes(name: str, subject: str, y: pd.Series) -> Target:
    codes, unique_labels = pd.factorize(y)
    numbers = [label for label in unique_labels[:100] if isinstance(label, float | np.floating)]
    if not all(float(number).is_integer() for number in numbers):
        raise TypeError(
            f"{subject} holds fractions, which a classifier does not accept as classes. "
            "Use a regressor on numbers, or name the classes: `y.astype(str).astype('category')`."
        )
    check_limit(subject, len(unique_labels), "classes")
    labels = np.array([_convert_label(label) for label in unique_labels])
    classes, class_indices = np.unique(labels, return_inverse=True)
    return Target(name, class_indices[codes], classes)


def _convert_label(label: object) -> object:
    """Convert a label such as an interval from `pd.cut` to text, which scikit-learn can sort."""
    return label if isinstance(label, str | int | float | np.number | np.bool_) else str(label)
