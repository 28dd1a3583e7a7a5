"""The behaviour that js/src/host gives every widget, tested mostly on a small PartitionViewer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.widget_page import WidgetPage
from treewidgets.widgets import html_export

MARKUP_TEXT = "</script><!--<b>&amp;"


def make_small_viewer(name="x", **options):
    x = pd.Series(np.arange(30.0), name=name)
    return tw.PartitionViewer(x, x**2, model=DecisionTreeRegressor(max_leaf_nodes=6), **options)


def get_chart_width(root):
    return root.locator(".tw-chart").first.bounding_box()["width"]


def test_axis_abbreviates_only_round_billions(show):
    x = pd.Series(np.linspace(0, 1e12, 30), name="x")
    widget_page = show(tw.PartitionViewer(x, 2e9 + np.arange(30.0), n_splits=0))
    ticks = widget_page.root.locator("[data-name=partition] text").all_text_contents()
    assert {"0", "400 bn", "800 bn", "2,000,000,010"} <= set(ticks)


def test_view_mounted_hidden_fits_container_when_revealed(show):
    viewer = make_small_viewer()
    widget_page = show(viewer, hidden=True, width=500)
    viewer.n_splits = 2
    widget_page.page.evaluate("document.querySelector('main > div').hidden = false")
    widget_page.wait_until_idle().wait_until_idle()
    assert widget_page.readout.startswith("3 leaves")
    assert 440 < get_chart_width(widget_page.root) < 470
    assert widget_page.find_layout_errors() == []


def test_two_views_stay_synchronized_and_clean_up_on_removal(show):
    widget_page = show(make_small_viewer()).add_view().set_slider(1)
    readouts = widget_page.page.locator(".tw-readout")
    assert [text[:8] for text in readouts.all_text_contents()] == ["2 leaves"] * 2
    widget_page.page.evaluate("bridge.removeView(0)")
    assert widget_page.set_slider(3).readout.startswith("4 leaves")
    widget_page.page.evaluate("bridge.removeView(1)")
    widget_page.set_appearance(width=700, dark=True)
    assert widget_page.page.evaluate("bridge.countListeners()") == 0
    assert widget_page.page.locator("main > div > *").count() == 0


def test_theme_change_follows_host_background_and_preserves_focus(show):
    widget_page = show(make_small_viewer())

    def get_background():
        return widget_page.root.evaluate("root => root.style.getPropertyValue('--background')")

    widget_page.slider.focus()
    assert get_background() == "rgb(255, 255, 255)"
    widget_page.page.evaluate("document.body.style.background = 'oklch(0 0 0)'")
    assert widget_page.wait_until_idle() and get_background() == "rgb(0, 0, 0)"
    widget_page.page.keyboard.press("ArrowLeft")
    assert widget_page.readout.startswith("5 leaves")
    assert widget_page.find_accessibility_violations() == []


def test_widget_and_host_styles_are_isolated(show):
    widget_page = show(make_small_viewer())
    before = widget_page.root.screenshot()
    widget_page.page.add_style_tag(
        content="""main { font: italic 30px serif; text-align: right; letter-spacing: 3px }
        main button, main label, main span { padding: 20px; color: red }"""
    )
    assert widget_page.root.screenshot() == before
    outside_button_style = (
        "getComputedStyle(document.body.appendChild(document.createElement('button')))"
    )
    assert widget_page.page.evaluate(f"{outside_button_style}.minHeight") != "30px"


def test_drag_redraws_immediately_and_throttles_sync_until_release(show):
    viewer, synced_values = make_small_viewer(n_splits=0), []
    viewer.observe(lambda change: synced_values.append(change.new), "n_splits")
    widget_page = show(viewer).add_view()
    widget_page.page.clock.install(time=0)
    widget_page.page.clock.pause_at(60)

    def drag_slider(*values):
        for value in values:
            widget_page.slider.evaluate(
                """(input, value) => {
                  input.value = value;
                  input.dispatchEvent(new Event("input"));
                }""",
                value,
            )

    def get_readouts():
        widget_page.page.evaluate("bridge.waitForReplies()")
        return [text[:8] for text in widget_page.page.locator(".tw-readout").all_text_contents()]

    drag_slider(1)
    assert (get_readouts(), synced_values) == (["2 leaves"] * 2, [])
    widget_page.page.clock.run_for(35)
    drag_slider(2, 3)
    echo = {"method": "update", "state": {"n_splits": 1}, "buffer_paths": []}
    widget_page.page.evaluate("message => bridge.receiveMessages([message])", echo)
    assert (get_readouts(), synced_values) == (["4 leaves"] * 2, [1])
    widget_page.page.clock.run_for(100)
    drag_slider(4)
    assert (get_readouts(), synced_values) == (["5 leaves"] * 2, [1, 3])
    widget_page.slider.dispatch_event("change")
    assert (get_readouts(), synced_values) == (["5 leaves"] * 2, [1, 3, 4])
    drag_slider(5, 2)
    widget_page.page.evaluate("bridge.removeView(0)")
    assert (get_readouts(), synced_values) == (["3 leaves"], [1, 3, 4, 2])


@pytest.mark.parametrize("next_event", ["pointerup", "keyup", "focusin", "wait"])
def test_select_redraws_immediately_and_syncs_before_next_interaction(show, next_event):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=list("abc"))
    explorer, synced_values = tw.ICEExplorer(X, X.sum(axis=1), feature="a"), []
    explorer.observe(lambda change: synced_values.append(change.new), "feature")
    widget_page = show(explorer)
    widget_page.page.clock.install(time=0)
    widget_page.page.clock.pause_at(60)
    for feature in "bc":
        widget_page.root.get_by_role("combobox", name="Feature").select_option(label=feature)
    widget_page.page.evaluate("bridge.waitForReplies()")
    assert widget_page.readout.startswith("With c set to") and synced_values == []
    if next_event == "wait":
        widget_page.page.clock.run_for(35)
    else:
        widget_page.page.dispatch_event("body", next_event)
    widget_page.page.evaluate("bridge.waitForReplies()")
    assert synced_values == ["c"]


def test_resize_is_deferred_until_drag_ends(show):
    widget_page = show(make_small_viewer())
    bounds, width = widget_page.slider.bounding_box(), get_chart_width(widget_page.root)
    widget_page.page.mouse.move(bounds["x"] + bounds["width"] - 5, bounds["y"] + 14)
    widget_page.page.mouse.down()
    widget_page.set_appearance(width=900).page.mouse.move(bounds["x"], bounds["y"] + 14)
    assert widget_page.readout.startswith("1 leaf")
    widget_page.page.mouse.up()
    assert get_chart_width(widget_page.wait_until_idle().root) < width


def test_new_data_is_deferred_by_drag_but_not_by_open_select(show):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("abc"))
    viewer = tw.PartitionViewer(X, X.sum(axis=1), features=("a", "b"), n_splits=3)
    widget_page = show(viewer)
    bounds, mouse = widget_page.slider.bounding_box(), widget_page.page.mouse
    mouse.move(bounds["x"] + bounds["width"] / 2, bounds["y"] + 14)
    mouse.down()
    widget_page.wait_until_idle()
    viewer.features = ("c", "b")
    widget_page.wait_until_idle()
    mouse.move(bounds["x"], bounds["y"] + 14)
    mouse.up()
    x_select = widget_page.wait_until_idle().root.get_by_role("combobox", name="Across")
    assert (viewer.n_splits, x_select.input_value()) == (0, "c")
    x_select.dispatch_event("pointerdown")
    viewer.features = ("a", "b")
    widget_page.wait_until_idle()
    assert x_select.input_value() == "a"


@pytest.mark.parametrize(
    ("key", "is_suppressed"), [("ArrowLeft", True), ("Shift+Enter", False), ("Control+s", False)]
)
def test_host_shortcuts_are_suppressed_only_for_widget_keys(show, key, is_suppressed):
    widget_page = show(make_small_viewer())
    widget_page.page.evaluate(
        """document.addEventListener("keydown", ({ target }) => {
          window.isSuppressed = target.hasAttribute("data-lm-suppress-shortcuts");
        })"""
    )
    widget_page.slider.press(key)
    assert widget_page.page.evaluate("window.isSuppressed") is is_suppressed


def test_action_error_is_displayed_as_text_and_other_methods_are_not_callable(show):
    viewer = make_small_viewer(view="bootstrap")
    widget_page = show(viewer)

    def raise_error():
        raise RuntimeError(MARKUP_TEXT)

    viewer.resample = raise_error
    assert widget_page.click_button("Draw another sample").status == f"RuntimeError: {MARKUP_TEXT}"
    with pytest.raises(LookupError, match="no action named 'close'"):
        viewer._get_action("close")


def test_kernel_control_keeps_focus_after_request_timeout(show):
    viewer = make_small_viewer(view="bootstrap")
    widget_page = show(viewer)
    button = widget_page.root.get_by_role("button", name="Draw another sample")
    widget_page.page.clock.install()
    viewer._handle_msg = lambda message: None
    button.click()
    assert widget_page.status == "Computing…"
    widget_page.page.clock.fast_forward(5_000)
    assert "run this cell again" in widget_page.status
    assert button.evaluate("button => button.matches(':focus')")


def test_exported_widgets_share_one_bundle_and_keep_separate_state(browser, tmp_path):
    states = [
        make_small_viewer(name, view="bootstrap").get_state() for name in (MARKUP_TEXT, "收入")
    ]
    html = "".join(map(html_export.render_embed, states)) + html_export.render_runtime(states)
    assert html.count("d3-scale") == 1
    path = tmp_path / "two widgets é.html"
    path.write_text(f"<!doctype html><meta charset=utf-8>{html}", encoding="utf-8")
    widget_page = WidgetPage(browser).open(path).set_slider(0)
    second = widget_page.page.locator(".treewidgets").nth(1)
    assert second.locator("input[type=range]").input_value() == "5"
    assert MARKUP_TEXT in widget_page.readout
    assert not widget_page.root.get_by_role("button", name="Draw another sample").is_visible()
    assert widget_page.errors == []
    widget_page.page.close()
