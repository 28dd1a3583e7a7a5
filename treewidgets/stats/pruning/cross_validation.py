"""The cross-validated loss of every subtree on a pruning path, from one fit for each fold."""

from collections.abc import Sequence
from dataclasses import replace

from treewidgets.models.fitting import MIN_CELLS_FOR_THREADS, fit_model
from treewidgets.progress import map_in_threads
from treewidgets.stats.pruning.cost_complexity import CostComplexityPruner
from treewidgets.stats.pruning.losses import HeldOutLosses, make_fold_scorer
from treewidgets.stats.resampling import Fold
from treewidgets.stats.scoring import Scoring
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Estimator, Floats


def cross_validate_alphas(
    data: Dataset,
    unpruned_estimator: Estimator,
    folds: list[Fold],
    alphas: Floats,
    by_error: bool,
    scorings: Sequence[Scoring],
) -> list[HeldOutLosses]:
    """Return, for each of `scorings`, the held-out loss at each of the decreasing `alphas`."""
    scorers = [make_fold_scorer(scoring, data, folds) for scoring in scorings]

    def summarize_fold(fold: Fold) -> list[object]:
        training_rows, held_out_rows = fold
        fold_fit = fit_model(unpruned_estimator, data.take(training_rows))
        # The adapter has been verified on the tree for all rows.
        fold_fit = replace(fold_fit, model=replace(fold_fit.model, is_trusted=True))
        pruner = CostComplexityPruner(fold_fit, by_error)
        routing = pruner.route_rows(fold_fit.replace_data(data.take(held_out_rows)), alphas)
        return [scorer.summarize_fold(routing, held_out_rows) for scorer in scorers]

    is_large = data.features.frame.size >= MIN_CELLS_FOR_THREADS
    fold_summaries = map_in_threads(summarize_fold, folds, "Cross-validating", parallel=is_large)
    return [
        scorer.combine_folds(summaries)
        for scorer, summaries in zip(scorers, zip(*fold_summaries, strict=True), strict=True)
    ]
