"""ICEExplorer in a browser: the charts and the displayed numbers match the model's predictions."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

import treewidgets as tw
from support.synthetic import MODELS, SPECIAL_NAMES, make_mixed_table, to_numpy_dtypes
from support.widget_page import assert_drawn_to_scale
from treewidgets.stats.shap_values import cache as shap_cache

TAB_LABELS = ["Curves", "All features", "Compare", "Select rows", "One row"]
OPEN_TAB = "[role=tabpanel]:not([hidden])"


@pytest.fixture(scope="module")
def boston():
    table = tw.load_dataset("boston")[::4]
    X, y = table[["lstat", "rm", "crim", "chas"]], table["medv"]
    return X, y, RandomForestRegressor(15, max_features=2, random_state=0).fit(X, y)


@pytest.fixture
def widget(boston):
    X, y, model = boston
    return tw.ICEExplorer(X, y, model=model, feature="lstat")


def find_numbers(text):
    matches = re.findall(r"[+−]?\d[\d,]*(?:\.\d+)?", text)
    return [number.replace("−", "-").replace(",", "") for number in matches]


def assert_rounded_from(text, value):
    """Assert that `text` is `value`, rounded to the number of decimals in `text`."""
    assert abs(float(text) - value) <= 0.5001 * 10.0 ** -len(text.partition(".")[2])


def read_tooltip(page):
    return page.root.locator(".tw-tooltip:visible").inner_text().splitlines()


def read_notes(page):
    return " ".join(page.root.locator(".tw-note:visible").all_inner_texts())


def click_checkbox(page, label):
    page.root.get_by_role("checkbox", name=label).click()
    return page.wait_until_idle()


class CurvesChart:
    """The visible chart of curves. `x` has each grid point's x in page pixels."""

    def __init__(self, page, average):
        self.page = page
        self.element = page.root.locator(f"{OPEN_TAB} .tw-chart").first
        self.bounds = self.element.bounding_box()
        vertices = page.get_line_vertices("average")
        self.x = vertices[:, 0] + self.bounds["x"]
        self._coefficients = np.polyfit(average - average[0], vertices[:, 1] + self.bounds["y"], 1)
        self._first_value = average[0]

    def to_y(self, value):
        return np.polyval(self._coefficients, value - self._first_value)

    def hover_at(self, point, value):
        self.page.page.mouse.move(self.x[point], self.to_y(value))
        return read_tooltip(self.page)

    def read_colors(self, xs, ys):
        image = np.asarray(Image.open(io.BytesIO(self.element.screenshot())).convert("RGB"))
        rows, columns = np.asarray(ys) - self.bounds["y"], np.asarray(xs) - self.bounds["x"]
        return image[rows.astype(int), columns.astype(int)].astype(int)


def test_slider_shows_average_and_interval_on_fixed_axes(show, widget):
    page, result = show(widget), widget.result["lstat"]
    before = page.get_line_vertices("average")
    assert_drawn_to_scale(before[:, 0], result.grid)
    assert_drawn_to_scale(before[:, 1], result.average)
    for point in (0, 17, 99):
        value, average, _, low, high = find_numbers(page.set_slider(point).readout)
        sorted_values = np.sort(result.curves[:, point])
        assert_rounded_from(value, result.grid[point])
        assert_rounded_from(average, result.average[point])
        assert_rounded_from(low, sorted_values[12])
        assert_rounded_from(high, sorted_values[-13])
        cursor = page.root.locator("[data-name=cursor] line").get_attribute("x1")
        assert float(cursor) == pytest.approx(before[point, 0], abs=0.01)
    assert widget.cursor == 1
    page.slider.press("ArrowLeft")
    assert page.wait_until_idle().slider.input_value() == "98"
    widget.cursor = 0
    assert page.slider.input_value() == "0"
    np.testing.assert_array_equal(page.get_line_vertices("average"), before)


def test_curves_observed_points_and_rug_are_painted_at_their_coordinates(show):
    X = pd.DataFrame({"x": [0.0, 1, 3, 4, 10], "z": [0.0, 8, 30, 20, 1]})
    model = LinearRegression().fit(X, y := X["x"] + X["z"])
    widget = tw.ICEExplorer(X, y, model=model, feature="x", cursor=0)
    page, result = show(widget), widget.result["x"]
    chart = CurvesChart(page, result.average)
    midpoint_x = np.full(5, (chart.x[3] + chart.x[4]) / 2)
    curve_y = chart.to_y(7 + X["z"])
    darkest = np.min(
        [chart.read_colors(midpoint_x, curve_y + shift) for shift in (-0.5, 0.5)], axis=0
    )
    assert (darkest < 235).all()
    assert (chart.read_colors(chart.x[1:] + 1, chart.to_y(y)[1:] - 1) < 175).all()
    axis = page.root.locator("[data-name=cursor] line").get_attribute("y2")
    rug = np.full(4, float(axis) + chart.bounds["y"] - 4)
    assert (chart.read_colors(chart.x[1:], rug) < 225).all()
    assert (chart.read_colors(chart.x[1:] - 9, rug) > 230).all()


def test_curve_darkness_is_independent_of_pixel_ratio(show):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["x", "z"])
    model = LinearRegression().fit(X, y := X["x"] + X["z"] ** 3 / 3)
    darkness = []
    for pixel_ratio in (1, 2):
        page = show(tw.ICEExplorer(X, y, model=model, feature="x"), device_scale_factor=pixel_ratio)
        image = page.root.locator(f"{OPEN_TAB} .tw-chart").first.screenshot()
        darkness.append(255 - np.mean(Image.open(io.BytesIO(image)).convert("L")))
    assert darkness[1] == pytest.approx(darkness[0], rel=0.1)


@pytest.mark.parametrize("offset", [0, 1e8])
def test_tooltip_shows_exact_prediction(show, boston, offset):
    X, y, _ = boston
    widget = tw.ICEExplorer(X, y + offset, model=MODELS["forest"](), feature="rm")
    page, result = show(widget), widget.result["rm"]
    chart, predictions = CurvesChart(page, result.average), widget.model.predict(X)
    assert_rounded_from(
        find_numbers(chart.hover_at(60, result.average[60])[1])[0], result.average[60]
    )
    far_from_average = np.argwhere(np.abs(result.curves - result.average) > 2)
    for row, point in np.random.default_rng(0).choice(far_from_average, 12):
        label, at_point, at_observed, observed = map(
            find_numbers, chart.hover_at(point, result.curves[row, point])
        )
        hovered_row = X.index.get_loc(int(label[0]))
        assert result.curves[hovered_row, point] == pytest.approx(
            result.curves[row, point], rel=0, abs=1.5
        )
        assert_rounded_from(at_point[1], result.curves[hovered_row, point])
        assert_rounded_from(at_observed[0], X["rm"].iloc[hovered_row])
        assert_rounded_from(at_observed[1], predictions[hovered_row])
        assert_rounded_from(observed[0], y.iloc[hovered_row] + offset)


def test_feature_and_centered_sync_both_ways_in_all_views(show, widget):
    page = show(widget).add_view().select_option("Feature", "rm")
    click_checkbox(page, "Centre").set_slider(80)
    assert (widget.feature, widget.centered) == ("rm", True)
    average = widget.result["rm"].average
    assert_rounded_from(find_numbers(page.readout)[2], average[80] - average[0])
    widget.feature = "chas"
    assert page.slider.get_attribute("max") == "1"
    readouts = page.page.locator(".tw-readout").all_inner_texts()
    assert readouts[0] == readouts[1]
    assert readouts[0].startswith("Moving chas from 0 to 1")


def test_saved_page_works_without_kernel(show, widget):
    page = click_checkbox(show(widget, saved=True).select_option("Feature", "crim"), "Whole range")
    assert_drawn_to_scale(page.get_line_vertices("average")[:, 1], widget.result["crim"].average)
    click_checkbox(page.open_tab("Compare").select_option("Colour by", "chas"), "OLS line")
    assert len(page.get_line_vertices("ols")) == len(page.get_line_vertices("group-1")) == 100
    page.open_tab("One row").root.get_by_role("slider", name="Row").fill("7")
    assert_rounded_from(
        find_numbers(page.wait_until_idle().readout)[1], widget.model.predict(widget.rows)[7]
    )


def test_thumbnails_are_ranked_and_open_their_feature(show):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
    y = X @ [1, -5, 2]
    widget = tw.ICEExplorer(X, y, model=LinearRegression())
    page = show(widget).open_tab("All features")
    cards = page.root.locator(".tw-ice-grid button")
    assert cards.locator(".tw-title").all_inner_texts() == ["b", "c", "a"]
    for card, importance in zip(cards.all(), (X.std(ddof=0) * [1, 5, 2])[list("bca")], strict=True):
        assert_rounded_from(find_numbers(card.get_attribute("title"))[0], importance)
    cards.nth(1).press("Enter")
    assert page.wait_until_idle().readout.startswith("With c set to")
    assert (widget.feature, widget.view) == ("c", "curves")
    assert page.root.locator(":focus").text_content() == "Curves"


class OutlierRowModel:
    """A small slope in x, but a huge one for the second row, which the thumbnail skips."""

    def fit(self, X, y):
        return self

    def __sklearn_is_fitted__(self):
        return True

    def predict(self, X):
        return np.where(X["z"] == 1, 1e5, 2 + X["z"] / 400) * X["x"].to_numpy()


def make_outlier_explorer(**options):
    X = pd.DataFrame({"x": np.arange(400) % 50 / 49, "z": np.arange(400.0)})
    weights = np.where(X["z"] == 1, 1e-9, 1)
    return tw.ICEExplorer(
        X, X["z"], model=OutlierRowModel(), sample_weight=weights, feature="x", **options
    )


def test_outlier_row_does_not_round_summary_to_zero(show):
    widget = make_outlier_explorer(centered=True, cursor=1)
    *_, average, _, low, high = find_numbers(show(widget).readout)
    assert [float(text) for text in (average, low, high)] == [2.5, 2.1, 2.9]
    assert widget.figure().axes[0].get_title("left").endswith("2.5")


def test_outlier_row_does_not_reduce_thumbnail_resolution(show):
    page = show(make_outlier_explorer(view="features"))
    high = float(re.search(r"to \+([\d.]+)\. ", read_notes(page))[1])
    assert high == pytest.approx(2 + 390 / 400, abs=0.03)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e5, 1e15])
def test_thumbnail_title_is_not_truncated_at_any_scale(show, boston, scale):
    X, y, _ = boston
    page = show(tw.ICEExplorer(X, scale * y, model=LinearRegression(), view="features"))
    titles = page.root.locator(".tw-ice-grid .tw-title")
    assert titles.evaluate_all("all => all.map(t => t.scrollWidth - t.clientWidth)") == [0] * 4


def test_rows_with_omitted_levels_appear_in_side_panel(show):
    X = pd.DataFrame({"town": [f"t{row % 150}" for row in range(400)], "z": np.arange(400.0)})
    widget = tw.ICEExplorer(X, X["z"], feature="z", color_by="town")
    page = show(widget)
    assert "rarer level of town" in read_notes(page)
    side_panel = page.root.locator(f"{OPEN_TAB} .tw-chart").last
    average_line = side_panel.locator("[data-name=cursor-average]")
    right, y = (float(average_line.get_attribute(name)) for name in ("x2", "y1"))
    side_panel.hover(position={"x": right - 2, "y": y})
    assert "town = a rare level" in read_tooltip(page)


def test_group_averages_and_ols_line_share_the_average_scale(show, boston):
    X, y, model = boston
    weights = np.linspace(1, 9, len(X))
    widget = tw.ICEExplorer(X, y, model=model, feature="rm", sample_weight=weights)
    page, result = (
        show(widget).open_tab("Compare").select_option("Colour by", "chas"),
        widget.result["rm"],
    )
    click_checkbox(page, "OLS line")
    assert (widget.color_by, widget.ols) == ("chas", True)
    ols = LinearRegression().fit(X, y, weights)
    expected = {"average": result.average}
    expected["ols"] = tw.ice_curves(X, model=ols, features="rm", sample_weight=weights)[
        "rm"
    ].average
    for group in (0, 1):
        rows = X["chas"] == group
        expected[f"group-{group}"] = np.average(result.curves[rows], 0, weights[rows])
    pixels = np.concatenate([page.get_line_vertices(name)[:, 1] for name in expected])
    assert_drawn_to_scale(pixels, np.concatenate(list(expected.values())), 0.25)
    assert_rounded_from(find_numbers(read_notes(page).partition("slope")[2])[0], ols.coef_[1])


def test_numeric_color_by_is_monotonic(show):
    X = pd.DataFrame({"x": np.arange(8.0) % 2, "z": np.arange(8.0) ** 2})
    y = X["x"] + X["z"]
    widget = tw.ICEExplorer(X, y, model=LinearRegression(), feature="x", color_by="z", cursor=0)
    chart = CurvesChart(show(widget), widget.result["x"].average)
    greens = chart.read_colors(np.full(3, chart.x[1]), chart.to_y(y[[1, 5, 7]]))[:, 1]
    assert (np.diff(greens) < -15).all()


def test_fade_covers_only_gaps_in_data(show):
    x = np.append(np.linspace(0, 3, 60), np.linspace(7, 10, 60))
    widget = tw.ICEExplorer(x, x, model=LinearRegression())
    page = click_checkbox(show(widget).open_tab("Compare"), "Fade")
    (gap,) = page.root.locator(f"{OPEN_TAB} [data-name=gaps] rect").all()
    start, width = (float(gap.get_attribute(name)) for name in ("x", "width"))
    ends = np.interp([start, start + width], page.get_line_vertices("average")[[0, -1], 0], [0, 10])
    np.testing.assert_allclose(ends, [3, 7], atol=0.1)


@pytest.mark.parametrize("by_touch", [False, True])
def test_brush_selects_intersecting_curves(show, widget, by_touch):
    page, result = show(widget, has_touch=by_touch), widget.result["lstat"]
    chart = CurvesChart(page.open_tab("Select rows"), result.average)
    peaks = result.curves[:, 40:61].max(axis=1)
    ordered = np.sort(peaks)[-40:]
    threshold = ordered[np.diff(ordered).argmax() :][:2].mean()
    start, end = (chart.x[40], chart.to_y(peaks.max()) - 3), (chart.x[60], chart.to_y(threshold))
    if by_touch:
        send = page.page.context.new_cdp_session(page.page).send
        for phase, points in [("Start", [start]), ("Move", [end]), ("End", [])]:
            touches = [{"x": x, "y": y} for x, y in points]
            send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": touches})
    else:
        mouse = page.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end)
        mouse.up()
    assert page.wait_until_idle().readout.startswith(
        f"{np.sum(peaks > threshold)} of 127 rows selected"
    )
    assert widget.selected_rows.equals(widget.rows[peaks > threshold])
    mean = result.curves[peaks > threshold].mean(axis=0)
    assert_drawn_to_scale(page.get_line_vertices("selected")[:, 1], mean, 0.25)
    page.click_button("Clear")
    assert widget.selected_rows.empty


def test_percentile_sliders_select_by_value_at_cursor(show, widget):
    page = show(widget).open_tab("Select rows").set_slider(90)
    page.root.get_by_role("slider", name="From percentile").press("PageDown")
    page.wait_until_idle()
    highest = np.argsort(widget.result["lstat"].curves[:, 90])[-13:]
    assert widget.selection == sorted(highest)
    assert page.root.locator(f"{OPEN_TAB} [font-weight]", has_text="rm").is_visible()
    widget.selection = [0, 1]
    assert page.readout.startswith("2 of 127 rows")
    assert (
        page.wait_until_idle().root.get_by_role("slider", name="From percentile").input_value()
        == "100"
    )


def read_percentiles(page):
    sliders = page.root.get_by_role("slider", name="percentile").all()
    return [slider.get_attribute("aria-valuetext") for slider in sliders]


def test_percentile_sliders_are_unset_while_they_do_not_give_the_selection(show, widget):
    page = show(widget).open_tab("Select rows")
    page.root.get_by_role("slider", name="From percentile").fill("90")
    assert read_percentiles(page.wait_until_idle()) == ["90", "100"]
    selection = widget.selection
    assert read_percentiles(click_checkbox(page, "Centre")) == ["–", "–"]
    assert read_percentiles(click_checkbox(page, "Centre")) == ["90", "100"]
    assert ".selected_rows" in read_notes(page)
    saved_page = show(widget, saved=True)
    assert read_percentiles(saved_page) == ["90", "100"]
    assert ".selected_rows" not in saved_page.root.inner_text()
    assert read_percentiles(page.select_option("Feature", "rm")) == ["–", "–"]
    assert widget.selection == selection


def test_click_or_drag_that_misses_the_curves_keeps_the_selection(show):
    X = pd.DataFrame({"x": np.arange(20.0), "z": np.arange(20) % 3})
    widget = tw.ICEExplorer(X, model=lambda X: X["x"] + X["z"], feature="x")
    widget.selection = [1, 2]
    page = show(widget)
    chart, mouse = CurvesChart(page, widget.result["x"].average), page.page.mouse
    mouse.click(chart.x[2], chart.to_y(18))
    mouse.down()
    mouse.move(chart.x[4], chart.to_y(16))
    mouse.up()
    page.wait_until_idle()
    assert (widget.selection, widget.row) == ([1, 2], None)
    assert not any("Observed" in line for line in chart.hover_at(10, 12))
    assert not page.open_tab("Compare").root.get_by_role("checkbox", name="OLS").count()
    page.click_button("Deselect rows")
    assert widget.selection == []


def test_no_group_has_a_hue_like_that_of_the_selection(show):
    X = pd.DataFrame({"x": np.arange(24.0), "group": list("abcdef") * 4})
    page = show(tw.ICEExplorer(X, model=lambda X: X["x"], color_by="group"))
    selection = page.root.locator("[data-name=cursor] line").get_attribute("stroke")
    for swatch in page.root.locator(".tw-legend path").all():
        assert (
            np.abs(np.subtract(*map(to_rgb, (swatch.get_attribute("fill"), selection)))).sum() > 0.4
        )


def test_skewed_feature_opens_on_its_bulk_and_the_tail_is_one_click_away(show):
    X = pd.DataFrame({"z": np.arange(200.0), "x": np.geomspace(20, 900, 200)})
    X.loc[199, "x"] = 30_000
    widget = tw.ICEExplorer(X, model=lambda X: np.sqrt(X["x"]) + X["z"], feature="z")
    page = show(widget, saved=True)
    assert not page.root.get_by_role("checkbox", name="Whole range").count()
    value, average, *_ = find_numbers(page.select_option("Feature", "x").readout)
    assert (X["x"] < float(value)).mean() == pytest.approx(0.5, abs=0.04)
    assert float(average) == pytest.approx(np.sqrt(float(value)) + 99.5, abs=0.5)
    n_rows, maximum = re.search(
        r"Off the axis: (\d+) rows up to (.*?)\. ", page.root.text_content()
    ).groups()
    assert_rounded_from(find_numbers(maximum)[0], X["x"].max())
    axis_end = float(find_numbers(page.set_slider(99).readout)[0])
    assert int(n_rows) == (X["x"] > axis_end + 0.5).sum()
    click_checkbox(page, "Whole range")
    assert_drawn_to_scale(page.get_line_vertices("average")[:, 1], widget.result["x"].average)
    assert "tail" not in page.root.text_content()
    assert_rounded_from(find_numbers(page.set_slider(99).readout)[0], X["x"].max())


def test_unordered_levels_are_not_connected_and_can_be_brushed(show):
    X = pd.DataFrame({"level": list("abc") * 2, "z": [0.0, 1, 2, 3, 4, 30]})
    widget = tw.ICEExplorer(
        X, model=lambda X: X["z"] + 9 * (X["level"] == "b"), feature="level", cursor=0
    )
    page = show(widget)
    assert not len(page.get_line_vertices("average"))
    boxes = [
        marker.bounding_box() for marker in page.root.locator("[data-name=average-point]").all()
    ]
    x, y = np.array(
        [[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in boxes]
    ).T
    assert_drawn_to_scale(y, widget.result["level"].average, 0.5)
    top_y = y[0] + (y[1] - y[0]) / 9 * (30 - X["z"].mean())
    for center_x, expected in [((x[1] + x[2]) / 2, []), (x[2] + 15, [5])]:
        page.page.mouse.move(center_x - 5, top_y - 60)
        page.page.mouse.down()
        page.page.mouse.move(center_x + 5, top_y + 9)
        page.page.mouse.up()
        page.wait_until_idle()
        assert widget.selection == expected


def test_page_with_some_shap_values_says_so_and_offers_only_those_rows(show, widget, monkeypatch):
    n_nodes = sum(tree.tree_.node_count for tree in widget.model.estimators_)
    monkeypatch.setattr(shap_cache, "MAX_FIRST_OUTPUT_COST", 10 * n_nodes)
    with pytest.warns(UserWarning, match=r"SHAP values of 10 of the 127 rows.*shap_values\(\)"):
        page = show(widget, saved=True)
    chart, curves = CurvesChart(page, widget.result["lstat"].average), widget.result["lstat"].curves
    page.page.mouse.click(chart.x[50], chart.to_y(np.median(curves[:, 50])))
    assert "against a base" in page.wait_until_idle().readout
    assert "SHAP values of 10 of the 127 rows" in read_notes(page)
    slider, rows = page.root.get_by_role("slider", name="Row"), []
    slider.press("Home")
    for _ in range(11):
        slider.press("ArrowRight")
        assert "against a base" in page.wait_until_idle().readout
        rows.append(int(find_numbers(page.readout)[0]))
        assert slider.input_value() == str(rows[-1])
    assert rows == [*(np.arange(10) * 127 // 10), rows[-2]]


def test_every_boston_row_is_reachable_and_a_page_has_no_index_labels(show):
    table = tw.load_dataset("boston").rename(index="town {}".format)
    widget = tw.ICEExplorer(table, table["medv"], model=LinearRegression(), view="row")
    for page, label in [(show(widget), "town 505"), (show(widget, saved=True), "505")]:
        slider = page.root.get_by_role("slider", name="Row")
        assert slider.get_attribute("max") == "505"
        slider.press("End")
        assert page.wait_until_idle().readout.startswith(f"Row {label}:")


def test_clicking_a_curve_shows_its_shap_values(show, widget):
    page, result = show(widget), widget.result["lstat"]
    chart, row = CurvesChart(page, result.average), result.curves[:, 90].argmax()
    page.page.mouse.click(chart.x[90], chart.to_y(result.curves[row, 90]) - 4)
    page.wait_until_idle()
    assert (widget.row, widget.view) == (row, "row")
    assert_drawn_to_scale(page.get_line_vertices("row")[:, 1], result.curves[row], 0.3)
    table = widget.shap_values()
    values = table.iloc[row].sort_values(key=abs, ascending=False)
    description = page.root.get_by_role("img", name="SHAP values").get_attribute("aria-label")
    base, *bar_texts, total = description.split("; ")
    assert [text.split(" = ")[0] for text in bar_texts] == list(values.index)
    for text, value in zip(bar_texts, values, strict=True):
        assert_rounded_from(find_numbers(text)[-1], value)
    assert_rounded_from(find_numbers(base)[0], table.attrs["base"])
    assert_rounded_from(find_numbers(total)[0], widget.model.predict(widget.rows)[row])
    bars = page.root.locator("[data-name=bar]").all()
    starts = [float(bar.get_attribute("d")[1:].split(",")[0]) for bar in bars]
    assert_drawn_to_scale(starts, np.cumsum([0, *values])[:-1])


def test_model_without_exact_shap_values_shows_error(show, boston):
    page = show(tw.ICEExplorer(*boston[:2], model=KNeighborsRegressor(), row=2))
    assert "KNeighborsRegressor has no SHAP breakdown" in read_notes(page)
    assert not page.root.locator("[data-name=bar]").count()


def test_saved_page_has_probabilities_and_log_odds_of_each_class(show):
    X, y = make_mixed_table(0, classes=11, missing=False)
    X = X[["smooth", "count"]]
    model = LogisticRegression(max_iter=999).fit(X, y)
    page = show(tw.ICEExplorer(X, y, model=model, feature="smooth"), saved=True)
    curves = tw.ice_curves(X, model=model, target_class=4)["smooth"].curves
    page.select_option("Class", "4").set_slider(30)
    assert_drawn_to_scale(page.get_line_vertices("average")[:, 1], curves.mean(axis=0))
    click_checkbox(page, "Log-odds")
    assert_drawn_to_scale(page.get_line_vertices("average")[:, 1], logit(curves).mean(axis=0))
    assert "log-odds of outcome = 4" in page.readout
    assert_rounded_from(find_numbers(page.readout)[2], logit(curves[:, 30]).mean())


def test_class_that_is_not_preloaded_is_fetched(show):
    X, y = make_mixed_table(1, 60, classes=15)
    widget = tw.ICEExplorer(X[["count", "flag"]], y, model=MODELS["tree"](15), feature="count")
    page = show(widget).select_option("Class", "13")
    assert widget.result.target_class == 13
    assert_drawn_to_scale(page.get_line_vertices("average")[:, 1], widget.result["count"].average)
    assert page.open_tab("All features").root.locator(".tw-ice-grid button").count() == 2


def test_probabilities_of_0_and_1_are_shown_as_infinite_log_odds(show):
    x = np.arange(20.0)
    model = RandomForestClassifier(10, random_state=0)
    widget = tw.ICEExplorer(np.column_stack([x, x]), x > 9, model=model, log_odds=True)
    page = show(widget)
    assert "Probabilities of 0 and 1 are drawn, and averaged, as log-odds of ±" in read_notes(page)
    box = page.root.locator(".tw-chart").first.bounding_box()
    page.page.mouse.move(box["x"] + page.get_line_vertices("average")[-2, 0], box["y"] + 38)
    assert "∞ (probability 1)" in read_tooltip(page)[1]


@pytest.mark.parametrize("feature", ["smooth", "region"])
def test_first_point_shows_prediction_for_missing_value(show, feature):
    X, y = make_mixed_table(2, levels="category")
    model = MODELS["xgboost"]().fit(X := to_numpy_dtypes(X), y)
    page = show(tw.ICEExplorer(X, y, model=model, feature=feature)).set_slider(0)
    assert page.readout.startswith(f"With {feature} set to missing")
    missing = X.assign(**{feature: X[feature].mask(np.ones(len(X), dtype=bool))})
    assert_rounded_from(find_numbers(page.readout)[0], model.predict(missing).mean())


def test_wide_table_preloads_top_features_and_fetches_others(show):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 30)).round(1)).add_prefix("f")
    widget = tw.ICEExplorer(X, X @ np.repeat([1, 3], [6, 24]), model=LinearRegression())
    saved_page = show(widget, saved=True)
    assert saved_page.root.locator("option:not(.tw-needs-kernel)").count() == 24
    assert "does not hold these curves" in read_notes(saved_page.select_option("Feature", "f0"))
    page = (
        show(widget)
        .select_option("Feature", "f0")
        .open_tab("Compare")
        .select_option("Colour by", "f1")
    )
    for view in (page, show(widget, saved=True)):
        assert_drawn_to_scale(view.get_line_vertices("average")[:, 1], widget.result["f0"].average)
        assert "f1, by rank" in view.root.locator(f"{OPEN_TAB} .tw-legend").inner_text()


def test_caption_names_default_model_and_sample_size(show):
    X, y = make_mixed_table(3, 800)
    page = show(tw.ICEExplorer(X[["count"]], y), hidden=True)
    page.page.evaluate("document.querySelector('main > div').hidden = false")
    assert "No model was given, so this is RandomForestRegressor" in read_notes(
        page.wait_until_idle()
    )
    assert "600 of the 800 rows. The average is over the sample" in read_notes(page)


@pytest.mark.parametrize(("width", "dark"), [(480, True), (1600, False)])
def test_all_tabs_of_edge_case_table_pass_layout_and_accessibility_checks(show, width, dark):
    X, y = make_mixed_table(4, 60, classes=2, levels="text")
    X = X.rename(columns=dict(zip(X.columns, SPECIAL_NAMES, strict=False)))
    options = {"feature": SPECIAL_NAMES[0], "color_by": "region", "ols": True, "fade": True}
    widget = tw.ICEExplorer(X, y.rename(SPECIAL_NAMES[3]), model=MODELS["forest"](2), **options)
    widget.row, widget.selection = 3, range(9)
    page = show(widget, width=width, dark=dark)
    assert page.readout.startswith("With </script><b> set to")
    for label in TAB_LABELS:
        assert page.open_tab(label).find_layout_errors() == []
        assert page.find_accessibility_violations() == []
    for feature in ["region", "constant", SPECIAL_NAMES[3]]:
        widget.feature = feature
        assert page.open_tab("Compare").find_layout_errors() == []
