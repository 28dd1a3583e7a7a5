"""The adapters for scikit-learn's random forests, extra-trees forests and bagged trees."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.tree import BaseDecisionTree, DecisionTreeClassifier, DecisionTreeRegressor

from treewidgets.models.adapters.base import UnsupportedOptionError
from treewidgets.models.adapters.categorical import SklearnTreesAdapter
from treewidgets.models.adapters.class_weights import compute_class_weights
from treewidgets.models.adapters.decision_tree import DecisionTreeAdapter, convert_sklearn_tree
from treewidgets.models.adapters.forest_progress import track_fitted_trees
from treewidgets.models.tree import Tree, sum_leaf_values
from treewidgets.progress import get_thread_count
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Bools, Estimator, Floats, Ints

# In `was_fitted_on`, each tree detects two swapped rows with a probability of about one half.
_MAX_TREES_CHECKED = 30
# The trees of a forest are all stored alike, and `predict` has a large overhead for each.
_MAX_TREES_VERIFIED = 5
_MAX_NODES_VERIFIED = 20_000
# On a smaller table, the threads that fit the trees mostly wait for the interpreter lock.
_MIN_CELLS_FOR_PARALLEL_TREES = 15_000


class ForestAdapter(SklearnTreesAdapter):
    """An average of trees, each fitted on its own sample of the rows (its bag)."""

    kind = "forest"

    def get_planned_size(self) -> int:
        return int(self.estimator.n_estimators)

    @property
    def splitter(self) -> str:
        return str(self._get_base_tree().splitter)

    @property
    def n_trees(self) -> int:
        return len(self.estimator.estimators_)

    @property
    def features_per_split(self) -> tuple[int, int]:
        """The number of candidate features at each split, and the number that each tree has."""
        first_tree = self.estimator.estimators_[0]
        return min(first_tree.max_features_, first_tree.n_features_in_), first_tree.n_features_in_

    @property
    def is_plain_bagging(self) -> bool:
        """Whether every split is the best one over all the features."""
        return (
            self.features_per_split[0] == self.estimator.n_features_in_
            and self.estimator.estimators_[0].splitter == "best"
            and self.get_tree_features(0) is None
        )

    def get_class_weights(self, training: Dataset) -> Floats | None:
        # Unlike a tree, a forest balances the weighted class counts. With "balanced_subsample"
        # it balances those of each bag, whose expectation is the same.
        return compute_class_weights(
            getattr(self.estimator, "class_weight", None),
            training.target,
            frequency_weights=training.sample_weight,
        )

    def get_max_features_params(self, n_features: int) -> dict[str, object]:
        """Return the parameters that give each split `n_features` candidate features."""
        return {"max_features": n_features}

    def configure_threads(self, n_cells: int) -> AbstractContextManager[object]:
        # A tree that tries every feature runs about three times as long without the interpreter
        # lock. `repr` distinguishes the fraction 1.0 from the count 1.
        work_factor = 3 if repr(self.estimator.max_features) in ("None", "1.0") else 1
        is_large = n_cells * work_factor >= _MIN_CELLS_FOR_PARALLEL_TREES
        return joblib.parallel_config("threading", n_jobs=get_thread_count() if is_large else 1)

    @contextmanager
    def track_progress(self) -> Iterator[Callable[[], int]]:
        with track_fitted_trees(self.estimator, self._get_base_tree()) as count_trees:
            yield count_trees

    def _get_base_tree(self) -> Estimator:
        """Return the unfitted tree that the forest clones for each of its members."""
        return self.estimator.estimator

    def check_bootstrap(self) -> None:
        """Raise `UnsupportedOptionError` if the forest, fitted or not, has no out-of-bag rows."""
        if not self.estimator.bootstrap:
            raise UnsupportedOptionError(
                self.estimator,
                "bootstrap=False",
                "every tree is fitted on every row, so no row is out of bag. Set bootstrap=True.",
            )

    def iterate_bag_counts(self, n_rows: int) -> Iterator[Ints]:
        """Yield, for each tree, how many times each row was drawn."""
        return (np.bincount(rows, minlength=n_rows) for rows in self._iterate_bags())

    def _iterate_bags(self) -> Iterator[Ints]:
        """Yield the items of `estimators_samples_`, without holding them all in memory."""
        forest = copy.copy(self.estimator)
        generators = _iterate_random_states(tree.random_state for tree in forest.estimators_)
        forest.estimators_ = (SimpleNamespace(random_state=generator) for generator in generators)
        return forest._get_estimators_indices()

    def get_tree_features(self, index: int) -> Ints | None:
        """Return the columns that tree `index` was fitted on, or None for all, in order."""
        return None

    def get_node_values(self, index: int) -> Floats:
        """Return the mean or the class proportions in each node of tree `index`."""
        return self.estimator.estimators_[index].tree_.value[:, 0, :]

    def predict_tree(self, index: int, matrix: Floats) -> Floats:
        """Return the prediction of tree `index` for each row: a mean, or class proportions."""
        tree = self.estimator.estimators_[index]
        leaves = tree.tree_.apply(self._select_tree_columns(index, matrix))
        return self.get_node_values(index).take(leaves, axis=0)

    def get_additive_terms(self, class_index: int) -> list[tuple[float, list[Tree]]]:
        trees = [
            self._convert_tree(index, self.get_node_values(index)[:, class_index, None])
            for index in range(self.n_trees)
        ]
        return [(0.0, trees)]

    def _convert_tree(self, index: int, node_values: Floats) -> Tree:
        """Return tree `index`, with its share of the forest's average of `node_values`."""
        tree = self.estimator.estimators_[index]
        return convert_sklearn_tree(tree, node_values / self.n_trees, self.get_tree_features(index))

    def select_verified_trees(self) -> ForestAdapter:
        n_trees = 1 + _MAX_NODES_VERIFIED // self.estimator.estimators_[0].tree_.node_count
        step = math.ceil(self.n_trees / min(n_trees, _MAX_TREES_VERIFIED))
        forest = copy.copy(self.estimator)
        for name in {"estimators_", "estimators_features_"} & vars(forest).keys():
            setattr(forest, name, getattr(forest, name)[::step])
        forest.n_estimators, forest.n_jobs, forest.verbose = len(forest.estimators_), 1, 0
        return type(self)(forest)

    def reconstruct_predictions(self, matrix: Floats, n_outputs: int) -> Iterator[Floats]:
        indices = range(self.n_trees)
        yield np.mean([self.predict_tree(index, matrix) for index in indices], axis=0)
        trees = [self._convert_tree(index, self.get_node_values(index)) for index in indices]
        yield sum_leaf_values(trees, matrix)

    def get_node_covers(self, term: int) -> list[Floats]:
        return [DecisionTreeAdapter(tree).node_weights for tree in self.estimator.estimators_]

    def can_centre(self) -> bool:
        # A forest has the same `criterion` parameter as a tree.
        return DecisionTreeAdapter(self.estimator).can_centre()

    def add_offset(self, offset: float) -> None:
        for tree in self.estimator.estimators_:
            DecisionTreeAdapter(tree).add_offset(offset)
        if hasattr(self.estimator, "oob_prediction_"):
            self.estimator.oob_prediction_ += offset

    def was_fitted_on(self, matrix: Floats, data: Dataset) -> bool:
        """Return whether `data` holds the training rows, in order. Requires `check_bootstrap`."""
        if len(data) != self.estimator._n_samples:
            return False
        bag_counts = islice(self.iterate_bag_counts(len(data)), _MAX_TREES_CHECKED)
        return all(
            DecisionTreeAdapter(self.estimator.estimators_[index]).matches_leaf_statistics(
                self._select_tree_columns(index, matrix), data, self._get_tree_weights(counts, data)
            )
            for index, counts in enumerate(bag_counts)
        )

    def _get_tree_weights(self, bag_counts: Ints, data: Dataset) -> Floats | Ints:
        """Return the row weights of the tree whose bag has `bag_counts`.

        `sample_weight` and any other `class_weight` only set the probability of drawing a row.
        """
        if getattr(self.estimator, "class_weight", None) != "balanced_subsample":
            return bag_counts
        class_weights = compute_class_weights(
            "balanced", data.target, frequency_weights=bag_counts.astype(np.float64)
        )
        assert class_weights is not None
        return bag_counts * class_weights[data.target.values]

    def _select_tree_columns(self, index: int, matrix: Floats) -> Floats:
        features = self.get_tree_features(index)
        return matrix if features is None else matrix[:, features]


class BaggingAdapter(ForestAdapter):
    """`BaggingRegressor` or `BaggingClassifier`, whose trees may each get a subset of columns."""

    def check_options(self) -> None:
        base_estimator = self.estimator.estimator
        if base_estimator is not None and not isinstance(base_estimator, BaseDecisionTree):
            raise UnsupportedOptionError(
                self.estimator,
                f"estimator={type(base_estimator).__name__}",
                "`estimator` must be a decision tree. Put any preprocessing in a Pipeline before "
                "the bagging model.",
            )
        if self._has_categorical_indices and not self._gives_trees_all_columns:
            raise UnsupportedOptionError(
                self.estimator,
                "`categorical_features` and `max_features` or `bootstrap_features`",
                "each tree gets other columns, so the indices select other features. "
                "Set `max_features` on the tree instead.",
            )
        super().check_options()

    @property
    def _has_categorical_indices(self) -> bool:
        # "from_dtype" selects nothing, since the trees are given an array.
        selection = getattr(self._get_base_tree(), "categorical_features", None)
        return selection is not None and not isinstance(selection, str)

    @property
    def _gives_trees_all_columns(self) -> bool:
        # `repr` distinguishes the fraction 1.0 from the count 1.
        return repr(self.estimator.max_features) == "1.0" and not self.estimator.bootstrap_features

    @property
    def _tree_settings(self) -> Estimator:
        # Every tree is given all the rows, so each has the same level encoder.
        return getattr(self.estimator, "estimators_", [self._get_base_tree()])[0]

    @property
    def max_native_levels(self) -> int:
        is_tree = isinstance(self._get_base_tree(), BaseDecisionTree)
        return super().max_native_levels if is_tree else 0

    def find_declared_categorical(self, frame: pd.DataFrame) -> Bools:
        if self._has_categorical_indices and self._gives_trees_all_columns:
            return super().find_declared_categorical(frame)
        return np.zeros(frame.shape[1], dtype=bool)

    def get_categorical_params(self, data: Dataset, columns: list[int]) -> dict[str, object] | None:
        base_tree = self._get_base_tree()
        if not (isinstance(base_tree, BaseDecisionTree) and self._gives_trees_all_columns):
            return None
        params = super().get_categorical_params(data, columns)
        return params and {"estimator": clone(base_tree).set_params(**params)}

    def _get_tree_weights(self, bag_counts: Ints, data: Dataset) -> Floats | Ints:
        class_weights = self.get_class_weights(data)
        return (
            bag_counts if class_weights is None else bag_counts * class_weights[data.target.values]
        )

    def check_bootstrap(self) -> None:
        bagging = self.estimator
        # Sampling without replacement leaves rows out too, unless it draws all of them.
        if bagging.max_samples is None or repr(bagging.max_samples) == "1.0":
            super().check_bootstrap()
        if hasattr(bagging, "estimators_") and len(bagging._seeds) != self.n_trees:
            raise UnsupportedOptionError(
                bagging,
                "warm_start=True",
                "it does not keep the bootstrap samples of its earlier trees. "
                "Fit all trees in one call to `fit`.",
            )

    def get_class_weights(self, training: Dataset) -> Floats | None:
        # Each tree is fitted on all the rows, with class indices as its labels.
        class_weight = getattr(self._get_base_tree(), "class_weight", None)
        class_indices = range(len(training.target.class_names or ()))
        return compute_class_weights(class_weight, training.target, keys=class_indices)

    def get_max_features_params(self, n_features: int) -> dict[str, object]:
        # Bagging's own `max_features` is drawn once for each tree, not at each split.
        return {"estimator": clone(self.estimator.estimator_).set_params(max_features=n_features)}

    def _get_base_tree(self) -> Estimator:
        if self.estimator.estimator is not None:
            return self.estimator.estimator
        return (
            DecisionTreeClassifier() if is_classifier(self.estimator) else DecisionTreeRegressor()
        )

    def _iterate_bags(self) -> Iterator[Ints]:
        bagging = copy.copy(self.estimator)
        bagging._seeds = _iterate_random_states(bagging._seeds)
        return (rows for _, rows in bagging._get_estimators_indices())

    def get_tree_features(self, index: int) -> Ints | None:
        features = self.estimator.estimators_features_[index]
        has_all_features = len(features) == self.estimator.n_features_in_
        return None if has_all_features and not self.estimator.bootstrap_features else features

    def can_centre(self) -> bool:
        return DecisionTreeAdapter(self._get_base_tree()).can_centre()


def _iterate_random_states(seeds: Iterable[int]) -> Iterator[np.random.RandomState]:
    """Yield one `RandomState`, reseeded with each seed in turn.

    Constructing a new one takes longer than drawing a small bag.
    """
    generator = np.random.RandomState()
    for seed in seeds:
        generator.seed(seed)
        yield generator
