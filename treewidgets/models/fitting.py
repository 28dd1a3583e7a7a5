"""Fitting a clone of the user's estimator, or wrapping one that is already fitted."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from treewidgets.models.adapters import (
    BoosterAdapter,
    DecisionTreeAdapter,
    ForestAdapter,
    ModelAdapter,
    find_adapter,
    find_supported_adapter,
    get_adapter_class,
)
from treewidgets.models.adapters.runtime import configure_runtime
from treewidgets.models.encoder import LevelEncoder
from treewidgets.models.encoding import add_encoder_if_needed
from treewidgets.models.model import Model, convert_to_pandas, prepare_model_input
from treewidgets.models.pipelines import (
    clone_with_params,
    clone_with_seed,
    find_search,
    get_final_step,
    get_weight_params,
    is_fitted,
    list_transformers_before,
    replace_layer,
    split_pipeline,
)
from treewidgets.models.searching import find_best_params, list_grids
from treewidgets.models.tree import Tree
from treewidgets.progress import map_in_threads, show_progress
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.features import Features
from treewidgets.validation.target import Target, find_class_indices
from treewidgets.validation.types import Estimator, Floats, Table, Vector

# On a smaller table, fitting several models in threads is slower than fitting them in turn.
MIN_CELLS_FOR_THREADS = 15_000
# scikit-learn squares y to score a split, which loses its variation beyond this ratio.
_MAX_UNCENTRED_MEAN_TO_STD_RATIO = 1e4


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model and the dataset that it is evaluated on."""

    model: Model
    data: Dataset
    # Whether `fit_model` fitted it on `data`. Otherwise its training rows are unknown.
    is_fitted_on_data: bool = False
    # The output of the preprocessing's `fit_transform`, which can differ from that of `transform`.
    training_inputs: Table = None
    # The rows whose class frequencies determine `class_weights`, if they are not those of `data`.
    training_data: Dataset | None = None

    @cached_property
    def inputs(self) -> Table:
        """The input of the final estimator for the rows of `data`."""
        if self.training_inputs is None:
            return self.model.transform_features(self.data.features)
        return self.training_inputs

    @cached_property
    def matrix(self) -> Floats:
        """`inputs` as the dense array that the trees split on."""
        return self.model.convert_to_matrix(self.inputs)

    def replace_data(self, data: Dataset) -> Fit:
        """Return the same model, with the same class weights, and another dataset."""
        return Fit(self.model, data, training_data=self.training_data or self.data)

    @cached_property
    def class_weights(self) -> Floats | None:
        """The factor by which the model multiplies the weights of each class, or None."""
        adapter_class = get_adapter_class(self.model.final_estimator)
        if adapter_class is ModelAdapter:
            return None
        adapter = adapter_class(self.model.final_estimator)
        return adapter.get_class_weights(self.training_data or self.data)

    @cached_property
    def weighted_data(self) -> Dataset:
        """`data` with `class_weights` included in its sample weights, for scoring.

        Refit on `data` instead, since the estimator applies its class weights itself.
        """
        if self.class_weights is None:
            return self.data
        weights = self.data.weights * self.class_weights[self.data.target.values]
        return replace(self.data, sample_weight=weights)

    @property
    def weights(self) -> Floats:
        """The effective weight of each row: its sample weight times its class weight."""
        return self.weighted_data.weights

    def get_encoded_data(self) -> Dataset:
        """Return `data` with `matrix`, an array of numbers and level codes, as its features."""
        frame = pd.DataFrame(self.matrix, copy=False)
        features = Features(frame, ("number",) * frame.shape[1], from_array=True)
        return replace(self.data, features=features)

    def prepare_refits(self, **params: object) -> tuple[Dataset, Estimator]:
        """Return the data to draw folds from, and an unfitted clone with `params` to fit on them.

        The columns are encoded once for all the folds if that uses neither `y` nor user code.
        """
        estimator, transformers = self.model.estimator, self.model.transformers
        if all(
            isinstance(step, LevelEncoder) and step.encoding != "target" for step in transformers
        ):
            adapter = self.model.get_adapter(ModelAdapter)
            columns = sorted(adapter.categorical_columns)
            native_params = adapter.get_categorical_params(self.data, columns) if columns else {}
            if native_params is not None:
                final_estimator = clone_with_params(self.model.final_estimator, **native_params)
                return self.get_encoded_data(), final_estimator.set_params(**params)
        return self.data, clone_with_params(estimator, **params)

    def get_single_tree(self) -> Tree:
        """Return the `Tree` of a decision tree, with an output for every class of `data`."""
        tree = self.model.get_adapter(DecisionTreeAdapter).get_tree()
        model_classes, classes = self.model.classes, self.data.target.classes
        if model_classes is None or classes is None or len(model_classes) == len(classes):
            return tree
        proportions = np.zeros((len(tree), len(classes)))
        proportions[:, find_class_indices(model_classes, classes)] = tree.value
        return replace(tree, value=proportions)

    def check_training_rows(self) -> None:
        """Raise `ValueError` unless the tree or forest was fitted on `data`."""
        adapter = self.model.get_adapter(ModelAdapter)
        assert isinstance(adapter, DecisionTreeAdapter | ForestAdapter)
        if self.is_fitted_on_data or adapter.was_fitted_on(self.matrix, self.data):
            return
        order_clause = ", or are in another order" if isinstance(adapter, ForestAdapter) else ""
        raise ValueError(
            f"X and y are not the rows that the {adapter.kind} was fitted on{order_clause}. Pass "
            "exactly its training rows and any `sample_weight`, or an unfitted copy: "
            "`sklearn.base.clone(model)`."
        )


def fit_model(estimator: Estimator, data: Dataset, validation: Dataset | None = None) -> Fit:
    """Fit a seeded clone of `estimator` on `data`, unless `estimator` is already fitted.

    `validation` is used only for early stopping, by an estimator with `early_stopping_rounds`.
    """
    if is_fitted(estimator):
        return Fit(Model(estimator, data.target.classes, data.features), data)
    estimator = resolve_best_estimator(estimator, data)
    estimator = clone_with_seed(add_encoder_if_needed(clone_with_params(estimator), data))
    transformers, final_estimator = split_pipeline(estimator)
    y, classes = _encode_target(final_estimator, data.target)
    inputs = prepare_model_input(data.features, estimator, fitted=False)
    inputs = convert_to_pandas(_fit_transformers(transformers, inputs, y, data))
    fit_params: dict[str, Any] = get_weight_params(final_estimator, data.sample_weight)

    def get_validation() -> tuple[Table, Vector, Floats]:
        if validation is None:
            raise ValueError(
                "`early_stopping_rounds` needs validation rows. "
                "Omit it, or fit the model yourself with an `eval_set` first."
            )
        labels = validation.target.labels
        if classes is not None and get_adapter_class(final_estimator).requires_class_codes:
            labels = find_class_indices(labels, classes)
        weights = Fit(Model(estimator), data).replace_data(validation).weights
        return Model(estimator).transform_features(validation.features), labels, weights

    if (adapter := find_adapter(final_estimator)) is not None:
        fit_params |= adapter.get_fit_params(y, get_validation)
    if data.groups is not None and isinstance(adapter, BoosterAdapter):
        fit_params |= adapter.get_grouped_fit_params(len(data), get_validation)
    # Single trees are fitted in threads, where changing the warning filters is unsafe.
    with _ignore_feature_names_warning() if isinstance(adapter, ForestAdapter) else nullcontext():
        _fit_final_estimator(final_estimator, adapter, inputs, y, data, fit_params)
    return Fit(
        Model(estimator, classes, data.features),
        data,
        is_fitted_on_data=True,
        training_inputs=inputs if transformers else None,
    )


def resolve_best_estimator(estimator: Estimator, data: Dataset) -> Estimator:
    """Run an unfitted hyperparameter search, and return its best estimator, unfitted.

    Any other estimator is returned unchanged.
    """
    if find_search(estimator) is None or is_fitted(estimator):
        return estimator
    estimator = clone_with_seed(estimator)
    search = find_search(estimator)
    assert search is not None
    transformers = list_transformers_before(estimator, search)
    candidate = search.estimator
    if not transformers:
        # The encoding must suit every candidate, and this criterion has no native splits.
        criteria = [name for grid in list_grids(search) for name in grid.get("criterion", ())]
        candidate = add_encoder_if_needed(candidate, data, native="absolute_error" not in criteria)
    y, _ = _encode_target(get_final_step(estimator), data.target)
    inputs = prepare_model_input(
        data.features, estimator if transformers else candidate, fitted=False
    )
    with show_progress("Searching", None, lambda: 0), configure_runtime(data.features.frame.size):
        inputs = _fit_transformers(transformers, inputs, y, data)
        with _ignore_feature_names_warning():
            best_params = find_best_params(search, candidate, inputs, y, data)
    best_estimator = clone(search.estimator).set_params(**best_params)
    return resolve_best_estimator(clone(replace_layer(estimator, search, best_estimator)), data)


def compute_centring_offset(adapter: ModelAdapter | None, data: Dataset) -> float:
    """Return the constant to subtract from y during fitting, so that rounding keeps its variation.

    Raise `ValueError` if the model can neither be centred nor represent y.
    """
    if adapter is None or data.target.classes is not None:
        return 0.0
    mean, std = float(data.target.values.mean()), float(data.target.values.std())
    adapter.check_target_precision(mean, std)
    is_far_from_zero = abs(mean) > _MAX_UNCENTRED_MEAN_TO_STD_RATIO * std
    return mean if is_far_from_zero and adapter.can_centre() else 0.0


@contextmanager
def _ignore_feature_names_warning() -> Iterator[None]:
    """Ignore a categorical forest's warning about its own encoded copy of X."""
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "X does not have valid feature names, but (RandomForest|ExtraTrees)"
        )
        yield


def _fit_transformers(
    transformers: list[Estimator], inputs: Table, y: NDArray[Any], data: Dataset
) -> Table:
    """Fit the `transformers` in place and in turn, and return the output of the last."""
    for transformer in transformers:
        if isinstance(transformer, LevelEncoder):
            inputs = transformer.fit(inputs, y, data.sample_weight).transform(inputs)
        elif hasattr(transformer, "fit_transform"):
            inputs = transformer.fit_transform(inputs, y)
        else:
            inputs = transformer.fit(inputs, y).transform(inputs)
    return inputs


def _encode_target(
    final_estimator: Estimator, target: Target
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Return the `y` to pass to `fit`, and the labels of the classes that occur in it."""
    if target.classes is None:
        return target.values, None
    class_indices, codes = np.unique(target.values, return_inverse=True)
    y = codes if get_adapter_class(final_estimator).requires_class_codes else target.labels
    return y, target.classes[class_indices]


def _fit_final_estimator(
    estimator: Estimator,
    adapter: ModelAdapter | None,
    inputs: Table,
    y: NDArray[Any],
    data: Dataset,
    fit_params: dict[str, Any],
) -> None:
    """Fit `estimator` in place, with a progress bar, and on a centred `y` if necessary."""
    if find_supported_adapter(estimator) is None:
        adapter = None
    offset = compute_centring_offset(adapter, data)
    label = f"Fitting {type(estimator).__name__}"

    def run_fit() -> None:
        estimator.fit(inputs, y - offset if offset else y, **fit_params)

    if adapter is None:
        with show_progress(label, None, lambda: 0), configure_runtime(data.features.frame.size):
            run_fit()
        return
    if isinstance(adapter, DecisionTreeAdapter):
        # Fitting one tree is a single C call. A worker thread keeps the caller interruptible.
        map_in_threads(lambda _: run_fit(), [None], label)
    else:
        with (
            adapter.track_progress() as count_completed,
            show_progress(label, adapter.get_planned_size(), count_completed),
            adapter.configure_threads(data.features.frame.size),
        ):
            run_fit()
    if offset:
        adapter.add_offset(offset)
