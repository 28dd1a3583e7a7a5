"""Best-first growth, leaf estimates, refits and cut curves, against reference implementations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from support.partitions import (
    BOSTON_PAIR,
    BOSTON_X,
    BOSTON_Y,
    build_partition,
    compute_split_rss,
    make_mixed_case,
    make_region_table,
)
from support.synthetic import make_mixed_table, wrap_in_pipeline

X, Y = BOSTON_PAIR, BOSTON_Y


@pytest.mark.parametrize("n_splits", [1, 2, 7, 25])
def test_subtree_matches_sklearn_best_first_tree(n_splits):
    grown_tree = build_partition(X, Y).grown_tree
    expected = DecisionTreeRegressor(max_leaf_nodes=n_splits + 1, random_state=0).fit(X, Y)
    np.testing.assert_allclose(grown_tree.tree(n_splits).predict(X), expected.predict(X))
    expected_error = np.mean((Y - expected.predict(X)) ** 2)
    assert grown_tree.table["train_error"][n_splits] == pytest.approx(expected_error)


def test_unfitted_pipeline_is_fitted_on_selected_outputs():
    X, y = make_mixed_table(0, levels="text")
    pipeline = wrap_in_pipeline(DecisionTreeRegressor(max_depth=3))
    partition = build_partition(X, y, pipeline, ("tenths", "count"))
    names = [column.name for column in partition.plane.columns]
    assert names == ["pipeline__tenths", "passthrough__count"]
    expected = DecisionTreeRegressor(max_depth=3).fit(X[["tenths", "count"]], y)
    np.testing.assert_allclose(
        partition.grown_tree.model.predict(X), expected.predict(X[["tenths", "count"]])
    )
    assert [column.name for column in partition.refit_with_held_out_rows().plane.columns] == names


def test_pipeline_output_is_found_by_full_name_and_unknown_name_raises():
    X, y = make_mixed_table(0, levels="text")
    pipeline = wrap_in_pipeline(DecisionTreeRegressor(max_depth=3))
    (column,) = build_partition(X, y, pipeline, "passthrough__count").plane.columns
    assert column.name == "passthrough__count"
    with pytest.raises(ValueError, match="pipeline's outputs, and 'region' is not one of them"):
        build_partition(X, y, pipeline, "region")


def test_monotonic_constraints_follow_selected_features():
    model = DecisionTreeRegressor(monotonic_cst=[0, 1, -1], max_depth=2)
    partition = build_partition(BOSTON_X[["age", "rm", "lstat"]], Y, model, ("lstat", "rm"))
    assert partition.grown_tree.model.monotonic_cst.tolist() == [-1, 1]


@pytest.mark.parametrize("weighted", [False, True])
def test_validation_means_match_regression_on_leaf_dummies(weighted):
    is_held_out = X.index % 2 == 1
    X_test, y_test = X[is_held_out], Y[is_held_out]
    weights = 1.0 + weighted * np.random.default_rng(0).random(len(y_test))
    grown_tree = build_partition(
        X[~is_held_out], Y[~is_held_out], validation=(X_test, y_test, weights)
    ).grown_tree
    leaves, tree = grown_tree.leaves(4).sort_values("prediction"), grown_tree.tree(4)
    dummies = pd.get_dummies(tree.predict(X_test), dtype=float)
    regression = sm.WLS(y_test.to_numpy(), dummies, weights).fit(cov_type="HC0")
    n_rows = leaves["validation_rows"].to_numpy()
    np.testing.assert_allclose(leaves["validation_mean"], regression.params)
    np.testing.assert_allclose(
        leaves["validation_se"], regression.bse * np.sqrt(n_rows / (n_rows - 1))
    )
    expected_error = np.average((y_test - tree.predict(X_test)) ** 2, weights=weights)
    assert grown_tree.table["validation_error"][4] == pytest.approx(expected_error)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_classification_errors_and_class_shares_match_definition(n_classes):
    y = pd.qcut(Y, n_classes, labels=list("abcd")[:n_classes]).astype(str)
    is_held_out = X.index % 3 == 0
    X_train, y_train = X[~is_held_out], y[~is_held_out]
    X_test, y_test = X[is_held_out], y[is_held_out]
    grown_tree = build_partition(X_train, y_train, validation=(X_test, y_test)).grown_tree
    tree, table = grown_tree.tree(5), grown_tree.table
    assert table["train_error"][5] == pytest.approx(1 - tree.score(X_train, y_train))
    assert table["validation_error"][5] == pytest.approx(1 - tree.score(X_test, y_test))
    indicator = y_test == ("b" if n_classes == 2 else tree.predict(X_test))
    by_leaf = indicator.groupby(tree.apply(X_test))
    leaves = grown_tree.leaves(5).query("validation_rows > 0")
    np.testing.assert_allclose(leaves["validation_mean"], by_leaf.mean())
    np.testing.assert_allclose(leaves["validation_se"], by_leaf.sem().replace(0, np.nan))


@pytest.mark.parametrize("classify", [False, True])
def test_clustered_standard_errors_match_statsmodels(classify):
    groups, weights = np.arange(len(X)) // 6, np.random.default_rng(0).integers(0, 4, len(X))
    y = (Y > 21).astype(int) if classify else Y
    partition = build_partition(X, y, sample_weight=weights, groups=groups)
    grown_tree = partition.refit_with_held_out_rows().grown_tree
    leaves, membership = grown_tree.leaves(2), grown_tree.apply_validation(2)
    assert set(groups[membership.index]).isdisjoint(np.delete(groups, membership.index))
    assert leaves["validation_se"].notna().sum() > 1
    for leaf in leaves.dropna().itertuples():
        rows = membership.index[(membership == leaf.Index) & (weights[membership.index] > 0)]
        assert np.ptp(grown_tree.tree(2).apply(X.iloc[rows])) == 0
        regression = sm.WLS(y.to_numpy()[rows], np.ones(len(rows)), weights[rows]).fit(
            cov_type="cluster", cov_kwds={"groups": groups[rows]}
        )
        assert [leaf.validation_mean, leaf.validation_se] == pytest.approx(
            [*regression.params, *regression.bse]
        )
        assert leaf.validation_groups == len(set(groups[rows]))


def test_bootstrap_draws_whole_groups():
    groups = np.arange(len(X)) // 11
    partition = build_partition(X, Y, groups=groups).refit_on_bootstrap_sample(seed=0)
    counts = pd.Series(partition.grown_tree.subtrees.row_counts).groupby(groups)
    assert (counts.nunique() == 1).all()
    assert counts.first().sum() == 46 and counts.first().max() > 1


@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 7}])
def test_class_weights_act_as_sample_weights(class_weight):
    y, is_training = (Y > 30).astype(int), X.index % 3 > 0
    counts = np.bincount(y[is_training])
    factors = counts.sum() / (2 * counts) if class_weight == "balanced" else np.array([1.0, 7])
    training, test = ((X[rows], y[rows], factors[y[rows]]) for rows in (is_training, ~is_training))
    model = DecisionTreeClassifier(max_depth=2, random_state=0)
    expected = build_partition(*training[:2], model, None, test, training[2]).grown_tree
    model.set_params(class_weight=class_weight)
    actual = build_partition(*training[:2], model, None, test[:2]).grown_tree
    pd.testing.assert_frame_equal(actual.table, expected.table)
    pd.testing.assert_frame_equal(actual.leaves(3), expected.leaves(3))


@pytest.mark.parametrize("categorical_features", [["region"], [2], [False, False, True]])
def test_categorical_features_follow_selected_features(categorical_features):
    X, y = make_region_table()
    X = X.assign(noise=1.0, region=X["region"].str[1:].astype(int))[["noise", "x", "region"]]
    model = DecisionTreeRegressor(max_depth=1, categorical_features=categorical_features)
    rules = build_partition(X, y, model, ("region", "x")).grown_tree.leaves(1)["rule"]
    assert set(rules) == {"region in {0, 2, 4}", "region in {1, 3, 5}"}
    assert build_partition(X, y, model, "x").grown_tree.table["split"][1].startswith("x ≤")


def test_subset_cuts_match_brute_force():
    X, y = make_region_table()
    (curve,) = build_partition(X[["region"]], y).compute_cuts()[0].curves
    levels = y.groupby(X["region"]).mean().sort_values().index
    assert [f"r{code:02}" for code in curve.level_order] == levels.tolist()
    ranks = levels.get_indexer(X["region"])
    np.testing.assert_allclose(
        curve.costs, [compute_split_rss(ranks, y, rank) for rank in range(5)]
    )
    np.testing.assert_allclose(curve.side_means[0], [y[ranks <= rank].mean() for rank in range(5)])
    assert curve.chosen_index == 2


def test_errors_are_invariant_to_large_target_offset():
    unshifted, shifted = (
        build_partition(X, Y / 10 + offset, validation=0.3).grown_tree for offset in (0, 1e8)
    )
    pd.testing.assert_frame_equal(unshifted.table[:12], shifted.table[:12], rtol=1e-6)
    np.testing.assert_allclose(
        unshifted.leaves(5)["validation_se"], shifted.leaves(5)["validation_se"], rtol=1e-5
    )


def test_bootstrap_tree_matches_fit_on_repeated_rows():
    model = DecisionTreeRegressor(max_depth=2)
    subtrees = build_partition(X, Y, model).refit_on_bootstrap_sample(seed=3).grown_tree.subtrees
    rows = np.repeat(np.arange(len(X)), subtrees.row_counts)
    assert len(rows) == subtrees.n_rows[0] == len(X) > len(set(rows))
    expected = model.fit(X.iloc[rows], Y.iloc[rows])
    np.testing.assert_allclose(subtrees.fit.model.estimator.predict(X), expected.predict(X))


@pytest.mark.parametrize("seed", range(10))
def test_tree_split_is_minimum_of_cut_curves(seed):
    X, y, _, features = make_mixed_case(seed)
    options = {"min_samples_leaf": 1 + seed % 4, "max_leaf_nodes": 7}
    model = DecisionTreeRegressor(**options)
    if y.dtype.kind == "i":
        criterion, class_weight = [("gini", "balanced"), ("entropy", None)][seed % 2]
        model = DecisionTreeClassifier(criterion=criterion, class_weight=class_weight, **options)
    weights = np.random.default_rng(seed).integers(0, 4, len(X))
    partition = build_partition(X, y, model, features, sample_weight=weights)
    subtrees, cuts = partition.grown_tree.subtrees, partition.compute_cuts()
    sklearn_tree = subtrees.fit.model.final_estimator.tree_
    costs = (sklearn_tree.impurity * sklearn_tree.weighted_n_node_samples)[subtrees.model_nodes]
    assert cuts
    for node_cuts in cuts:
        assert node_cuts.unsplit_cost == pytest.approx(costs[node_cuts.node])
        children = [subtrees.tree.left[node_cuts.node], subtrees.tree.right[node_cuts.node]]
        assert node_cuts.split_cost == pytest.approx(costs[children].sum(), abs=1e-9)
        assert node_cuts.is_split_optimal
        assert sum(curve.chosen_index is not None for curve in node_cuts.curves) == 1


def test_cut_costs_and_side_means_match_brute_force():
    (curve,) = build_partition(X[["lstat"]], Y).compute_cuts()[0].curves
    x, y = X["lstat"].to_numpy(), Y.to_numpy()
    assert len(curve.thresholds) == 454 and np.isclose(curve.thresholds, 15).any()
    expected_costs = [compute_split_rss(x, y, threshold) for threshold in curve.thresholds]
    np.testing.assert_allclose(curve.costs, expected_costs)
    expected_means = [
        (y[x <= threshold].mean(), y[x > threshold].mean()) for threshold in curve.thresholds
    ]
    np.testing.assert_allclose(curve.side_means.T, expected_means)
    assert curve.thresholds[curve.chosen_index] == pytest.approx(9.725)
