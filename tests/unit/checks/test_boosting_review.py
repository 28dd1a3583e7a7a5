"""The review of a student's boosting loop."""

import itertools
import sys

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from treewidgets.checks.boosting.review import review_loop

BOSTON = tw.load_dataset("boston")
X, Y = BOSTON[["lstat", "rm", "nox"]], BOSTON["medv"]


def compute_path(X=X, y=Y, **options):
    model = GradientBoostingRegressor(**{"n_estimators": 8, "max_depth": 2} | options)
    return tw.boosting_path(X, y, model=model, validation=None)


RESULT = compute_path()


def make_loop(
    start=np.mean,
    target=lambda y, fit, rate: y - fit,
    update=lambda fit, step, rate, start: fit + rate * step,
    extra_rounds=0,
    **tree_options,
):
    """Return a boosting loop that is correct unless one of its parts is overridden."""

    def boost(X, y, n_rounds, learning_rate, max_depth):
        fit, trees = np.full(len(y), start(y)), []
        for _ in range(n_rounds + extra_rounds):
            tree = DecisionTreeRegressor(**{"max_depth": max_depth} | tree_options)
            trees.append(tree.fit(X, target(y, fit, learning_rate)))
            fit = update(fit, tree.predict(X), learning_rate, start(y))
        return start(y), trees

    return boost


def test_correct_loop_matches_sklearn_errors_and_predictions():
    review = review_loop(make_loop(), RESULT)
    assert (review.is_right, review.first_wrong) == (True, None)
    assert review.message == "Your boost is right in every round, from 0 to 8."
    np.testing.assert_allclose(review.train_error, RESULT.table["train_error"])
    expected = list(RESULT.model.staged_predict(X))
    np.testing.assert_allclose(review.compute_staged_predictions(RESULT.fit.matrix)[1:], expected)


def test_any_tie_break_is_accepted():
    # On a full grid every root split has zero gain, so the seed selects one. Only a root split on
    # column 0 or 1 allows a gain at depth 2.
    grid = np.array(list(itertools.product([0.0, 1.0], repeat=4)))
    y = 4.0 * (grid[:, 0] != grid[:, 1])
    result = compute_path(grid, y, learning_rate=0.5, n_estimators=3)
    reviews = [review_loop(make_loop(random_state=seed), result) for seed in range(12)]
    assert len({round(review.train_error[-1], 9) for review in reviews}) > 1
    assert all(review.is_right for review in reviews)
    assert any("tie" in review.message for review in reviews)


@pytest.mark.parametrize("seed", range(6))
def test_correct_loop_passes_on_tied_offset_and_perfectly_fitted_data(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, 3, (25, 4))
    y = rng.integers(0, 4, 25) * [1, 1e-4, 1e5][seed % 3] + [0, 0.5, 0, 1e8, 0, 0][seed]
    result = compute_path(
        table, y, learning_rate=[1, 0.3][seed % 2], max_depth=[3, None][seed // 3]
    )
    assert review_loop(make_loop(random_state=seed + 1), result).is_right


def test_correct_loop_may_mutate_arguments_and_receive_missing_values():
    def boost(X, y, n_rounds, learning_rate, max_depth):
        returned = make_loop()(X, y, n_rounds, learning_rate, max_depth)
        X[:], y[:] = 0, 0
        return returned[0], iter(returned[1])

    model = HistGradientBoostingRegressor(max_iter=5, max_depth=2)
    result = tw.boosting_path(X.mask(X > 20), Y, model=model)
    original_matrix = result.fit.matrix.copy()
    review = review_loop(boost, result)
    assert review.is_right
    assert "HistGradientBoostingRegressor" in review.message
    np.testing.assert_array_equal(result.fit.matrix, original_matrix)


def make_loop_wrong_from_round_five():
    rounds = itertools.count(1)
    return make_loop(target=lambda y, fit, rate: y - fit + 0.01 * (next(rounds) >= 5))


def repeat_last_tree(*arguments):
    start, trees = make_loop()(*arguments)
    return start, trees[-1:] * len(trees)


@pytest.mark.parametrize(
    ("boost", "first_wrong", "hint"),
    [
        (make_loop(start=lambda y: 0.0), 0, "mean of y"),
        (make_loop(start=np.median), 0, "mean of y"),
        (make_loop(target=lambda y, fit, rate: y), 1, "fitted to y"),
        (make_loop(target=lambda y, fit, rate: fit - y), 1, "wrong sign"),
        (make_loop(target=lambda y, fit, rate: rate * (y - fit)), 1, "already shrunk"),
        (
            make_loop(update=lambda fit, step, rate, start: fit + step),
            2,
            "forget the learning rate",
        ),
        (make_loop(update=lambda fit, step, rate, start: fit + step / 4), 2, "at 0.25, not 0.1"),
        (make_loop(update=lambda fit, step, rate, start: fit), 2, "have not changed"),
        (
            make_loop(update=lambda fit, step, rate, start: fit - rate * step),
            2,
            "taken from the fit",
        ),
        (make_loop(update=lambda fit, step, rate, start: rate * step), 2, "lost the start"),
        (
            make_loop(update=lambda fit, step, rate, start: start + rate * step),
            3,
            "only the last tree",
        ),
        (make_loop(max_depth=3), 1, "depth 3, but max_depth is 2"),
        (make_loop(max_depth=1), 1, "stops at depth 1"),
        (make_loop(splitter="random", random_state=0), 1, "better split"),
        (make_loop(criterion="absolute_error"), 1, "not the means"),
        (make_loop(extra_rounds=-1), 8, "returned 7"),
        (make_loop(extra_rounds=-8), 1, "returned 0"),
        (make_loop(extra_rounds=1), 9, "returned more"),
        (make_loop_wrong_from_round_five(), 5, "not the means"),
        (repeat_last_tree, 1, "repeats one tree"),
    ],
)
def test_incorrect_loop_reports_first_wrong_round_and_hint(boost, first_wrong, hint):
    review = review_loop(boost, RESULT)
    assert (review.is_right, review.first_wrong) == (False, first_wrong)
    assert f"round {first_wrong}." in review.message
    assert hint in review.message


def divide_by_zero(*_):
    return 1 / 0


def raise_not_implemented(*_):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("boost", "message"),
    [
        (divide_by_zero, "ZeroDivisionError: division by zero\nLine"),
        (raise_not_implemented, "not written yet"),
        (lambda *_: sys.exit(), "SystemExit"),
        (lambda X, y: 0, "TypeError"),
        (lambda *_: None, "`return` missing"),
        (lambda X, y, *_: y, "one ndarray"),
        (lambda *_: ([], 1.0), "second item"),
        (lambda X, y, *_: (y, []), "one finite number"),
        (lambda *_: (np.nan, []), "one finite number"),
        (lambda *_: ("22", []), "one finite number"),
        (lambda X, y, *_: (1, itertools.repeat(y)), "Tree 1 is a ndarray"),
        (lambda *_: (1, [DecisionTreeRegressor()]), "not fitted"),
        (lambda X, y, *_: (1, [DecisionTreeRegressor().fit(X[:, :1], y)]), "every column"),
    ],
)
def test_exception_or_invalid_return_value_is_reported_not_raised(boost, message):
    review = review_loop(boost, RESULT)
    assert (review.is_right, review.first_wrong, len(review.train_error)) == (False, None, 0)
    assert message in review.message


def test_keyboard_interrupt_propagates():
    def boost(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        review_loop(boost, RESULT)


def test_other_losses_and_sample_weight_are_rejected():
    with pytest.raises(ValueError, match="mean absolute error"):
        review_loop(make_loop(), compute_path(loss="absolute_error"))
    weighted = tw.boosting_path(X, Y, model=RESULT.model, sample_weight=BOSTON["rm"])
    with pytest.raises(ValueError, match="sample_weight"):
        review_loop(make_loop(), weighted)
