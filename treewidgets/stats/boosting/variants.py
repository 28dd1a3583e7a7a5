"""Copies of a boosting model, fitted on the same rows with another learning rate or depth."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from treewidgets.models.pipelines import clone_with_params
from treewidgets.progress import show_progress
from treewidgets.stats.boosting.path import BoostingResult, compute_boosting_path, get_booster


@dataclass(frozen=True)
class Hyperparameters:
    """The hyperparameters in which the variants of a model differ."""

    # None if the model does not record it.
    learning_rate: float | None
    max_depth: int | None

    @classmethod
    def from_result(cls, result: BoostingResult) -> Self:
        booster = get_booster(result.fit)
        return cls(booster.learning_rate, booster.max_depth)


class BoostingVariants:
    """Fits variants of one model. Only their error tables are cached, as a model can be large."""

    def __init__(self, original: BoostingResult) -> None:
        self.original = original
        self.original_hyperparameters = Hyperparameters.from_result(original)
        self._tables = {self.original_hyperparameters: original.table}

    def compute_result(self, hyperparameters: Hyperparameters) -> BoostingResult:
        """Return the original result if it has `hyperparameters`, and otherwise fit a clone."""
        if hyperparameters == self.original_hyperparameters:
            return self.original
        estimator, split = self.original.fit.model.estimator, self.original.split
        booster, scoring = get_booster(self.original.fit), self.original.scoring
        if not booster.can_refit:
            raise ValueError(
                f"This {self.original.fit.model.name} cannot be refitted with another learning "
                "rate or depth, because it lacks its other hyperparameters, as a native Booster "
                "or a model from a file does. Pass an unfitted scikit-learn estimator instead."
            )
        params = booster.get_refit_params(has_validation=split.validation is not None)
        params["learning_rate"] = hyperparameters.learning_rate
        if hyperparameters.max_depth != self.original_hyperparameters.max_depth:
            params["max_depth"] = hyperparameters.max_depth
        clone = clone_with_params(estimator, **params)
        result = compute_boosting_path(split, clone, scoring.key if scoring else None)
        self._tables[hyperparameters] = result.table
        return result

    def compute_tables_by_rate(
        self, result: BoostingResult, learning_rates: Iterable[float]
    ) -> dict[float | None, pd.DataFrame]:
        """Return the error tables of `result` and of its variants with `learning_rates`.

        The keys are the learning rates, in increasing order.
        """
        current = Hyperparameters.from_result(result)
        rates = sorted({current.learning_rate, *learning_rates}, key=lambda rate: rate or 0)
        variants = [replace(current, learning_rate=rate) for rate in rates]
        uncached = [
            variant for variant in variants if variant != current and variant not in self._tables
        ]
        n_cached = len(self._tables)
        with show_progress(
            "Fitting other rates", len(uncached), lambda: len(self._tables) - n_cached
        ):
            for variant in uncached:
                self.compute_result(variant)
        return {
            variant.learning_rate: result.table if variant == current else self._tables[variant]
            for variant in variants
        }
