"""The report on a student's `split_rss`, for correct, wrong and failing implementations."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from support.partitions import BOSTON_X, BOSTON_Y, build_partition, compute_split_rss
from treewidgets.checks.split_rss import check_split_rss


def raise_not_implemented(x, y, s):
    raise NotImplementedError


def compute_rss_and_overwrite_arguments(x, y, s):
    rss = compute_split_rss(x, y, s)
    x[:] = y[:] = 0
    return rss


@pytest.mark.parametrize(
    ("split_rss", "expected_message"),
    [
        (compute_split_rss, "is right at every cut"),
        (compute_rss_and_overwrite_arguments, "is right at every cut"),
        (lambda x, y, s: compute_split_rss(x, y, s, np.less), "rows with x equal to s go left"),
        (
            lambda x, y, s: compute_split_rss(x, y, s) + 0 * y[x > s].mean(),
            "at lstat ≤ 37.97: it gives nan",
        ),
        (lambda x, y, s: -1.0, "wrong at every cut tried"),
        (lambda x, y, s: 1 / 0, "raised ZeroDivisionError"),
        (lambda x, y, s: None, "returned None"),
        (lambda x, y, s: y, "returned a value of type ndarray"),
        (raise_not_implemented, "Write split_rss"),
    ],
)
def test_report_diagnoses_student_function(split_rss, expected_message):
    partition = build_partition(BOSTON_X[["lstat"]], BOSTON_Y, DecisionTreeRegressor(max_depth=1))
    (root_cuts,) = partition.compute_cuts()
    report = check_split_rss(split_rss, partition.plane.columns, BOSTON_Y.to_numpy(), root_cuts)
    assert expected_message in report.message
    assert report.passed == ("is right" in expected_message)
