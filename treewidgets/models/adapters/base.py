"""The interface that the adapter of every model family implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from treewidgets.models.adapters.class_weights import compute_class_weights
from treewidgets.models.tree import Tree, sum_leaf_values
from treewidgets.validation.columns import infer_column_kind
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Bools, Estimator, Floats, Table, Vector


class UnsupportedOptionError(ValueError):
    """The estimator has a parameter value under which its trees cannot be read exactly."""

    def __init__(self, estimator: Estimator, option: str, reason: str) -> None:
        super().__init__(f"{type(estimator).__name__} with {option} cannot be shown: {reason}")


class ModelAdapter(ABC):
    """Uniform access to one tree-based estimator, excluding any preprocessing."""

    # "tree", "forest" or "booster": the `ModelKind` that a function or widget asks for.
    kind: ClassVar[str]
    # The dtype in which the trees compare feature values with thresholds.
    dtype: ClassVar[type[np.floating[Any]]] = np.float32
    # Whether a classifier must be fitted on the labels 0, 1, 2 and so on.
    requires_class_codes: ClassVar[bool] = False
    # Characters that the library rejects in column names.
    forbidden_name_characters: ClassVar[frozenset[str]] = frozenset()
    # Parameters that refer to columns, by name or by index.
    per_column_parameters: ClassVar[tuple[str, ...]] = (
        "monotonic_cst",
        "interaction_cst",
        "monotone_constraints",
        "interaction_constraints",
        "feature_weights",
        "feature_types",
    )
    # The relative rounding error of the library's predictions.
    relative_precision: ClassVar[float] = 1e-13

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator

    @staticmethod
    def to_stored_name(name: str) -> str:
        """Return a column name as the library stores it in `feature_names_in_`."""
        return name

    # Methods that also accept an unfitted estimator.

    def check_options(self) -> None:  # noqa: B027
        """Raise `UnsupportedOptionError` unless the model is a plain sum of its trees."""

    def check_target_precision(self, mean: float, std: float) -> None:  # noqa: B027
        """Raise `ValueError` if fitting would round away the variation of such a target."""

    @abstractmethod
    def get_planned_size(self) -> int:
        """Return the number of trees or boosting rounds that the estimator is set to fit."""

    def supports_categories(self, frame: pd.DataFrame) -> bool:
        """Return whether the text and categorical columns of `frame` need no encoding."""
        is_declared = self.find_declared_categorical(frame)
        return all(
            is_declared[index] or infer_column_kind(series) not in ("text", "category")
            for index, (_, series) in enumerate(frame.items())
        )

    def find_declared_categorical(self, frame: pd.DataFrame) -> Bools:
        """Return whether the estimator takes the values of each column as unordered levels."""
        return np.zeros(frame.shape[1], dtype=bool)

    @property
    def max_native_levels(self) -> int:
        """The maximum number of levels in a column with native categorical splits."""
        return 255

    def get_categorical_params(self, data: Dataset, columns: list[int]) -> dict[str, object] | None:
        """Return the parameters for native splits on the level codes in `columns` of an array.

        Return None if the estimator has no such splits, or none for the target of `data`.
        """
        return None

    def get_class_weights(self, training: Dataset) -> Floats | None:
        """Return the factor on the weights of each class in a fit on `training`, or None."""
        return compute_class_weights(getattr(self.estimator, "class_weight", None), training.target)

    def get_fit_params(
        self, y: Vector, get_validation: Callable[[], tuple[Table, Vector, Floats]]
    ) -> dict[str, Any]:
        """Return the extra arguments for a fit on `y`, such as those for early stopping.

        `get_validation` returns the inputs, `y` and sample weights of the validation rows, and
        raises `ValueError` if there are none.
        """
        return {}

    def can_centre(self) -> bool:
        """Return whether fitting on `y - offset` and calling `add_offset` equals fitting on `y`."""
        return False

    def configure_threads(self, n_cells: int) -> AbstractContextManager[object]:
        """Return a context that sets the thread count for a fit on `n_cells` feature values."""
        return nullcontext()

    @contextmanager
    def track_progress(self) -> Iterator[Callable[[], int]]:
        """Yield a function that counts the trees or rounds fitted so far inside the block."""
        yield lambda: 0

    # Methods that need a fitted estimator.

    def add_offset(self, offset: float) -> None:
        """Add `offset` to every prediction, in place. Only valid if `can_centre` is true."""
        raise NotImplementedError

    def to_matrix(self, inputs: Table) -> Floats:
        """Convert the estimator's input to a dense array of numbers, level codes and NaN."""
        if sparse.issparse(inputs):
            inputs = inputs.astype(self.dtype).toarray()
        elif isinstance(inputs, pd.DataFrame):
            inputs = inputs.to_numpy(dtype=self.dtype, na_value=np.nan)
        return np.ascontiguousarray(inputs, dtype=self.dtype)

    @abstractmethod
    def get_additive_terms(self, class_index: int) -> list[tuple[float, list[Tree]]]:
        """Return, for each raw score, a constant and the single-output trees that sum to it.

        A multiclass booster has one score for each class. Other models have one, which for a tree
        or forest classifier is the probability of class `class_index`.
        """

    @abstractmethod
    def get_node_covers(self, term: int) -> list[Floats]:
        """Return the training weight in each node, for each tree of additive term number `term`."""

    def scores_to_predictions(self, scores: list[Floats], class_index: int) -> Floats:
        """Convert the sums of the additive terms to predictions, or one class's probabilities."""
        return scores[0]

    @cached_property
    def categorical_columns(self) -> frozenset[int]:
        """The matrix columns that hold level codes for native categorical splits."""
        trees = (tree for _, trees in self.get_additive_terms(0) for tree in trees)
        return frozenset(int(tree.feature[node]) for tree in trees for node in tree.level_left)

    def select_verified_trees(self) -> ModelAdapter:
        """Return the adapter of a model with enough of these trees to verify how they are read."""
        return self

    def reconstruct_predictions(self, matrix: Floats, n_outputs: int) -> Iterator[Floats]:
        """Yield the predictions or class probabilities, of shape (n_rows, n_outputs).

        There is one result for each way in which the adapter reads the trees. This implementation
        suits a model whose additive terms are the same for every class.
        """
        scores = [
            constant + sum_leaf_values(trees, matrix)[:, 0]
            for constant, trees in self.get_additive_terms(0)
        ]
        yield np.column_stack([self.scores_to_predictions(scores, k) for k in range(n_outputs)])
