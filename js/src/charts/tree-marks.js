// The appearance of each kind of node in the tree diagram.

/** @import { Theme } from "../types.js" */
/** @import { LabelSize } from "./split-label.js" */
/** @import { TreeData, TreeModel } from "./tree-model.js" */
import { appendSvg } from "./dom.js";
import { formatInteger } from "./format.js";
import { memoize } from "./memoize.js";
import { getShapePath } from "./shapes.js";
import { fitLabel, formatSplitLines } from "./split-label.js";
import { appendLabel, measureText } from "./text.js";
import { getContrastColor } from "./tree-model.js";

const BOX_HEIGHT = 22;
const LINE_SPACING = 16;
const CLASS_MARKER_WIDTH = 14;

/**
 * @typedef {object} NodeMark
 * @property {"split" | "leaf" | "collapsed" | "pruned"} kind
 * @property {number} width
 * @property {number} ascent the extent above the origin
 * @property {number} descent the extent below the origin
 * @property {(parent: SVGElement) => void} draw draws the node around the origin
 */

/**
 * Return getters for the marks. They are memoised, so an unchanged node has an identical mark.
 * @param {TreeData} tree @param {TreeModel} model @param {Theme} theme
 * @param {LabelSize} labelSize
 * @param {boolean} [wrapsShares] puts a share and its class on separate lines, to narrow the leaf
 */
export function createNodeMarks(tree, model, theme, labelSize, wrapsShares = false) {
  /**
   * @param {SVGElement} parent @param {number} width @param {string} fill
   * @param {number} [offset] shifts the box up and to the right
   */
  function appendBox(parent, width, fill, offset = 0, height = BOX_HEIGHT) {
    const position = { x: offset - width / 2, y: -5 - offset - BOX_HEIGHT / 2 };
    const style = { rx: 5, fill, stroke: theme.faint };
    appendSvg(parent, "rect", { ...position, width, height, ...style });
  }

  /** @param {SVGElement} parent @param {string} text @param {number} [y] */
  const appendCaption = (parent, text, y = 16) =>
    appendLabel(parent, text, { x: 0, y, anchor: "middle", color: theme.muted, halo: true });

  /** @param {string[]} lines @param {boolean} [isBold] */
  const measureLines = (lines, isBold) =>
    Math.max(0, ...lines.map((line) => measureText(line, isBold)));

  /** @param {number} node @returns {NodeMark} */
  function createSplitMark(node) {
    const { nameLines, testLines } = formatSplitLines(tree, node, labelSize);
    const lines = [...nameLines, ...testLines];
    return {
      kind: "split",
      width: Math.max(measureLines(nameLines, true), measureLines(testLines)) + 4,
      ascent: 18,
      descent: 20 + LINE_SPACING * (lines.length - 2),
      draw(parent) {
        for (const [index, line] of lines.entries()) {
          const [y, bold] = [LINE_SPACING * index - 8, index < nameLines.length];
          appendLabel(parent, line, { x: 0, y, anchor: "middle", bold, halo: true });
        }
      },
    };
  }

  /** Return the lines that give a classification leaf's share. @param {number} node */
  function formatShareLines(node) {
    const { classes, shares } = tree;
    if (!classes || !shares) return [];
    if (shares.reportedClass === null) return [shares.texts[node]];
    const className = classes[shares.reportedClass];
    if (wrapsShares) return [shares.texts[node], ...fitLabel(className, labelSize, false)];
    return fitLabel(className, labelSize, false, `: ${shares.texts[node]}`);
  }

  /** @param {number} node @returns {NodeMark} */
  function createLeafMark(node) {
    const prediction = model.formatPrediction(node);
    const predictionLines = tree.classes ? fitLabel(prediction, labelSize, true) : [prediction];
    const shareLines = formatShareLines(node);
    const markerWidth = tree.classes ? CLASS_MARKER_WIDTH : 0;
    const boxWidth =
      Math.max(measureLines(predictionLines, true) + markerWidth, measureLines(shareLines)) + 12;
    const extraHeight = LINE_SPACING * (predictionLines.length + shareLines.length - 1);
    const caption = `n=${formatInteger(tree.rowCounts[node])}`;
    return {
      kind: "leaf",
      width: Math.max(boxWidth, measureText(caption)),
      ascent: 17,
      descent: 25 + extraHeight,
      draw(parent) {
        const fill = model.getFillColor(node);
        appendBox(parent, boxWidth, fill, 0, BOX_HEIGHT + extraHeight);
        const color = tree.classes ? theme.foreground : getContrastColor(fill);
        for (const [index, line] of [...predictionLines, ...shareLines].entries()) {
          const bold = index < predictionLines.length;
          const [x, y] = [bold ? markerWidth / 2 : 0, LINE_SPACING * index - 5];
          appendLabel(parent, line, { x, y, anchor: "middle", color, bold });
        }
        appendCaption(parent, caption, 16 + extraHeight);
        if (!tree.classes) return;
        const markerX = -measureLines(predictionLines, true) / 2 - 2.5;
        appendSvg(parent, "path", {
          d: getShapePath(theme.getClassShape(tree.prediction[node]), 4),
          fill: theme.getClassColor(tree.prediction[node]),
          transform: `translate(${markerX},-5)`,
        });
      },
    };
  }

  /** @param {string} leafCountText @returns {NodeMark} */
  function createCollapsedMark(leafCountText) {
    const boxWidth = Math.max(30, measureText(leafCountText) + 12);
    return {
      kind: "collapsed",
      width: Math.max(boxWidth + 6, measureText("leaves")),
      ascent: 20,
      descent: 25,
      draw(parent) {
        parent.style.cursor = "zoom-in";
        appendBox(parent, boxWidth, theme.background, 3);
        appendBox(parent, boxWidth, theme.grid);
        appendLabel(parent, leafCountText, { x: 0, y: -5, anchor: "middle" });
        appendCaption(parent, "leaves");
      },
    };
  }

  /** @type {NodeMark} */
  const prunedMark = {
    kind: "pruned",
    width: 4,
    ascent: 4,
    descent: 4,
    draw: (parent) =>
      appendSvg(parent, "circle", { r: 3.5, fill: theme.background, stroke: theme.faint }),
  };

  return {
    getSplitMark: memoize(createSplitMark),
    getLeafMark: memoize(createLeafMark),
    getCollapsedMark: memoize(createCollapsedMark),
    prunedMark,
  };
}
