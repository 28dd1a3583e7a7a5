// Logs a console error when a non-finite coordinate reaches a canvas. Browsers do that for SVG
// attributes, but a canvas silently skips the call, and the DOM shows no trace of it.
(() => {
  const reportedNames = new Set();
  function reportOnce(name, description) {
    if (reportedNames.has(name)) return;
    reportedNames.add(name);
    console.error(`Non-finite canvas coordinate: ${description}`);
  }
  const isNonFinite = (value) => typeof value === "number" && !Number.isFinite(value);

  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D, Path2D]) {
    const descriptors = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    for (const [name, { value: method }] of descriptors) {
      if (typeof method !== "function" || name === "constructor") continue;
      prototype[name] = function (...args) {
        if (args.some(isNonFinite)) reportOnce(name, `${name}(${args.join(", ")})`);
        return method.apply(this, args);
      };
    }
  }

  window.Path2D = class extends Path2D {
    constructor(path) {
      super(path);
      if (/NaN|Infinity/.test(path)) reportOnce("Path2D", `Path2D(${path})`);
    }
  };

  // The raster layer converts coordinates to integers, which turns NaN and infinity into 0. Its
  // marks otherwise lie inside a chart's margins, so its first row and column must be empty.
  const { putImageData } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.putImageData = function (image, ...args) {
    const { data, width, height } = image;
    const isPainted = (x, y) => data[4 * (y * width + x) + 3] > 0;
    const isTopPainted = Array(width).keys().some((x) => isPainted(x, 0));
    const isLeftPainted = Array(height).keys().some((y) => isPainted(0, y));
    if (isTopPainted || isLeftPainted) {
      reportOnce("raster", `the raster layer has a mark at ${isTopPainted ? "y" : "x"} = 0`);
    }
    return putImageData.call(this, image, ...args);
  };
})();
