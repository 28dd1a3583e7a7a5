"""Check the results and claims of lecture 1, on regression trees."""

from pytest import approx


def get_group_summaries(table):
    return [{"n": n, "mean": approx(mean)} for n, mean in table[["size", "mean"]].to_numpy()]


def test_ols_baseline_matches_r(lecture, expected):
    assert lecture["ols.params.to_list()"] == approx(list(expected["boston_ols"].values()))
    assert lecture["(y == 50).sum()"] == 16
    assert lecture["line.predict(grid).iloc[-1]"] < 0


def test_step_and_region_means_match_r(lecture, expected):
    steps = [get_group_summaries(table) for table in lecture["steps"].values()]
    assert steps == list(expected["boston_step_functions"].values())
    assert get_group_summaries(lecture["grid_means"]) == expected["boston_grid_means"]


def test_split_equals_two_regime_regression(lecture, expected):
    assert lecture["{'10': at_10.ssr, '15': at_15.ssr}"] == approx(expected["boston_split_rss"])
    left, right = (side["mean"] for side in expected["boston_sides_of_lstat_10"].values())
    assert lecture["sides['mean'].to_list()"] == approx([left, right])
    assert lecture["at_10.params.to_list()"] == approx([left, right - left])
    assert lecture["best['threshold']"] == approx(9.725)


def test_trees_match_rpart(lecture, expected, assert_same_tree):
    assert_same_tree(lecture["tree"], expected["boston_region_means"])
    assert_same_tree(lecture["pay_tree"], expected["hitters_tree"])


def test_free_knots_fit_better_than_fixed_knots(lecture):
    fixed, free = lecture["[m.score(boston[['lstat']], y) for m in step_models.values()]"]
    assert free > fixed + 0.1


def test_greedy_splitting_fails_on_xor(lecture):
    assert lecture["unexplained.min()"] > 0.95
    three_splits = "DecisionTreeRegressor(max_leaf_nodes=4).fit(xor_X, xor).score(xor_X, xor)"
    assert lecture[three_splits] < 0.5


def test_exercise_answers(lecture):
    rss_values = lecture["tw.split_profile([1, 2, 3, 4], [2, 4, 10, 12]).table['rss'].to_list()"]
    assert rss_values == approx([104 / 3, 4, 104 / 3])
    assert lecture["log_tree.predict(logged)"] == approx(lecture["tree.predict(X)"])
    assert lecture["full_tree.score(three, y), ols.rsquared"] == approx((1, 0.64), abs=0.005)
