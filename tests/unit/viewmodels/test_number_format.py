"""Python formats a number as the browser does."""

import pytest

from treewidgets.viewmodels.number_format import format_number


@pytest.mark.parametrize(
    ("value", "n_digits", "expected"),
    [
        (0, 3, "0"),
        (0.012, 3, "0.0120"),
        (-22.54, 3, "−22.5"),
        (0.9996, 3, "1.00"),
        (99.96, 3, "100"),
        (32198.4, 3, "32,198"),
        (32198.44, 6, "32,198.4"),
        (1.125, 3, "1.13"),
        (100.5, 3, "101"),
        (1e-5, 3, "0.0000100"),
        (1.234e-6, 3, "1.23e-6"),
        (1e-7, 3, "1e-7"),
        (2.5e15, 3, "2.5e+15"),
    ],
)
def test_format_number_matches_browser_format(value, n_digits, expected):
    assert format_number(value, n_digits) == expected
