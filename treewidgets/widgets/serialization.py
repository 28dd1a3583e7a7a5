"""Encode a nested payload as one binary message, which `js/src/host/deserialize.js` decodes."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# The key under which a payload lists index labels as text. They often name people, so exported
# pages omit them by default, and the browser then shows each row's position.
ROW_LABELS_KEY = "rowLabels"


def encode_payload(data: object) -> bytes:
    """Encode nested dicts, lists, strings, numbers and arrays, preserving NaN and infinity.

    The message is a JSON header, a zero byte, and then the bytes of each numeric array.
    """
    entries: list[dict[str, object]] = []
    chunks: list[bytes] = []

    def extract_arrays(value: object, path: list[str | int]) -> object:
        """Move each array and non-finite number in `value` to `chunks`, and return the rest."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, Mapping):
            return {
                str(key): extract_arrays(item, [*path, str(key)]) for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [extract_arrays(item, [*path, index]) for index, item in enumerate(value)]
        is_array = isinstance(value, np.ndarray | pd.Series | pd.Index)
        if not is_array and not (isinstance(value, float) and not math.isfinite(value)):
            return value
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            return extract_arrays(array.tolist(), path)
        array = _downcast_losslessly(array)
        chunks.append(array.astype(array.dtype.newbyteorder("<")).tobytes())
        entries.append(
            {"path": path, "dtype": array.dtype.name, "shape": array.shape, "size": array.nbytes}
        )
        return None

    header = {"value": extract_arrays(data, ["value"]), "arrays": entries}
    return b"".join([json.dumps(header, separators=(",", ":")).encode(), b"\0", *chunks])


def remove_row_labels(message: bytes) -> bytes:
    """Return the encoded payload with every `ROW_LABELS_KEY` entry set to null."""
    header, separator, arrays = message.partition(b"\0")
    redacted = json.loads(
        header,
        object_hook=lambda each: each | {ROW_LABELS_KEY: None} if ROW_LABELS_KEY in each else each,
    )
    return json.dumps(redacted, separators=(",", ":")).encode() + separator + arrays


def _downcast_losslessly(array: NDArray[Any]) -> NDArray[Any]:
    """Return `array` in the smallest dtype that changes no value."""
    with np.errstate(invalid="ignore", over="ignore"):
        for dtype in (np.uint8, np.int16, np.int32, np.float32):
            downcast = array.astype(dtype)
            if np.array_equal(downcast, array, equal_nan=True):
                return downcast
    return array.astype(np.float64)
