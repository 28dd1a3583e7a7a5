"""The y-axis limits of the chart that compares validation errors between learning rates."""

from collections.abc import Iterable

import pandas as pd


def compute_error_axis_limits(curves: Iterable[pd.Series]) -> tuple[float, float]:
    """Return limits that show each curve's minimum and any increase after it.

    Most of the initial decrease is cut off, as is an increase beyond 1.5 times the initial error.
    Either would compress the range in which the curves differ.
    """
    curves = list(curves)
    low = min(curve.min() for curve in curves)
    initial_error = max(curve.iloc[0] for curve in curves)
    max_after_minimum = max(curve.loc[curve.idxmin() :].max() for curve in curves)
    high = min(max_after_minimum, 1.5 * initial_error) + 0.2 * max(initial_error - low, 0)
    return max(0.0, low - 0.08 * (high - low)), high + 0.04 * (high - low)
