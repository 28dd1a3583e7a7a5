// Adds up the trees in the payload to each row's scores and predictions at every checkpoint.

/** @import { EncodedScores, Payload } from "./payload.js" */
import { bisectRight } from "d3-array";
import { INVERSE_LINKS } from "./inverse-links.js";

/** @typedef {ReturnType<typeof decodeScores>} StagedScores */

/**
 * Parameters named `checkpoint` are indices into `checkpoints`, not rounds.
 * @param {EncodedScores} encoded @param {Payload} data
 */
export function decodeScores(encoded, data) {
  const { checkpoints, initialScores, sumsAfterGaps, leafIndices, leafValues, leafOffsets } =
    encoded;
  const nRows = data.rows.y.length + Math.max(0, data.stepEdges.length - 1);
  const inverseLink = INVERSE_LINKS[data.scale];
  const scores = [Array.from(initialScores, (score) => new Float64Array(nRows).fill(score))];

  /** The index of the tree that follows a checkpoint. @param {number} checkpoint @param {number} output */
  const getNextTreeIndex = (checkpoint, output) => checkpoint * initialScores.length + output;

  /** Return the scores plus `weight` times the next trees. @param {number} checkpoint @param {number} weight */
  const addNextTrees = (checkpoint, weight) =>
    scores[checkpoint].map((outputScores, output) => {
      const tree = getNextTreeIndex(checkpoint, output);
      const [offset, leaves] = [leafOffsets[tree], leafIndices[tree]];
      return outputScores.map((score, row) => score + weight * leafValues[offset + leaves[row]]);
    });

  for (let checkpoint = 1, gap = 0; checkpoint < checkpoints.length; checkpoint++) {
    scores.push(
      checkpoints[checkpoint] === checkpoints[checkpoint - 1] + 1
        ? addNextTrees(checkpoint - 1, 1)
        : sumsAfterGaps[gap++].map((sums, output) =>
            sums.map((sum) => initialScores[output] + sum),
          ),
    );
  }

  return {
    checkpoints,
    /** By checkpoint, output and row. */
    scores,
    getNextTreeIndex,

    /** Return the last checkpoint at or before `round`. @param {number} round */
    findCheckpoint: (round) => bisectRight(checkpoints, round) - 1,

    /** @param {number} checkpoint @param {number} output @param {number} row */
    predictRow: (checkpoint, output, row) => inverseLink(scores[checkpoint], output, row),

    /**
     * Return every row's prediction, on the scale of the outcome.
     * @param {number} checkpoint @param {number} output
     * @param {number} [nextTreeWeight] the multiple of the next round's shrunk trees to add
     */
    predictRows(checkpoint, output, nextTreeWeight = 0) {
      const sums = nextTreeWeight ? addNextTrees(checkpoint, nextTreeWeight) : scores[checkpoint];
      return sums[0].map((_, row) => inverseLink(sums, output, row));
    },
  };
}
