"""The labels of splits and of sets of levels."""

import operator

import lightgbm
import numpy as np
import pandas as pd
import pytest

from support.fits import fit_on_table, get_first_trees
from support.synthetic import (
    MODELS,
    make_mixed_table,
    to_numpy_dtypes,
)
from treewidgets.models.column_mapping import build_column_mapping
from treewidgets.models.inputs import check_inputs
from treewidgets.validation.columns import read_column
from treewidgets.viewmodels.split_text import format_levels, format_split

OPERATORS = {"≤": operator.le, "<": operator.lt, ">": operator.gt, "≥": operator.ge}


def evaluate_label(text, X):
    """Parse a split label, and return which rows of `X` satisfy it."""
    name, symbol, operand = text.split(" ", 2)
    column, or_missing = X[name], operand.endswith(" or missing")
    operand = operand.removesuffix(" or missing")
    if symbol == "is":
        is_satisfied = column.isna() == (operand == "missing")
    elif symbol in OPERATORS:
        is_satisfied = OPERATORS[symbol](column, float(operand.replace("−", "-")))
    else:
        is_satisfied = column.astype(str).isin(operand.strip("{}").split(", "))
    return (is_satisfied | (column.isna() & or_missing)).to_numpy(dtype=bool)


@pytest.mark.parametrize("family", ["tree", "extra tree", "histogram boosting", "xgboost"])
@pytest.mark.parametrize("seed", range(3))
def test_split_labels_match_routing_including_rows_on_threshold(family, seed):
    X, y = make_mixed_table(seed, levels="category")
    fit = fit_on_table(to_numpy_dtypes(X), y, MODELS[family]())
    X["tenths"] = np.random.default_rng(seed).integers(0, 80, len(X)) / 20
    X = to_numpy_dtypes(X)
    data, _ = check_inputs(X, y, fit.model.estimator, "any")
    mapping = build_column_mapping(fit.replace_data(data))
    for tree in map(mapping.translate_tree, get_first_trees(fit)):
        for node in np.flatnonzero(~tree.is_leaf):
            values = mapping.columns[tree.feature[node]].values
            right = tree.goes_right(np.full(len(X), node), values)
            left_text, right_text = format_split(mapping.columns, tree, node)
            np.testing.assert_array_equal(evaluate_label(left_text, X), ~right, left_text)
            np.testing.assert_array_equal(evaluate_label(right_text, X), right, right_text)


@pytest.mark.parametrize(
    ("x", "text"),
    [([9.71, 9.74], "x0 ≤ 9.725"), ([1987, 1988], "x0 ≤ 1987.5"), ([-3, -2], "x0 ≤ −2.5")],
)
def test_threshold_is_formatted_with_few_digits(x, text):
    fit = fit_on_table(x, [1.5, 2.5], MODELS["tree"](min_samples_leaf=1))
    mapping = build_column_mapping(fit)
    assert (
        format_split(mapping.columns, mapping.translate_tree(fit.get_single_tree()), 0)[0] == text
    )


def test_lightgbm_thresholds_around_zero_are_formatted_as_zero():
    x, y = np.repeat([-1.0, 0, 1], 30), np.repeat([0.5, 10, 30], 30)
    fit = fit_on_table(x, y, lightgbm.LGBMRegressor(n_estimators=1, verbose=-1))
    mapping = build_column_mapping(fit)
    tree = mapping.translate_tree(get_first_trees(fit)[0])
    texts = [format_split(mapping.columns, tree, node) for node in np.flatnonzero(~tree.is_leaf)]
    assert texts == [("x0 ≤ 0", "x0 > 0"), ("x0 < 0", "x0 ≥ 0")]


def test_threshold_just_below_data_value_is_rounded_down():
    fit = fit_on_table([0.9, 1.3], [1.5, 2.5], MODELS["tree"](min_samples_leaf=1))
    data, _ = check_inputs([0.9, 1.1, 1.3], [1.5, 2.5, 2.5], fit.model.estimator, "any")
    assert fit.model.estimator.predict([[1.1]]) == 2.5
    mapping = build_column_mapping(fit.replace_data(data))
    tree = mapping.translate_tree(fit.get_single_tree())
    assert format_split(mapping.columns, tree, 0)[0] == "x0 ≤ 1.099"


@pytest.mark.parametrize(
    ("selected", "ordered", "max_length", "text"),
    [
        ("a", False, np.inf, "x = a"),
        ("abcdefgh", False, np.inf, "x in {a, b, c, d, e, f, g, h}"),
        ("abcdefgh", False, 10, "x in {a, b, c, 5 more}"),
        ("bcd", True, np.inf, "x from b to d"),
        ("bd", True, np.inf, "x in {b, d}"),
    ],
)
def test_levels_are_formatted_as_set_or_range(selected, ordered, max_length, text):
    column = read_column("x", pd.Series(pd.Categorical(list("abcdefghi"), ordered=ordered)))
    assert format_levels(column, column.levels.isin(list(selected)), max_length) == text
