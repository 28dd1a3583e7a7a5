"""`Dataset`, and the joint validation of `X`, `y` and `sample_weight` that creates one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from treewidgets.validation.features import Features, check_features
from treewidgets.validation.groups import check_groups
from treewidgets.validation.target import Target, check_target
from treewidgets.validation.types import Floats, Ints, Table, Vector
from treewidgets.validation.vectors import check_vector
from treewidgets.validation.weights import check_weights


@dataclass(frozen=True, eq=False)
class Dataset:
    """Validated features, target and weights for the same rows."""

    features: Features
    target: Target
    sample_weight: Floats | None = None
    # Each row's cluster as an integer code, or None if the rows are independent.
    groups: Ints | None = None

    def __len__(self) -> int:
        return len(self.features)

    @property
    def weights(self) -> Floats:
        """The sample weights, or ones."""
        return np.ones(len(self)) if self.sample_weight is None else self.sample_weight

    def take(self, rows: Ints) -> Self:
        """Return the rows with these indices."""
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        groups = None if self.groups is None else self.groups[rows]
        return type(self)(self.features.take(rows), self.target.take(rows), weights, groups)

    def select(self, indices: Sequence[int]) -> Self:
        """Return the dataset with only the features at `indices`."""
        return replace(self, features=self.features.select(indices))


def check_data(
    X: Table,
    y: Vector,
    sample_weight: Vector = None,
    groups: Vector = None,
    *,
    classify: bool | None = None,
    encoded_by_model: bool = False,
) -> Dataset:
    """Validate `X`, `y`, `sample_weight` and `groups`, without modifying them.

    See `check_target` for `classify`, and `check_features` for `encoded_by_model`.
    """
    features = check_features(X, encoded_by_model=encoded_by_model)
    target = check_target(check_vector("y", y, X), classify=classify)
    return Dataset(features, target, check_weights(sample_weight, X), check_groups(groups, X))


def check_held_out_data(
    name: str, pair: object, training: Dataset, *, encoded_by_model: bool
) -> Dataset:
    """Validate a test or validation set, and align its columns and classes with `training`.

    `pair` is the value of the user's argument called `name`.
    """
    if not isinstance(pair, tuple | list) or len(pair) not in (2, 3, 4):
        raise TypeError(
            f"`{name}` must be a pair `(X, y)`, or `(X, y, sample_weight)`, "
            "or `(X, y, sample_weight, groups)`."
        )
    classes, features = training.target.classes, training.features
    try:
        data = check_data(*pair, classify=classes is not None, encoded_by_model=encoded_by_model)
        expected = len(features.keys) if features.from_array else features.keys
        aligned = data.features.align_columns(expected, "the training data")
        _check_same_kinds(aligned, features)
        target = data.target
        if (transform := training.target.transform) is not None:
            target = replace(training.target, values=transform(target.values))
        if classes is not None:
            target = target.align_classes(classes, "the training data")
    except (TypeError, ValueError) as error:
        raise type(error)(f"In `{name}`: {error}") from None
    frame = aligned.frame.set_axis(features.frame.columns, axis=1)
    aligned = replace(aligned, frame=frame, from_array=features.from_array)
    return Dataset(aligned, target, data.sample_weight, data.groups)


def _check_same_kinds(held_out: Features, training: Features) -> None:
    for index, name in enumerate(training.names):
        kinds = {held_out.kinds[index], training.kinds[index]}
        if kinds == {"number", "text"} and held_out.frame.iloc[:, index].notna().any():
            raise TypeError(
                f"Column {name!r} is text in one table and numbers in the other. "
                "Preprocess both in the same way."
            )
