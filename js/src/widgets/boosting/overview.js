// The "overview" tab: the fit, the residuals with the next tree, and the error by round.

/** @import { Container } from "../../types.js" */
/** @import { State } from "./state.js" */
import { formatNumber } from "../../charts/format.js";
import { createPanels } from "../../charts/layout.js";
import { createErrorPanel } from "./error-panel.js";
import { formatRound } from "./format.js";
import { createFitPanel, createResidualPanel } from "./scatter-panels.js";

const MIN_THREE_COLUMN_WIDTH = 840;

/** @param {State} state */
function describeErrors({ data, curve: { trainingError, validationError, bestRound }, round }) {
  const current = round.get();
  const trainingText = `Round ${formatRound(current)}: ${data.loss} is ${formatNumber(trainingError[current])} on training rows`;
  if (!validationError || bestRound === null) return `${trainingText}.`;
  const text = `${trainingText} and ${formatNumber(validationError[current])} on validation rows`;
  if (current === bestRound) return `${text}, its lowest.`;
  const bestText = bestRound === round.max ? "the last round" : `round ${formatRound(bestRound)}`;
  return `${text} (lowest: ${formatNumber(validationError[bestRound])} at ${bestText}).`;
}

/** @param {Container} container @param {State} state */
export function createOverviewTab(container, state) {
  const scatterSpec = { minWidth: 260 };
  const errorSpec = { title: "Error by round", minWidth: 260 };
  const isWide = container.width >= MIN_THREE_COLUMN_WIDTH;
  const [left, middle, right] = isWide
    ? createPanels(container, [scatterSpec, scatterSpec, errorSpec])
    : [
        ...createPanels(container, [scatterSpec, scatterSpec]),
        ...createPanels(container, [errorSpec]),
      ];
  const height = isWide ? Math.min(400, Math.max(320, 0.9 * left.width)) : 250;
  const hasStudentFit = Boolean(state.data.review?.scores);
  const updateFit = createFitPanel(left, state, { height, hasStudentFit });
  const updateResiduals = createResidualPanel(middle, state, { height });
  const updateErrors = createErrorPanel(right, state, height);
  return () => {
    const values = state.computeRoundValues();
    updateFit(values);
    updateResiduals(values);
    updateErrors();
    return describeErrors(state);
  };
}
