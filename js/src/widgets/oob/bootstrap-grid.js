// A grid of rows by trees that shows how often each tree's bootstrap sample contains each row.

/** @import { Container } from "../../types.js" */
/** @import { Payload } from "./payload.js" */
/** @import { State } from "./state.js" */
import { range } from "d3-array";
import { createCanvas } from "../../charts/canvas.js";
import { createSurface } from "../../charts/chart.js";
import { appendSvg } from "../../charts/dom.js";
import { formatCount } from "../../charts/format.js";
import { createLegend } from "../../charts/legend.js";
import { addTooltip, getPointerPosition } from "../../charts/pointer.js";
import { appendLabel, LINE_HEIGHT, measureText } from "../../charts/text.js";
import { describeBagCount } from "./format.js";

const CELL_SIZE = 15;
const MAX_ROWS = 20;
const TOP = LINE_HEIGHT + 12;

/** @param {Payload} data */
export const getGridRowCount = ({ rows }) => Math.min(MAX_ROWS, rows.indices.length);

/**
 * Create the grid for the page of rows that contains the selected row, and for as many of the
 * trees up to `nTrees` as fit.
 * @param {Container} container @param {State} state
 * @param {(row: number) => void} onRowClick receives an index into `data.rows`
 */
export function createBootstrapGrid(
  container,
  { data, nTrees, selectedRow, rowNames },
  onRowClick,
) {
  const { theme, width } = container;
  const { bagCounts } = data.rows;
  const [maxTrees, nRows] = [bagCounts[0].length, getGridRowCount(data)];
  const labelWidth = Math.max(...["Row", ...rowNames].map((text) => measureText(text)));
  const left = Math.min(0.25 * width, labelWidth) + 8;
  const availableWidth = width - left - measureText("Votes") - 8;
  const nColumns = Math.min(maxTrees, Math.floor(availableWidth / CELL_SIZE));
  const [right, bottom] = [left + nColumns * CELL_SIZE, TOP + nRows * CELL_SIZE];
  const description = "A grid of rows by trees, which marks the rows that each tree left out";
  const surface = createSurface(container, bottom + 2 * LINE_HEIGHT + 8, description);
  const { background, foreground } = surface;
  const context = createCanvas(surface);
  // For bag counts of 0, 1, and 2 or more.
  const fills = [
    theme.heldOut,
    theme.mixWithBackground(theme.data, 0.2),
    theme.mixWithBackground(theme.data, 0.45),
  ];
  createLegend(
    container,
    ["Left out", "Drawn once", "More often"].map((text, index) => ({
      text,
      color: fills[index],
      shape: "square",
    })),
  );
  const voteCountX = right + measureText("Votes") + 8;
  const headerY = TOP - LINE_HEIGHT / 2 - 2;
  appendLabel(background, "Row", { x: left - 8, y: headerY, anchor: "end" });
  appendLabel(background, "Votes", { x: voteCountX, y: headerY, anchor: "end" });
  appendLabel(background, "Tree", {
    x: (left + right) / 2,
    y: bottom + 1.5 * LINE_HEIGHT + 7,
    anchor: "middle",
  });

  const getFirstRow = () =>
    Math.min(selectedRow.get() - (selectedRow.get() % nRows), bagCounts.length - nRows);
  const getFirstTree = () => Math.max(0, nTrees.get() - nColumns);
  /** @param {number} row */
  const countOobVotes = (row) =>
    bagCounts[row].subarray(0, nTrees.get()).reduce((sum, count) => sum + Number(count === 0), 0);
  /** Return the row at `py`, or -1. @param {number} py */
  const findRow = (py) =>
    py >= TOP && py < bottom ? getFirstRow() + Math.floor((py - TOP) / CELL_SIZE) : -1;

  addTooltip(surface, (px, py) => {
    const [row, tree] = [findRow(py), getFirstTree() + Math.floor((px - left) / CELL_SIZE)];
    if (row < 0) return null;
    const isOnCell = px >= left && tree < nTrees.get();
    return [
      `Row ${rowNames[row]}`,
      ...(isOnCell ? [`Tree ${tree + 1}: ${describeBagCount(bagCounts[row][tree])}`] : []),
      `${formatCount(countOobVotes(row), "vote")} so far. Click to see them.`,
    ];
  });
  surface.element.style.cursor = "pointer";
  surface.element.addEventListener("click", (event) => {
    const row = findRow(getPointerPosition(surface, event)[1]);
    if (row >= 0) onRowClick(row);
  });

  /** @param {number} row @param {number} y @param {number} firstTree */
  function drawRow(row, y, firstTree) {
    const count = nTrees.get();
    for (const column of range(nColumns)) {
      const tree = firstTree + column;
      // A tree beyond the slider is drawn as a small placeholder.
      const isActive = tree < count;
      context.fillStyle = isActive ? fills[Math.min(2, bagCounts[row][tree])] : theme.grid;
      const inset = isActive ? 1 : CELL_SIZE / 2 - 1.5;
      const size = CELL_SIZE - 2 * inset;
      context.fillRect(left + column * CELL_SIZE + inset, y + inset, size, size);
    }
    const options = /** @type {const} */ ({
      y: y + CELL_SIZE / 2,
      anchor: "end",
      color: theme.muted,
    });
    appendLabel(foreground, rowNames[row], { ...options, x: left - 8, maxWidth: left - 8 });
    const voteCount = String(countOobVotes(row));
    appendLabel(foreground, voteCount, { ...options, x: voteCountX }).dataset.name = "votes";
  }

  /** @param {number} firstTree */
  function drawTreeTicks(firstTree) {
    const interval = maxTrees < 1000 ? 5 : 10;
    for (const treeNumber of range(firstTree + 1, firstTree + nColumns + 1)) {
      if (treeNumber % interval && treeNumber > 1) continue;
      appendLabel(foreground, String(treeNumber), {
        x: left + (treeNumber - firstTree - 0.5) * CELL_SIZE,
        y: bottom + 6 + LINE_HEIGHT / 2,
        anchor: "middle",
        color: theme.muted,
      });
    }
  }

  return () => {
    const [firstRow, firstTree] = [getFirstRow(), getFirstTree()];
    context.clearRect(0, 0, width, surface.height);
    foreground.replaceChildren();
    for (const index of range(nRows)) drawRow(firstRow + index, TOP + index * CELL_SIZE, firstTree);
    drawTreeTicks(firstTree);
    // The outline of the current tree's column.
    appendSvg(foreground, "rect", {
      x: left + (nTrees.get() - 1 - firstTree) * CELL_SIZE - 0.5,
      y: TOP - 1,
      width: CELL_SIZE + 1,
      height: bottom - TOP + 2,
      rx: 2,
      fill: "none",
      stroke: theme.chosen,
      "stroke-width": 2,
    });
  };
}
