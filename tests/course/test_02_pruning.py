"""Check the results and claims of lecture 2, on pruning."""

import pytest
from pytest import approx


def test_bias_dominates_small_trees_and_variance_large_trees(lecture):
    parts = lecture["parts"]
    small, large = parts.iloc[0], parts.iloc[-1]
    assert small["Squared bias"] > 4 * small["Variance"]
    assert large["Variance"] > 4 * large["Squared bias"]
    assert 2 < parts["Their sum"].idxmin() < 20


@pytest.mark.parametrize(
    ("path", "case"), [("path", "boston_lstat_cptable"), ("full_path", "boston_big_tree_cptable")]
)
def test_cp_table_matches_rpart(lecture, expected, path, case):
    table = lecture[f"{path}.table"].head(len(expected[case]))
    rows = [
        {"CP": row.cp, "nsplit": row.n_leaves - 1, "rel_error": row.rel_error}
        for row in table.itertuples()
    ]
    assert rows == [approx(row) for row in expected[case]]


def test_pruned_trees_match_rpart_across_cp(lecture, expected, assert_same_tree):
    by_cp = lecture["by_cp"]
    assert_same_tree(by_cp[0.029], expected["boston_lstat_pruned"])
    assert_same_tree(by_cp[1], {"splits": [], "leaves": expected["boston_cp1"]})
    assert by_cp[0].tree_.n_node_samples.min() >= 7


def test_one_se_rule_selects_smaller_and_less_variable_trees(lecture):
    assert lecture["path.one_se['n_leaves']"] == 4
    assert lecture["(path.table['cv_error'] > path.table['rel_error']).all()"]
    assert lecture["chosen.get_n_leaves()"] < lecture["full_path.best['n_leaves']"] / 2
    choices = lecture["choices"]
    assert choices["1-SE rule"].mean() < choices["Minimum"].mean() / 2
    assert 0 < choices["1-SE rule"].std() < choices["Minimum"].std() / 2


def test_grouped_cv_error_exceeds_random_cv_error(lecture):
    grouped_cv_error, random_cv_error = lecture[
        "town_path.table['cv_error'], full_path.table['cv_error']"
    ]
    assert grouped_cv_error.mean() > 1.1 * random_cv_error.mean()


def test_exercise_answers(lecture, expected, assert_same_tree):
    assert lecture["dollar_path.table['alpha'].values"] == approx(
        1e6 * lecture["path.table['alpha'].values"]
    )
    assert_same_tree(lecture["limited"], expected["boston_cp0_minsplit80"])
    contest = lecture["contest"]
    assert (contest["Grouped"] > contest["Random"]).all()
    assert contest["Random"].idxmin() == "Tree"
