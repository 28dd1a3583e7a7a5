"""The software rasteriser behind ICEExplorer's curves, compared with native canvas strokes."""

import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.ndimage import binary_dilation, gaussian_filter
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression

import treewidgets as tw
from treewidgets.plots import style

STROKE_CURVES_SCRIPT = """(canvas, { x, ys }) => {
  const copy = canvas.cloneNode();
  const context = copy.getContext("2d");
  context.scale(canvas.width / canvas.clientWidth, canvas.height / canvas.clientHeight);
  Object.assign(context, { globalAlpha: 0.6, lineJoin: "round" });
  for (const y of ys) {
    context.beginPath();
    x.forEach((pixelX, i) => context.lineTo(pixelX, y[i]));
    context.stroke();
  }
  return copy.toDataURL();
}"""


def get_canvases(widget_page):
    return widget_page.root.locator("canvas:visible").all()


def decode_data_url(url):
    png = base64.b64decode(url.partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(png))).astype(float)


def read_pixels(canvas):
    return decode_data_url(canvas.evaluate("canvas => canvas.toDataURL()"))


def make_irregular_table(seed, n_rows):
    """Return data with x values within one pixel, so that curves have near-vertical segments."""
    rng = np.random.default_rng(seed)
    values = np.r_[rng.uniform(0, 10, 12), 5 + rng.uniform(0, 0.01, 3)]
    X = pd.DataFrame({"x": rng.choice(values, n_rows), "z": rng.normal(size=n_rows)})
    return X, np.sin(X["x"]) + 2 * X["z"] + rng.normal(size=n_rows)


@pytest.mark.parametrize(
    ("seed", "n_rows", "pixel_ratio", "model"),
    [
        (0, 12, 1, ExtraTreesRegressor(3, random_state=0)),
        (1, 40, 2, ExtraTreesRegressor(1, random_state=0)),
        (2, 30, 1.5, LinearRegression()),
        (3, 150, 1, ExtraTreesRegressor(5, random_state=0)),
        (4, 150, 2, ExtraTreesRegressor(5, random_state=0)),
    ],
)
def test_rasterized_curves_match_native_strokes(show, seed, n_rows, pixel_ratio, model):
    X, y = make_irregular_table(seed, n_rows)
    widget = tw.ICEExplorer(X, y, model=model, feature="x")
    widget_page, result = show(widget, device_scale_factor=pixel_ratio), widget.result["x"]
    x, average_y = widget_page.get_line_vertices("average").T
    to_pixels = np.poly1d(np.polyfit(result.average, average_y, 1))
    canvas = get_canvases(widget_page)[0]
    actual = read_pixels(canvas)
    lines = {"x": x.tolist(), "ys": to_pixels(result.curves).tolist()}
    expected = decode_data_url(canvas.evaluate(STROKE_CURVES_SCRIPT, lines))[..., 3]

    point_mask = np.zeros(expected.shape, bool)
    point_coordinates = to_pixels(widget.model.predict(X)), np.interp(X["x"], result.grid, x)
    point_mask[tuple((pixel_ratio * np.array(point_coordinates)).astype(int))] = True
    assert (actual[point_mask, 3] > 200).all()
    axis_y = float(widget_page.root.locator("[data-name=cursor] line").get_attribute("y2"))
    curve_mask = ~binary_dilation(point_mask, np.ones((3, 3)), round(5 * pixel_ratio))
    curve_mask[int(pixel_ratio * (axis_y - 10)) :] = False

    for alpha, other_alpha in [(actual[..., 3], expected), (expected, actual[..., 3])]:
        is_near_other = binary_dilation(other_alpha > 0, np.ones((3, 3)))
        assert is_near_other[curve_mask & (alpha > 40)].all()
    blurred = [
        gaussian_filter(alpha * curve_mask, pixel_ratio / 2) for alpha in (actual[..., 3], expected)
    ]
    assert np.corrcoef([alpha.ravel() for alpha in blurred])[0, 1] > 0.97
    expected_rgb = list(bytes.fromhex(style.DATA[1:]))
    assert np.abs(actual[actual[..., 3] > 100, :3] - expected_rgb).max() < 10


def test_draw_order_does_not_hide_a_color_in_sorted_data(show):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(size=(500, 2)), columns=["x", "z"])
    X["late"] = X.index >= 250
    y = 20 * X["x"] + X["z"]
    widget = tw.ICEExplorer(X, y, model=LinearRegression(), feature="x", color_by="late")
    image = read_pixels(get_canvases(show(widget))[0])
    pixels = image[image[..., 3] > 150, :3]
    first, second = (
        np.linalg.norm(pixels - list(bytes.fromhex(style.get_class_color(index)[1:])), axis=1)
        for index in (0, 3)
    )
    assert 0.25 < np.mean(second < first) < 0.75


def test_reopened_tab_redraws_identical_curves(show):
    widget = tw.ICEExplorer(*make_irregular_table(0, 40), feature="z", centered=True)
    widget_page = show(widget)
    before = [read_pixels(canvas) for canvas in get_canvases(widget_page.set_slider(3))]
    widget_page.open_tab("Compare").select_option("Feature", "x")
    widget_page.open_tab("All features").select_option("Feature", "z")
    widget_page.open_tab("Curves").set_slider(4).set_slider(3)
    after = [read_pixels(canvas) for canvas in get_canvases(widget_page)]
    assert len(before) == 2
    np.testing.assert_equal(after, before)
