"""The data that `BoostingStepper` sends to the browser, reduced to fit the size of a saved page.

`js/src/widgets/boosting/payload.d.ts` describes each field. A cell is one row's leaf in one tree.
The number of cells determines the size, and is reduced by sampling rows and then by skipping
rounds. A checkpoint is a round that is not skipped.
"""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treewidgets.checks.boosting.review import LoopReview
from treewidgets.models.column_mapping import build_column_mapping
from treewidgets.stats.boosting.path import BoostingResult
from treewidgets.stats.boosting.variants import Hyperparameters
from treewidgets.validation.columns import Column
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.labels import format_label
from treewidgets.validation.types import Floats, Ints
from treewidgets.viewmodels.boosting.captions import format_error_label
from treewidgets.viewmodels.boosting.error_axis import compute_error_axis_limits
from treewidgets.viewmodels.boosting.feature_ranking import rank_features
from treewidgets.viewmodels.boosting.row_sample import RowSample, get_output_classes, sample_rows
from treewidgets.viewmodels.boosting.step_function import append_step_rows, compute_step_edges
from treewidgets.widgets.boosting.tree_payload import (
    apply_trees,
    serialize_diagrams,
    serialize_scores,
)
from treewidgets.widgets.serialization import ROW_LABELS_KEY, encode_payload

# After base64 encoding, and together with the JavaScript bundle, this stays under 3 MB.
MAX_COMPRESSED_BYTES = 2_000_000
MIN_CELLS, MAX_CELLS = 20_000, 1_500_000
# Limits on the feature columns, in total: their values, and the characters of their level names.
MAX_COLUMN_VALUES = 60_000
_MAX_LEVEL_CHARACTERS = 500_000
_MIN_ROWS, _MAX_ROWS = 100, 2_000
_MAX_TREES = 10_000
# The diagrams get one split for this many cells, within the limits for each tree.
_CELLS_PER_SPLIT = 50
_MIN_DIAGRAM_SPLITS, _MAX_DIAGRAM_SPLITS = 7, 63
# The width over which the rows of one level are spread. Adjacent levels are 1 apart.
_LEVEL_JITTER_WIDTH = 0.7


@dataclass(frozen=True, eq=False)
class StepperState:
    """The results for the model that is shown, from which a payload is built."""

    # All the rows of X, before they were split into training and validation rows.
    data: Dataset
    result: BoostingResult
    tables_by_rate: dict[float | None, pd.DataFrame]
    review: LoopReview | None
    description: str
    original_hyperparameters: Hyperparameters
    # Whether `result` belongs to a refitted copy rather than to the original model.
    is_copy: bool


@dataclass(frozen=True, eq=False)
class Payload:
    """The data for the browser, and which rows and features it includes."""

    data: dict[str, object]
    sample: RowSample
    # Display names, in the order of `rank_features`.
    feature_names: list[str]
    # The index in X of the sampled training row whose score changes most during boosting.
    default_row: int


def build_payload(state: StepperState, feature: str | None, row: int | None) -> Payload:
    """Return a payload within the size limit that includes `feature` and `row`."""
    max_cells = MAX_CELLS
    while True:
        payload = _build_limited_payload(state, feature, row, max_cells)
        n_bytes = len(zlib.compress(encode_payload(payload.data), level=1))
        if n_bytes <= MAX_COMPRESSED_BYTES or max_cells == MIN_CELLS:
            return payload
        max_cells = max(MIN_CELLS, int(max_cells * min(0.5, MAX_COMPRESSED_BYTES / n_bytes)))


def _build_limited_payload(
    state: StepperState, feature: str | None, row: int | None, max_cells: int
) -> Payload:
    result, review, features = state.result, state.review, state.data.features
    output_classes = get_output_classes(result)
    n_rounds, n_outputs = len(result.table) - 1, max(1, len(output_classes))
    n_rows = min(_MAX_ROWS, max(_MIN_ROWS, max_cells // max(1, n_rounds * n_outputs)))
    sample = sample_rows(result, state.data, n_rows, row)
    max_trees = min(_MAX_TREES, max_cells // min(n_rows, len(state.data)))
    checkpoints = _select_checkpoints(result, max_trees // n_outputs)

    booster = sample.booster
    step_edges = compute_step_edges(sample, review.trees if review else ())
    matrix = append_step_rows(sample.matrix, step_edges)
    scores = booster.compute_scores_at_rounds(matrix, checkpoints)
    trees = [
        booster.get_tree(round_index, output)
        for round_index in checkpoints[:-1]
        for output in range(n_outputs)
    ]
    applied_trees = apply_trees(trees, matrix)
    splits_per_tree = max_cells // (_CELLS_PER_SPLIT * len(trees))
    max_splits = min(_MAX_DIAGRAM_SPLITS, max(_MIN_DIAGRAM_SPLITS, splits_per_tree))
    columns = [
        sample.data.features.get_column(index) for index in _select_features(sample, feature)
    ]
    data = {
        "description": state.description,
        "isCopy": state.is_copy,
        "canRefit": booster.can_refit,
        "original": {
            "learningRate": state.original_hyperparameters.learning_rate,
            "maxDepth": state.original_hyperparameters.max_depth,
        },
        "loss": result.loss,
        "errorLabel": format_error_label(result),
        "trainingLoss": booster.loss.name,
        "stoppingRound": result.stopping_round,
        "scale": booster.loss.scale,
        "learningRate": booster.learning_rate,
        "maxDepth": booster.max_depth,
        "nRoundsUsed": booster.n_rounds_used,
        "outputClasses": output_classes,
        "fitLabels": [sample.format_fit_label(output) for output in range(n_outputs)],
        "featureNames": [features.names[index] for index in features.list_valid_indices()],
        "nFeatures": len(features.names),
        "columns": [_serialize_column(column) for column in columns],
        "rows": _serialize_rows(sample),
        "stepEdges": step_edges,
        "scores": serialize_scores(checkpoints, scores, applied_trees),
        "diagrams": serialize_diagrams(build_column_mapping(result.fit), applied_trees, max_splits),
        "curves": [_serialize_curve(rate, table) for rate, table in state.tables_by_rate.items()],
        "validationDomain": _compute_validation_domain(state),
        "review": review and _serialize_review(review, checkpoints, matrix),
    }
    score_changes = np.abs(scores[-1] - scores[0])[: sample.n_training, 0]
    default_row = int(sample.row_indices[score_changes.argmax()])
    return Payload(data, sample, [column.name for column in columns], default_row)


def _select_checkpoints(result: BoostingResult, max_rounds: int) -> Ints:
    """Return all rounds or, above `max_rounds`, the first ones, the best, and an even grid."""
    last_round = len(result.table) - 1
    if last_round <= max_rounds:
        return np.arange(last_round + 1)
    best_round = last_round if result.best is None else result.best["round"]
    n_consecutive = max_rounds // 2
    grid = np.linspace(n_consecutive, last_round, max(2, n_consecutive))
    return np.unique(np.r_[np.arange(n_consecutive), grid, best_round].astype(int))


def _select_features(sample: RowSample, required_feature: str | None) -> list[int]:
    """Return the indices of the top-ranked features within the limits, and `required_feature`."""
    features = sample.data.features
    ranked = rank_features(sample)[: MAX_COLUMN_VALUES // len(sample.row_indices)]
    n_characters = [sum(map(len, features.get_column(index).level_names or ())) for index in ranked]
    selected = ranked[: np.searchsorted(np.cumsum(n_characters), _MAX_LEVEL_CHARACTERS)]
    required = [] if required_feature is None else [features.get_index(required_feature)]
    return list(dict.fromkeys([*selected, *required])) or [0]


def _serialize_column(column: Column) -> dict[str, object]:
    values = column.values
    if column.levels is not None:
        # Jitter, so that the rows of a level do not hide each other. Rounded values compress well.
        jitter = np.random.default_rng(0).random(len(values)) - 0.5
        values = values + np.round(_LEVEL_JITTER_WIDTH * jitter, 2)
    return {"name": column.name, "values": values, "levels": column.level_names}


def _serialize_rows(sample: RowSample) -> dict[str, object]:
    return {
        "indices": sample.row_indices,
        ROW_LABELS_KEY: list(map(format_label, sample.data.features.frame.index)),
        "y": sample.data.target.values,
        "classes": sample.data.target.class_names,
        "weights": sample.result.fit.replace_data(sample.data).weighted_data.sample_weight,
        "nTraining": sample.n_training,
        "nTrainingTotal": len(sample.result.split.training),
    }


def _serialize_curve(learning_rate: float | None, table: pd.DataFrame) -> dict[str, object]:
    validation_error = table["validation_error"]
    has_validation = validation_error.notna().any()
    return {
        "learningRate": learning_rate,
        "trainingError": table["train_error"],
        "validationError": validation_error if has_validation else None,
        "bestRound": int(validation_error.idxmin()) if has_validation else None,
    }


def _compute_validation_domain(state: StepperState) -> tuple[float, float] | None:
    if state.result.best is None:
        return None
    tables = state.tables_by_rate.values()
    return compute_error_axis_limits(table["validation_error"] for table in tables)


def _serialize_review(review: LoopReview, checkpoints: Ints, matrix: Floats) -> dict[str, object]:
    encoded_scores = None
    if len(review.train_error):
        checkpoints = checkpoints[checkpoints <= len(review.trees)]
        trees = [review.trees[round_index] for round_index in checkpoints[:-1]]
        scores = review.compute_staged_predictions(matrix)[checkpoints, :, None]
        encoded_scores = serialize_scores(checkpoints, scores, apply_trees(trees, matrix))
    return {
        "message": review.message,
        "isRight": review.is_right,
        "firstWrong": review.first_wrong,
        "trainingError": review.train_error,
        "scores": encoded_scores,
    }
