"""Validation shared by the arguments that hold one value for each row of `X`."""

import numpy as np
import pandas as pd

from treewidgets.validation.native import convert_to_pandas
from treewidgets.validation.types import Table, Vector


def check_vector(name: str, vector: Vector, X: Table) -> pd.Series:
    """Return the argument called `name` as a Series, after checking that it aligns with `X`."""
    has_index = isinstance(vector, pd.DataFrame | pd.Series)
    vector, _ = convert_to_pandas(name, vector)
    if isinstance(vector, pd.DataFrame) and vector.shape[1] == 1:
        vector = vector.iloc[:, 0]
    shape = np.shape(vector)
    if not shape:
        message = f"{name} must hold one value for each row of X, not {vector!r}."
        if isinstance(vector, str):
            message += f" Pass the column itself, such as `data[{vector!r}]`."
        raise TypeError(message)
    if shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} has shape {shape}. Pass one column, with a value for each row.")
    n_rows = len(pd.DataFrame(X)) if isinstance(X, dict) else len(X)
    if shape[0] != n_rows:
        raise ValueError(
            f"X has {n_rows:,} rows but {name} has {shape[0]:,}, and their lengths must be the "
            "same. Filter the whole table first, then take both from it."
        )
    if not isinstance(vector, pd.Series):
        return pd.Series(np.ravel(vector) if len(shape) == 2 else vector)
    if has_index and isinstance(X, pd.DataFrame | pd.Series) and not X.index.equals(vector.index):
        raise ValueError(
            f"The index of {name} is not aligned with the index of X, so rows could be paired "
            f"wrongly. Use `{name}.loc[X.index]` to pair them by label, or `{name}.to_numpy()` "
            "to pair them by position."
        )
    return vector
