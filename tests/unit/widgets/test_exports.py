"""Figures for a paper and saved pages, for every widget."""

import base64
import gzip
import re

import pytest
from matplotlib.figure import Figure

import treewidgets as tw
from support.synthetic import MODELS, make_mixed_table
from support.widget_cases import SPECS_BY_NAME, get_trait_range, iterate_views, parametrize_widgets
from treewidgets.plots.style import render_png


@parametrize_widgets
def test_every_view_draws_only_in_the_given_axes(spec):
    widget = spec.make_small_widget()
    for view in iterate_views(widget):
        figure = Figure(figsize=(9, 4))
        ax, other_ax = figure.subplots(1, 2)
        assert widget.figure(ax, xlabel="Mine") is figure, view
        assert ax.get_xlabel() == "Mine", view
        assert not any(ax.get_title(side) for side in ("left", "center", "right")), view
        assert ax.lines or ax.collections or ax.patches or ax.images, view
        assert not other_ax.has_data() and not figure.texts, view
        assert figure.get_size_inches().tolist() == [9, 4], view


@pytest.mark.parametrize("name", ["OOBCurve", "BoostingStepper", "ICEExplorer"])
def test_main_panel_does_not_depend_on_the_cursor(name):
    spec = SPECS_BY_NAME[name]
    widget, images = spec.make_small_widget(), set()
    for value in get_trait_range(widget, spec.main_trait):
        setattr(widget, spec.main_trait, value)
        images.add(render_png(widget.figure(figsize=(4, 3)), 40))
    assert len(images) == 1


def test_labels_may_contain_mathtext_and_size_applies_to_a_new_figure():
    figure = tw.VarianceFloor().figure(figsize=(3, 2), title="(a)", ylabel=r"$\sigma^2$")
    [ax] = figure.axes
    assert figure.get_size_inches().tolist() == [3, 2] and ax.get_title() == "(a)"
    assert ax.yaxis.label.get_parse_math()
    with pytest.raises(ValueError, match="Pass `ax` or `figsize`, not both"):
        tw.VarianceFloor().figure(ax, figsize=(3, 2))
    with pytest.raises(TypeError, match="must be one matplotlib Axes"):
        tw.VarianceFloor().figure(Figure().subplots(1, 2))


@parametrize_widgets
def test_saved_page_has_index_labels_only_on_request(spec, tmp_path):
    X, y = make_mixed_table(1, 60, levels="text")
    X.index = y.index = [f"Person {number}" for number in range(len(X))]
    widget = spec.widget_class(X[["smooth", "count"]], y, model=MODELS[spec.default_family](0))

    def read_page(**options):
        widget.save_html(path := tmp_path / "page.html", **options)
        page = path.read_text(encoding="utf-8")
        payload = gzip.decompress(base64.b64decode(re.search(r'"_data":"([^"]*)"', page)[1]))
        return page.encode() + payload

    assert b"Person" not in read_page()
    assert (b"Person" in read_page(row_labels=True)) == (b"Person" in widget._data)
