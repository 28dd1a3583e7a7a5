"""The outputs of a final estimator, and its trees' matrix, for inputs that are preprocessed."""

from contextlib import nullcontext

import numpy as np
from sklearn.utils import get_tags

from treewidgets.models.adapters import (
    DecisionTreeAdapter,
    ForestAdapter,
    ModelAdapter,
    find_adapter,
)
from treewidgets.models.adapters.runtime import configure_runtime
from treewidgets.models.pipelines import predicts_classes
from treewidgets.validation.labels import format_name_list
from treewidgets.validation.types import Estimator, Floats, Table


def predict_outputs(estimator: Estimator, inputs: Table, shape: tuple[int, ...]) -> Floats:
    """Return the predictions or class probabilities, of shape (n_rows, n_outputs).

    `shape` is that of the table of features. The result keeps the library's floating-point dtype.
    """
    name, is_classifier = type(estimator).__name__, predicts_classes(estimator)
    if is_classifier and not hasattr(estimator, "predict_proba"):
        raise TypeError(
            f"{name} gives no probabilities. Use a classifier with `predict_proba`, "
            "or wrap this one in `CalibratedClassifierCV`."
        )
    predict = estimator.predict_proba if is_classifier else estimator.predict
    # Trees and forests do not use OpenMP, and finding its libraries takes longer than predicting.
    is_tree_or_forest = isinstance(find_adapter(estimator), DecisionTreeAdapter | ForestAdapter)
    with nullcontext() if is_tree_or_forest else configure_runtime(shape[0] * shape[1]):
        outputs = np.asarray(predict(inputs))
    if outputs.dtype.kind != "f":
        outputs = outputs.astype(np.float64)
    if is_classifier:
        return outputs
    if outputs.size != shape[0]:
        raise ValueError(f"{name} predicts several targets. Fit it on a single `y`.")
    return outputs.reshape(-1, 1)


def convert_to_matrix(adapter: ModelAdapter, inputs: Table) -> Floats:
    """Return the array that the trees split on. Raise `ValueError` for unsupported NaN."""
    matrix = adapter.to_matrix(inputs)
    if np.isnan(matrix).any() and not supports_missing_values(adapter.estimator):
        raise make_missing_values_error(adapter.estimator, [])
    return matrix


def supports_missing_values(estimator: Estimator) -> bool:
    """Return whether the estimator accepts NaN in its input."""
    return bool(get_tags(estimator).input_tags.allow_nan)


def make_missing_values_error(estimator: Estimator, columns: list[str]) -> ValueError:
    """Return the error for NaN in `columns`, which is empty if their names are unknown."""
    location = f" in {format_name_list(columns)}" if columns else ""
    return ValueError(
        f"X has missing values{location}, which {type(estimator).__name__} does not accept. "
        "Drop those rows, put a `SimpleImputer` before it in a Pipeline, or use histogram "
        "gradient boosting."
    )
