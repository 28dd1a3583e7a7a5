"""The data that `OOBCurve` sends to the browser.

`js/src/widgets/oob/payload.d.ts` describes each field.
"""

from collections.abc import Sequence

import numpy as np

from treewidgets.stats.oob.bags import count_sampling_units
from treewidgets.stats.oob.curve import OOBResult
from treewidgets.stats.oob.max_features import get_feature_count, get_features_per_split
from treewidgets.stats.oob.votes import RowVotes, compute_expected_oob_fraction
from treewidgets.stats.sampling import sample_row_indices
from treewidgets.stats.scoring import BALANCED_MISCLASSIFICATION, MISCLASSIFICATION
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.labels import format_label
from treewidgets.validation.types import Ints
from treewidgets.viewmodels.oob import (
    MAX_FORESTS,
    ForestCurve,
    compute_plateau_range,
    describe_uninformative_loss,
    format_error_axis_name,
    format_error_name,
    format_forest_label,
    format_test_label,
    is_weighted,
)
from treewidgets.viewmodels.scoring import get_short_loss_name
from treewidgets.widgets.serialization import ROW_LABELS_KEY

# Limits on rows times trees, which keep a saved page small. A page may be larger if it then has
# every row.
_MAX_SAMPLED_VOTES = 52_000
_MAX_UNSAMPLED_VOTES = 260_000
_MAX_ROWS = 1_500


def sample_vote_rows(result: OOBResult) -> Ints:
    """Return the sorted indices in X of the rows whose votes are sent by default."""
    weights, n_trees = result.fit.weights, len(result.table)
    is_whole = len(weights) <= min(_MAX_UNSAMPLED_VOTES // n_trees, _MAX_ROWS)
    max_rows = len(weights) if is_whole else min(_MAX_SAMPLED_VOTES // n_trees, _MAX_ROWS)
    return sample_row_indices(weights, max_rows)


def build_payload(
    curves_by_loss: Sequence[Sequence[ForestCurve]], votes: RowVotes, description: str
) -> dict[str, object]:
    """Return the payload. Each loss's first curve is the user's model, which `votes` belongs to."""
    result = curves_by_loss[0][0].result
    data = result.fit.data
    return {
        "description": description,
        "targetName": data.target.name,
        "classes": data.target.class_names,
        "nRows": len(data),
        "nGroups": None if data.groups is None else count_sampling_units(data),
        "nFeatures": get_feature_count(result),
        "hasDummies": result.fit.matrix.shape[1] > len(data.features.names),
        "isWeighted": is_weighted(result),
        "maxForests": MAX_FORESTS,
        "testLabel": format_test_label(result),
        "losses": list(map(_serialize_loss, curves_by_loss)),
        "coverage": result.table["coverage"],
        "oobFractions": result.left_out,
        "expectedOobFraction": compute_expected_oob_fraction(data),
        "bagCountHistograms": votes.bag_count_histograms.astype(np.float32),
        "rows": _serialize_rows(data, votes),
    }


def _serialize_loss(curves: Sequence[ForestCurve]) -> dict[str, object]:
    results = [curve.result for curve in curves]
    key = results[0].scoring
    return {
        "key": key,
        "name": get_short_loss_name(key),
        "notice": describe_uninformative_loss(results),
        "errorName": format_error_name(results[0]),
        "axisName": format_error_axis_name(results[0]),
        "isRate": key in (MISCLASSIFICATION.key, BALANCED_MISCLASSIFICATION.key),
        "plateauRange": compute_plateau_range(results),
        "forests": [_serialize_forest(*curve) for curve in curves],
    }


def _serialize_forest(result: OOBResult, color_index: int | None) -> dict[str, object]:
    return {
        "label": format_forest_label(result),
        "colorIndex": color_index,
        "featuresPerSplit": get_features_per_split(result),
        "error": result.table["error"],
        "testError": result.table.get("test_error"),
    }


def _serialize_rows(data: Dataset, votes: RowVotes) -> dict[str, object]:
    y = data.target.values[votes.row_indices]
    # Centre the votes, since float32 cannot represent, say, a variation of 1 around 1e8.
    vote_offset = float(y.mean()) if data.target.classes is None else 0.0
    return {
        "indices": votes.row_indices,
        ROW_LABELS_KEY: list(map(format_label, data.features.frame.index[votes.row_indices])),
        "y": y,
        "bagCounts": votes.bag_counts,
        "voteOffset": vote_offset,
        "votes": (votes.votes - vote_offset).astype(np.float32),
        "treeClasses": votes.tree_classes,
        "oobClasses": votes.oob_classes,
    }
