"""The fixture that displays a widget in a browser."""

import pytest

from support.widget_page import WidgetPage


@pytest.fixture
def show(browser, tmp_path):
    """A function that displays a widget and returns its `WidgetPage`.

    The widget is connected to Python, or with `saved=True` exported by `save_html`. Any entry in
    the page's `errors` fails the test.
    """
    widget_pages = []

    def show_widget(widget, *, saved=False, hidden=False, **options):
        widget_page = WidgetPage(browser, **options)
        widget_pages.append(widget_page)
        if not saved:
            return widget_page.connect(widget, hidden=hidden)
        path = tmp_path / f"widget-{len(widget_pages)}.html"
        widget.save_html(path)
        return widget_page.open(path)

    yield show_widget
    for widget_page in widget_pages:
        widget_page.page.close()
    assert [error for widget_page in widget_pages for error in widget_page.errors] == []
