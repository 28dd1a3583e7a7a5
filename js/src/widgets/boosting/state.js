// The state that all tabs share: the payload, the bound traits, and values derived from them.
// Rows are identified by their index in `data.rows`, not in X.

/** @import { View } from "../../host/widget.js" */
/** @import { Payload } from "./payload.js" */
/** @import { StagedScores } from "./scores.js" */
import { computeDomain } from "../../charts/axes.js";
import { createRangeFormatter } from "../../charts/format.js";
import { decodeScores } from "./scores.js";

/** @typedef {ReturnType<typeof createState>} State */

export const NO_ROW = -1;

/** Return `a - b` elementwise, with the length of `a`. @param {Float64Array} a @param {Float64Array} b */
export const subtractArrays = (a, b) => a.map((value, row) => value - b[row]);

/**
 * Return y-axis domains that cover every round, so that the axes stay fixed as the slider moves.
 * @param {Payload} data @param {StagedScores} staged
 */
function computeDomains({ outputClasses, rows }, staged) {
  if (outputClasses.length) {
    return { fit: computeDomain([[0, 1]]), residual: computeDomain([[-1, 1]]) };
  }
  const y = rows.y.subarray(0, rows.nTraining);
  const fits = Array.from(staged.checkpoints, (_, checkpoint) => staged.predictRows(checkpoint, 0));
  const residuals = fits.map((fit) => subtractArrays(y, fit));
  return { fit: computeDomain([y, ...fits]), residual: computeDomain([[0], ...residuals]) };
}

/** @param {View<Payload>} view */
export function createState(view) {
  const { data } = view;
  const { rows, columns, outputClasses, curves } = data;
  const staged = decodeScores(data.scores, data);
  const studentStaged = data.review?.scores && decodeScores(data.review.scores, data);
  const domains = computeDomains(data, staged);
  const round = view.bindTrait("round");
  const feature = view.bindTrait("feature");
  const targetClass = view.bindTrait("target_class");
  const row = view.bindTrait("row");

  const getOutput = () => Math.max(0, outputClasses.indexOf(targetClass.get()));

  /** Return the outcome or, for classification, the 0/1 indicator of the selected class. */
  function getObserved() {
    const output = getOutput();
    return outputClasses.length > 1 ? rows.y.map((y) => Number(y === output)) : rows.y;
  }

  /** Return the rows' values at the current checkpoint, all on the scale of the outcome. */
  function computeRoundValues() {
    const [checkpoint, output] = [staged.findCheckpoint(round.get()), getOutput()];
    const fit = staged.predictRows(checkpoint, output);
    const hasNextTree = checkpoint < staged.checkpoints.length - 1;
    const unshrunkWeight = 1 / (data.learningRate || 1);
    return {
      checkpoint,
      round: staged.checkpoints[checkpoint],
      fit,
      residuals: subtractArrays(getObserved(), fit),
      /** The change in `fit` if the next tree were added unshrunk. Null after the last round. */
      tree: hasNextTree
        ? subtractArrays(staged.predictRows(checkpoint, output, unshrunkWeight), fit)
        : null,
      studentFit: studentStaged?.scores[checkpoint]?.[0] ?? null,
    };
  }

  return {
    view,
    data,
    staged,
    domains,
    round,
    feature,
    targetClass,
    getOutput,
    getObserved,
    computeRoundValues,
    /** The name of the quantity that the trees add to. */
    scoreName: data.scale === "log" ? "log fit" : data.scale || "fit",
    shrinkage: data.learningRate === null ? "shrunk" : "unshrunk",
    /** @param {number} index */
    getRowLabel: (index) => rows.rowLabels?.[index] ?? String(rows.indices[index]),
    formatFit: createRangeFormatter(...domains.fit),
    /** The errors of the model that is shown. */
    curve: curves.find(({ learningRate }) => learningRate === data.learningRate) ?? curves[0],
    /** Return the selected feature's column, or the first column until Python has sent it. */
    getColumn: () => columns.find(({ name }) => name === feature.get()) ?? columns[0],
    /** The row under the pointer, or `NO_ROW`. */
    hoveredRow: view.bindState("hoveredRow", NO_ROW),
    getSelectedRow: () => Math.max(0, rows.indices.indexOf(row.get())),
    selectRow: (/** @type {number} */ index) => row.set(rows.indices[index]),
  };
}
