"""Run every sample answer against its question's test cell, in this process."""

import ast
import contextlib
import itertools
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.sample_answers import (
    ASSIGNMENTS,
    get_graded_cells,
    get_question_points,
    read_notebook,
    read_samples,
)

SOURCE_CELLS = {
    assignment: get_graded_cells(read_notebook(assignment)) for assignment in ASSIGNMENTS
}
RELEASE_CELLS = {
    assignment: get_graded_cells(read_notebook(assignment, "release")) for assignment in ASSIGNMENTS
}
QUESTIONS = [
    (assignment, name) for assignment in ASSIGNMENTS for name in get_question_points(assignment)
]


def make_sample_cases(kind):
    return [
        pytest.param(assignment, question, label, code, id=f"{question}: {label}")
        for assignment in ASSIGNMENTS
        for question, codes in read_samples(assignment, kind).items()
        for label, code in codes.items()
    ]


def define_answer(assignment, question, code=None):
    """Return the function that `code` defines in a notebook whose other questions are blank.

    `code` defaults to the model answer.
    """
    namespace = {}
    exec(SOURCE_CELLS[assignment]["setup"].source, namespace)
    for name in get_question_points(assignment):
        exec(RELEASE_CELLS[assignment][f"{name}-answer"].source, namespace)
    exec(code or SOURCE_CELLS[assignment][f"{question}-answer"].source, namespace)
    return namespace[question]


def run_test_cell(test_source, question, function):
    """Run a test cell with nothing defined but the function that it grades."""
    exec(test_source, {question: function})


def replace_seeds(test_source, seed_prefix):
    """Return `test_source` with `seed_prefix` prepended to the digits of every seed."""
    return re.sub(
        r"default_rng\((\d+)\)", lambda seed: f"default_rng({seed_prefix}{seed[1]})", test_source
    )


@pytest.mark.parametrize(("assignment", "question", "label", "code"), make_sample_cases("right"))
def test_right_answer_passes(assignment, question, label, code):
    function = define_answer(assignment, question, code)
    run_test_cell(RELEASE_CELLS[assignment][question].source, question, function)
    run_test_cell(SOURCE_CELLS[assignment][question].source, question, function)


@pytest.mark.parametrize(("assignment", "question"), QUESTIONS)
def test_model_answer_passes_with_other_seeds(assignment, question):
    function = define_answer(assignment, question)
    for seed_prefix in (1, 2, 3):
        run_test_cell(
            replace_seeds(SOURCE_CELLS[assignment][question].source, seed_prefix),
            question,
            function,
        )


@pytest.mark.parametrize(("assignment", "question", "label", "code"), make_sample_cases("wrong"))
def test_wrong_answer_fails_with_hint(assignment, question, label, code):
    function = define_answer(assignment, question, code)
    with pytest.raises(AssertionError) as failure:
        run_test_cell(SOURCE_CELLS[assignment][question].source, question, function)
    # An answer that calls a library fails only the check that forbids it. Passing the numeric
    # checks before that one also confirms their expected values.
    assert ("yourself, without" in str(failure.value)) == label.startswith("library")


@pytest.mark.parametrize(("assignment", "question"), QUESTIONS)
def test_visible_checks_catch_most_typical_mistake(assignment, question):
    typical_mistake, *_ = read_samples(assignment, "wrong")[question].values()
    with pytest.raises(AssertionError):
        run_test_cell(
            RELEASE_CELLS[assignment][question].source,
            question,
            define_answer(assignment, question, typical_mistake),
        )


@pytest.mark.parametrize(("assignment", "question"), QUESTIONS)
def test_hints_are_literals_and_hidden_hints_contain_no_digits(assignment, question):
    def collect_hints(cell):
        asserts = [node for node in ast.walk(ast.parse(cell.source)) if type(node) is ast.Assert]
        return {ast.literal_eval(node.msg) for node in asserts}

    hidden_hints = collect_hints(SOURCE_CELLS[assignment][question]) - collect_hints(
        RELEASE_CELLS[assignment][question]
    )
    assert hidden_hints
    assert not re.search(r"\d", "".join(hidden_hints))


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_widget_renders_in_blank_notebook(assignment):
    namespace, figures = {}, []
    for cell in read_notebook(assignment, "release").cells:
        if cell.id == "widget":
            *statements, last_expression = ast.parse(cell.source).body
            exec(ast.unparse(statements), namespace)
            figures.append(eval(ast.unparse(last_expression), namespace).figure())
        elif cell.cell_type == "code":
            with contextlib.suppress(NotImplementedError):
                exec(cell.source, namespace)
    plt.close("all")
    assert [bool(figure.axes) for figure in figures] == [True]


@pytest.fixture(scope="module")
def boston():
    data = tw.load_dataset("boston")
    return data.drop(columns="medv").to_numpy(), data["medv"].to_numpy()


def test_cost_complexity_of_adjacent_subtrees_is_equal_at_sklearn_alphas(boston):
    X, y = boston
    cost = define_answer("ps2-pruning", "cost_complexity")
    tree = DecisionTreeRegressor(max_depth=3, random_state=0)
    alphas = tree.cost_complexity_pruning_path(X, y).ccp_alphas
    leaves = [tree.set_params(ccp_alpha=alpha * 1.001).fit(X, y).apply(X) for alpha in alphas]
    assert len(alphas) > 3
    for alpha, (larger, smaller) in zip(alphas[1:], itertools.pairwise(leaves), strict=True):
        assert cost(y, larger, alpha) == pytest.approx(cost(y, smaller, alpha))


def test_weakest_link_matches_first_sklearn_alpha(boston):
    X, y = boston
    model = DecisionTreeRegressor(max_depth=4, random_state=0).fit(X, y)
    tree, paths = model.tree_, model.decision_path(X)
    error = tree.impurity * tree.n_node_samples / len(y)
    is_leaf = tree.children_left < 0
    is_descendant_leaf = (paths.T @ paths).toarray()[~is_leaf][:, is_leaf] > 0
    weakest_link = define_answer("ps2-pruning", "weakest_link")
    _, alpha = weakest_link(
        error[~is_leaf], is_descendant_leaf @ error[is_leaf], is_descendant_leaf.sum(axis=1)
    )
    assert alpha == pytest.approx(model.cost_complexity_pruning_path(X, y).ccp_alphas[1])


def test_oob_predictions_match_sklearn(boston):
    X, y = boston
    forest = RandomForestRegressor(30, max_depth=3, oob_score=True, random_state=0).fit(X, y)
    predictions = np.array([tree.predict(X) for tree in forest])
    actual = define_answer("ps3-forests", "oob_predict")(
        predictions, np.array(forest.estimators_samples_)
    )
    np.testing.assert_allclose(actual, forest.oob_prediction_)


def test_boosted_predictions_match_sklearn(boston):
    X, y = boston
    start, trees = define_answer("ps4-boosting", "boost")(X, y, 10, 0.3, 2)
    reference = GradientBoostingRegressor(n_estimators=10, learning_rate=0.3, max_depth=2).fit(X, y)
    actual = define_answer("ps4-boosting", "boost_predict")(X, start, trees, 0.3)
    np.testing.assert_allclose(actual, reference.predict(X))
