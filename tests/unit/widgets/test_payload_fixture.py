"""The encoded payload that js/test/host/deserialize.test.js decodes.

After a change to the format, run this file as a script to regenerate the fixture.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from treewidgets.widgets.serialization import encode_payload

FIXTURE_PATH = Path(__file__).parents[2] / "fixtures" / "payload.bin"
# The arrays cover every dtype of the format.
PAYLOAD = {
    "float64": np.array([0.1, 1e8 + 0.5, np.nan, -np.inf]),
    "float32": np.array([0.5, -1.25]),
    "integers": [
        np.array([-1, 300]),
        np.array([-1, 40_000]),
        np.array([2**40 + 1]),
        np.array([True, False]),
    ],
    "matrix": np.arange(6).reshape(2, 3).T,
    "empty": np.empty((0, 5)),
    "scalars": (np.nan, np.float32(1.5), None, "收入\0", pd.Index(["a", "b"])),
}


def test_encoded_payload_matches_shared_fixture():
    assert encode_payload(PAYLOAD) == FIXTURE_PATH.read_bytes()


if __name__ == "__main__":
    FIXTURE_PATH.write_bytes(encode_payload(PAYLOAD))
