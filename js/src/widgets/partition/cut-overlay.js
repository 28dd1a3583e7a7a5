// The user's cut and the tree's own split, drawn across a leaf of a partition plot.

/** @import { Axis } from "../../charts/axes.js" */
/** @import { createPartitionPlot } from "../../charts/partition-plot.js" */
/** @import { Candidate } from "./data.js" */
import { appendSvg, setAttributes } from "../../charts/dom.js";
import { getCutCoordinate, getLeftCodes } from "./cut-curve.js";

/** @typedef {{ start: number, end: number, goesLeft: boolean }} Band a range of pixels, ascending */

/** @param {ReturnType<typeof createPartitionPlot>} partitionPlot @param {Axis[]} axes */
export function createCutOverlay({ chart, getRectangles, getSplitPath }, axes) {
  const { theme } = chart;
  /** @param {string} name @param {string} stroke @param {number} width @param {string} [dash] */
  const appendPath = (name, stroke, width, dash) =>
    appendSvg(chart.plot, "path", {
      stroke,
      "stroke-width": width,
      "stroke-dasharray": dash,
      "data-name": name,
    });
  const leftShading = appendSvg(chart.plot, "path", {
    fill: theme.chosen,
    "fill-opacity": 0.22,
    "data-name": "user cut levels",
  });
  const outline = appendPath("cut outline", theme.background, 6);
  const treeCutLine = appendPath("tree cut", theme.fit, 3.5);
  const meansLine = appendPath("user cut means", theme.chosen, 3.5);
  const userCutLine = appendPath("user cut", theme.chosen, 3.5, "8 4");

  /**
   * Divide the axis of `cut` into bands whose rows all go to the same side.
   * @param {Candidate} cut @returns {Band[]}
   */
  function getBands({ curve, axis, index }) {
    const [scale, missingStrip] = axis
      ? [chart.y, chart.missingStrips.y]
      : [chart.x, chart.missingStrips.x];
    const { levels } = axes[axis];
    /** @param {number[]} pixels @param {boolean} goesLeft */
    const createBand = (pixels, goesLeft) => ({
      start: Math.min(...pixels),
      end: Math.max(...pixels),
      goesLeft,
    });
    if (!levels) {
      const [low, high] = scale.domain();
      const threshold = getCutCoordinate({ domain: [low, high] }, curve, index);
      return [
        createBand([low, threshold].map(scale), true),
        createBand([threshold, high].map(scale), false),
        ...(missingStrip ? [createBand(missingStrip, Boolean(curve.missingLeft?.[index]))] : []),
      ];
    }
    const leftCodes = new Set(getLeftCodes(levels, curve, index));
    return [
      ...levels.map((_, code) =>
        createBand([code - 0.5, code + 0.5].map(scale), leftCodes.has(code)),
      ),
      ...(missingStrip ? [createBand(missingStrip, leftCodes.has(levels.length))] : []),
    ];
  }

  /**
   * Return the SVG path data of the boundaries of `cut` in `node`, of its left levels if they need
   * not be adjacent, and of the two means that it would predict if the plot is a step function.
   * @param {number} node @param {Candidate} cut
   */
  function getCutPaths(node, cut) {
    const { curve, axis, index } = cut;
    const bands = getBands(cut);
    const paths = { boundaries: "", levels: "", means: "" };
    const rectangles = getRectangles(node);
    // Where the missing values are the only ones on their side, the cut is the edge of their strip.
    const valueBands = (axis ? chart.missingStrips.y : chart.missingStrips.x)
      ? bands.slice(0, -1)
      : bands;
    const boundaries = valueBands
      .slice(1)
      .filter((band, i) => band.goesLeft !== valueBands[i].goesLeft && band.start < band.end)
      .map((band) => (axis ? band.end : band.start));
    if (!boundaries.length)
      boundaries.push(bands[bands.length - 1].start, bands[bands.length - 1].end);
    for (const { x0, x1, y0, y1 } of rectangles) {
      const [low, high] = axis ? [y0, y1] : [x0, x1];
      for (const pixel of boundaries.filter((pixel) => low <= pixel && pixel <= high)) {
        paths.boundaries += axis ? `M${x0},${pixel}H${x1}` : `M${pixel},${y0}V${y1}`;
      }
      for (const band of bands) {
        const [start, end] = [Math.max(low, band.start), Math.min(high, band.end)];
        if (start >= end) continue;
        if (band.goesLeft && (curve.levelOrder || !curve.isOrdered)) {
          paths.levels += axis
            ? `M${x0},${start}H${x1}V${end}H${x0}Z`
            : `M${start},${y0}H${end}V${y1}H${start}Z`;
        }
        const mean = curve.sideMeans?.[band.goesLeft ? 0 : 1][index];
        if (mean !== undefined) paths.means += `M${start},${chart.y(mean)}H${end}`;
      }
    }
    return paths;
  }

  return {
    /** @param {number} node @param {Candidate | undefined} userCut @param {boolean} showTreeCut */
    update(node, userCut, showTreeCut) {
      const {
        boundaries = "",
        levels = "",
        means = "",
      } = userCut ? getCutPaths(node, userCut) : {};
      const treePath = showTreeCut ? getSplitPath(node) : "";
      setAttributes(leftShading, { d: levels });
      setAttributes(outline, { d: boundaries + treePath });
      setAttributes(userCutLine, { d: boundaries });
      setAttributes(treeCutLine, { d: treePath });
      setAttributes(meansLine, { d: means });
    },
  };
}
