"""A partition's rectangles and rules select the same rows as the tree."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from support.partitions import build_partition, make_mixed_case, make_region_table
from support.synthetic import make_mixed_table, to_numpy_dtypes
from treewidgets.stats.subtrees import MAX_SPLITS
from treewidgets.viewmodels.rules import get_node_rules


@pytest.mark.parametrize("seed", range(10))
def test_each_row_lies_only_in_rectangle_of_its_leaf(seed):
    X, y, model, features = make_mixed_case(seed)
    X_before = X.copy()
    partition = build_partition(X, y, model, features)
    grown_tree, plane = partition.grown_tree, partition.plane
    subtrees = grown_tree.subtrees
    if hasattr(grown_tree.model, "steps"):
        tree_input = grown_tree.model[:-1].transform(X)
    else:
        tree_input = to_numpy_dtypes(X)[list(features)]
    expected_leaves = subtrees.fit.model.final_estimator.apply(tree_input)
    np.testing.assert_array_equal(grown_tree.apply(grown_tree.max_step), expected_leaves)

    for step in (0, 3, grown_tree.max_step):
        rectangles = plane.compute_rectangles(subtrees.get_leaves(step))
        is_inside = np.ones((len(X), len(rectangles)), dtype=bool)
        for axis, column in enumerate(plane.columns):
            values = column.values[:, None]
            low, high = rectangles[:, 1 + 2 * axis : 3 + 2 * axis].T
            is_inside &= (low < values) & (values <= high) | np.isnan(values) & np.isnan(low)
        assert (is_inside.sum(axis=1) == 1).all()
        containing_nodes = rectangles[is_inside.argmax(axis=1), 0].astype(int)
        np.testing.assert_array_equal(
            subtrees.model_nodes[containing_nodes], grown_tree.apply(step)
        )
    pd.testing.assert_frame_equal(X, X_before)


def evaluate_condition(X, condition):
    """Return which rows of `X` satisfy `condition`, by parsing its text alone."""
    if condition == "all rows":
        return np.ones(len(X), dtype=bool)
    condition = condition.strip("()")
    comparison = condition.removesuffix(" or missing").removesuffix(",")
    pattern = r"(?:(\S+) < )?(\w+) (≤|>|=|≠|in|not in|is not|is) (.+)"
    low, name, operator, operand = re.fullmatch(pattern, comparison.replace("−", "-")).groups()
    is_missing, values = X[name].isna().to_numpy(), X[name].astype(object)
    if operator in "≤>":
        values = X[name].astype(float)
        matches = values <= float(operand) if operator == "≤" else values > float(operand)
        matches &= values > float(low or "-inf")
    elif operand == "missing":
        return is_missing == (operator == "is")
    else:
        matches = values.isin(operand.strip("{}").split(", ")) != (operator in ("≠", "not in"))
    return np.where(is_missing, comparison != condition, matches)


@pytest.mark.parametrize("seed", range(10))
def test_rules_and_split_tests_select_rows_of_their_nodes(seed):
    X, y, model, features = make_mixed_case(seed)
    grown_tree = build_partition(X, y, model, features).grown_tree
    subtrees, rules = grown_tree.subtrees, get_node_rules(grown_tree.subtrees)
    for step, node in enumerate(grown_tree.split_order):
        rule, split_test = rules.format_rule(node), rules.split_tests[node]
        is_in_node = subtrees.map_nodes_to_leaves(step)[subtrees.row_nodes] == node
        matches = [evaluate_condition(X, condition) for condition in rule.split(" and ")]
        np.testing.assert_array_equal(np.all(matches, axis=0), is_in_node)
        # These phrasings have ambiguous operator precedence.
        assert not re.search(r"or missing and| and [^(]* or missing$", rule)
        assert not re.search("not .* or missing", split_test)
        next_leaves = subtrees.map_nodes_to_leaves(step + 1)[subtrees.row_nodes]
        np.testing.assert_array_equal(
            is_in_node & evaluate_condition(X, split_test), next_leaves == subtrees.tree.left[node]
        )


@pytest.mark.parametrize(("n_levels", "n_classes"), [(50, 0), (50, 3), (300, 0)])
def test_rules_list_every_level(n_levels, n_classes):
    X, y = make_region_table(1200, n_levels)
    y = pd.qcut(y, n_classes, labels=list("abc")) if n_classes else y
    grown_tree = build_partition(X, y).grown_tree
    for node, rule in grown_tree.leaves(8)["rule"].items():
        matches = [evaluate_condition(X, condition) for condition in rule.split(" and ")]
        np.testing.assert_array_equal(np.all(matches, axis=0), grown_tree.apply(8) == node)
    assert not grown_tree.table["split"].str.contains("more").any()


def test_ordered_split_is_range_of_levels():
    levels = ["none", "school", "college", "master", "doctor"]
    X = pd.DataFrame({"degree": pd.Categorical(levels * 4, levels, ordered=True)})
    grown_tree = build_partition(X, [0.5, 0.5, 9, 9, 9] * 4).grown_tree
    assert grown_tree.table["split"][1] == "degree up to school"
    rules = grown_tree.leaves(1)["rule"].tolist()
    assert rules == ["degree from none to school", "degree from college to doctor"]


@pytest.mark.parametrize("seed", range(4))
def test_slice_matches_fitted_model_with_other_columns_fixed(seed):
    X, y = make_mixed_table(seed)
    X = to_numpy_dtypes(X)
    model = DecisionTreeRegressor(min_samples_leaf=2, random_state=0).fit(X, y)
    partition = build_partition(X, y, model, ("tenths", "count"))
    plane, subtrees = partition.plane, partition.grown_tree.subtrees
    np.testing.assert_array_equal(partition.grown_tree.apply(MAX_SPLITS), model.apply(X))
    X_fixed = X.assign(**{X.columns[index]: value for index, value in plane.fixed_values.items()})
    rectangles = plane.compute_rectangles(subtrees.get_leaves(MAX_SPLITS))
    bounds_by_node = {int(rectangle[0]): rectangle[1:] for rectangle in rectangles}
    for leaf, tenths, count in zip(model.apply(X_fixed), X["tenths"], X["count"], strict=True):
        left, right, bottom, top = bounds_by_node[subtrees.model_nodes.tolist().index(leaf)]
        assert left < tenths <= right and bottom < count <= top
    assert all(f"{X.columns[index]} = " in plane.caption for index in plane.fixed_values)
