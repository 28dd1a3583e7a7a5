"""What `ICEExplorer` sends to the browser. `js/src/widgets/ice/types.d.ts` documents each key."""

from collections.abc import Mapping

import numpy as np

from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.curve_set import CENTRAL_COVERAGE, CurveSet
from treewidgets.stats.ice.feature_grid import FeatureGrid
from treewidgets.stats.shap_values.explainer import ShapExplanation
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.labels import format_label
from treewidgets.viewmodels.ice.axis import FeatureAxis
from treewidgets.viewmodels.ice.captions import Quantity, describe_sample
from treewidgets.viewmodels.ice.precision import choose_curve_decimals, choose_summary_decimals
from treewidgets.viewmodels.ice.sampling import get_thumbnail_stride
from treewidgets.viewmodels.ice.waterfall import Waterfall
from treewidgets.widgets.ice.codec import encode_curves

type Payload = dict[str, object]


def serialize_sample(
    cache: ICECurveCache, quantity: Quantity, model_description: str, *, has_y: bool
) -> Payload:
    """Serialize what does not depend on the feature: the sampled rows, names and captions."""
    sample, ols = cache.sample, cache.least_squares
    target, features = sample.target, sample.features
    return {
        "caption": f"{model_description} {describe_sample(cache)}",
        "totalRowCount": len(cache.population),
        "rowIndices": cache.rows,
        "rowLabels": list(map(format_label, features.frame.index)),
        "weights": (sample.weights / sample.weights.max()).astype(np.float32),
        "targetName": target.name,
        "targetValues": target.values if has_y else None,
        "classNames": target.class_names,
        "quantities": [
            [_serialize_quantity(quantity, output, scale) for scale in ("", "log-odds")]
            for output in range(cache.n_outputs)
        ],
        "featureNames": [features.names[index] for index in cache.grids],
        "centralCoverage": CENTRAL_COVERAGE,
        "hasOls": ols is not None,
        "olsRowCount": None if ols is None or ols.is_too_wide else ols.n_rows,
    }


def _serialize_quantity(quantity: Quantity, output: int, scale: str) -> Payload:
    return {
        "phrase": quantity.describe(output, scale),
        "label": quantity.format_axis_label(output, scale),
    }


def serialize_column(axis: FeatureAxis) -> Payload:
    """Serialize a feature's axis, and the sampled rows' values of it."""
    grid, groups = axis.grid, axis.groups
    return {
        **_serialize_range(axis),
        "bulk": axis.bulk and _serialize_range(axis.bulk),
        "name": grid.name,
        "hasLevels": grid.has_levels,
        "isOrdered": grid.is_ordered,
        "omittedLevelCount": grid.n_omitted_levels,
        "gridOffset": grid.offset,
        "rowValues": grid.row_coordinates,
        "groups": groups and {"names": groups.names, "codes": groups.codes},
        "ranks": None if groups else np.nan_to_num(np.round(100 * axis.ranks), nan=0),
    }


def _serialize_range(axis: FeatureAxis) -> Payload:
    return {
        "points": axis.grid.point_coordinates,
        "centralPoint": axis.central_point,
        "labels": axis.labels,
        "decimals": axis.decimals,
        "gaps": axis.gaps,
        "tailNote": axis.tail_note,
    }


def serialize_feature_curves(cache: ICECurveCache, index: int, output: int) -> Payload:
    """Serialize one feature's curves for one output, and for a class also their log-odds."""
    curve_set = cache.build_curve_set(index, output)
    curve_sets = [curve_set] if cache.fit.model.classes is None else [curve_set, curve_set.log_odds]

    def serialize_on(grid: FeatureGrid) -> list[Payload]:
        return [
            _serialize_curve_set(whole.restrict_to(grid), whole.importance) for whole in curve_sets
        ]

    bulk_grid = cache.bulk_grids.get(index)
    return {
        "feature": curve_set.grid.name,
        "output": output,
        "curveSets": serialize_on(cache.full_grids[index]),
        "bulkCurveSets": bulk_grid and serialize_on(bulk_grid),
    }


def _serialize_curve_set(curve_set: CurveSet, importance: float) -> Payload:
    ols = curve_set.ols
    return {
        **encode_curves(curve_set),
        "importance": importance,
        "thumbnailStride": get_thumbnail_stride(curve_set),
        "logOddsCap": curve_set.log_odds_cap,
        "average": curve_set.average,
        "ols": ols and {"values": ols.values, "slope": ols.slope},
        "uncentered": _serialize_summary(curve_set),
        "centered": _serialize_summary(curve_set.centered),
    }


def _serialize_summary(curve_set: CurveSet) -> Payload:
    low, high = curve_set.extent
    summary_decimals = choose_summary_decimals(curve_set)
    return {
        "low": low,
        "high": high,
        "curveDecimals": choose_curve_decimals(curve_set),
        "summaryDecimals": summary_decimals,
        # In units of the last displayed digit these are small integers, which take fewer bytes.
        "centralInterval": np.round(curve_set.central_interval * 10.0**summary_decimals),
    }


def serialize_explanations(
    sample: Dataset, quantity: Quantity, explanations: Mapping[tuple[int, int], ShapExplanation]
) -> list[Payload]:
    """Serialize SHAP explanations, keyed by output and row index in X, as one entry per output."""
    by_output: dict[int, dict[int, ShapExplanation]] = {}
    for output, row in sorted(explanations):
        by_output.setdefault(output, {})[row] = explanations[output, row]
    return [
        _serialize_waterfalls(sample, quantity, output, by_row)
        for output, by_row in by_output.items()
    ]


def _serialize_waterfalls(
    sample: Dataset, quantity: Quantity, output: int, by_row: Mapping[int, ShapExplanation]
) -> Payload:
    explanations = list(by_row.values())
    first = explanations[0]
    waterfalls = list(map(Waterfall.from_explanation, explanations))
    contributors, bar_contributors = np.unique(
        np.concatenate([waterfall.indices for waterfall in waterfalls]), return_inverse=True
    )
    bar_values = np.concatenate([waterfall.values for waterfall in waterfalls])
    return {
        "output": output,
        "quantity": _serialize_quantity(quantity, output, first.scale),
        "isPrediction": not first.scale,
        "baseValue": first.base_value,
        "contributorNames": [first.names[index] for index in contributors],
        "isColumn": contributors < len(sample.features.names),
        "rowIndices": np.array(list(by_row)),
        "margins": np.array([explanation.margin for explanation in explanations]),
        "decimals": np.array([waterfall.decimals for waterfall in waterfalls]),
        "remainders": np.array([waterfall.remainder for waterfall in waterfalls], dtype=np.float32),
        "barCounts": np.array([len(waterfall.indices) for waterfall in waterfalls]),
        "barContributors": bar_contributors,
        "barValues": bar_values.astype(np.float32),
    }
