"""The inverse link functions, against the fixture that `js/test/inverse-links.test.js` shares."""

import json
from pathlib import Path

import numpy as np
import pytest

from treewidgets.models import losses

FIXTURE_PATH = Path(__file__).parents[2] / "fixtures" / "inverse_links.json"
CASES = {case["scale"]: case for case in json.loads(FIXTURE_PATH.read_bytes())["cases"]}
LOSSES = [
    losses.make_squared_error(),
    losses.make_absolute_error(),
    losses.make_pinball_loss(0.3),
    losses.make_huber_loss(1.0),
    losses.make_pseudo_huber_loss(1.0),
    losses.make_fair_loss(1.0),
    losses.make_absolute_percentage_error(),
    losses.apply_to_square_root(losses.make_squared_error()),
    losses.make_tweedie_deviance(1.5),
    losses.make_log_loss(),
    losses.make_exponential_loss(),
    losses.make_multiclass_log_loss(),
]


def test_fixture_has_a_case_for_each_scale():
    assert CASES.keys() == {loss.scale for loss in LOSSES}


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: f"{loss.name}-{loss.scale}")
def test_inverse_link_matches_fixture(loss):
    case = CASES[loss.scale]
    predictions = loss.inverse_link(np.array(case["scores"]))
    np.testing.assert_allclose(predictions, case["predictions"], rtol=1e-12)
