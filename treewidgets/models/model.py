"""A wrapper that applies a fitted estimator or pipeline to validated features."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from treewidgets.models.adapters import ModelAdapter, find_supported_adapter
from treewidgets.models.encoder import LevelEncoder
from treewidgets.models.pipelines import (
    get_first_step,
    has_user_preprocessing,
    split_pipeline,
)
from treewidgets.models.prediction import convert_to_matrix, predict_outputs
from treewidgets.models.verification import verify_adapter
from treewidgets.validation.features import Features
from treewidgets.validation.types import Estimator, Floats, Table


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted estimator or pipeline, which is never modified."""

    estimator: Estimator
    # The class labels. They differ from the estimator's `classes_` if it was fitted on codes.
    classes: NDArray[Any] | None = None
    # The rows on which `adapter` is verified. Without them, the model has no adapter.
    sample: Features | None = None
    # Whether a model of the same class and parameters was verified, so that this one need not be.
    is_trusted: bool = False
    # Whether only a booster's staged scores are used. Only those are then verified.
    uses_scores_only: bool = False

    @cached_property
    def transformers(self) -> list[Estimator]:
        return split_pipeline(self.estimator)[0]

    @cached_property
    def final_estimator(self) -> Estimator:
        """The last step of a pipeline, or the estimator itself."""
        return split_pipeline(self.estimator)[1]

    @property
    def name(self) -> str:
        return type(self.final_estimator).__name__

    @cached_property
    def adapter(self) -> ModelAdapter | None:
        """The adapter of `final_estimator`, or None unless its trees reproduce its predictions.

        Every use of a fitted model's trees starts here.
        """
        adapter = find_supported_adapter(self.final_estimator)
        if self.is_trusted:
            return adapter
        if adapter is None or self.sample is None:
            return None
        n_readings = 1 if self.uses_scores_only else None
        is_verified = verify_adapter(adapter, self.sample, self.transform_features, n_readings)
        return adapter if is_verified else None

    def get_adapter[Adapter: ModelAdapter](self, adapter_class: type[Adapter]) -> Adapter:
        """Return `adapter`, for a model whose family and options the caller has validated.

        Raise `ValueError` if the trees do not reproduce the model's predictions.
        """
        if self.adapter is None:
            raise ValueError(
                f"The trees of this {self.name} cannot be shown: as treewidgets reads them, they "
                "do not reproduce its predictions. It may use a feature of its library that is "
                "newer than treewidgets. ICE curves still work, since they can use `predict`."
            )
        assert isinstance(self.adapter, adapter_class)
        return self.adapter

    def transform_features(self, features: Features) -> Table:
        """Apply the preprocessing, and return the input of `final_estimator`."""
        inputs = prepare_model_input(features, self.estimator, fitted=True)
        for transformer in self.transformers:
            inputs = transformer.transform(inputs)
        return convert_to_pandas(inputs)

    def compute_matrix(self, features: Features) -> Floats:
        """Return the dense array that the trees split on, for the rows of `features`."""
        return self.convert_to_matrix(self.transform_features(features))

    def convert_to_matrix(self, inputs: Table) -> Floats:
        """Convert the result of `transform_features` to the array that the trees split on."""
        return convert_to_matrix(self.get_adapter(ModelAdapter), inputs)

    def predict(self, features: Features) -> Floats:
        """Return the predictions or class probabilities, of shape (n_rows, n_outputs)."""
        inputs = self.transform_features(features)
        outputs = predict_outputs(self.final_estimator, inputs, features.frame.shape)
        return outputs.astype(np.float64, copy=False)


def convert_to_pandas(inputs: Table) -> Table:
    """Return a pipeline's polars or Arrow output as a pandas DataFrame, and any other as it is."""
    if nw.dependencies.is_polars_dataframe(inputs) or nw.dependencies.is_pyarrow_table(inputs):
        return nw.from_native(inputs, eager_only=True).to_pandas()
    return inputs


def prepare_model_input(features: Features, estimator: Estimator, *, fitted: bool) -> Table:
    """Return `features` as the table or array that the first step of `estimator` expects."""
    first_step = get_first_step(estimator)
    if isinstance(first_step, LevelEncoder):
        return features.frame
    # scikit-learn warns if it is given column names that it was not fitted with.
    fitted_without_names = (
        fitted
        and hasattr(first_step, "n_features_in_")
        and not hasattr(first_step, "feature_names_in_")
    )
    has_names = all(isinstance(key, str) for key in features.keys)
    needs_array = features.from_array or (fitted_without_names and has_names)
    if has_user_preprocessing(estimator):
        return features.frame.to_numpy() if needs_array else features.to_native()
    frame = features.to_numpy_dtypes()
    return frame.to_numpy() if needs_array else frame
