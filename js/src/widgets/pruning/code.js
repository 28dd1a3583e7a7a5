// The "code" tab: the code for the selected subtree, beside its rows of `result.table`.

/** @import { Container } from "../../types.js" */
/** @import { Code, Path, PruningView } from "./data.js" */
import { range } from "d3-array";
import { createButton, createControlRow } from "../../charts/controls.js";
import { appendHtml, setAttributes } from "../../charts/dom.js";
import { formatInteger, formatNumber } from "../../charts/format.js";
import {
  createDynamicRegion,
  createNote,
  createPanels,
  createScroller,
} from "../../charts/layout.js";
import { memoizeLast } from "../../charts/memoize.js";
import { CHOICE_LEGEND, CHOICE_MARKERS, formatErrorStatus } from "./captions.js";

const MAX_TABLE_ROWS = 7;

/**
 * Add the table, and return a function that lists the rows around a subtree.
 * @param {Container} container @param {Path} path
 */
function createResultTable(container, path) {
  const columns = {
    alpha: path.alphas,
    cp: path.cps,
    rel_error: path.trainErrors,
    cv_error: path.cvErrors,
    cv_se: path.standardErrors,
  };
  const scroller = createScroller(container, "Rows of result.table");
  const table = appendHtml(scroller, "table", { class: "tw-pruning-table" });
  const header = appendHtml(appendHtml(table, "thead"), "tr");
  for (const name of ["n_leaves", ...Object.keys(columns)]) appendHtml(header, "th", {}, name);
  const body = appendHtml(table, "tbody");
  const nRows = Math.min(MAX_TABLE_ROWS, path.steps.length);
  createNote(container, CHOICE_LEGEND);
  return (/** @type {number} */ selectedIndex) => {
    const centredStart = selectedIndex - Math.floor(nRows / 2);
    const start = Math.max(0, Math.min(centredStart, path.steps.length - nRows));
    body.replaceChildren();
    for (const index of range(start, start + nRows)) {
      const row = appendHtml(body, "tr");
      setAttributes(row, { "aria-current": index === selectedIndex || null });
      const nLeaves = path.nLeaves[index];
      const markers = CHOICE_MARKERS.filter(({ key }) => path.choices[key] === nLeaves);
      const symbols = markers.map(({ symbol }) => symbol);
      appendHtml(row, "td", {}, [...symbols, formatInteger(nLeaves)].join(" "));
      for (const values of Object.values(columns)) {
        appendHtml(row, "td", {}, formatNumber(values[index]));
      }
    }
  };
}

/**
 * Add the code and its Copy button, and return a function that writes a subtree's values.
 * @param {Container} container @param {Code} code
 */
function createCodeBlock(container, code) {
  const block = appendHtml(container.element, "pre", { class: "tw-pruning-code" });
  const copyButton = createButton(createControlRow(container), {
    label: "Copy",
    async onClick() {
      // If the page may not write to the clipboard, the user can still copy the selection.
      getSelection()?.selectAllChildren(block);
      const write = navigator.clipboard?.writeText(block.textContent ?? "");
      const isCopied = await write?.then(() => true).catch(() => false);
      copyButton.textContent = isCopied ? "Copied" : "Press Ctrl+C";
    },
  });
  const valueElements = code.parts.flatMap((part, index) => {
    const valueElement = index ? [appendHtml(block, index === 1 ? "mark" : "span")] : [];
    appendHtml(block, "span", {}, part);
    return valueElement;
  });
  createNote(container, `${code.note} The widget's .tree() gives it ready fitted.`);
  return memoizeLast((/** @type {number} */ index) => {
    for (const [slot, value] of code.values[index].entries())
      valueElements[slot].textContent = value;
    copyButton.textContent = "Copy";
  });
}

/** @param {Container} container @param {PruningView} view */
export function createCodeTab(container, { data, selectedIndex, getPath }) {
  const [left, right] = createPanels(container, [
    { title: `This tree in ${data.code.usesAlpha ? "scikit-learn" : "Python"}` },
    { title: "Its place in result.table", minWidth: 440 },
  ]);
  const updateCode = createCodeBlock(left, data.code);
  const getTable = createDynamicRegion(right, createResultTable);
  return () => {
    const index = selectedIndex.get();
    updateCode(index);
    getTable(getPath())(index);
    return formatErrorStatus(getPath(), index);
  };
}
