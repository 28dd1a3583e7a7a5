"""Check the results and claims of lecture 8, on forecasting."""

from pytest import approx


def test_benchmarks_match_r(lecture, expected):
    assert lecture["len(X_train), len(X_test)"] == (4276, 1770)
    r_values = [approx([case["mse"], case["r2"]]) for case in expected["nyse_benchmarks"].values()]
    assert lecture["scores.head(3).to_numpy().tolist()"] == r_values


def test_diebold_mariano_matches_r(lecture, expected):
    r_values, textbook = expected["nyse_diebold_mariano"], lecture["textbook"]
    assert textbook["DM"] == approx(r_values["statistic"])
    assert textbook["p"] == approx(r_values["p_value"], rel=1e-4, abs=0)
    assert lecture["t_statistic"] == approx(r_values["statistic"])


def test_leakage_gives_perfect_forecast(lecture):
    assert lecture["leaky"] == approx(1)


def test_trees_cannot_extrapolate_trend(lecture):
    assert lecture["in_levels.max() <= today[train].max() < today.max() / 2"]
    on_levels, on_changes, random_walk = lecture["trend_rmse"]
    assert on_levels > 10 * random_walk
    assert random_walk < on_changes < 1.05 * random_walk


def test_xgboost_beats_lag_1_but_not_autoregression(lecture):
    _, lag_1, autoregression = lecture["verdicts['DM']"]
    assert lag_1 > 5
    assert -3 < autoregression < -1
    r2 = lecture["scores['R²']"]
    assert 0 < r2["AR + weekday"] - r2["XGBoost"] < 0.03


def test_exercise_answers(lecture):
    competitors = "['Depth 4', 'Depth 2', 'Average']"
    deep, shallow, average = lecture[f"[compare('AR + weekday', name) for name in {competitors}]"]
    assert deep["DM"] < 0 and shallow["DM"] < 0
    assert {deep["at 5%"], shallow["at 5%"]} == {"a tie", "AR + weekday is better"}
    assert average["at 5%"] == "a tie"
