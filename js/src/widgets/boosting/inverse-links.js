// The inverse link functions, from scores to predictions. treewidgets/models/losses.py has the same
// functions, and both are tested against tests/fixtures/inverse_links.json.

/** @import { Scale } from "./payload.js" */

/**
 * For each scale, the prediction of one output for one row, given the scores by output and row.
 * @type {Record<Scale, (scores: Float64Array[], output: number, row: number) => number>}
 */
export const INVERSE_LINKS = {
  "": ([score], _, row) => score[row],
  log: ([score], _, row) => Math.exp(score[row]),
  "log-odds": ([score], _, row) => 1 / (1 + Math.exp(-score[row])),
  "half log-odds": ([score], _, row) => 1 / (1 + Math.exp(-2 * score[row])),
  "square root": ([score], _, row) => score[row] * Math.abs(score[row]),
  "class score": (scores, output, row) =>
    1 / scores.reduce((sum, score) => sum + Math.exp(score[row] - scores[output][row]), 0),
};
