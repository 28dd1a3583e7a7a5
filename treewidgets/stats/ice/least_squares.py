"""The partial dependence of a linear regression on all features, as a baseline for a model's."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from treewidgets.stats.ice.feature_grid import OMITTED_LEVEL, FeatureGrid
from treewidgets.stats.sampling import sample_row_indices
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Bools, Floats, Ints

_MAX_COEFFICIENTS = 2_000
_MAX_DESIGN_CELLS = 10_000_000
# Eigenvalues of the correlation matrix below this fraction of the largest indicate collinearity.
_EIGENVALUE_TOLERANCE = 1e-11
# A contrast is estimable if its squared loadings on the null space sum to less than this.
_LOADING_TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class OLSLine:
    """The regression's partial dependence at each point of a grid, and its slope if numeric.

    `values` is NaN at a point whose contrast with the others is not estimable.
    """

    values: Floats
    slope: float | None


@dataclass(frozen=True, eq=False)
class _Term:
    """One feature's columns of the design matrix: itself or its dummies, then a missing dummy."""

    grid: FeatureGrid

    @cached_property
    def dummy_coordinates(self) -> Floats:
        """Each level but the first gets a dummy, and the omitted levels share one."""
        omitted = [OMITTED_LEVEL] if self.grid.n_omitted_levels else []
        return np.append(self.grid.value_coordinates[1:], omitted)

    @property
    def n_columns(self) -> int:
        return (len(self.dummy_coordinates) if self.grid.has_levels else 1) + self.grid.offset

    def build_columns(self, coordinates: Floats) -> Floats:
        is_missing = np.isnan(coordinates)
        if self.grid.has_levels:
            columns = coordinates[:, None] == self.dummy_coordinates
        else:
            columns = np.where(is_missing, 0, coordinates - self.grid.value_coordinates[0])
        return np.column_stack([columns, *[is_missing] * self.grid.offset]).astype(np.float64)


class LeastSquares:
    """The weighted regression of y, or of each class's dummy, on every feature in `grids`.

    Its partial dependence is an average over `averaged_rows`.

    Attributes
    ----------
    n_rows : int
        The number of rows that it is fitted on: a sample if the design matrix of all rows would
        have more than `max_design_cells` cells.
    is_too_wide : bool
        Whether it has too many coefficients to be fitted.
    """

    def __init__(
        self,
        data: Dataset,
        grids: Mapping[int, FeatureGrid],
        averaged_rows: Ints,
        *,
        max_design_cells: int = _MAX_DESIGN_CELLS,
    ) -> None:
        self._terms = {index: _Term(grid) for index, grid in grids.items()}
        offsets = np.cumsum([0, *(term.n_columns for term in self._terms.values())]).tolist()
        self._column_slices = {
            index: slice(*bounds) for index, bounds in zip(grids, pairwise(offsets), strict=True)
        }
        self.is_too_wide = bool(offsets[-1] > _MAX_COEFFICIENTS)
        rows = sample_row_indices(data.weights, max_design_cells // max(1, offsets[-1]))
        self.n_rows = len(rows)
        if not self.is_too_wide:
            self._fit_coefficients(data, rows, averaged_rows)

    def compute_line(self, index: int, output: int) -> OLSLine | None:
        """Return the partial dependence on feature `index`, or None if no contrast is estimable.

        The line has the largest set of points whose contrasts with each other are estimable. Its
        mean at the observed values of the rows in that set is the mean prediction. If the set has
        every row, that is the height of the partial dependence, which is otherwise not identified.
        """
        if self.is_too_wide:
            return None
        columns, term = self._column_slices[index], self._terms[index]
        grid, loadings = term.grid, self._null_loadings[columns]
        points = term.build_columns(grid.point_coordinates)
        is_estimable = _find_estimable_contrasts(points @ loadings, points @ loadings)
        reference = is_estimable.sum(axis=0).argmax()
        is_drawn = is_estimable[:, reference]
        has_slope = not grid.has_levels and is_drawn[grid.offset :].all()
        if is_drawn[grid.offset :].sum() < 2 or not (grid.has_levels or has_slope):
            return None
        rows = self._averaged_design[:, columns]
        is_comparable = _find_estimable_contrasts(rows @ loadings, points[[reference]] @ loadings)
        weights = self._averaged_weights * is_comparable[:, 0]
        if not weights.any():
            return None
        coefficients = self._coefficients[columns, output]
        changes = (points - weights @ rows / weights.sum()) @ coefficients
        values = np.where(is_drawn, self._mean_prediction[output] + changes, np.nan)
        return OLSLine(values, float(coefficients[0]) if has_slope else None)

    def _build_design_matrix(self, data: Dataset, rows: Ints) -> Floats:
        frame = data.features.frame
        return np.hstack(
            [
                term.build_columns(term.grid.to_coordinates(frame.iloc[:, index].iloc[rows]))
                for index, term in self._terms.items()
            ]
        )

    def _fit_coefficients(self, data: Dataset, rows: Ints, averaged_rows: Ints) -> None:
        """Solve the normal equations of the standardised design by a pseudo-inverse."""
        y, classes = data.target.values[rows, None], data.target.classes
        y = y if classes is None else y == np.arange(len(classes))
        design = self._build_design_matrix(data, rows)
        weights = data.weights[rows] / data.weights[rows].sum()
        is_constant = (design == design[0]).all(axis=0)
        x_mean, y_mean = weights @ design, weights @ y
        design -= x_mean
        design[:, is_constant] = 0
        design *= np.sqrt(weights)[:, None]
        norms = np.linalg.norm(design, axis=0)
        scales = np.where(norms > 0, norms, 1)
        design /= scales

        eigenvalues, eigenvectors = np.linalg.eigh(design.T @ design)
        is_nonzero = eigenvalues > _EIGENVALUE_TOLERANCE * eigenvalues.max(initial=0)
        basis, null_space = eigenvectors[:, is_nonzero], eigenvectors[:, ~is_nonzero]
        moments = design.T @ (np.sqrt(weights)[:, None] * (y - y_mean))
        pseudo_inverse = basis / eigenvalues[is_nonzero] @ basis.T
        self._coefficients = pseudo_inverse @ moments / scales[:, None]
        self._null_loadings = null_space / scales[:, None]

        self._averaged_design = self._build_design_matrix(data, averaged_rows)
        self._averaged_weights = data.weights[averaged_rows]
        mean_design = np.average(self._averaged_design, axis=0, weights=self._averaged_weights)
        self._mean_prediction = y_mean + (mean_design - x_mean) @ self._coefficients


def _find_estimable_contrasts(first: Floats, second: Floats) -> Bools:
    """Return whether the difference of each pair of rows of null-space loadings is estimable."""
    return cdist(first, second, "sqeuclidean") < _LOADING_TOLERANCE
