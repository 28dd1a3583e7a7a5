"""Tests of the shared matplotlib style."""

import matplotlib.style
import pytest

from treewidgets.plots import style


@pytest.mark.filterwarnings("error")
def test_missing_glyph_uses_fallback_font():
    # matplotlib ships this letter in its STIX fonts, and not in DejaVu Sans.
    with style.style_panel(None) as ax:
        ax.set_xlabel("ⓐ $x^$")
    style.render_png(ax.figure, 30)
    assert len(ax.xaxis.label.get_fontfamily()) == 2


def test_tick_labels_near_1e8_are_distinct():
    with style.style_panel(None) as ax:
        ax.plot([1e8, 1e8 + 1], [1e8, 1e8 + 1])
    ax.figure.draw_without_rendering()
    for labels in (ax.get_xticklabels(), ax.get_yticklabels()):
        values = [float(label.get_text()) for label in labels]
        assert len(set(values)) == len(values) and min(values) > 9e7


def test_class_styles_are_distinct_and_style_sheet_matches_palette():
    assert len({(style.get_class_color(i), style.get_class_marker(i)) for i in range(50)}) == 50
    roles = [style.TRAINING, style.HELD_OUT, style.FIT, style.CHOSEN, style.STUDENT, style.DATA]
    with matplotlib.style.context("treewidgets.plots.course"):
        assert matplotlib.rcParams["axes.prop_cycle"].by_key()["color"] == roles
