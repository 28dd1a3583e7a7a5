"""A compact encoding of ICE curves. `js/src/widgets/ice/codec.js` is the decoder."""

import numpy as np

from treewidgets.stats.ice.curve_set import CurveSet
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.ice.precision import choose_curve_decimals
from treewidgets.viewmodels.ice.sampling import get_thumbnail_curves

# The range of the centred curves spans at least this many bins: about one for each pixel.
_MIN_CHART_BINS = 320
_MIN_THUMBNAIL_BINS = 100
# The bin width is the last displayed digit, divided by 2 to a power in this range.
_MIN_EXTRA_BITS, _MAX_EXTRA_BITS = 2, 16
# A delta of this value or more is replaced by it, and sent in `largeDeltas`.
_ESCAPE_BYTE = 255


def encode_curves(curve_set: CurveSet) -> dict[str, object]:
    """Quantise and delta-encode curves, to less than a byte per value after compression.

    A value is sent as the index of its bin, and drawn at the centre of the bin. Bins are smaller
    than a pixel, and each rounding boundary of the displayed decimals is a bin edge, so the
    displayed number is that of the exact value.
    """
    last_digit = 10.0 ** -choose_curve_decimals(curve_set)
    origin = last_digit * np.floor(curve_set.extent[0] / last_digit)
    # A thumbnail is scaled to the few curves that it draws, whatever the range of the others.
    pixel_sizes = [
        np.ptp(curve_set.centered.extent) / _MIN_CHART_BINS,
        np.ptp(get_thumbnail_curves(curve_set)) / _MIN_THUMBNAIL_BINS,
    ]
    pixel_size = min(filter(None, pixel_sizes), default=0)
    extra_bits = np.ceil(np.log2(last_digit / pixel_size)) if pixel_size else _MAX_EXTRA_BITS
    bin_width = last_digit / 2 ** np.clip(extra_bits, _MIN_EXTRA_BITS, _MAX_EXTRA_BITS)

    def to_bins(values: Floats) -> Floats:
        # A forest's probabilities often lie exactly on bin edges. Without the small shift,
        # rounding error would make a flat curve alternate between two bins.
        return np.floor((values - origin) / bin_width + 1e-3)

    bins = to_bins(curve_set.curves)
    deltas = np.diff(bins, axis=1).T.ravel()
    # Zigzag encoding: 0, -1, 1, -2 and so on become 0, 1, 2, 3.
    zigzag_deltas = np.where(deltas < 0, -2 * deltas - 1, 2 * deltas)
    return {
        "binOrigin": origin,
        "binWidth": bin_width,
        "predictionBins": to_bins(curve_set.predictions),
        "firstBins": bins[:, 0],
        "deltas": np.minimum(zigzag_deltas, _ESCAPE_BYTE),
        "largeDeltas": zigzag_deltas[zigzag_deltas >= _ESCAPE_BYTE],
    }
