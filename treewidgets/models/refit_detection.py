"""Detection of a model that the user has refitted while a widget still refers to it."""

import numpy as np

from treewidgets.models.fitting import Fit
from treewidgets.validation.types import Floats

_MAX_ROWS_COMPARED = 500


class RefitDetector:
    """Stores some predictions of a model that was passed already fitted, to compare later.

    A clone that `fit_model` fitted is not checked, since the user does not hold it.
    """

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._expected_predictions = None if fit.is_fitted_on_data else self._predict_sample()

    def check_unchanged(self) -> None:
        """Raise `ValueError` if the predictions have changed, so that two fits are never mixed."""
        if (expected := self._expected_predictions) is None:
            return
        actual = self._predict_sample()
        tolerance = 1e-6 * np.ptp(expected) + 1e-12 * np.abs(expected).max()
        if actual.shape != expected.shape or np.abs(actual - expected).max() > tolerance:
            raise ValueError(
                "The model has changed since this widget was created. Create the widget again."
            )

    def _predict_sample(self) -> Floats:
        return self._fit.model.predict(self._fit.data.features.take(slice(_MAX_ROWS_COMPARED)))
