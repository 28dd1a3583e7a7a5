"""Move a widget's main slider with real mouse and keyboard events, in any host."""

from playwright.sync_api import expect

from tools.browser import TIMEOUT_MS

# Serialises everything that a widget has drawn, in SVG and on canvas.
_SNAPSHOT_SCRIPT = """root => [...root.querySelectorAll("svg, canvas")]
  .map(element => element.toDataURL?.() ?? element.innerHTML).join()"""


def get_main_slider(root):
    return root.locator("input[type=range]").first


def move_by_mouse(root):
    """Drag the slider, assert that the widget updates, and return the new value."""
    slider = get_main_slider(root)
    slider.evaluate("slider => slider.scrollIntoView({block: 'center'})")
    slider.hover()
    box = slider.bounding_box()
    mouse, y = root.page.mouse, box["y"] + box["height"] / 2
    target_fraction = 0.25 if _get_slider_fraction(slider) > 0.5 else 0.75

    def drag_slider():
        mouse.move(box["x"] + box["width"] * 0.5, y)
        mouse.down()
        mouse.move(box["x"] + box["width"] * target_fraction, y, steps=3)
        mouse.up()

    return _expect_change(root, drag_slider)


def move_by_keyboard(root):
    """Step the slider with an arrow key, assert that the widget updates, and return the value."""
    slider = get_main_slider(root)
    key = "ArrowLeft" if _get_slider_fraction(slider) > 0.5 else "ArrowRight"
    return _expect_change(root, lambda: slider.press(key))


def _get_slider_fraction(slider):
    return slider.evaluate("({value, min, max}) => (value - min) / (max - min)")


def _expect_change(root, move_slider):
    """Assert that `move_slider()` changes the value, read-out and drawing, and return the value."""
    slider, readout = get_main_slider(root), root.locator(".tw-readout")
    expect(readout).not_to_be_empty(timeout=TIMEOUT_MS)
    old_value, old_readout = slider.input_value(), readout.text_content()
    old_snapshot = root.evaluate(_SNAPSHOT_SCRIPT)
    move_slider()
    expect(slider).not_to_have_value(old_value, timeout=TIMEOUT_MS)
    expect(readout).not_to_have_text(old_readout, timeout=TIMEOUT_MS)
    assert root.evaluate(_SNAPSHOT_SCRIPT) != old_snapshot
    return slider.input_value()


def move_every_widget(roots, min_count=5):
    """Move each widget of the locator `roots` by mouse and keyboard, and return the new values."""
    roots.nth(min_count - 1).wait_for(state="attached")
    slider_values = []
    for root in roots.all():
        root.evaluate("root => root.scrollIntoView({block: 'center'})")
        move_by_mouse(root)
        slider_values.append(move_by_keyboard(root))
    return slider_values
