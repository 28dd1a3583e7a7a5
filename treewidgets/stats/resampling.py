"""Seeded cross-validation folds and train-validation splits."""

import copy
import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from treewidgets.models.pipelines import has_user_preprocessing, is_fitted
from treewidgets.validation.dataset import Dataset, check_held_out_data
from treewidgets.validation.types import Estimator, Ints

DEFAULT_VALIDATION_FRACTION = 0.25

# The indices of the training rows and of the held-out rows.
type Fold = tuple[Ints, Ints]


@dataclass(frozen=True, eq=False)
class ValidationSplit:
    """A training set and an optional validation set, with their row indices in `X`."""

    training: Dataset
    validation: Dataset | None
    training_rows: Ints
    # Empty unless a fraction of `X` was held out.
    validation_rows: Ints


def make_folds(cv: Any, data: Dataset, seed: int = 0) -> list[Fold]:
    """Return the folds for `cv`: a number of folds, a splitter, or a list of index pairs."""
    groups = data.groups
    if isinstance(cv, Integral):
        cv = _make_splitter(int(cv), data, seed)
    if hasattr(cv, "split") and not isinstance(cv, str):
        _check_splitter_groups(cv, groups)
        with warnings.catch_warnings():
            # A rare class is absent from some folds, which `Fit.get_single_tree` handles.
            warnings.filterwarnings("ignore", "The least populated class")
            splitter = _copy_with_seed(cv, seed)
            cv = list(splitter.split(data.features.frame, data.target.labels, groups))
    if isinstance(cv, str) or not isinstance(cv, Iterable):
        raise TypeError(
            "`cv` must be a number of folds, a scikit-learn splitter, or a list of "
            f"(training rows, held-out rows), not {cv!r}."
        )
    folds = [_check_fold(fold, len(data)) for fold in cv]
    if not folds:
        raise ValueError("`cv` gave no folds. A generator is empty after one use: make it a list.")
    if groups is not None and any(
        np.isin(groups[test], groups[train]).any() for train, test in folds
    ):
        raise ValueError(
            "A fold in `cv` has one of `groups` in both its training and its held-out rows. "
            "Use `GroupKFold`, or a number for `cv`."
        )
    return folds


def _make_splitter(n_folds: int, data: Dataset, seed: int) -> Any:
    """Return a shuffled k-fold splitter: by group, or else stratified by class if possible."""
    groups = data.groups
    max_folds, unit = (len(data), "rows") if groups is None else (len(np.unique(groups)), "groups")
    if not 2 <= n_folds <= max_folds:
        raise ValueError(
            f"cv={n_folds} cannot split {max_folds:,} {unit}. "
            f"Use at least 2 folds, and no more folds than {unit}."
        )
    target = data.target
    stratify = target.classes is not None and np.bincount(target.values).max() >= n_folds
    splitter_class = GroupKFold if groups is not None else StratifiedKFold if stratify else KFold
    return splitter_class(n_folds, shuffle=True, random_state=seed)


def _check_splitter_groups(splitter: Any, groups: Ints | None) -> None:
    """Raise `ValueError` unless `groups` is given exactly when `splitter` uses it."""
    if not hasattr(splitter, "get_metadata_routing"):
        return
    name = type(splitter).__name__
    takes_groups = bool(splitter.get_metadata_routing().consumes("split", ["groups"]))
    if takes_groups and groups is None:
        raise ValueError(f"{name} needs each row's group. Pass `groups=`, such as `data['firm']`.")
    if not takes_groups and groups is not None:
        raise ValueError(f"{name} ignores `groups`. Use `GroupKFold`, or a number for `cv`.")


def _copy_with_seed(splitter: Any, seed: int) -> Any:
    """Return a copy of `splitter`, with `seed` if it shuffles and has no `random_state`."""
    splitter = copy.deepcopy(splitter)
    if getattr(splitter, "random_state", seed) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = seed
    return splitter


def _check_fold(fold: Any, n_rows: int) -> Fold:
    if not isinstance(fold, tuple | list) or len(fold) != 2:
        raise TypeError(
            "Each item of `cv` must be a pair (training rows, held-out rows). "
            "For a fold number on each row, use `PredefinedSplit`."
        )
    try:
        training, held_out = (np.arange(n_rows)[np.asarray(rows)] for rows in fold)
    except IndexError:
        raise ValueError(
            f"The folds in `cv` must each list row indices, from 0 to {n_rows - 1}."
        ) from None
    if not len(training) or not len(held_out) or np.isin(held_out, training).any():
        raise ValueError(
            "Each fold in `cv` needs training rows and held-out rows, with no row in both."
        )
    return training, held_out


def split_for_validation(data: Dataset, estimator: Estimator, validation: Any) -> ValidationSplit:
    """Split `data` as `validation` specifies: "auto", None, a fraction, or a pair `(X, y)`.

    "auto" holds out `DEFAULT_VALIDATION_FRACTION` of the rows, unless `estimator` is fitted.
    """
    fitted = is_fitted(estimator)
    if isinstance(validation, str) and validation == "auto":
        validation = None if fitted else DEFAULT_VALIDATION_FRACTION
    all_rows, no_rows = np.arange(len(data)), np.arange(0)
    if validation is None:
        return ValidationSplit(data, None, all_rows, no_rows)
    if isinstance(validation, tuple | list):
        encoded_by_model = has_user_preprocessing(estimator)
        held_out = check_held_out_data(
            "validation", validation, data, encoded_by_model=encoded_by_model
        )
        return ValidationSplit(data, held_out, all_rows, no_rows)
    training, held_out_rows = hold_out_rows(data, validation)
    if fitted:
        raise ValueError(
            "A fitted model may have seen any row of X, so `validation` cannot be a fraction. "
            "Pass new rows as `validation=(X_new, y_new)`, or pass the model unfitted."
        )
    return ValidationSplit(data.take(training), data.take(held_out_rows), training, held_out_rows)


def hold_out_rows(data: Dataset, fraction: object, seed: int = 0) -> Fold:
    """Hold out a random `fraction` of the groups, or else of the rows of each class.

    Every class keeps at least one training row.
    """
    if not isinstance(fraction, Real) or not 0 < float(fraction) < 1:
        raise ValueError(
            f"`validation` must be a fraction between 0 and 1, or a pair `(X, y)`, "
            f"not {fraction!r}."
        )
    # A unit is a group, or a row if there are no groups.
    units = np.arange(len(data)) if data.groups is None else pd.factorize(data.groups, sort=True)[0]
    order = np.random.RandomState(seed).permutation(units.max() + 1)
    strata = [order]
    if data.target.classes is not None:
        classes = _find_rarest_classes(data.target.values, units)[order]
        strata = [order[classes == class_index] for class_index in np.unique(classes)]
    is_held_out = np.zeros(len(order), dtype=bool)
    for stratum in strata:
        n_held_out = min(math.ceil(float(fraction) * len(stratum)), len(stratum) - 1)
        is_held_out[stratum[:n_held_out]] = True
    if data.target.classes is not None:
        # A class that is never the rarest of its groups could otherwise be held out entirely.
        is_absent = ~np.isin(data.target.values, data.target.values[~is_held_out[units]])
        _, first_rows = np.unique(data.target.values[is_absent], return_index=True)
        is_held_out[units[is_absent][first_rows]] = False
    if not is_held_out.any():
        unit = "rows" if data.groups is None else "groups"
        raise ValueError(f"X has too few {unit} for a validation set. Pass `validation=None`.")
    return np.flatnonzero(~is_held_out[units]), np.flatnonzero(is_held_out[units])


def _find_rarest_classes(classes: Ints, units: Ints) -> Ints:
    """Return, for each unit, the frequency rank of the rarest class among its rows."""
    ranks = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    rarest = np.full(units.max() + 1, len(ranks))
    np.minimum.at(rarest, units, ranks[classes])
    return rarest
