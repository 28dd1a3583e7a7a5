"""Everything that a figure of one round shows."""

from dataclasses import replace

from treewidgets.checks.boosting.review import LoopReview
from treewidgets.stats.boosting.predictions import compute_round_predictions
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.boosting.captions import format_figure_caption
from treewidgets.viewmodels.boosting.row_sample import RowSample
from treewidgets.viewmodels.boosting.step_function import append_step_rows, compute_step_edges
from treewidgets.viewmodels.column_axis import ColumnAxis


class RoundView:
    """The sampled rows after one round, against one feature, for one output of the model.

    Each array of predictions has a value per sampled row, followed by one per step between
    `step_edges`.
    """

    def __init__(
        self,
        sample: RowSample,
        feature_index: int,
        round_index: int,
        output: int,
        review: LoopReview | None,
    ) -> None:
        self.sample, self.round_index, self.output = sample, round_index, output
        self.review = review
        self.observed = sample.get_observed_values(output)
        self.step_edges = compute_step_edges(sample, review.trees if review else ())
        self._matrix = append_step_rows(sample.matrix, self.step_edges)
        self.predictions = compute_round_predictions(
            sample.booster, self._matrix, round_index, output
        )
        column = sample.data.features.get_column(feature_index)
        if not len(column.unique_values):
            # Every sampled value is missing, so there are no levels to label.
            column = replace(column, levels=None)
        self.x_axis = ColumnAxis.from_column(column)
        # Only the training rows are drawn.
        self.x = self.x_axis.jitter_values(column.values[: sample.n_training], seed=0)

    @property
    def has_next_tree(self) -> bool:
        return self.round_index < self.sample.booster.n_rounds

    @property
    def caption(self) -> str:
        caption = format_figure_caption(self.sample)
        return f"{caption} {self.review.message}" if self.review else caption

    def compute_student_predictions(self) -> Floats | None:
        """Return the predictions of the student's loop, or None if it lacks this round."""
        if self.review is None or self.round_index >= len(self.review.train_error):
            return None
        return self.review.compute_staged_predictions(self._matrix)[self.round_index]
