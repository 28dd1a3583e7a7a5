"""A student's `split_rss` function, compared with the reference RSS of each cut of the root."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from treewidgets.progress import show_progress
from treewidgets.stats.growth.cut_curves import NodeCuts
from treewidgets.validation.columns import Column
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.labels import truncate_text
from treewidgets.validation.types import Bools, Floats

type SplitRSS = Callable[[Floats, Floats, float], float]

_MAX_ERROR_LENGTH = 500


@dataclass(frozen=True, eq=False)
class StudentCurve:
    """The student's and the reference RSS on one feature."""

    # Observed values at the even indices, and the midpoints between them at the odd ones.
    thresholds: Floats
    actual: Floats
    expected: Floats

    @property
    def is_correct(self) -> Bools:
        return np.isclose(self.actual, self.expected, rtol=1e-6, atol=1e-9 * self.expected.max())

    @property
    def first_mismatch(self) -> int | None:
        """The index of the first threshold at which the student's RSS is wrong, if any."""
        return None if self.is_correct.all() else int(self.is_correct.argmin())

    @property
    def hint(self) -> str:
        """A sentence that describes the pattern of the mismatches, or "" if there is none."""
        if not self.is_correct.any():
            return "It is wrong at every cut tried."
        if self.is_correct[1::2].all() and not self.is_correct[:-1:2].all():
            return "It is wrong only where s is an observed value: rows with x equal to s go left."
        return ""


@dataclass(frozen=True, eq=False)
class SplitRSSReport:
    """The outcome of `check_split_rss`."""

    # One entry for each column, which is None if the function was not evaluated on it.
    curves: list[StudentCurve | None]
    message: str
    passed: bool


class _StudentCodeError(Exception):
    """The student's function raised or returned no number. The message is shown to the student."""


def validate_split_rss_argument(split_rss: object, data: Dataset) -> None:
    """Raise an error unless `split_rss` is a function that can be checked on `data`."""
    if not callable(split_rss):
        raise TypeError("Pass the function itself, without brackets: `split_rss=split_rss`.")
    if data.target.classes is not None:
        raise ValueError(
            "`split_rss` needs a regression tree. For a 0/1 outcome, pass "
            "`model=DecisionTreeRegressor()`."
        )
    if data.sample_weight is not None:
        raise ValueError("`split_rss(x, y, s)` takes no weights. Leave out `sample_weight`.")


def check_split_rss(
    split_rss: SplitRSS, columns: Sequence[Column], y: Floats, root_cuts: NodeCuts | None
) -> SplitRSSReport:
    """Evaluate `split_rss` at each of `root_cuts`, which has one curve for each of `columns`.

    An exception in `split_rss` is reported, not raised.
    """
    curves: list[StudentCurve | None] = [None] * len(columns)
    for axis, column in enumerate(columns):
        if root_cuts is None or column.levels is not None or column.has_missing:
            continue
        reference = root_cuts.curves[axis]
        # Observed values are included because only there does `<` differ from `<=`, and the
        # maximum because it leaves the right side empty.
        pairs = np.column_stack([reference.max_left_values, reference.thresholds])
        thresholds = np.append(pairs, column.unique_values[-1])
        expected = np.append(np.repeat(reference.costs, 2), root_cuts.unsplit_cost)
        try:
            actual = _evaluate_split_rss(split_rss, column, y, thresholds)
        except _StudentCodeError as error:
            return SplitRSSReport(curves, str(error), passed=False)
        is_correct = StudentCurve(thresholds, actual, expected).is_correct
        # Rounding errors are dropped, so that all right answers give one widget state.
        curves[axis] = StudentCurve(thresholds, np.where(is_correct, expected, actual), expected)
    return _build_report(columns, curves)


def _build_report(columns: Sequence[Column], curves: list[StudentCurve | None]) -> SplitRSSReport:
    evaluated = [(column, curve) for column, curve in zip(columns, curves, strict=True) if curve]
    if not evaluated:
        message = "Your split_rss was not tried: it needs a split, and numbers with none missing."
        return SplitRSSReport(curves, message, passed=False)
    for column, curve in evaluated:
        if (index := curve.first_mismatch) is not None:
            message = (
                f"Your split_rss first differs at {column.name} ≤ {curve.thresholds[index]:.10g}: "
                f"it gives {curve.actual[index]:,.7g}, and the RSS is {curve.expected[index]:,.7g}."
            )
            return SplitRSSReport(curves, f"{message} {curve.hint}".rstrip(), passed=False)
    names = " and ".join(column.name for column, _ in evaluated)
    message = f"Your split_rss is right at every cut tried on {names}."
    return SplitRSSReport(curves, message, passed=True)


def _evaluate_split_rss(
    split_rss: SplitRSS, column: Column, y: Floats, thresholds: Floats
) -> Floats:
    results: list[float] = []
    with (
        show_progress("Trying split_rss", len(thresholds), lambda: len(results)),
        warnings.catch_warnings(),
    ):
        # NumPy warns about the mean of an empty side. The resulting NaN is reported instead.
        warnings.simplefilter("ignore", RuntimeWarning)
        for threshold in thresholds.tolist():
            results.append(_call_split_rss(split_rss, column, y, threshold))
    return np.array(results)


def _call_split_rss(split_rss: SplitRSS, column: Column, y: Floats, threshold: float) -> float:
    """Call `split_rss` on copies of the data, since it may modify its arguments."""
    call_text = f"Your split_rss({column.name}, y, {threshold:.10g})"
    try:
        result: object = split_rss(column.values.copy(), y.copy(), threshold)
    except NotImplementedError:
        raise _StudentCodeError("Write split_rss, then run this cell again.") from None
    except (Exception, SystemExit) as error:
        cause = truncate_text(f"{type(error).__name__}: {error}", _MAX_ERROR_LENGTH)
        raise _StudentCodeError(f"{call_text} raised {cause}") from None
    if isinstance(result, np.ndarray) and result.ndim == 0:
        result = result.item()
    if not isinstance(result, Real):
        description = "None" if result is None else f"a value of type {type(result).__name__}"
        raise _StudentCodeError(f"{call_text} returned {description}. It must return one number.")
    return float(result)
