"""The interface that the adapter of a boosting library implements."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from treewidgets.models.adapters.base import ModelAdapter
from treewidgets.models.adapters.runtime import configure_runtime
from treewidgets.models.cumulative import accumulate_in_place
from treewidgets.models.losses import Loss
from treewidgets.models.tree import Tree
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Floats, Ints, Table, Vector

# Rows are scored in batches, so that the scores of all rows in all rounds are never in memory.
MAX_SCORES_PER_BATCH = 1_500_000
# The value of `scoring=` that equals a `Loss`, by the name of the loss.
_SCORINGS_BY_LOSS_NAME = {
    "mean squared error": "neg_mean_squared_error",
    "mean absolute error": "neg_mean_absolute_error",
    "log loss": "neg_log_loss",
}


@dataclass(frozen=True)
class EarlyStopping:
    """How early stopping chose the number of rounds of a fitted model."""

    # The round that it chose, or None if the model reached its limit on rounds first.
    round: int | None
    # The library's name of the monitored metric, or None if the model does not record it.
    metric: str | None
    # The equivalent value of `scoring=`. None if there is none, or if it is the model's `loss`.
    scoring: str | None = None
    # The value of an unrecorded `metric` at `round`, if the model records that.
    score: float | None = None


class BoosterAdapter(ModelAdapter):
    """A model that starts from a constant and adds one tree for each output in each round."""

    kind = "booster"
    # The name of the estimator's parameter for the number of rounds.
    n_rounds_parameter: ClassVar[str] = "n_estimators"

    @property
    @abstractmethod
    def loss(self) -> Loss:
        """The loss that the model minimises."""

    @property
    @abstractmethod
    def initial_scores(self) -> Floats:
        """The raw score of each output in round 0."""

    @property
    @abstractmethod
    def n_rounds(self) -> int:
        """The number of fitted rounds."""

    @property
    def n_rounds_used(self) -> int:
        """The number of rounds that `predict` sums, which early stopping can reduce."""
        return self.n_rounds

    @property
    def early_stopping(self) -> EarlyStopping | None:
        """The outcome of early stopping, or None if the model was fitted without it."""
        return None

    def _describe_early_stopping(
        self, stopping_round: int | None, metric: str | None, scoring: str | None
    ) -> EarlyStopping:
        is_own_loss = scoring == _SCORINGS_BY_LOSS_NAME.get(self.loss.name)
        return EarlyStopping(stopping_round, metric, None if is_own_loss else scoring)

    @property
    def learning_rate(self) -> float | None:
        """The learning rate, or None if it varies by round or cannot be read from the model."""
        return float(self.estimator.learning_rate)

    @property
    def max_depth(self) -> int | None:
        """The depth limit of each tree, or None for no limit."""
        return None if self.estimator.max_depth is None else int(self.estimator.max_depth)

    @property
    def can_refit(self) -> bool:
        """Whether a clone with `get_refit_params` has all the hyperparameters of this model."""
        return True

    def get_refit_params(self, *, has_validation: bool) -> dict[str, object]:
        """Return the parameters to set on a clone, so that fitting it repeats this model's fit.

        A clone that cannot stop early, for lack of validation rows, fits `n_rounds` rounds.
        """
        return {}

    def get_grouped_fit_params(
        self, n_rows: int, get_validation: Callable[[], tuple[Table, Vector, Floats]]
    ) -> dict[str, Any]:
        """Return the arguments of `fit` that replace a random hold-out, which would split groups.

        `get_validation` is as in `get_fit_params`. Raise `ValueError` if `fit` takes no such rows.
        """
        return {}

    def recover_initial_scores(self, training: Dataset, *, is_fitted_on_data: bool) -> None:
        """Set `initial_scores` from the training rows, if the library does not store them."""

    def configure_threads(self, n_cells: int) -> AbstractContextManager[object]:
        return configure_runtime(n_cells)

    @abstractmethod
    def get_tree(self, index: int, output: int = 0) -> Tree:
        """Return the tree of round `index + 1`. Its leaf values include the learning rate."""

    @abstractmethod
    def write_round_increments(self, matrix: Floats, increments: Floats) -> None:
        """Write each tree's prediction to `increments`, of shape (n_rounds, n_rows, n_outputs)."""

    def split_into_batches(self, n_rows: int) -> list[slice]:
        """Return slices of the rows that are small enough for `compute_staged_scores`."""
        scores_per_row = (self.n_rounds + 1) * len(self.initial_scores)
        batch_size = max(1, MAX_SCORES_PER_BATCH // scores_per_row)
        return [slice(start, start + batch_size) for start in range(0, n_rows, batch_size)]

    def compute_staged_scores(self, matrix: Floats) -> Floats:
        """Return the raw scores of one batch, of shape (n_rounds + 1, n_rows, n_outputs)."""
        shape = (self.n_rounds + 1, len(matrix), len(self.initial_scores))
        scores = np.empty(shape, self.initial_scores.dtype)
        scores[0] = self.initial_scores
        self.write_round_increments(matrix, scores[1:])
        accumulate_in_place(scores)
        return scores

    def compute_scores_at_rounds(self, matrix: Floats, rounds: Ints | Sequence[int]) -> Floats:
        """Return the raw scores after `rounds`, of shape (len(rounds), n_rows, n_outputs)."""
        rounds = np.asarray(rounds)
        batches = [
            self.compute_staged_scores(matrix[rows])[rounds]
            for rows in self.split_into_batches(len(matrix))
        ]
        return np.concatenate(batches, axis=1, dtype=np.float64)

    def get_planned_size(self) -> int:
        return int(getattr(self.estimator, self.n_rounds_parameter))

    def get_additive_terms(self, class_index: int) -> list[tuple[float, list[Tree]]]:
        return [
            (float(score), [self.get_tree(index, output) for index in range(self.n_rounds_used)])
            for output, score in enumerate(self.initial_scores)
        ]

    def reconstruct_predictions(self, matrix: Floats, n_outputs: int) -> Iterator[Floats]:
        """Yield the predictions from the staged scores first, and then from the converted trees."""
        scores = list(self.compute_scores_at_rounds(matrix, [self.n_rounds_used])[0].T)
        yield np.column_stack([self.scores_to_predictions(scores, k) for k in range(n_outputs)])
        yield from super().reconstruct_predictions(matrix, n_outputs)

    def scores_to_predictions(self, scores: list[Floats], class_index: int) -> Floats:
        if len(scores) > 1:
            return self.loss.inverse_link(np.moveaxis(np.stack(scores), 0, -1))[..., class_index]
        predictions = self.loss.inverse_link(scores[0])
        is_negative_class = class_index == 0 and hasattr(self.estimator, "classes_")
        return 1 - predictions if is_negative_class else predictions
