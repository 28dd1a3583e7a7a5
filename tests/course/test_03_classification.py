"""Check the results and claims of lecture 3, on classification trees."""

from pytest import approx


def test_pruned_tree_matches_rpart(lecture, expected, assert_same_tree):
    assert lecture["len(passengers), len(titanic)"] == (1309, 1046)
    assert_same_tree(lecture["tree"], expected["titanic_pruned_tree"])
    sizes = lecture["tw.pruning_path(X, y, model=grown, prune_by='error').table['n_leaves']"]
    assert sizes.head(4).to_list() == [1, 2, 4, 5]


def test_leaf_dummy_regression_matches_r(lecture, expected):
    columns = ["n", "estimate", "se", "se_hc1"]
    r_values = [
        approx([row[name] for name in columns]) for row in expected["titanic_leaf_regression"]
    ]
    assert lecture["leaf_table.to_numpy().tolist()"] == r_values


def test_intervals_undercover_on_rows_that_selected_the_leaves(lecture):
    coverage = lecture["coverage"]
    assert coverage["Same rows"] < 0.8
    assert coverage["Fresh rows"] == approx(0.95, abs=0.03)


def test_tree_and_logit_score_alike_and_beat_constant(lecture):
    tree, logit, constant = lecture["scores.to_numpy()"]
    assert tree == approx(logit, abs=0.02)
    assert min(tree[0], logit[0]) > constant[0] + 0.05
    assert max(tree[1], logit[1]) < constant[1] - 0.02
    assert lecture["found / y.sum()"] == approx(0.5, abs=0.06)


def test_majority_vote_has_zero_recall_for_rare_class(lecture):
    majority_vote, lowered_threshold = lecture["imbalance.to_numpy()"]
    assert majority_vote == approx([0.94, 0], abs=0.005)
    assert lowered_threshold[1] > 0.3


def test_penguin_tree_accuracy_exceeds_90_percent(lecture):
    assert lecture["(guessed == species).mean()"] > 0.9


def test_exercise_answers(lecture):
    assert lecture["with_sex.columns[sex_tree.tree_.feature[0]]"] == "female"
    assert lecture["sex_accuracy - scores.loc['Tree', 'Accuracy']"] == approx(0.1, abs=0.025)
    assert lecture["saturated.predict(leaves).values"] == approx(
        lecture["tree.predict_proba(X)[:, 1]"]
    )
