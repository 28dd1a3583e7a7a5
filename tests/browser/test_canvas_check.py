"""`WidgetPage` reports non-finite canvas coordinates, which fails any test that uses `show`."""

from pathlib import Path

import pytest

import treewidgets as tw

RASTERIZER_PATH = Path(__file__).parents[2] / "js" / "src" / "charts" / "rasterize.js"
# Converts the coordinates to fixed point as the raster layer does.
RASTERIZE_LINE_SCRIPT = """async ([source, xs, ys]) => {
  const module = new Blob([source], { type: "text/javascript" });
  const { drawPolyline } = await import(URL.createObjectURL(module));
  const image = new ImageData(20, 20);
  const bitmap = { pixels: new Int32Array(image.data.buffer), width: 20, height: 20 };
  const toFixedPoint = (values) => Int32Array.from(values, (value) => 256 * value);
  drawPolyline(bitmap, toFixedPoint(xs), toFixedPoint(ys), xs.length, 0, -1, 256);
  document.createElement("canvas").getContext("2d").putImageData(image, 0, 0);
}"""
NAN = float("nan")


def make_viewer():
    return tw.PartitionViewer([[0.0], [1.0], [2.0]] * 10, [0.5, 1.5, 4.5] * 10)


def pop_errors(widget_page):
    errors = list(widget_page.wait_until_idle().errors)
    widget_page.errors.clear()
    return [error.removeprefix("Non-finite canvas coordinate: ") for error in errors]


@pytest.mark.parametrize("saved", [False, True])
def test_non_finite_context_arguments_are_reported(show, saved):
    widget_page = show(make_viewer(), saved=saved)
    assert pop_errors(widget_page) == []
    widget_page.root.locator("canvas").first.evaluate(
        """canvas => {
          const context = canvas.getContext("2d");
          context.moveTo(1, 2);
          context.lineTo(3, NaN);
          context.fillRect(0, 0, Infinity, 1);
          context.fill(new Path2D("M0 0LNaN 1"));
        }"""
    )
    expected = ["lineTo(3, NaN)", "fillRect(0, 0, Infinity, 1)", "Path2D(M0 0LNaN 1)"]
    assert pop_errors(widget_page) == expected


@pytest.mark.parametrize(
    ("xs", "ys", "expected"),
    [
        ([5, 15], [10, 12], []),
        ([5, 15], [10, NAN], ["the raster layer has a mark at y = 0"]),
        ([5, 15], [NAN, NAN], ["the raster layer has a mark at y = 0"]),
        ([NAN, 15], [10, 12], ["the raster layer has a mark at x = 0"]),
    ],
)
def test_non_finite_raster_vertices_are_reported(show, xs, ys, expected):
    widget_page = show(make_viewer())
    source = RASTERIZER_PATH.read_text(encoding="utf-8")
    widget_page.page.evaluate(RASTERIZE_LINE_SCRIPT, [source, xs, ys])
    assert pop_errors(widget_page) == expected
