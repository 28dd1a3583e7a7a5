"""Check the results and claims of lecture 5, on variable importance."""

from pytest import approx


def test_tree_importance_matches_rpart(lecture, expected):
    importances = lecture["credit.query('share > 0')['fall in RSS'].to_dict()"]
    assert importances == approx(expected["boston_tree_importance"])


def test_impurity_importance_favours_high_cardinality_features(lecture):
    impurity = lecture["importance['Impurity']"]
    assert impurity["lottery"] > 2 * impurity["union"]
    assert impurity["age"] > 0.7 * impurity["experience"]


def test_permutation_importance_needs_held_out_rows(lecture):
    importance = lecture["importance"]
    assert importance.loc["lottery", "Training rows"] > 0.4
    for column in ["Held-out rows", "Out of bag"]:
        noise = importance.loc[["lottery", "coin"], column].abs().max()
        assert noise < 0.12 < importance.loc[["union", "age"], column].min()


def test_drop_column_importance_understates_correlated_features(lecture):
    dropped = lecture["dropped"]
    assert dropped["experience"] < 0.2 * dropped["schooling"]
    assert dropped["both twins"] == approx(dropped["schooling"], rel=0.3)


def test_ols_importances_match_formulas(lecture):
    linear = lecture["linear"]
    assert linear["Permutation"].values == approx(linear["Formula"].values, abs=0.15)
    by_formula = [1, 1 - 0.98**2, 0, 0.8**2 / 4, 0, 0]
    assert linear["Drop-column"].to_list() == approx(by_formula, abs=0.1)


def test_boston_measures_rank_rm_and_lstat_highest(lecture):
    ranking = lecture["ranking"]
    for measure in ranking:
        assert set(ranking[measure].nlargest(2).index) == {"rm", "lstat"}
    assert ranking.loc["NOISE", "Impurity (share)"] > ranking.loc["chas", "Impurity (share)"]


def test_exercise_answers(lecture):
    importance = lecture["importance"]
    assert importance.loc["lottery", "Leaves of 25"] < importance.loc["lottery", "Impurity"] / 3
    change = importance["Bagging"] - importance["Held-out rows"]
    assert change["age"] < 0 < change["experience"]
