"""Check the results and claims of lecture 9, on causal inference."""

import numpy as np
from pytest import approx


def test_ols_estimates_match_reference(lecture, expected):
    reference_values = [approx(list(case.values())) for case in expected["pension_ols"].values()]
    assert lecture["estimates.head(2).to_numpy().tolist()"] == reference_values
    assert lecture["frisch_waugh[0]"] == approx(
        expected["pension_ols"]["linear_controls"]["estimate"]
    )


def test_forest_estimates_match_doubleml(lecture, expected):
    runs = np.array([[run["estimate"], run["se"]] for run in expected["pension_doubleml"]])
    estimates = lecture["estimates"]
    assert estimates.loc["DoubleML package"].to_list() == runs[0].tolist()
    for name in ["Forests, out of bag", "Forests, five folds"]:
        assert estimates.loc[name, "estimate"] == approx(runs[:, 0].mean(), abs=0.5)
        assert estimates.loc[name, "se"] == approx(runs[:, 1].mean(), abs=0.1)


def test_cross_fitting_removes_overfitting_bias(lecture):
    assert lecture["draws.mean().to_dict()"] == approx(
        {"In sample": 0.37, "Out of bag": 1}, abs=0.08
    )


def test_only_honest_leaves_are_unbiased_with_nominal_coverage(lecture):
    honesty = lecture["honesty"]
    effect, coverage = honesty.loc["Rows that chose it"]
    assert effect > 1.5 and coverage < 0.5
    assert honesty.loc["Fresh rows"].to_list() == approx([1, 0.95], abs=0.05)


def test_causal_forest_recovers_true_effect(lecture):
    estimate, truth = lecture["tau_hat, true_effect(X_new)"]
    assert np.sqrt(np.mean((estimate - truth) ** 2)) < truth.std() / 3
    assert estimate.max() < truth.max()


def test_top_income_quartile_has_largest_estimate_and_se(lecture):
    assert lecture["by_quarter.idxmax().to_list()"] == ["Highest", "Highest"]
