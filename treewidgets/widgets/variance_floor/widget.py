"""`VarianceFloor`: the variance of an average of correlated trees, and its lower bound."""

import math
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from treewidgets.stats.oob.variance_floor import compute_variance_terms
from treewidgets.validation.types import Floats
from treewidgets.widgets.base import Axes, Figure, TreeWidget
from treewidgets.widgets.traits import BoundedInt, ControlError

_MAX_TREES = 100
_RANGES = {"n_trees": (1, _MAX_TREES)}
_SLIDER_RHOS = np.arange(101) / 100


class VarianceFloor(TreeWidget):
    """Show the variance of an average of B trees, `rho * sigma2 + (1 - rho) * sigma2 / B`.

    Parameters
    ----------
    rho : float, default=0.3
        The correlation between the predictions of any two trees, from 0 to 1.
    sigma2 : float, default=1.0
        The variance of one tree's prediction.
    n_trees : int, default=10
        The initial value of the slider for B, from 1 to 100.

    Attributes
    ----------
    rho : float
        The correlation, synchronised with its slider.
    n_trees : int
        The number of trees B, synchronised with its slider.
    result : DataFrame
        For each `n_trees`, the `variance` of the average at the current `rho`, and its `floor`.

    Examples
    --------
    >>> import treewidgets as tw
    >>> widget = tw.VarianceFloor(rho=0.5, sigma2=2.0)
    >>> widget.result["variance"].head(2).tolist()
    [2.0, 1.5]
    """

    _bundle = "variance_floor"

    n_trees = BoundedInt("The number of trees that are averaged.")
    rho = traitlets.Any(0.0, help="The correlation of any two trees' predictions.").tag(sync=True)

    def __init__(self, *, rho: float = 0.3, sigma2: float = 1.0, n_trees: int = 10) -> None:
        if not _is_number(sigma2) or not 0 < sigma2 < math.inf:
            raise ValueError(f"sigma2 is a variance, so it must be above 0, not {sigma2!r}.")
        self._sigma2 = float(sigma2)
        self._rhos: Floats = _SLIDER_RHOS
        super().__init__(self._build_payload(), _RANGES, n_trees=n_trees, rho=rho)

    @property
    def result(self) -> pd.DataFrame:
        """For each `n_trees`, the `variance` of the average at this `rho`, and its `floor`."""
        terms = compute_variance_terms(np.array([self.rho]), self._sigma2, _MAX_TREES)
        floor, n_trees = terms.floor[0], np.arange(1, _MAX_TREES + 1)
        return pd.DataFrame(
            {"n_trees": n_trees, "variance": floor + terms.excess[0], "floor": floor}
        )

    def _create_tab_figure(self) -> Figure:
        """Draw the variance and its floor with matplotlib."""
        from treewidgets.plots.variance_floor import create_variance_figure

        return create_variance_figure(self.result, self.rho, self.n_trees)

    def _draw_main_panel(self, ax: Axes) -> None:
        from treewidgets.plots.variance_floor import plot_variance

        plot_variance(self.result, ax)

    @traitlets.validate("rho")
    def _validate_rho(self, proposal: Any) -> float:
        rho = proposal["value"]
        if not _is_number(rho) or not 0 <= rho <= 1:
            raise ControlError(f"rho must be a correlation from 0 to 1, not {rho!r}.")
        return float(rho)

    @traitlets.observe("rho")
    def _send_missing_rho(self, _change: object) -> None:
        """Send a new payload if `rho` was set to a value between the slider's steps."""
        if self.rho not in self._rhos:
            self._rhos = np.union1d(_SLIDER_RHOS, [self.rho])
            self._sync_state(self._build_payload(), _RANGES)

    def _build_payload(self) -> dict[str, object]:
        terms = compute_variance_terms(self._rhos, self._sigma2, _MAX_TREES)
        return {
            "sigma2": self._sigma2,
            "rhos": self._rhos,
            "floor": terms.floor,
            "excess": terms.excess,
        }


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
