"""The text of a subtree's intervals of alpha and cp, and of the footnote."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import treewidgets as tw
from treewidgets.viewmodels.pruning import describe_scoring, format_alpha_intervals


def format_intervals(alphas, root_cost):
    table = pd.DataFrame({"alpha": alphas, "cp": np.divide(alphas, root_cost)})
    result = replace(tw.pruning_path(np.arange(10), np.arange(10) / 2), table=table)
    return format_alpha_intervals(result, np.arange(len(alphas)))


def test_interval_has_thousands_separators_and_trailing_zeros():
    assert format_intervals([32198.4, 1500.2, 20, 0.25], root_cost=100_000) == [
        "alpha 32,198 or more, cp 0.322 or more",
        "alpha 1,500 to 32,198, cp 0.0150 to 0.322",
        "alpha 20.0 to 1,500, cp 0.000200 to 0.0150",
        "alpha 0.250 to 20.0, cp 2.5e-6 to 0.000200",
    ]


def test_interval_has_enough_digits_to_distinguish_its_ends():
    assert format_intervals([38.22, 1.23456, 1.23412, 0], root_cost=100) == [
        "alpha 38.2 or more, cp 0.382 or more",
        "alpha 1.23 to 38.2, cp 0.0123 to 0.382",
        "alpha 1.234 to 1.235, cp 0.01234 to 0.01235",
        "alpha 0 to 1.23, cp 0 to 0.0123",
    ]


def test_footnote_explains_why_pruning_by_error_leaves_only_root():
    X, model = np.arange(20), DecisionTreeClassifier(min_samples_leaf=10)
    for y, is_root_only in [(X == 3, True), (X > 9, False)]:
        result = tw.pruning_path(X, y, model=model, cv=2, prune_by="error")
        assert ("only the root is left" in describe_scoring(result, 2)) == is_root_only
