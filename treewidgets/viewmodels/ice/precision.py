"""The decimals to which the values of ICE curves are shown."""

import numpy as np

from treewidgets.stats.ice.curve_set import CurveSet
from treewidgets.stats.ice.importance import RELATIVE_TOLERANCE
from treewidgets.viewmodels.ice.number_format import choose_decimals

_MAX_EXTRA_DECIMALS = 6


def choose_curve_decimals(curve_set: CurveSet) -> int:
    """Return the decimals for the values of a single curve, from the range of all curves."""
    low, high = curve_set.extent
    is_constant = high - low <= RELATIVE_TOLERANCE * abs(high)
    return choose_decimals(abs(high) if is_constant else high - low)


def choose_summary_decimals(curve_set: CurveSet) -> int:
    """Return the decimals for the average and the central interval.

    They follow the range of the central interval, so that a few outlying curves do not round the
    summary to zero.
    """
    curve_decimals = choose_curve_decimals(curve_set)
    width = float(np.ptp(curve_set.central_interval))
    if width <= RELATIVE_TOLERANCE * np.abs(curve_set.central_interval).max():
        return curve_decimals
    decimals = choose_decimals(width) - 1
    return int(np.clip(decimals, curve_decimals, curve_decimals + _MAX_EXTRA_DECIMALS))
