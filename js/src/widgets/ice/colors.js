// The colour and marker shape of each row, and their legend.

/** @import { Container, Theme } from "../../types.js" */
/** @import { Column, RowStyle } from "./types.js" */
import { extent, range } from "d3-array";
import { createColorBar, createLegend } from "../../charts/legend.js";
import { memoizeLast } from "../../charts/memoize.js";

// The class colours without green, the colour of the average, and orange, that of the selection.
const GROUP_COLOR_INDICES = [0, 3, 6, 4, 5, 7];

/** @param {Theme} theme @param {number} group */
export const getGroupColor = (theme, group) => theme.getClassColor(GROUP_COLOR_INDICES[group]);

const getRankColors = memoizeLast((/** @type {Theme} */ theme) =>
  range(101).map((rank) => theme.getSequentialLineColor(rank / 100)),
);

/** @param {Theme} theme @param {Column | null} colorBy @returns {RowStyle} */
export function createRowStyle(theme, colorBy) {
  const codes = colorBy?.groups?.codes;
  if (codes) {
    return {
      color: (row) => (codes[row] < 0 ? theme.data : getGroupColor(theme, codes[row])),
      shape: (row) => theme.getClassShape(Math.max(0, codes[row])),
    };
  }
  const rankColors = getRankColors(theme);
  return {
    color: (row) =>
      colorBy?.ranks && !Number.isNaN(colorBy.rowValues[row])
        ? rankColors[colorBy.ranks[row]]
        : theme.data,
    shape: () => "circle",
  };
}

/**
 * Create a legend for a feature with groups, and a colour bar for any other.
 * @param {Container} container @param {Column} colorBy
 */
export function createColorLegend(container, { name, groups, rowValues }) {
  const { theme } = container;
  if (groups) {
    const items = groups.names.map((text, group) => ({
      text,
      color: getGroupColor(theme, group),
      shape: theme.getClassShape(group),
    }));
    const ungrouped = rowValues.filter((_, row) => groups.codes[row] < 0);
    const text = ungrouped.every(Number.isNaN) ? "missing" : "other";
    if (ungrouped.length) items.push({ text, color: theme.data, shape: "circle" });
    return createLegend(container, items, name);
  }
  const [low = 0, high = 0] = extent(rowValues);
  const missingNote = rowValues.some(Number.isNaN) ? " (grey if missing)" : "";
  const title = `${name}, by rank${missingNote}`;
  return createColorBar(container, { title, low, high, color: theme.getSequentialLineColor });
}
