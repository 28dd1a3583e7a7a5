"""The tree layout, against the fixture that js/test/charts/tree-layout.test.js also reads."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from treewidgets.models.tree import LEAF
from treewidgets.viewmodels.tree_layout import LEVEL_HEIGHT, NODE_GAP, compute_tree_layout

FIXTURE_PATH = Path(__file__).parents[2] / "fixtures" / "tree_layout.json"
FIXTURE = json.loads(FIXTURE_PATH.read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", FIXTURE["cases"], ids=lambda case: case["name"])
def test_layout_matches_shared_fixture(case):
    fixture_tree = FIXTURE["trees"][case["tree"]]
    left, right = np.array(fixture_tree["left"]), np.array(fixture_tree["right"])
    subtrees = SimpleNamespace(
        tree=SimpleNamespace(left=left, right=right, is_leaf=left == LEAF),
        step=np.array([np.inf if step is None else step for step in fixture_tree["step"]]),
    )

    def get_width(node, is_expanded):
        return NODE_GAP * fixture_tree["expanded_width" if is_expanded else "collapsed_width"][node]

    width, height = NODE_GAP * case["width"], LEVEL_HEIGHT * case["max_levels"]
    expanded, layout = compute_tree_layout(subtrees, case["last_step"], get_width, width, height)

    nodes, xs, depths = zip(*layout.placements, strict=True)
    assert expanded == set(case["expected"]["expanded"])
    assert list(nodes) == case["expected"]["nodes"]
    assert [x / NODE_GAP for x in xs] == case["expected"]["x"]
    assert list(depths) == case["expected"]["depth"]
