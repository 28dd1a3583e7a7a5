"""Synthetic tables of any size."""

import numpy as np
import pandas as pd

ROW_COUNTS = (500, 5_000, 50_000)
DEFAULT_COLUMN_COUNT, WIDE_COLUMN_COUNT = 10, 100


def make_table(
    n_rows: int, n_columns: int = DEFAULT_COLUMN_COUNT, *, classes: int = 0, text: bool = False
) -> tuple[pd.DataFrame, pd.Series]:
    """Return Friedman's first function with noise, binned at quantiles if `classes` is given."""
    rng = np.random.default_rng(0)
    x = rng.random((n_rows, n_columns))
    signal = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    y = pd.Series(signal + 10 * x[:, 3] + 5 * x[:, 4] + rng.normal(size=n_rows), name="y")
    X = pd.DataFrame(x).add_prefix("x")
    if text:
        X["x4"] = np.array(list("abcde"))[(5 * x[:, 4]).astype(int)]
    return X, pd.qcut(y, classes, labels=False) if classes else y
