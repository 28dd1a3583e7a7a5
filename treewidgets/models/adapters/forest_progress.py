"""Counting the trees of a scikit-learn forest while it is being fitted.

Forests accept no callbacks, and fill `estimators_` only when every tree is fitted. Fitting in
batches with `warm_start` is no substitute: bagging then loses its earlier bootstrap samples. But
each tree starts as a clone of the forest's `estimator`, and the estimator API lets an estimator
define how it is cloned.
"""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from treewidgets.validation.types import Estimator


@contextmanager
def track_fitted_trees(forest: Estimator, base_tree: Estimator) -> Iterator[Callable[[], int]]:
    """Yield a function that counts the trees that `forest.fit` has finished inside the block.

    `base_tree` is the unfitted tree that the forest clones. After the block, the forest and its
    trees are the same as after an untracked fit.
    """
    tree_class = type(base_tree)
    parameter_names = list(base_tree.get_params(deep=False))
    trees: list[Estimator] = []

    class TrackedTree(tree_class):  # type: ignore[misc, valid-type]
        def __sklearn_clone__(self) -> Self:
            trees.append(tree := copy.copy(self))
            return tree

        def get_params(self, deep: bool = True) -> dict[str, object]:
            # The inherited method inspects the constructor's signature on each of several calls
            # per tree, which takes a seventh of the fitting time of a small forest.
            return {name: getattr(self, name) for name in parameter_names}

    # scikit-learn's error messages name the class.
    TrackedTree.__name__ = tree_class.__name__
    original_estimator, forest.estimator = forest.estimator, copy.copy(base_tree)
    forest.estimator.__class__ = TrackedTree
    try:
        yield lambda: sum(hasattr(tree, "tree_") for tree in trees)
    finally:
        for tree in (forest.estimator, *trees):
            tree.__class__ = tree_class
        forest.estimator = original_estimator
