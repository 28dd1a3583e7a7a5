"""Check the figures in the written model answers against the widgets that students read."""

import ast

import numpy as np
from sklearn.base import clone

import treewidgets as tw
from support.sample_answers import WRITTEN_QUESTION, get_graded_cells, read_notebook


def create_widget(assignment, *cell_ids):
    """Run the setup cell and `cell_ids`, and return the assignment's widget and the namespace."""
    sources, namespace = {cell.id: cell.source for cell in read_notebook(assignment).cells}, {}
    code = "\n".join(sources[cell_id] for cell_id in ("setup", *cell_ids, "widget"))
    *statements, last_expression = ast.parse(code).body
    exec(ast.unparse(statements), namespace)
    return eval(ast.unparse(last_expression), namespace), namespace


def assert_notes_contain(assignment, *phrases):
    notes = " ".join(get_graded_cells(read_notebook(assignment))[WRITTEN_QUESTION].source.split())
    assert [phrase for phrase in phrases if phrase not in notes] == []


def test_splits_notes_give_first_two_thresholds():
    widget, namespace = create_widget("ps1-splits", "split_rss-answer")
    first, second = widget.result.model.tree_.threshold[widget.result.split_order[:2]]
    assert_notes_contain("ps1-splits", f"= {first:.3f} and the second at {second:.2f}.")
    # The question says that the second-best threshold lies very near the best.
    profile = tw.split_profile(namespace["lstat"], namespace["medv"]).table
    assert np.ptp(profile.nsmallest(2, "rss")["threshold"]) < 0.5


def test_pruning_notes_give_ranges_over_five_reshuffles():
    widget, _ = create_widget("ps2-pruning")
    results = [widget.result]
    for _ in range(5):
        widget.reshuffle()
        results.append(widget.result)
    best = [int(result.best["n_leaves"]) for result in results]
    one_se = [int(result.one_se["n_leaves"]) for result in results]
    assert_notes_contain(
        "ps2-pruning",
        f"the minimum has {min(best)} to {max(best)} leaves",
        f"the 1-SE choice {min(one_se)} to {max(one_se)}.",
    )


def test_forests_notes_give_errors_of_both_curves():
    widget, _ = create_widget("ps3-forests")
    bagging, forest = (widget.results[key].table.set_index("n_trees")["error"] for key in (16, 4))
    assert_notes_contain(
        "ps3-forests",
        f"bagging is {bagging[3]:.3f} with 3 trees and {bagging[50]:.3f} with 50.",
        f"for 4 features, reads {forest[3]:.3f} and {forest[50]:.3f},",
    )


def test_boosting_notes_give_best_round_of_both_rates():
    widget, _ = create_widget("ps4-boosting", "boost-answer")
    slow = widget.result.best
    widget.refit(learning_rate=1.0)
    fast = widget.result.best
    template = "lowest at round {round:.0f}, where it is {validation_error:.1f},"
    assert_notes_contain(
        "ps4-boosting",
        f"At a rate of 1 the validation error is {template.format(**fast)}",
        f"At 0.1 it is {template.format(**slow)}",
        f"those rounds, {fast['train_error']:.1f} and {slow['train_error']:.1f},",
    )


def test_forecasting_notes_give_errors_of_both_holdouts():
    widget, namespace = create_widget("ps5-forecasting", "months")
    early, late = namespace["early"], namespace["late"]
    last = widget.result.table.iloc[-1]
    model = clone(widget.result.model)
    random_holdout = tw.boosting_path(
        early[["last month"]], early["this month"], model=model, validation=0.25
    )
    flat_error = np.mean((late["this month"] - early["this month"].max()) ** 2)
    assert_notes_contain(
        "ps5-forecasting",
        f"At round {last['round']:.0f} the training error is {last['train_error']:.3g},",
        f"the validation error is {last['validation_error']:.3g}.",
        f"falls to {random_holdout.table['validation_error'].iloc[-1]:.3g},",
        f"an error of {flat_error:.3g}.",
    )
    assert late["last month"].min() > early["last month"].max()
