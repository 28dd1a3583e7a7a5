"""Encoding of text and categorical columns for estimators that accept only numbers."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from treewidgets.validation.columns import Column, infer_column_kind, read_column, to_floats
from treewidgets.validation.types import Bools, Floats, Ints, Table, Vector

# The number of levels that every library with native categorical splits accepts.
MAX_LEVELS = 255
# The size of one column's dummies, unless that allows fewer than `_MIN_DUMMY_LIMIT` of them.
_MAX_DUMMY_CELLS = 20_000_000
_MIN_DUMMY_LIMIT = 32


class LevelEncoder(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Encode text and categorical columns as numbers, as the widgets do before fitting a model.

    An ordered categorical is replaced by the ranks of its levels. Numeric and boolean columns are
    passed through as floats.

    Parameters
    ----------
    encoding : {"one-hot", "codes", "target"}, default="one-hot"
        How a column of unordered levels is encoded.

        - "one-hot": a dummy for each level, or a single dummy for two levels, and an extra dummy
          for any missing values.
        - "codes": an integer for each level, and NaN for a missing value. This is the input for an
          estimator's native categorical splits.
        - "target": each level's rank by the mean of `y`, with a missing value as one more level.
          The best threshold on these ranks is the best split into two subsets of levels.

        Except with "target", the rarest levels beyond 255 share one code, or have no dummy. Above
        78,000 rows the limit on dummies falls, to a minimum of 32.
    classify : bool, default=False
        Whether `y` holds class labels. "target" then ranks the levels by the first principal
        component of their class proportions.

    Attributes
    ----------
    columns_ : list
        The column labels seen during `fit`.
    n_features_in_ : int
        The number of columns seen during `fit`.
    codings_ : list of DataFrame or None
        For each input column, the output values of each level and, in the last row, of a missing
        value. None for a column that is passed through.
    sources_ : list of int
        For each output column, the index of the input column that it is computed from.

    Examples
    --------
    >>> import pandas as pd
    >>> import treewidgets as tw
    >>> X = pd.DataFrame({"age": [30, 40], "sex": ["f", "m"]})
    >>> encoder = tw.LevelEncoder().fit(X)
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'sex=m']
    >>> encoder.transform(X).tolist()
    [[30.0, 0.0], [40.0, 1.0]]
    """

    def __init__(
        self, *, encoding: Literal["one-hot", "codes", "target"] = "one-hot", classify: bool = False
    ) -> None:
        self.encoding = encoding
        self.classify = classify

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An encoder that was pickled by version 0.2 has no parameters.
        super().__setstate__({"encoding": "one-hot", "classify": False} | state)

    def fit(self, X: Table, y: Vector = None, sample_weight: Vector = None) -> Self:
        """Learn the levels of each text and categorical column.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The training data.
        y : array-like of shape (n_samples,), default=None
            The target. Used only if `encoding` is "target".
        sample_weight : array-like of shape (n_samples,), default=None
            The weights of the rows in the means of `y`.

        Returns
        -------
        self : LevelEncoder
            The fitted encoder.
        """
        if self.encoding not in ("one-hot", "codes", "target"):
            raise ValueError(f"encoding={self.encoding!r} is not 'one-hot', 'codes' or 'target'.")
        if self.encoding == "target" and y is None:
            raise ValueError("encoding='target' needs the target. Call `fit(X, y)`.")
        frame = pd.DataFrame(X)
        self.columns_ = list(frame.columns)
        self.n_features_in_ = frame.shape[1]
        self.codings_ = [
            self._build_coding(str(key), series, y, sample_weight) for key, series in frame.items()
        ]
        self.sources_ = [
            index
            for index, coding in enumerate(self.codings_)
            for _ in range(1 if coding is None else coding.shape[1])
        ]
        return self

    def transform(self, X: Table) -> Floats:
        """Encode `X`, treating a level that `fit` has not seen as missing.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The data to encode, with the columns seen during `fit`.

        Returns
        -------
        X_encoded : ndarray of shape (n_samples, n_features_out)
            The encoded data, as floats.
        """
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, columns=self.columns_)
        blocks = []
        for key, coding in zip(self.columns_, self.codings_, strict=True):
            if coding is None:
                blocks.append(to_floats(X[key])[:, None])
            else:
                # An unknown level has index -1, which selects the row for missing values.
                codes, levels = pd.factorize(X[key])
                rows = coding.index[:-1].get_indexer(levels.to_numpy(dtype=object))
                blocks.append(coding.to_numpy()[np.append(rows, -1)[codes]])
        return np.hstack(blocks)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Return the names of the output columns.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Ignored. The names derive from the column labels seen during `fit`.

        Returns
        -------
        feature_names_out : ndarray of str objects
            Names such as "age", "sex=m" and "sex is missing".
        """
        names = [
            [str(key)] if coding is None else coding.columns
            for key, coding in zip(self.columns_, self.codings_, strict=True)
        ]
        return np.concatenate(names).astype(object)

    def _build_coding(
        self, name: str, series: pd.Series, y: Vector, sample_weight: Vector
    ) -> pd.DataFrame | None:
        """Return one entry of `codings_`."""
        if infer_column_kind(series) in ("number", "boolean"):
            return None
        column = read_column(name, series)
        assert column.levels is not None
        levels = list(column.levels) if column.ordered else sorted(column.levels, key=str)
        # Each row's index in `levels`, or their number for a missing value.
        indices = np.append(pd.Index(levels).get_indexer(column.levels), len(levels))
        codes = indices[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
        ranks = np.arange(len(levels), dtype=np.float64)
        if self.encoding == "codes":
            if not column.ordered:
                is_kept = _select_frequent_levels(codes, len(levels), MAX_LEVELS)
                ranks = np.where(is_kept, np.cumsum(is_kept) - 1, np.count_nonzero(is_kept))
            outputs = {name: np.append(ranks, np.nan)}
        elif column.ordered:
            outputs = {name: np.append(ranks, -1)}
        elif self.encoding == "target":
            outputs = {
                name: _rank_by_target(codes, len(levels) + 1, y, sample_weight, self.classify)
            }
        else:
            outputs = _build_dummies(column, levels, codes)
        if self.encoding == "one-hot" and column.has_missing:
            outputs[f"{name} is missing"] = np.append(np.zeros(len(levels)), 1)
        index = pd.Index([*levels, None], dtype=object)
        return pd.DataFrame(outputs, index=index, dtype=np.float64)


def _build_dummies(column: Column, levels: list[Any], codes: Ints) -> dict[str, Floats]:
    """Return each dummy's value at every level, and last at a missing value."""
    max_dummies = int(np.clip(_MAX_DUMMY_CELLS // len(codes), _MIN_DUMMY_LIMIT, MAX_LEVELS))
    kept = np.flatnonzero(_select_frequent_levels(codes, len(levels), max_dummies))
    if len(levels) == 2 and not column.has_missing:
        kept = kept[1:]
    return {f"{column.name}={levels[k]}": np.eye(1, len(levels) + 1, k)[0] for k in kept}


def _select_frequent_levels(codes: Ints, n_levels: int, max_levels: int) -> Bools:
    """Return whether each level is kept: all of them, or the `max_levels - 1` most frequent."""
    counts = np.bincount(codes, minlength=n_levels)[:n_levels]
    frequency_ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return frequency_ranks < (n_levels if n_levels <= max_levels else max_levels - 1)


def _rank_by_target(
    codes: Ints, n_levels: int, y: Vector, sample_weight: Vector, classify: bool
) -> Floats:
    """Return the rank of each level's mean target. A level without weight has the overall mean.

    For a mean or two classes, one threshold on the ranks is the best of all the splits into two
    subsets (Breiman et al. 1984). For more classes it is close (Coppersmith et al. 1999).
    """
    weights = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight, float)
    level_weights = np.bincount(codes, weights, n_levels)
    if classify:
        classes, class_indices = np.unique(np.asarray(y), return_inverse=True)
        cells = codes * len(classes) + class_indices
        sums = np.bincount(cells, weights, n_levels * len(classes)).reshape(n_levels, -1)
    else:
        values = np.asarray(y, dtype=np.float64)
        sums = np.bincount(codes, weights * (values - values[0]), n_levels)[:, None]
    sums -= np.outer(level_weights, sums.sum(axis=0) / weights.sum())
    deviations = sums / np.where(level_weights > 0, level_weights, 1)[:, None]
    component = np.linalg.eigh(deviations.T @ sums).eigenvectors[:, -1]
    scores = deviations @ (component if component[-1] >= 0 else -component)
    return np.argsort(np.argsort(scores, kind="stable")).astype(np.float64)
