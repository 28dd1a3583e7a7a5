"""Repeated cross-validation of a pruning path, with the folds shuffled by successive seeds."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.resampling import Fold, make_folds
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Floats


@dataclass(frozen=True, eq=False)
class ShuffleResult:
    """One shuffle's cross-validated errors, and the tree size that each selection rule picks."""

    # Shuffles are numbered from 1.
    number: int
    cv_errors: Floats
    best_n_leaves: int
    one_se_n_leaves: int

    @classmethod
    def from_result(cls, result: PruningResult, number: int) -> Self:
        cv_errors = result.table["cv_error"].to_numpy(copy=True)
        return cls(number, cv_errors, int(result.best["n_leaves"]), int(result.one_se["n_leaves"]))


@dataclass(frozen=True, eq=False)
class FoldShuffler:
    """Makes the folds of each shuffle from the user's `cv` and `random_state`."""

    cv: Any
    seed: int

    @classmethod
    def from_arguments(cls, cv: Any, seed: int) -> Self:
        """Return a shuffler that can make the first shuffle again, even from a generator."""
        return cls(list(cv) if isinstance(cv, Iterator) else copy.deepcopy(cv), seed)

    @property
    def is_random(self) -> bool:
        """Whether another seed gives other folds."""
        is_shuffling = hasattr(self.cv, "random_state") and getattr(self.cv, "shuffle", True)
        return isinstance(self.cv, Integral) or bool(is_shuffling)

    def make_folds(self, data: Dataset, shuffle_number: int = 1) -> list[Fold]:
        """Return the user's own folds for shuffle 1, and add 1 to their seed for each later one."""
        cv, seed = self.cv, self.seed
        if shuffle_number == 1:
            return make_folds(cv, data, seed)
        if hasattr(cv, "random_state"):
            if isinstance(cv.random_state, Integral):
                seed = int(cv.random_state)
            # `make_folds` seeds only a splitter that has no seed of its own.
            cv = copy.copy(cv)
            cv.random_state = None
        return make_folds(cv, data, seed + shuffle_number - 1)
