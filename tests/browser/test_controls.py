"""The shared form controls, operated with a keyboard in a browser."""

from sklearn.ensemble import RandomForestRegressor

import treewidgets as tw


def test_menu_that_refits_applies_keyboard_choice_on_enter_or_blur(show, boston):
    model = RandomForestRegressor(2, max_depth=2)
    widget = tw.OOBCurve(*boston, model=model, max_features=[], view="features")
    page = show(widget)
    menu, hint = page.root.get_by_label("Add a forest with"), "Enter to apply"

    def press_keys(*keys):
        for key in keys:
            menu.press(key)
            page.wait_until_idle()
        return list(widget.results)

    assert press_keys("ArrowDown", "ArrowDown", "ArrowDown") == [12]
    assert hint in page.root.inner_text()
    assert press_keys("Enter") == [12, 3]
    assert press_keys("ArrowDown", "Escape", "Tab") == [12, 3]
    assert hint not in page.root.inner_text()
    assert press_keys("5") == [12, 3]
    assert press_keys("Tab") == [12, 3, 5]
