"""scikit-learn's native categorical features: their declaration, level codes and splits."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.tree._classes import MAX_NUM_CATEGORIES, MAX_NUM_CATEGORIES_RANDOM
from sklearn.tree._utils import SPLIT_CATEGORICAL_BITSET, SPLIT_CATEGORICAL_HASH
from sklearn.utils.validation import _check_categorical_features

from treewidgets.models.adapters.base import ModelAdapter, UnsupportedOptionError
from treewidgets.validation.columns import to_floats
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Bools, Estimator, Floats, Table


class SklearnTreesAdapter(ModelAdapter):
    """A scikit-learn tree or ensemble whose trees accept `categorical_features`."""

    @property
    @abstractmethod
    def splitter(self) -> str:
        """The strategy of the trees: "best" or "random"."""

    @property
    def _tree_settings(self) -> Estimator:
        """The estimator that has the trees' `criterion` and, if fitted, their level encoder."""
        return self.estimator

    def check_options(self) -> None:
        if not isinstance(self._tree_settings.criterion, str):
            raise UnsupportedOptionError(
                self.estimator, "a criterion object", "pass `criterion` by name, such as 'gini'."
            )

    @property
    def max_native_levels(self) -> int:
        return int(MAX_NUM_CATEGORIES if self.splitter == "best" else MAX_NUM_CATEGORIES_RANDOM)

    def find_declared_categorical(self, frame: pd.DataFrame) -> Bools:
        return find_sklearn_categorical(self._tree_settings, frame)

    def get_categorical_params(self, data: Dataset, columns: list[int]) -> dict[str, object] | None:
        is_multiclass = data.target.classes is not None and len(data.target.classes) > 2
        if self._tree_settings.criterion == "absolute_error" or (
            is_multiclass and self.splitter == "best"
        ):
            return None
        return {"categorical_features": columns or None}

    @cached_property
    def categorical_columns(self) -> frozenset[int]:
        mask = self._tree_settings.is_categorical_
        return frozenset(() if mask is None else np.flatnonzero(mask).tolist())

    def to_matrix(self, inputs: Table) -> Floats:
        if self.categorical_columns:
            return _encode_categorical(self._tree_settings, inputs)
        return super().to_matrix(inputs)


def find_sklearn_categorical(estimator: Estimator, frame: pd.DataFrame) -> Bools:
    """Return whether `categorical_features` selects each column of `frame`, or did during `fit`."""
    if hasattr(estimator, "is_categorical_"):
        mask = estimator.is_categorical_
    elif isinstance(estimator.categorical_features, str):
        mask = frame.dtypes == "category"
    elif estimator.categorical_features is None:
        mask = None
    else:
        mask = _check_categorical_features(frame.iloc[:0], estimator.categorical_features)
    return np.zeros(frame.shape[1], dtype=bool) if mask is None else np.array(mask, dtype=bool)


def _encode_categorical(estimator: Estimator, inputs: Table) -> Floats:
    """Return `inputs` as a fitted tree or forest encodes them: an unseen level is missing.

    The estimator's own `ColumnTransformer` gives the same result, but takes milliseconds a call.
    """
    levels = iter(estimator._categorical_encoder.categories_)
    frame = pd.DataFrame(inputs, copy=False)
    matrix = np.empty(frame.shape, dtype=np.float32)
    for index, (_, series) in enumerate(frame.items()):
        if estimator.is_categorical_[index]:
            # NaN is the last level if it occurred, and is never encoded. None is a level.
            known = pd.Index([level for level in next(levels) if level == level], dtype=object)
            value_codes, values = pd.factorize(series, use_na_sentinel=False)
            codes = known.get_indexer(pd.Index(values, dtype=object))[value_codes]
            matrix[:, index] = np.where(codes < 0, np.nan, codes)
        else:
            matrix[:, index] = to_floats(series)
    return matrix


def read_categorical_splits(sklearn_tree: Any) -> dict[int, Bools]:
    """Return `Tree.level_left` for a `tree_`, whose splits are bitsets or seeds of a hash."""
    n_levels = int(sklearn_tree._n_categories.max())
    if n_levels <= 0:
        return {}
    kinds, bitsets = sklearn_tree.split_kind, sklearn_tree._left_cat_bitset
    bitset_nodes = np.flatnonzero(kinds == SPLIT_CATEGORICAL_BITSET)
    words = bitsets[bitset_nodes].astype("<u4")
    in_bitset = np.unpackbits(words.view(np.uint8), axis=1, count=n_levels, bitorder="little")
    hash_nodes = np.flatnonzero(kinds == SPLIT_CATEGORICAL_HASH)
    hashes = _mix_bits(bitsets[hash_nodes, :1] ^ np.arange(n_levels, dtype=np.uint32))
    return {
        **dict(zip(bitset_nodes.tolist(), in_bitset.view(bool), strict=True)),
        **dict(zip(hash_nodes.tolist(), (hashes & 1).astype(bool), strict=True)),
    }


def _mix_bits(values: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Apply Chris Wellons's "lowbias32" hash, whose lowest bit routes a level in an extra tree."""
    values = (values ^ (values >> 16)) * np.uint32(0x7FEB352D)
    values = (values ^ (values >> 15)) * np.uint32(0x846CA68B)
    return values ^ (values >> 16)
