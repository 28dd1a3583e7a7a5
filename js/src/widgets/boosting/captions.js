// Texts that belong to more than one tab.

/** @import { State } from "./state.js" */
import { formatCount } from "../../charts/format.js";
import { formatRate, formatRound } from "./format.js";

/** Return the read-out of a tab that has no next tree to show. @param {State} state */
export const describeLastRound = ({ round }) =>
  `Round ${formatRound(round.get())} is the last. Move the slider back to see a tree.`;

/** Explain the trees, unless each leaf is simply a mean residual. @param {State} state */
function describeTrees({ data, scoreName }) {
  if (data.scale) {
    return `Trees add to the ${scoreName}, and are drawn by how far they would move each fit.`;
  }
  if (data.trainingLoss === "mean squared error") return "";
  return "With this loss, splits are chosen on the gradient: the residuals' signs, or capped residuals.";
}

/** Return the note under the widget: the model, and any omitted rows or rounds. @param {State} state */
export function formatFootnote(state) {
  const { data, staged, round } = state;
  const { nTraining, nTrainingTotal } = data.rows;
  const [nRounds, nCheckpoints] = [round.max ?? 0, staged.checkpoints.length];
  const depth = data.maxDepth === null ? "no limit on depth" : `depth ${data.maxDepth}`;
  const sentences = [
    data.description,
    `${formatCount(nRounds, "round")}, ${depth}, learning rate ${formatRate(data.learningRate)}.`,
    data.nRoundsUsed < nRounds &&
      `It stopped early, and predicts with its first ${formatCount(data.nRoundsUsed, "round")}.`,
    data.nFeatures > 1 &&
      "Each dash is one row's prediction from all the features, not the effect of the one on the axis.",
    describeTrees(state),
    nTraining < nTrainingTotal &&
      `A sample of ${formatCount(nTraining, "training row")} is drawn; the errors use every row.`,
    nCheckpoints <= nRounds &&
      `The rows are held for ${formatCount(nCheckpoints, "round")}; titles say which is drawn.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
