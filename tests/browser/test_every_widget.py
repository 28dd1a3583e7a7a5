"""Requirements common to all five widgets: input devices, screen sizes, themes and clean-up."""

import re
from itertools import product
from pathlib import Path

import pytest

from support.widget_cases import (
    TABLES,
    WIDGET_SPECS,
    get_trait_range,
    make_cases,
    make_table_arguments,
    parametrize_widgets,
)

TRACK_RESOURCES_SCRIPT = (Path(__file__).parent / "track_resources.js").read_text(encoding="utf-8")
# Returns a view's visible text, SVG elements and canvas bitmaps.
SNAPSHOT_SCRIPT = """root => {
  const marks = [...root.querySelectorAll("svg *, canvas")].filter(mark => mark.checkVisibility());
  return {
    text: root.innerText.split("\\n").sort(),
    marks: marks.map(mark => mark.toDataURL?.() ?? mark.cloneNode().outerHTML).sort(),
  };
}"""
CONTROL_SELECTOR = "input:visible, select:visible, button:visible, [tabindex='0']:visible"
FOCUSED_CONTROL_SCRIPT = """root => {
  const control = document.activeElement;
  if (!root.contains(control)) return null;
  return {
    name: control.ariaLabel ?? control.textContent,
    type: control.role ?? control.type,
    state: control.ariaValueText ?? (control.type === "checkbox" ? control.checked : control.value),
    isAtEnd: control.type === "range"
      ? control.value === control.max
      : control.selectedIndex === control.length - 1,
    isDisabled: control.ariaDisabled === "true",
    hasFocusRing: getComputedStyle(control).outlineStyle !== "none",
  };
}"""
ANIMATION_STATE_SCRIPT = """[
  document.getAnimations().length,
  getActiveResources().includes("requestAnimationFrame"),
]"""
# In CSS pixels, from WCAG 2.2.
MIN_TARGET_SIZE = 24


def filter_nonempty(errors_by_case):
    return {case: messages for case, messages in errors_by_case.items() if messages}


def take_snapshots(widget_page):
    return [
        root.evaluate(SNAPSHOT_SCRIPT) for root in widget_page.page.locator(".treewidgets").all()
    ]


def assert_control_responds(widget_page, control):
    """Press the usual key for `control`, and assert that it responds and keeps focus."""
    if control["isDisabled"]:
        return
    if control["type"] in ("range", "select-one"):
        key = "ArrowUp" if (control["type"] == "range") != control["isAtEnd"] else "ArrowDown"
    elif control["type"] == "checkbox":
        key = "Space"
    else:
        return
    before = take_snapshots(widget_page)
    widget_page.page.keyboard.press(key)
    after = widget_page.wait_until_idle().root.evaluate(FOCUSED_CONTROL_SCRIPT)
    assert after and after["name"] == control["name"], f"{control['name']} lost the focus"
    has_responded = after["state"] != control["state"] or take_snapshots(widget_page) != before
    assert has_responded, f"{control['name']} did not respond to {key}"


@pytest.mark.parametrize(
    ("spec", "classes"),
    make_cases(product(WIDGET_SPECS, (0, 3)), quick=[(spec.name, 0) for spec in WIDGET_SPECS]),
)
def test_every_control_is_keyboard_operable(show, spec, classes):
    widget = spec.make_small_widget(classes)
    setattr(widget, spec.main_trait, get_trait_range(widget, spec.main_trait)[0])
    widget_page = show(widget)
    keyboard, visited_names = widget_page.page.keyboard, set()

    def tab_through_controls():
        while keyboard.press("Tab") or (
            control := widget_page.root.evaluate(FOCUSED_CONTROL_SCRIPT)
        ):
            assert control["name"] and control["hasFocusRing"], control
            if control["name"] not in visited_names:
                visited_names.add(control["name"])
                assert_control_responds(widget_page, control)

    tabs = widget_page.root.get_by_role("tab")
    for tab in tabs.all():
        assert tab.get_attribute("aria-selected") == "true"
        tab_through_controls()
        names = widget_page.root.locator(CONTROL_SELECTOR).evaluate_all(
            """controls => controls.filter(control => control.role !== "tab")
              .map(control => control.ariaLabel ?? control.textContent)"""
        )
        assert set(names) <= visited_names
        tab.press("ArrowRight")
        widget_page.wait_until_idle()
    assert widget_page.status == ""


@parametrize_widgets
def test_slider_and_tabs_are_touch_operable(show, spec):
    widget = spec.make_small_widget()
    widget_page = show(widget, width=480, has_touch=True)
    touch = widget_page.page.context.new_cdp_session(widget_page.page)
    box, end_values = widget_page.slider.bounding_box(), []
    for fractions in ([0.5, 0.7, 1], [0.9, 0.5, 0]):
        for step, fraction in enumerate(fractions):
            point = {"x": box["x"] + fraction * box["width"], "y": box["y"] + box["height"] / 2}
            event = {"type": "touchMove" if step else "touchStart", "touchPoints": [point]}
            touch.send("Input.dispatchTouchEvent", event)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        widget_page.wait_until_idle()
        end_values.append(getattr(widget, spec.main_trait))
    assert tuple(end_values[::-1]) == get_trait_range(widget, spec.main_trait)

    views = set()
    for tab in widget_page.root.get_by_role("tab").all():
        tab.tap()
        widget_page.wait_until_idle()
        views.add(widget.view)
        small_targets = widget_page.root.locator(CONTROL_SELECTOR).evaluate_all(
            """(controls, minSize) => controls.filter(control => {
              const box = (control.closest("label") ?? control).getBoundingClientRect();
              return Math.min(box.width, box.height) < minSize;
            }).map(control => control.ariaLabel ?? control.textContent)""",
            MIN_TARGET_SIZE,
        )
        assert small_targets == []
    assert views == set(type(widget).view.keys)


@parametrize_widgets
def test_view_equals_new_view_after_reveal_resize_and_theme_change(show, spec):
    widget_page = show(spec.make_small_widget(), hidden=True, width=600)
    widget_page.page.evaluate("document.querySelector('main > div').hidden = false")
    widget_page.wait_until_idle().wait_until_idle()
    assert widget_page.find_layout_errors() == []
    light_snapshot = (
        widget_page.set_appearance(width=900).set_slider(2).root.evaluate(SNAPSHOT_SCRIPT)
    )
    widget_page.set_appearance(dark=True).add_view()
    first, second = take_snapshots(widget_page)
    assert first == second
    assert first["text"] == light_snapshot["text"] and first["marks"] != light_snapshot["marks"]

    for index, label in enumerate(widget_page.iterate_tabs()):
        first, second = take_snapshots(widget_page.set_slider(3 + index % 2))
        assert first == second, label
    widget_page.page.evaluate("bridge.removeView(0)")
    assert take_snapshots(widget_page) == [second] != take_snapshots(widget_page.set_slider(1))


@parametrize_widgets
def test_canvas_resolution_matches_device_pixel_ratio(show, spec):
    widget_page = show(spec.make_small_widget(), device_scale_factor=2)
    script = "list => list.map(canvas => canvas.width / canvas.getBoundingClientRect().width)"
    canvases = widget_page.root.locator("canvas:visible")
    ratios = [ratio for _ in widget_page.iterate_tabs() for ratio in canvases.evaluate_all(script)]
    assert ratios and ratios == pytest.approx([2] * len(ratios), abs=0.02)


@parametrize_widgets
def test_reduced_motion_disables_animation_and_removal_releases_resources(show, spec):
    widget_page = show(spec.make_small_widget(), reduced_motion="reduce")
    widget_page.page.evaluate("bridge.removeView(0)")
    widget_page.page.evaluate(TRACK_RESOURCES_SCRIPT)
    widget_page.add_view()
    for label in widget_page.iterate_tabs():
        for button in (
            widget_page.root.get_by_role("tabpanel").get_by_role("button").element_handles()
        ):
            button.dispatch_event("click")
            animation_state = widget_page.wait_until_idle().page.evaluate(ANIMATION_STATE_SCRIPT)
            assert animation_state == [0, False], label

    widget_page.page.emulate_media(reduced_motion="no-preference")
    widget_page.set_slider(1).root.get_by_role("tab").nth(1).click()
    assert "ResizeObserver" in widget_page.page.evaluate("getActiveResources()")
    widget_page.root.get_by_role("button").evaluate_all(
        """async buttons => {
          for (const button of buttons) await button.click();
          bridge.removeView(1);
        }"""
    )
    assert widget_page.wait_until_idle().page.evaluate(
        "[getActiveResources(), bridge.countListeners()]"
    ) == [[], 0]


TRUNCATED_LABELS_SCRIPT = """root => [...root.querySelectorAll("text, .tw-title, .tw-legend span")]
  .filter(label => label.checkVisibility())
  .filter(label => label.textContent.includes("…") || label.scrollWidth > label.clientWidth + 1
    && !(label instanceof SVGElement))
  .map(label => label.textContent)"""


@parametrize_widgets
def test_boston_labels_are_not_truncated_in_narrow_notebook(show, spec, boston):
    widget_page, errors = show(spec.widget_class(*boston)), {}
    for label in widget_page.iterate_tabs():
        # In a 480 px window JupyterLab gives a widget 360 px, as this page does at 392 px.
        for width in (392, 1000):
            errors[label, width] = widget_page.set_appearance(width=width).find_layout_errors()
            errors[label, width] += widget_page.root.evaluate(TRUNCATED_LABELS_SCRIPT)
    assert filter_nonempty(errors) == {}


@pytest.mark.slow
@pytest.mark.parametrize("classes", [0, 3])
@parametrize_widgets
def test_every_tab_has_valid_layout_at_all_widths_and_is_accessible_in_both_themes(
    show, spec, classes
):
    widget_page = show(spec.make_small_widget(classes)).set_slider(3)
    errors = {}
    for label in widget_page.iterate_tabs():
        for width in (480, 560, 640, 720, 800, 960, 1200, 1600):
            errors[label, width] = widget_page.set_appearance(width=width).find_layout_errors()
        for dark in (True, False):
            errors[label, dark] = widget_page.set_appearance(
                dark=dark
            ).find_accessibility_violations()
    assert filter_nonempty(errors) == {}


@pytest.mark.parametrize(
    ("spec", "table"),
    make_cases(product(WIDGET_SPECS, TABLES), quick=[("ICEExplorer", "constant outcome")]),
)
def test_exported_page_renders_every_tab_for_every_table(show, spec, table):
    widget_page = show(spec.widget_class(**make_table_arguments(table)), saved=True, width=760)
    errors = {}
    for label in widget_page.iterate_tabs():
        for key in ("Home", "End"):
            widget_page.slider.press(key)
            invalid_text = re.findall(
                r"NaN|undefined|Infinity|Timestamp|>\d\.9{9}", widget_page.root.inner_html()
            )
            errors[label, key] = widget_page.find_layout_errors() + invalid_text
    assert filter_nonempty(errors) == {}
    assert widget_page.page.locator("b").count() == 0
