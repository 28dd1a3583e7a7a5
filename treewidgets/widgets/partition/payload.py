"""The payload of `PartitionViewer`. Its types are in `js/src/widgets/partition/data.d.ts`."""

from collections.abc import Sequence

import numpy as np

from treewidgets.checks.split_rss import SplitRSSReport, StudentCurve
from treewidgets.stats.growth.cut_curves import CutCurve, NodeCuts
from treewidgets.stats.scoring import MISCLASSIFICATION, Scoring
from treewidgets.validation.labels import capitalize_first
from treewidgets.viewmodels.partition.captions import SLICE_TITLE, format_footnote, get_error_name
from treewidgets.viewmodels.partition.losses import describe_uninformative_loss, get_max_drawn_error
from treewidgets.viewmodels.partition.partition import Partition
from treewidgets.viewmodels.partition.views import PartitionViews
from treewidgets.widgets.tree_payload import serialize_plane, serialize_tree


def build_payload(
    views: PartitionViews,
    scorings: Sequence[Scoring],
    feature_names: list[str],
    model_description: str,
    *,
    is_prefit: bool,
) -> dict[str, object]:
    """Return the data of all tabs. `feature_names` are the features that can be selected."""
    main, bootstrap = views.main, views.bootstrap
    return {
        **_serialize_partition(main),
        "featureNames": feature_names,
        "selectedFeatures": [feature_names[index] for index in views.feature_indices],
        "allColumns": None if is_prefit else views.all_columns,
        "sliceTitle": SLICE_TITLE if main.plane.fixed_values else None,
        "footnote": format_footnote(main, model_description, len(feature_names)),
        "losses": [_serialize_loss(views, scoring) for scoring in scorings],
        "criterion": main.criterion,
        "costName": main.cost_name,
        "cuts": [_serialize_node_cuts(node_cuts) for node_cuts in views.cuts],
        "studentReport": views.student_report and _serialize_student_report(views.student_report),
        "heldOut": _serialize_held_out(views),
        "bootstrap": bootstrap if isinstance(bootstrap, str) else _serialize_partition(bootstrap),
        "bootstrapRootSplits": views.bootstrap_root_splits,
    }


def _serialize_partition(partition: Partition) -> dict[str, object]:
    return {
        "tree": serialize_tree(partition.grown_tree.subtrees),
        "plane": serialize_plane(partition.plane),
        "splitOrder": partition.grown_tree.split_order,
    }


def _serialize_loss(views: PartitionViews, scoring: Scoring) -> dict[str, object]:
    main = views.main.grown_tree.with_scoring(scoring)
    loss: dict[str, object] = {
        "key": scoring.key,
        "name": scoring.name,
        "axisLabel": capitalize_first(get_error_name(main)),
        "isMisclassification": scoring is MISCLASSIFICATION,
        "trainErrors": main.train_errors,
    }
    if isinstance(views.held_out, str):
        return loss | {"notice": "", "heldOut": None}
    tree = views.held_out.grown_tree.with_scoring(scoring)
    errors = {
        "trainErrors": tree.train_errors,
        "validationErrors": tree.validation_errors,
        "maxDrawnError": get_max_drawn_error(tree),
    }
    return loss | {"notice": describe_uninformative_loss(tree), "heldOut": errors}


def _serialize_node_cuts(node_cuts: NodeCuts) -> dict[str, object]:
    return {
        "unsplitCost": node_cuts.unsplit_cost,
        "splitCost": node_cuts.split_cost,
        "isSplitOptimal": node_cuts.is_split_optimal,
        "curves": [_serialize_cut_curve(curve) for curve in node_cuts.curves],
    }


def _serialize_cut_curve(curve: CutCurve) -> dict[str, object]:
    return {
        "thresholds": curve.thresholds,
        "isOrdered": curve.is_ordered,
        "maxLeftValues": curve.max_left_values,
        "costs": curve.costs.astype(np.float32),
        "missingLeft": curve.missing_left,
        "sideMeans": curve.side_means,
        "chosenIndex": curve.chosen_index,
        "levelOrder": curve.level_order,
        "isSortedByMean": curve.is_sorted_by_mean,
    }


def _serialize_student_report(report: SplitRSSReport) -> dict[str, object]:
    return {
        "curves": [curve and _serialize_student_curve(curve) for curve in report.curves],
        "message": report.message,
        "passed": report.passed,
    }


def _serialize_student_curve(curve: StudentCurve) -> dict[str, object]:
    return {
        "thresholds": curve.thresholds,
        "costs": curve.actual,
        "firstMismatch": curve.first_mismatch,
    }


def _serialize_held_out(views: PartitionViews) -> dict[str, object] | str:
    if isinstance(views.held_out, str):
        return views.held_out
    growth = views.held_out.grown_tree
    return {
        "tree": None if views.held_out is views.main else serialize_tree(growth.subtrees),
        "splitOrder": growth.split_order,
        "trainMeans": growth.estimates["train_mean"],
        "validationRowCounts": growth.estimates["validation_rows"],
        "validationMeans": growth.estimates["validation_mean"],
        "standardErrors": growth.estimates["validation_se"],
        "validationGroupCounts": growth.estimates.get("validation_groups"),
    }
