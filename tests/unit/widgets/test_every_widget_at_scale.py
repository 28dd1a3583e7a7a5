"""Figures and the size of exported pages for large tables."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import MODELS
from support.widget_cases import WIDGET_SPECS, iterate_views, make_cases, parametrize_widgets

MAX_PAGE_BYTES = 3_000_000


def make_large_table(name):
    if name == "cps1988":
        wages = tw.load_dataset("cps1988")
        return wages.drop(columns="wage"), wages["wage"]
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((300_000, 4))).add_prefix("x")
    y = np.sin(6 * X["x0"]) + X["x1"] + rng.normal(size=len(X))
    return X.assign(x2=X["x2"].mask(y > 2), region=rng.choice(list("nesw"), len(X))), y


@pytest.mark.slow
@pytest.mark.parametrize("table", ["cps1988", "300,000 rows"])
@parametrize_widgets
def test_large_table_renders_every_figure_and_exports_within_size_limit(spec, table, tmp_path):
    X, y = make_large_table(table)
    widget = spec.widget_class(X, y)
    for view in iterate_views(widget):
        assert widget._repr_mimebundle_()[0]["image/png"], view
    widget.save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < MAX_PAGE_BYTES


def make_text_table(name):
    """Return a table of random strings, which the export cannot compress."""
    rng = np.random.default_rng(0)

    def make_strings(count, length):
        return np.array([f"w{rng.bytes(length // 2).hex()}" for _ in range(count)], dtype=object)

    if name == "many levels":
        firm = rng.integers(0, 30_000, 60_000)
        X = pd.DataFrame({"firm": make_strings(30_000, 200)[firm], "size": rng.random(len(firm))})
        return X, rng.normal(size=30_000)[firm] + rng.normal(size=len(firm))
    columns = {
        key: rng.choice(make_strings(1_500, 300), 2_500) for key in make_strings(2, 4_000_000)
    }
    X = pd.DataFrame(columns, index=make_strings(2_500, 4_000))
    return X, pd.Series(rng.normal(size=len(X)), X.index, name=make_strings(1, 6_000_000)[0])


@pytest.mark.parametrize(
    ("spec", "table"),
    make_cases(
        product(WIDGET_SPECS, ["many levels", "long labels"]),
        quick=[("PartitionViewer", "long labels")],
    ),
)
def test_long_strings_export_within_size_limit(spec, table, tmp_path):
    is_tree = spec.default_family == "tree"
    model = (
        DecisionTreeRegressor(max_leaf_nodes=2_001) if is_tree else MODELS[spec.default_family]()
    )
    spec.widget_class(*make_text_table(table), model=model).save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < MAX_PAGE_BYTES
