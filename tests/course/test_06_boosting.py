"""Check the results and claims of lecture 6, on boosting."""

from pytest import approx


def test_fitting_and_early_stopping_use_no_test_rows(lecture):
    fit, validation, test = lecture["[set(rows.index) for rows in (X_fit, X_val, X_test)]"]
    assert len(fit | validation | test) == len(fit) + len(validation) + len(test) == 506
    validation_mse = lecture["np.mean((y_val - stopped.predict(X_val)) ** 2)"]
    log, best_round = lecture["log['Validation rows'], best_round"]
    assert log[best_round] == log.min() == approx(validation_mse, rel=1e-4)
    assert len(log) == best_round + 30


def test_boosting_overfits(lecture):
    rows = "X_fit[['lstat']], y_fit, validation=(X_val[['lstat']], y_val)"
    error = lecture[f"tw.boosting_path({rows}, model=booster).table['validation_error']"]
    assert error.iloc[-1] > 1.05 * error.min()


def test_one_fifth_learning_rate_needs_five_times_the_rounds(lecture):
    def compute_validation_error(rate, rounds):
        settings = f"learning_rate={rate}, n_estimators={rounds}, max_depth=2, random_state=0"
        model = f"GradientBoostingRegressor({settings})"
        path = f"tw.boosting_path(X_fit, y_fit, model={model}, validation=(X_val, y_val))"
        return lecture[f"{path}.table.set_index('round')['validation_error']"]

    slow, fast = compute_validation_error(0.02, 300), compute_validation_error(0.1, 60)
    assert slow.idxmin() == 300
    assert slow[300] == approx(fast[60], rel=0.1)


def test_deep_trees_stop_improving_validation_error(lecture):
    deep = lecture["by_depth[6].set_index('round')"]
    assert deep.loc[50, "train_error"] < 0.1
    assert deep.loc[200, "validation_error"] == approx(deep.loc[50, "validation_error"], rel=0.03)


def test_xgboost_leaf_values_equal_newton_step(lecture):
    newton = lecture["newton"]
    assert newton["xgboost"].values == approx(newton["-G / (H + λ)"].values, abs=1e-5)


def test_tuning_favours_more_rounds_and_depth_above_one(lecture):
    mse = lecture["tuning.pivot(index='max_depth', columns='n_estimators', values='mse')"]
    assert (mse[50] > 1.2 * mse[450]).all()
    assert (mse.idxmax() == 1).all()


def test_forest_and_boosting_score_alike_and_beat_ols_and_tree(lecture, expected):
    contest = lecture["contest"]
    mse, forest = contest["Test MSE"], contest.loc["Random forest"]
    assert 1.15 * mse[["Random forest", "Boosting"]].max() < mse[["OLS", "Pruned tree"]].min()
    assert abs(forest["Gap to boosting"]) < 2 * forest["SE of gap"]
    assert mse["Boosting"] > 1.5 * lecture["-search.best_score_"]
    reference = expected["boston_xgboost_test_mse"]
    assert lecture["np.median(by_split)"] == approx(reference["median"], abs=reference["sd"])


def test_exercise_answers(lecture, expected):
    rmse = lecture["{'start': y.std(ddof=0), 'end': training_rmse}"]
    assert rmse == approx(expected["boston_boosting_rmse"])
    assert lecture["max(by_split) / min(by_split)"] > 1.5
