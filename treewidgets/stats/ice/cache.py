"""The ICE curves of a sample of rows, computed on demand for each feature and class."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from treewidgets.models.fitting import Fit
from treewidgets.models.refit_detection import RefitDetector
from treewidgets.stats.ice.brute_method import compute_curves_by_prediction
from treewidgets.stats.ice.curve_set import CurveSet
from treewidgets.stats.ice.curves import FeatureCurves, ICEResult, compute_ice, get_class_label
from treewidgets.stats.ice.feature_grid import FeatureGrid, build_bulk_grid, build_feature_grids
from treewidgets.stats.ice.grids import Spacing
from treewidgets.stats.ice.importance import compute_ice_importance
from treewidgets.stats.ice.least_squares import LeastSquares
from treewidgets.stats.ice.levels import find_level_grids
from treewidgets.validation.types import Floats, Ints


class ICECurveCache:
    """The curves of a fitted model for some of its rows. Features are given by column index.

    `population_rows` are the sorted indices in X of the rows that the model can predict, and `rows`
    a subset of them. `has_ols` is whether the target of `fit` is what the model estimates.

    Attributes
    ----------
    rows, population_rows : ndarray
        The sorted indices in X of the sampled rows, and of the population.
    sample, population : Dataset
        Those rows, and the rows that they are sampled from.
    full_grids : dict
        The `FeatureGrid` over the whole range of each feature that can be varied.
    bulk_grids : dict
        For each feature with a long tail, a second `FeatureGrid` that omits it.
    grids : dict
        The union of each feature's grids, on which its curves are computed.
    predictions : ndarray of shape (n_rows, n_outputs)
        The model's predictions for the sample.
    """

    def __init__(
        self, fit: Fit, rows: Ints, population_rows: Ints, spacing: Spacing, *, has_ols: bool
    ) -> None:
        self.fit = fit
        self.rows, self.population_rows = rows, population_rows
        self._spacing = spacing
        self.sample = fit.data.take(rows)
        is_whole = len(population_rows) == len(fit.data)
        self.population = fit.data if is_whole else fit.data.take(population_rows)
        self._has_ols = has_ols
        self._rows_in_population = np.searchsorted(population_rows, rows)
        self.full_grids = build_feature_grids(
            self.population.features,
            self._rows_in_population,
            spacing=spacing,
            weights=self.sample.sample_weight,
            level_grids=find_level_grids(fit.model, self.population.features),
        )
        self.bulk_grids = {
            index: bulk
            for index, grid in self.full_grids.items()
            if (bulk := build_bulk_grid(grid, spacing, self.sample.weights))
        }
        self.grids = self.full_grids | {
            index: replace(bulk, values=np.union1d(bulk.values, self.full_grids[index].values))
            for index, bulk in self.bulk_grids.items()
        }
        self.predictions = fit.model.predict(self.sample.features)
        self.refit_detector = RefitDetector(fit if is_whole else fit.replace_data(self.sample))
        # Both are keyed by feature and output.
        self._curves: dict[tuple[int, int], FeatureCurves] = {}
        self._missing_value_predictions: dict[tuple[int, int], Floats] = {}

    @property
    def n_outputs(self) -> int:
        return self.predictions.shape[1]

    @cached_property
    def least_squares(self) -> LeastSquares | None:
        if not self._has_ols:
            return None
        return LeastSquares(self.population, self.grids, self._rows_in_population)

    def resample(self, rows: Ints, *, has_ols: bool) -> ICECurveCache:
        """Return a cache of the same model and population, for other `rows`."""
        self.refit_detector.check_unchanged()
        return ICECurveCache(self.fit, rows, self.population_rows, self._spacing, has_ols=has_ols)

    def list_outputs(self, first: int) -> list[int]:
        """Return every output, starting with `first`."""
        return list(dict.fromkeys([first, *range(self.n_outputs)]))

    def get_result(self, output: int) -> ICEResult:
        """Return `ice_curves` of the sample, which computes each feature when it is looked up."""
        return ICEResult(_LazyCurves(self, output), get_class_label(self.fit.model, output))

    def get_curves(self, indices: Sequence[int], output: int) -> list[FeatureCurves]:
        """Return the curves of several features, which together cost little more than one."""
        new_grids = {
            index: self.grids[index].values
            for index in indices
            if (index, output) not in self._curves
        }
        if new_grids:
            if self._curves:
                self.refit_detector.check_unchanged()
            model, features = self.fit.model, self.sample.features
            target_class = get_class_label(model, output)
            result = compute_ice(
                model, features, new_grids, target_class, self.sample.sample_weight
            )
            for index in new_grids:
                _check_finite(features.names[index], result[features.keys[index]].curves)
            self._curves |= {(index, output): result[features.keys[index]] for index in new_grids}
        return [self._curves[index, output] for index in indices]

    def build_curve_set(self, index: int, output: int) -> CurveSet:
        """Return one feature's curves at all points, including that for a missing value."""
        grid = self.grids[index]
        curves = self.get_curves([index], output)[0].curves
        if grid.missing_value is not None:
            curves = np.hstack([self._predict_with_missing_value(grid, output), curves])
        regression = self.least_squares
        line = None if regression is None else regression.compute_line(index, output)
        return CurveSet(grid, curves, self.predictions[:, output], self.sample.weights, line)

    def rank_features(self, indices: Sequence[int], output: int) -> list[int]:
        """Return `indices` in decreasing order of ICE importance."""
        importances = {}
        for index, result in zip(indices, self.get_curves(indices, output), strict=True):
            grid = self.grids[index]
            importances[index] = compute_ice_importance(
                result.curves, grid.value_coordinates, grid.row_coordinates, self.sample.weights
            )
        return sorted(importances, key=lambda index: -importances[index])

    def _predict_with_missing_value(self, grid: FeatureGrid, output: int) -> Floats:
        key = grid.index, output
        if key not in self._missing_value_predictions:
            assert grid.missing_value is not None
            self.refit_detector.check_unchanged()
            curves = compute_curves_by_prediction(
                self.fit.model, self.sample.features, {grid.index: grid.missing_value}, output
            )
            _check_finite(grid.name, curves[grid.index])
            self._missing_value_predictions[key] = curves[grid.index]
        return self._missing_value_predictions[key]


def _check_finite(name: str, curves: Floats) -> None:
    if not np.isfinite(curves).all():
        raise ValueError(
            f"`model` predicts NaN or infinity for some rows as {name!r} varies, so their curves "
            "cannot be drawn. Drop those rows, or use `ice_curves` with your own `grid`."
        )


class _LazyCurves(Mapping[Hashable, FeatureCurves]):
    """A cache's curves for one output, as a mapping from column label."""

    def __init__(self, cache: ICECurveCache, output: int) -> None:
        self._cache, self._output = cache, output
        self._indices = {cache.sample.features.keys[index]: index for index in cache.grids}

    def __getitem__(self, feature: Hashable) -> FeatureCurves:
        cache, index = self._cache, self._indices[feature]
        (entry,) = cache.get_curves([index], self._output)
        if index not in cache.bulk_grids:
            return entry
        grid = cache.full_grids[index].values
        points = np.searchsorted(entry.grid, grid)
        return FeatureCurves(grid, entry.curves[:, points], entry.average[points], entry.n_rows)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._indices)

    def __len__(self) -> int:
        return len(self._indices)
