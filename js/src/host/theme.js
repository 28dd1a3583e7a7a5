// Derives a theme from the colours behind a widget, and observes changes to its appearance.

/** @import { Theme } from "../types.js" */
import { interpolateRgb, piecewise } from "d3-interpolate";
import palette from "../../../treewidgets/plots/palette.json";

const MIN_TEXT_CONTRAST = 0.7;

const probeContext = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);

/**
 * Return the result of compositing CSS colours, bottom first. A canvas parses any notation.
 * @param {string[]} colors
 */
function compositeColors(...colors) {
  probeContext.clearRect(0, 0, 1, 1);
  for (const color of colors) {
    probeContext.fillStyle = color;
    probeContext.fillRect(0, 0, 1, 1);
  }
  const [red, green, blue, alpha] = probeContext.getImageData(0, 0, 1, 1).data;
  return {
    css: `rgb(${red}, ${green}, ${blue})`,
    luma: (0.2126 * red + 0.7152 * green + 0.0722 * blue) / 255,
    isOpaque: alpha === 255,
  };
}

/** Search `element` and its ancestors, across shadow roots. @param {Element} element */
function findOpaqueBackground(element) {
  /** @type {Node | null} */
  let node = element;
  for (; node; node = node instanceof ShadowRoot ? node.host : node.parentNode) {
    if (!(node instanceof Element)) continue;
    const color = compositeColors(getComputedStyle(node).backgroundColor);
    if (color.isOpaque) return color;
  }
  return undefined;
}

/** @param {number} value */
const clampToUnitInterval = (value) => Math.min(1, Math.max(0, value));

/**
 * Return the theme for the computed colours at `element`. Using those, rather than a host's CSS
 * variables, works in every notebook host.
 * @param {Element} element
 * @returns {Theme}
 */
export function detectTheme(element) {
  const reference = element.isConnected ? element : document.body;
  const textColor = getComputedStyle(reference).color;
  const hostBackground = findOpaqueBackground(reference);
  const isDark = hostBackground ? hostBackground.luma < 0.5 : compositeColors(textColor).luma > 0.5;
  const { sequential, classes, ...roles } = isDark ? palette.dark : palette.light;
  const background = hostBackground ?? compositeColors(roles.background);
  const hostText = compositeColors(background.css, textColor);
  // VS Code puts widgets on white even when its text colour is light.
  const foreground =
    Math.abs(hostText.luma - background.luma) > MIN_TEXT_CONTRAST ? hostText.css : roles.foreground;
  /** @type {Theme["mixWithBackground"]} */
  const mixWithBackground = (color, opacity) => interpolateRgb(background.css, color)(opacity);
  const interpolateSequential = piecewise(interpolateRgb, sequential);
  return {
    ...roles,
    isDark,
    background: background.css,
    foreground,
    muted: mixWithBackground(foreground, 0.74),
    faint: mixWithBackground(foreground, 0.3),
    grid: mixWithBackground(foreground, 0.09),
    getSequentialColor: (fraction) => interpolateSequential(clampToUnitInterval(fraction)),
    getSequentialLineColor: (fraction) =>
      interpolateSequential(0.3 + 0.7 * clampToUnitInterval(fraction)),
    getClassColor: (index) => classes[index % classes.length],
    getClassShape: (index) => palette.shapes[index % palette.shapes.length],
    mixWithBackground,
  };
}

/**
 * Call `listener` whenever the size, theme or pixel ratio of `element` may have changed.
 * @param {Element} element
 * @param {() => void} listener
 * @param {AbortSignal} signal stops observing
 */
export function observeAppearance(element, listener, signal) {
  // Redrawing inside the observer's own callback would raise a "ResizeObserver loop" error.
  const resizeObserver = new ResizeObserver(() => requestAnimationFrame(listener));
  resizeObserver.observe(element);
  // Every notebook host records its theme in an attribute of <html> or <body>.
  const attributeObserver = new MutationObserver(listener);
  attributeObserver.observe(document.documentElement, { attributes: true });
  attributeObserver.observe(document.body, { attributes: true });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener, { signal });
  // A resolution query matches one ratio, so each change needs a new query.
  const observePixelRatio = () => {
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener("change", listener, { signal, once: true });
    query.addEventListener("change", observePixelRatio, { signal, once: true });
  };
  observePixelRatio();
  signal.addEventListener("abort", () => {
    resizeObserver.disconnect();
    attributeObserver.disconnect();
  });
}
