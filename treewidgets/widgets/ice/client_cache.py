"""Which features and curves the browser has. It gets only some, so that a page stays small."""

import zlib
from collections.abc import Mapping

from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.screening import select_top_features
from treewidgets.viewmodels.ice.axis import FeatureAxis
from treewidgets.viewmodels.ice.sampling import (
    MAX_PRELOADED_CLASSES,
    MAX_PRELOADED_FEATURES,
    MAX_SAMPLE_CELLS,
)
from treewidgets.widgets.ice.payload import (
    Payload,
    serialize_column,
    serialize_feature_curves,
)
from treewidgets.widgets.serialization import encode_payload

# For a wide table and a model without trees to traverse, which must predict every grid point.
_MAX_BRUTE_FORCE_FEATURES = 8
# With the bundle, one feature fetched later and base64 encoding, a saved page stays under 3 MB.
_MAX_COMPRESSED_BYTES = 1_300_000


class ClientCache:
    """Builds the browser's payloads, and records what was preloaded.

    Attributes
    ----------
    feature_indices : list of int
        The features whose axis and row values were preloaded, by column index in X.
    curve_keys : set of tuple
        The feature and output of each preloaded set of curves.
    """

    def __init__(
        self, curve_cache: ICECurveCache, axes: Mapping[int, FeatureAxis], sample_payload: Payload
    ) -> None:
        self.feature_indices: list[int] = []
        self.curve_keys: set[tuple[int, int]] = set()
        self._curve_cache, self._axes = curve_cache, axes
        self._sample_payload = sample_payload

    def preload_features(self, required_indices: list[int], output: int) -> Payload:
        """Return the widget's data, with the required features and the top ones for `output`."""
        cache = self._curve_cache
        top_indices = select_top_features(cache, self._get_max_features(), output)
        indices = list(dict.fromkeys(required_indices + top_indices))
        by_priority = list(dict.fromkeys(required_indices + cache.rank_features(indices, output)))
        curves = self._serialize_curves_within_limit(by_priority, output)
        payload = self._sample_payload | {
            "columns": [serialize_column(self._axes[index]) for index in indices],
            "featureCurves": list(curves.values()),
        }
        self.feature_indices, self.curve_keys = indices, set(curves)
        return payload

    def can_rank_features(self, output: int) -> bool:
        """Return whether the browser has the curves of the top features for `output`.

        The top features differ between classes, except that two classes share one ranking.
        """
        cache = self._curve_cache
        has_top_features = len(self.feature_indices) == len(cache.grids) or cache.n_outputs <= 2
        return has_top_features and all(
            (index, output) in self.curve_keys for index in self.feature_indices
        )

    def serialize_missing_features(self, indices: list[int], output: int) -> Payload | None:
        """Return what the browser lacks to draw feature `indices[0]`, coloured by any second."""
        columns = [
            serialize_column(self._axes[index])
            for index in indices
            if index not in self.feature_indices
        ]
        curves = []
        if (indices[0], output) not in self.curve_keys:
            curves.append(serialize_feature_curves(self._curve_cache, indices[0], output))
        return {"columns": columns, "featureCurves": curves} if columns or curves else None

    def _get_max_features(self) -> int:
        cache = self._curve_cache
        is_wide = cache.sample.features.frame.size > MAX_SAMPLE_CELLS / 4
        is_slow = is_wide and cache.fit.model.adapter is None
        return _MAX_BRUTE_FORCE_FEATURES if is_slow else MAX_PRELOADED_FEATURES

    def _serialize_curves_within_limit(
        self, indices: list[int], first_output: int
    ) -> dict[tuple[int, int], Payload]:
        """Serialize features in order, class by class, until the size limit is reached."""
        cache = self._curve_cache
        payloads: dict[tuple[int, int], Payload] = {}
        n_bytes = 0
        for output in cache.list_outputs(first_output)[:MAX_PRELOADED_CLASSES]:
            # One traversal fills the cache for all the features.
            cache.get_curves(indices, output)
            for index in indices:
                payload = serialize_feature_curves(cache, index, output)
                n_bytes += len(zlib.compress(encode_payload(payload), 1))
                if n_bytes > _MAX_COMPRESSED_BYTES:
                    return payloads
                payloads[index, output] = payload
        return payloads
