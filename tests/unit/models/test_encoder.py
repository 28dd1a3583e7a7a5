"""`LevelEncoder`."""

import doctest
import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from treewidgets.models import encoder as encoder_module


@pytest.mark.parametrize("encoding", ["one-hot", "codes", "target"])
def test_ordered_column_is_encoded_as_ranks(encoding):
    table = pd.DataFrame(
        {"size": pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], True)}
    )
    encoder = tw.LevelEncoder(encoding=encoding).fit(table, [3, 1, 2])
    assert encoder.transform(table).tolist() == [[0], [2], [1]]
    assert encoder.get_feature_names_out().tolist() == ["size"]


def test_missing_and_unseen_levels_have_no_code():
    encoder = tw.LevelEncoder(encoding="codes").fit(pd.DataFrame({"state": ["b", "a", None]}))
    codes = encoder.transform(pd.DataFrame({"state": ["a", "b", None, "c"]}))
    np.testing.assert_array_equal(codes[:, 0], [0, 1, np.nan, np.nan])


def test_rarest_levels_are_pooled():
    frequent, rare = [f"z{n}" for n in range(254)], [f"a{n}" for n in range(40)]
    table = pd.DataFrame({"county": [*rare, *frequent, *frequent]})
    codes = tw.LevelEncoder(encoding="codes").fit_transform(table)[:, 0]
    assert set(codes[:40]) == {254}
    assert set(codes[40:]) == set(range(254))
    dummies = tw.LevelEncoder().fit_transform(table)
    assert dummies.sum(axis=1).tolist() == [0] * 40 + [1] * 508


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_best_threshold_on_target_ranks_is_the_best_subset(seed, classify):
    rng = np.random.default_rng(seed)
    codes, weights = rng.integers(0, 7, 60), rng.lognormal(size=60)
    y = rng.integers(0, 2, 60) if classify else rng.normal(size=60)
    table = pd.DataFrame({"job": np.array([*"abcdef", None])[codes]})

    def compute_rss(feature):
        stump = DecisionTreeRegressor(max_depth=1).fit(feature, y, weights)
        return weights @ (y - stump.predict(feature)) ** 2

    encoder = tw.LevelEncoder(encoding="target", classify=classify).fit(table, y, weights)
    subsets = itertools.product([0, 1], repeat=6)
    expected = min(compute_rss(np.array([0, *subset])[codes, None]) for subset in subsets)
    assert compute_rss(encoder.transform(table)) == pytest.approx(expected)


def test_unseen_level_is_ranked_at_the_overall_mean():
    encoder = tw.LevelEncoder(encoding="target").fit(pd.DataFrame({"job": [*"abc"]}), [9, 0, 1])
    assert encoder.transform(pd.DataFrame({"job": [*"bcxa"]}))[:, 0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(("encoding", "message"), [("rank", "is not"), ("target", "needs the")])
def test_invalid_arguments_raise(encoding, message):
    with pytest.raises(ValueError, match=message):
        tw.LevelEncoder(encoding=encoding).fit(pd.DataFrame({"job": ["a"]}))


def test_docstring_example_runs():
    results = doctest.testmod(encoder_module)
    assert results.attempted
    assert not results.failed
