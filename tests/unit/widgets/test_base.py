"""Tests of the behaviour that every widget inherits, using a small PartitionViewer."""

import base64
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw


def make_small_viewer():
    x = np.arange(20.0)
    return tw.PartitionViewer(x, x**2, model=DecisionTreeRegressor(max_leaf_nodes=6))


@pytest.mark.parametrize("value", [-1, 6, 2.5, "3", None, True, np.nan])
def test_bounded_int_rejects_invalid_value_and_states_range(value):
    viewer = make_small_viewer()
    with pytest.raises(ValueError, match="n_splits must be a whole number from 0 to 5"):
        viewer.n_splits = value
    assert viewer.n_splits == 5


def test_bounded_int_accepts_numpy_scalars_and_clamps_browser_values():
    viewer, observed = make_small_viewer(), []
    viewer.observe(lambda change: observed.append(change.new), "n_splits")
    viewer.n_splits = np.int64(2)
    viewer.n_splits = np.float64(3)
    # A linked slider with a wider range.
    viewer.set_state({"n_splits": 99})
    assert observed == [2, 3, 5]
    assert {type(value) for value in observed} == {int}


def test_mime_bundle_has_widget_view_and_png():
    data, _ = make_small_viewer()._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert base64.b64decode(data["image/png"]).startswith(b"\x89PNG")


def test_save_html_is_deterministic(tmp_path):
    for name in ("a", "b"):
        make_small_viewer().save_html(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_matplotlib_is_imported_lazily_and_pyplot_never():
    code = (
        "import sys, treewidgets as tw\n"
        "viewer = tw.PartitionViewer([1, 2, 3, 4], [1.5, 2, 4, 8])\n"
        "assert 'matplotlib' not in sys.modules\n"
        "viewer.figure()._repr_png_()\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.filterwarnings("error")
def test_missing_glyph_warns_in_figure_but_not_in_preview():
    unassigned = "\u0378"
    viewer = tw.PartitionViewer(pd.Series([1, 2, 3, 4], name=unassigned), [1.5, 2, 4, 8])
    assert viewer._repr_mimebundle_()[0]["image/png"]
    with pytest.warns(UserWarning, match="missing from font"):
        viewer.figure()._repr_png_()
