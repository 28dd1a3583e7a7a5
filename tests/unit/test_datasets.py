"""Tests of `load_dataset`."""

import pytest

import treewidgets as tw

EXPECTED_SHAPES = {
    "boston": (506, 13),
    "cps1988": (28155, 7),
    "hitters": (322, 20),
    "lending_club": (9857, 23),
    "nyse": (6051, 6),
    "penguins": (344, 8),
    "pension_401k": (9275, 9),
    "titanic": (1309, 6),
}


@pytest.mark.parametrize("name", EXPECTED_SHAPES)
def test_load_dataset_returns_expected_shape_and_source(name):
    data = tw.load_dataset(name)
    assert data.shape == EXPECTED_SHAPES[name]
    assert data.attrs["source"].startswith(f"{name}.csv")
    assert "Origin" in data.attrs["source"]


@pytest.mark.parametrize("name", ["bostn", "../pyproject", None])
def test_load_dataset_lists_valid_names_for_unknown_name(name):
    with pytest.raises(ValueError, match=", ".join(EXPECTED_SHAPES)):
        tw.load_dataset(name)
