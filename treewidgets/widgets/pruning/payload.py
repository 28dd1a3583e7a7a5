"""The payload of `PruningPath`. Its types are in `js/src/widgets/pruning/data.d.ts`.

Each `steps` parameter holds the increasing indices in `result.table` of the subtrees to send.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.pruning.shuffles import ShuffleResult
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.validation.types import Ints
from treewidgets.viewmodels.pruning import (
    describe_scoring,
    describe_uninformative_loss,
    format_alpha_intervals,
    format_error_label,
    get_error_ceiling,
    get_error_name,
    list_weakest_links,
)
from treewidgets.viewmodels.scoring import get_short_loss_name
from treewidgets.viewmodels.tree_code import TreeCode

# A long path is sent as its first steps, and a geometrically spaced sample of the others.
_MAX_CONSECUTIVE_STEPS = 400
_MAX_SAMPLED_STEPS = 200


def select_steps(result: PruningResult, required_sizes: Iterable[float]) -> Ints:
    """Return the steps to send, including those of the subtrees with `required_sizes` leaves."""
    n_steps = len(result.table)
    steps = np.arange(n_steps)
    if n_steps > _MAX_CONSECUTIVE_STEPS + _MAX_SAMPLED_STEPS:
        sampled_steps = np.geomspace(_MAX_CONSECUTIVE_STEPS, n_steps - 1, _MAX_SAMPLED_STEPS)
        steps = np.append(steps[:_MAX_CONSECUTIVE_STEPS], sampled_steps.round().astype(np.intp))
    return np.union1d(steps, [result.get_step(n_leaves) for n_leaves in required_sizes])


def serialize_path(result: PruningResult, steps: Ints) -> dict[str, object]:
    rows, previous_rows = result.table.iloc[steps], result.table.shift().iloc[steps]
    return {
        "nSubtrees": len(result.table),
        "steps": steps,
        "nLeaves": rows["n_leaves"],
        "nLeavesAfterPruning": previous_rows["n_leaves"],
        "alphas": rows["alpha"],
        "maxAlphas": previous_rows["alpha"].fillna(np.inf),
        "cps": rows["cp"],
        "alphaIntervals": format_alpha_intervals(result, steps),
        "costs": result.cost[steps],
    }


def serialize_loss(
    results: Mapping[str, PruningResult],
    key: str,
    shuffles: Sequence[ShuffleResult],
    n_folds: int,
    steps: Ints,
) -> dict[str, object]:
    result = results[key]
    rows = result.table.iloc[steps]
    return {
        "key": key,
        "name": get_short_loss_name(key),
        "notice": describe_uninformative_loss(results, key),
        "description": describe_scoring(result, n_folds),
        "errorName": get_error_name(result),
        "errorLabel": format_error_label(result),
        "errorCeiling": get_error_ceiling(result),
        "shuffles": _serialize_shuffles(shuffles, steps),
        "trainErrors": rows["rel_error"],
        "cvErrors": rows["cv_error"],
        "standardErrors": rows["cv_se"],
        "oneSeThreshold": result.one_se_threshold,
        "choices": {"best": result.best["n_leaves"], "oneSe": result.one_se["n_leaves"]},
    }


def serialize_links(
    result: PruningResult, subtrees: SubtreeSequence, steps: Ints
) -> dict[str, object]:
    links = list_weakest_links(result, subtrees, steps)
    return {
        "nodes": links.nodes,
        "costIncreases": links.cost_increases,
        "nLeavesRemoved": links.n_leaves_removed,
        "costsPerLeaf": links.costs_per_leaf,
        "isPrunedNext": links.is_pruned_next,
    }


def _serialize_shuffles(shuffles: Sequence[ShuffleResult], steps: Ints) -> list[dict[str, object]]:
    return [
        {
            "number": shuffle.number,
            "cvErrors": shuffle.cv_errors[steps].astype(np.float32),
            "choices": {"best": shuffle.best_n_leaves, "oneSe": shuffle.one_se_n_leaves},
        }
        for shuffle in shuffles
    ]


def serialize_code(code: TreeCode, result: PruningResult, steps: Ints) -> dict[str, object]:
    values = code.format_values(result, steps)
    return {"parts": code.parts, "values": values, "note": code.note, "usesAlpha": code.uses_alpha}
