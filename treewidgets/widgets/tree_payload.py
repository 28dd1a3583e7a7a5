"""The payloads of the browser's tree diagram and partition plot.

Their types are in `js/src/charts/tree-model.js` and `js/src/charts/partition-plot.js`.
"""

import numpy as np

from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.validation.columns import Column
from treewidgets.validation.labels import truncate_text
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.class_shares import (
    compute_fill_opacities,
    format_node_shares,
    select_reported_class,
)
from treewidgets.viewmodels.plane import PartitionPlane
from treewidgets.viewmodels.rule_fragments import compute_fragment_updates
from treewidgets.viewmodels.rules import get_node_rules

# The total number of characters in one list of strings, above which the list is abbreviated or
# omitted to limit the size of a saved page.
_MAX_TOTAL_TEXT_LENGTH = 100_000
# The length of an abbreviated condition after its feature name. Any numeric condition fits, so
# only levels are truncated.
_MAX_CONDITION_LENGTH = 40


def serialize_tree(subtrees: SubtreeSequence) -> dict[str, object]:
    """Return the data for `createTreeDiagram`."""
    tree, target, rules = subtrees.tree, subtrees.target, get_node_rules(subtrees)
    names = [column.name for column in subtrees.column_mapping.columns]
    used_features, feature_codes = np.unique(tree.feature, return_inverse=True)
    split_tests = _truncate_conditions(
        rules.split_tests, [names[index] for index in tree.feature.tolist()], subtrees.step
    )
    # Each node's condition on the feature that its parent splits on.
    parent_features = tree.feature[tree.parent].tolist()
    conditions = [
        str(constraints.get(index, ""))
        for constraints, index in zip(rules.constraints, parent_features, strict=True)
    ]
    conditions = _truncate_conditions(
        conditions, [names[index] for index in parent_features], subtrees.step[tree.parent]
    )
    return {
        "left": tree.left,
        "right": tree.right,
        "step": subtrees.step,
        "feature": feature_codes,
        "featureNames": [names[index] for index in used_features],
        "splitTests": split_tests,
        "ruleFragments": compute_fragment_updates(subtrees, conditions),
        "rowCounts": subtrees.n_rows,
        "prediction": target.to_predictions(tree.value),
        "proportions": None if target.classes is None else tree.value.astype(np.float32),
        "shares": None if target.classes is None else _serialize_shares(subtrees),
        "outcome": target.name,
        "classes": target.class_names,
        "range": subtrees.value_range,
    }


def _serialize_shares(subtrees: SubtreeSequence) -> dict[str, object]:
    reported_class, proportions = select_reported_class(subtrees.target), subtrees.tree.value
    return {
        "reportedClass": reported_class,
        "texts": format_node_shares(reported_class, proportions),
        "opacities": compute_fill_opacities(proportions).astype(np.float32),
    }


def _truncate_conditions(
    conditions: list[str], feature_names: list[str], steps: Floats
) -> list[str]:
    """Keep the conditions of the first `steps` whole, and truncate those beyond the total limit."""
    order = np.argsort(steps, kind="stable")
    total_lengths = np.cumsum([len(conditions[node]) for node in order.tolist()])
    truncated = list(conditions)
    for node in order[total_lengths > _MAX_TOTAL_TEXT_LENGTH].tolist():
        name, condition = feature_names[node], conditions[node]
        if condition.startswith(name):
            truncated[node] = name + truncate_text(condition[len(name) :], _MAX_CONDITION_LENGTH)
    return truncated


def serialize_plane(plane: PartitionPlane) -> dict[str, object]:
    """Return the data for `createPartitionPlot`."""
    rows, target = plane.sampled_rows, plane.subtrees.target
    return {
        "axes": [_serialize_axis(column) for column in plane.columns],
        "points": [column.values[rows] for column in plane.columns],
        "jitterWidths": [plane.compute_jitter_widths(axis) for axis in range(len(plane.columns))],
        "outcomes": target.values[rows],
        "outcomeRange": [target.values.min(), target.values.max()],
        "pointNodes": plane.subtrees.row_nodes[rows],
        "intervals": plane.intervals,
        "isStepFunction": plane.is_step_function,
        "isSlice": bool(plane.fixed_values),
        "caption": plane.caption,
    }


def _serialize_axis(column: Column) -> dict[str, object]:
    label, levels, unique_values = column.name, column.level_names, column.unique_values
    if levels is not None and sum(map(len, levels)) > _MAX_TOTAL_TEXT_LENGTH:
        label, levels = f"{label} (number among {len(levels):,} levels)", None
    return {
        "label": label,
        "levels": levels,
        "levelCount": None if column.levels is None else len(column.levels),
        "missing": column.has_missing,
        "domain": unique_values[[0, -1]] if len(unique_values) else [0, 1],
        "integer": bool((unique_values % 1 == 0).all()),
    }
