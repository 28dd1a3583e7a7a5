"""A forest and its bags: the sample of rows, or of whole groups, on which each tree is fitted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from treewidgets.models.adapters import ForestAdapter, find_adapter
from treewidgets.models.adapters.forest import BaggingAdapter
from treewidgets.models.fitting import MIN_CELLS_FOR_THREADS, Fit, fit_model, resolve_best_estimator
from treewidgets.models.pipelines import clone_with_params, get_final_step, is_fitted
from treewidgets.progress import map_in_threads
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Estimator, Ints


def get_forest(fit: Fit) -> ForestAdapter:
    """Return the adapter of the forest in `fit`."""
    return fit.model.get_adapter(ForestAdapter)


def count_sampling_units(data: Dataset) -> int:
    """Return the number of groups, or else of rows, from which each bag is drawn."""
    return len(data) if data.groups is None else int(data.groups.max()) + 1


def fit_bagged_forest(estimator: Estimator, data: Dataset) -> Fit:
    """Return `estimator` fitted on `data`, such that `iterate_bag_counts` gives its bags."""
    estimator = resolve_best_estimator(estimator, data)
    # Reject a forest without out-of-bag rows before spending time on fitting it.
    adapter = find_adapter(get_final_step(estimator))
    assert isinstance(adapter, ForestAdapter)
    adapter.check_bootstrap()
    if data.groups is not None:
        return _fit_on_group_bags(estimator, data)
    fit = fit_model(estimator, data)
    fit.check_training_rows()
    return fit


def iterate_bag_counts(fit: Fit) -> Iterator[Ints]:
    """Yield, for each tree, how many times each row is in its bag."""
    if fit.data.groups is None:
        return get_forest(fit).iterate_bag_counts(len(fit.data))
    forest = fit.model.final_estimator
    return (_draw_group_bag(forest, tree, fit.data) for tree in forest.estimators_)


def _draw_group_bag(forest: Estimator, tree: Estimator, data: Dataset) -> Ints:
    """Return each row's count in a sample of whole groups, seeded by the member `tree`."""
    assert data.groups is not None
    n_groups = count_sampling_units(data)
    share = 1.0 if forest.max_samples is None else forest.max_samples
    if not isinstance(share, float | np.floating):
        share /= len(data)
    generator = np.random.default_rng(tree.random_state)
    drawn = generator.choice(n_groups, max(1, int(share * n_groups)), replace=forest.bootstrap)
    return np.bincount(drawn, minlength=n_groups)[data.groups]


def _fit_on_group_bags(estimator: Estimator, data: Dataset) -> Fit:
    """Fit each tree of a clone of `estimator` on a sample of whole groups."""
    if is_fitted(estimator):
        raise ValueError(
            "`groups` needs an unfitted forest. A fitted one sampled single rows, so its trees "
            "have seen the groups of their out-of-bag rows. Pass `sklearn.base.clone(model)`."
        )
    if count_sampling_units(data) < 2:
        raise ValueError("`groups` has only one group, so none can be out of bag. Omit `groups`.")
    # With bags of one row, this quickly encodes X and gives each tree its seed and columns.
    placeholder = fit_model(clone_with_params(estimator, max_samples=1, oob_score=False), data)
    forest, adapter = placeholder.model.final_estimator, get_forest(placeholder)
    forest.set_params(max_samples=get_final_step(estimator).max_samples)
    features = placeholder.get_encoded_data().features
    if isinstance(adapter, BaggingAdapter) and adapter.categorical_columns:
        # Bagging passes the levels to its trees as they are, whereas a forest passes their codes.
        features = replace(features, frame=pd.DataFrame(np.asarray(placeholder.inputs)))
    target = data.target
    if target.classes is not None:
        # The trees of a forest are fitted on class indices.
        target = replace(target, classes=np.arange(len(target.classes)))

    def fit_tree(index: int) -> Estimator:
        tree = clone(forest.estimators_[index])
        if target.classes is not None:
            tree.set_params(class_weight=None)
        weights = placeholder.weights * _draw_group_bag(forest, tree, data)
        if not weights.any():
            raise ValueError(
                "A bootstrap sample of `groups` has only rows with a `sample_weight` of 0. "
                "Drop those rows first."
            )
        bag = Dataset(features, target, weights)
        if (columns := adapter.get_tree_features(index)) is not None:
            bag = bag.select(columns.tolist())
        return fit_model(tree, bag).model.final_estimator

    is_large = data.features.frame.size >= MIN_CELLS_FOR_THREADS
    label = f"Fitting {placeholder.model.name}"
    forest.estimators_ = map_in_threads(fit_tree, range(adapter.n_trees), label, parallel=is_large)
    # A new `Model` has nothing cached about the placeholder trees.
    return replace(placeholder, model=replace(placeholder.model))
