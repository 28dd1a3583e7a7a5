"""Check that a mutant of a model answer passes its test cell only if it is a right answer too."""

import tomllib
import warnings
from pathlib import Path

import pytest

from support.mutations import compile_with_loop_limit, generate_mutants
from support.sample_answers import ASSIGNMENTS, get_graded_cells, get_model_answers, read_notebook

EQUIVALENT_MUTANTS = tomllib.loads(
    Path(__file__).with_name("equivalent_mutants.toml").read_text(encoding="utf-8")
)
INTEGER_NAMES = {
    *("best", "block", "branch_leaves", "column", "first_origin", "folds", "in_bag", "leaves"),
    *("max_depth", "n", "n_lags", "n_leaves", "n_repeats", "n_rounds", "patience", "samples"),
}
ANSWERS = [
    pytest.param(assignment, question, source, id=question)
    for assignment in ASSIGNMENTS
    for question, source in get_model_answers(assignment).items()
]


def passes_test(source, question, test_code, setup_namespace):
    namespace = dict(setup_namespace)
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(compile_with_loop_limit(source), namespace)
    try:
        exec(test_code, {question: namespace[question]})
    except Exception:
        return False
    return True


@pytest.mark.slow
@pytest.mark.parametrize(("assignment", "question", "source"), ANSWERS)
def test_only_equivalent_mutants_pass(assignment, question, source):
    cells, namespace = get_graded_cells(read_notebook(assignment)), {}
    exec(cells["setup"].source, namespace)
    test_code = compile(cells[question].source, question, "exec")
    assert passes_test(source, question, test_code, namespace)

    mutants = generate_mutants(source, INTEGER_NAMES)
    survivors = {
        description
        for description, mutant in mutants.items()
        if passes_test(mutant, question, test_code, namespace)
    }

    assert len(mutants) > len(survivors)
    reasons = EQUIVALENT_MUTANTS.get(question, {})
    expected = {description for descriptions in reasons.values() for description in descriptions}
    remedy = "Strengthen the hidden test, or list a right mutant in equivalent_mutants.toml."
    assert survivors == expected, remedy


def test_mutant_with_infinite_loop_fails():
    source = "def count_to(n):\n    i = 0\n    while i < n:\n        i += 1\n    return i"
    mutant = generate_mutants(source)["without i += 1"]
    assert passes_test(source, "count_to", "assert count_to(3) == 3", {})
    assert not passes_test(mutant, "count_to", "assert count_to(3) == 3", {})
