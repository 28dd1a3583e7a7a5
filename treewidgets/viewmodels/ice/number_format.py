"""The number of decimals to show, and numbers as text."""

import numpy as np

from treewidgets.validation.types import Floats


def choose_decimals(width: float) -> int:
    """Return the decimals that give `width` three significant digits. -1 rounds to tens."""
    return 2 - int(np.floor(np.log10(width))) if width > 0 else 2


def choose_grid_decimals(grid: Floats) -> int:
    """Return a small number of decimals at which all values of the sorted `grid` are distinct."""
    max_decimals = choose_decimals(float(np.diff(grid).min() if len(grid) > 1 else abs(grid[0])))
    min_decimals = max(0, min(max_decimals, choose_decimals(float(np.ptp(grid) or abs(grid[0])))))
    # Values from the data, such as counts, are written exactly if that takes few decimals.
    for decimals in range(min_decimals + 2):
        if (grid.round(decimals) == grid).all():
            return decimals
    for decimals in range(min_decimals, max_decimals):
        if len(np.unique(grid.round(decimals))) == len(grid):
            return decimals
    return max(0, max_decimals)


def format_fixed(value: float, decimals: int) -> str:
    """Format `value` to `decimals`. Four digits get no separator, because they may be a year."""
    # Adding 0.0 turns a negative zero into zero.
    rounded = round(float(value), decimals) + 0.0
    separator = "," if abs(rounded) >= 1e4 else ""
    return f"{rounded:{separator}.{max(0, decimals)}f}".replace("-", "−")
