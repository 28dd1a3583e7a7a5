"""Check the results and claims of lecture 4, on bagging and random forests."""

from pytest import approx


def test_row_is_out_of_bag_for_37_percent_of_trees(lecture):
    assert lecture["(counts == 0).mean()"] == approx(0.368, abs=0.01)


def test_oob_errors_match_reference(lecture, expected):
    one_tree, bagging, in_sample = lecture["errors"]
    assert bagging == approx(expected["boston_bagging_oob_mse"]["median"], abs=1)
    assert in_sample < bagging / 4 and bagging < one_tree * 2 / 3
    assert lecture["forest_mse"] == approx(expected["boston_forest_oob_mse"]["median"], abs=0.7)


def test_default_regression_forest_uses_all_features(lecture):
    assert lecture["bagging.estimators_[0].max_features_"] == 12


def test_fewer_features_lower_variance_floor_and_raise_bias(lecture):
    parts = lecture["parts"]
    assert parts["σ²"].is_monotonic_increasing
    assert parts["ρ"].is_monotonic_decreasing
    assert parts["squared bias"].is_monotonic_increasing
    floor = parts["floor ρσ²"]
    assert max(floor[4], floor[1]) < 0.7 * floor[12]
    assert (parts["squared bias"] > floor).all()


def test_variance_formula_matches_simulation(lecture):
    parts = lecture["parts"]
    measured = lecture[
        "{m: t[:, :15].mean(1).var(0, ddof=1).mean() for m, t in predictions.items()}"
    ]
    formula = parts["σ²"] * (parts["ρ"] + (1 - parts["ρ"]) / 15)
    assert measured == approx(formula.to_dict(), rel=0.1)
    assert measured[4] < measured[12]


def test_oob_score_is_optimistic_on_clustered_data(lecture):
    workers, tracts = lecture["clustered.to_numpy()"]
    assert workers[0] > 0.6 and workers[1] < 0
    assert tracts[0] > tracts[1] + 0.05


def test_correlation_across_points_exceeds_rho(lecture):
    assert lecture["across_points"] > 3 * lecture["parts.loc[12, 'ρ']"]
