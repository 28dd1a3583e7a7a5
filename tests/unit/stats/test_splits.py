"""`split_profile` against its definition and against scikit-learn's stumps."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import make_mixed_table


def compute_rss(y, weights):
    return weights @ (y - np.average(y, weights=weights)) ** 2 if len(y) else 0


def test_boston_profile_matches_lecture_values():
    boston = tw.load_dataset("boston")
    profile = tw.split_profile(boston["lstat"], boston["medv"])
    assert list(profile.table) == ["threshold", "rss"]
    assert profile.best["threshold"] == pytest.approx(9.725)
    for threshold, expected in [(10, 24111.08), (15, 27797.71)]:
        max_left_value = boston["lstat"][boston["lstat"] <= threshold].max()
        row = profile.table[profile.table["threshold"] > max_left_value].iloc[0]
        assert row["rss"] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("feature", ["smooth", "tenths", "flag", "nullable", "region"])
def test_rss_of_each_split_matches_definition(seed, feature):
    X, y = make_mixed_table(seed, 50, levels="text")
    weights = np.random.default_rng(seed).uniform(0.1, 3, len(y))
    x, is_missing = X[feature], X[feature].isna().to_numpy()
    table = tw.split_profile(x, y, sample_weight=weights).table
    assert len(table) >= x.nunique() - 1
    for row in table.to_dict("records"):
        matches = x.isin(row["left_levels"]) if "left_levels" in row else x <= row["threshold"]
        goes_left = np.where(is_missing, row.get("missing_left"), matches.fillna(False)).astype(
            bool
        )
        expected = compute_rss(y[goes_left], weights[goes_left]) + compute_rss(
            y[~goes_left], weights[~goes_left]
        )
        assert row["rss"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("criterion", ["squared_error", "gini", "entropy"])
def test_best_split_matches_sklearn_stump(seed, criterion):
    X, y = make_mixed_table(seed, classes=0 if criterion == "squared_error" else 4)
    tree_class = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    stump = (
        tree_class(max_depth=1, criterion=criterion, min_samples_leaf=9).fit(X[["smooth"]], y).tree_
    )
    profile = tw.split_profile(X["smooth"], y, criterion=criterion, min_samples_leaf=9)
    costs = stump.impurity * stump.n_node_samples
    assert (profile.unsplit, profile.best["rss"]) == pytest.approx((costs[0], costs[1:].sum()))


@pytest.mark.parametrize(("seed", "n_classes"), list(product(range(3), [0, 2, 3])))
def test_best_subset_matches_brute_force(seed, n_classes):
    X, y = make_mixed_table(seed, 60, classes=n_classes, levels="text")
    weights = np.random.default_rng(seed).uniform(0.1, 3, len(y))
    codes = pd.factorize(X["region"], use_na_sentinel=False)[0]
    outcomes = pd.get_dummies(y).to_numpy(float).T if n_classes else [y.to_numpy()]
    masks = (np.array(bits)[codes] for bits in product([False, True], repeat=codes.max() + 1))
    expected = min(
        sum(
            compute_rss(values[side], weights[side])
            for values in outcomes
            for side in (mask, ~mask)
        )
        for mask in masks
    )
    profile = tw.split_profile(
        X["region"], y.astype(str) if n_classes else y, sample_weight=weights
    )
    assert profile.best["rss"] == pytest.approx(expected)
    assert set(profile.table["threshold"][:5]) == set(X["region"].dropna())


@pytest.mark.parametrize("tree_class", [DecisionTreeRegressor, DecisionTreeClassifier])
def test_best_subset_of_many_levels_matches_sklearn_stump(tree_class):
    rng = np.random.default_rng(0)
    x = pd.Series(rng.integers(0, 50, 600)).astype("category").mask(rng.random(600) < 0.1)
    y = rng.normal(size=600) if tree_class is DecisionTreeRegressor else rng.choice(["a", "b"], 600)
    stump = tree_class(max_depth=1, categorical_features=[0]).fit(x.to_frame("x"), y)
    best = tw.split_profile(x, y).best
    assert best["rss"] == pytest.approx(
        (stump.tree_.impurity * stump.tree_.n_node_samples)[1:].sum()
    )
    goes_left = np.where(x.isna(), best["missing_left"], x.isin(best["left_levels"]))
    assert len(set(zip(goes_left, stump.apply(x.to_frame("x")), strict=True))) == 2


def test_profile_is_invariant_to_large_target_offset():
    X, y = make_mixed_table(0)
    unshifted, shifted = (tw.split_profile(X["tenths"], y + offset).table for offset in (0, 1e8))
    pd.testing.assert_frame_equal(unshifted, shifted, rtol=1e-6)


def test_constant_feature_has_no_split():
    profile = tw.split_profile([3, 3, 3], [1, 2, 4])
    assert profile.table.empty
    assert profile.best is None


def test_threshold_separates_adjacent_floats():
    x = np.array([np.nextafter(1.0, 0), 1.0])
    assert x[0] <= tw.split_profile(x, [0.0, 5.0]).best["threshold"] < x[1]
