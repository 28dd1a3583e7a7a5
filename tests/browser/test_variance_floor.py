"""`VarianceFloor` in a browser."""

import numpy as np

import treewidgets as tw
from support.widget_page import assert_drawn_to_scale


def test_sliders_work_without_kernel(show):
    widget_page = show(tw.VarianceFloor(sigma2=2), saved=True, width=480)
    widget_page.root.get_by_label("Correlation").fill("60")
    widget_page.set_slider(4)
    assert widget_page.readout == (
        "4 trees: variance 1.40, or 70% of one tree's. No number of trees goes below 1.20."
    )
    table = tw.VarianceFloor(rho=0.6, sigma2=2).result
    pixels = np.append(
        widget_page.get_line_vertices("variance")[:, 1],
        widget_page.get_line_vertices("floor")[0, 1],
    )
    assert_drawn_to_scale(pixels, [*table["variance"], 1.2])
    assert widget_page.find_layout_errors() == widget_page.find_accessibility_violations() == []


def test_rho_syncs_both_ways_including_between_slider_steps(show):
    widget = tw.VarianceFloor()
    widget_page = show(widget)
    widget_page.root.get_by_label("Correlation").press("ArrowRight")
    widget_page.wait_until_idle()
    assert widget.rho == 0.31
    widget.rho = 0.125
    assert widget_page.wait_until_idle().readout.endswith("below 0.125.")
