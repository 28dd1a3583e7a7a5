// The two scatter panels: observed values with the fit, and residuals with the next tree.

/** @import { Container } from "../../types.js" */
/** @import { State } from "./state.js" */
import { appendSvg } from "../../charts/dom.js";
import { createLegend } from "../../charts/legend.js";
import { createFeatureRegion } from "./feature-region.js";
import { formatRound } from "./format.js";
import { createScatterChart, STUDENT_DASH } from "./scatter-chart.js";

/**
 * @param {Container} container @param {State} state
 * @param {{ height?: number, hasStudentFit?: boolean }} [options]
 */
export function createFitPanel(container, state, { height, hasStudentFit } = {}) {
  return createFeatureRegion(container, state, (region) => {
    const { theme } = region;
    const observed = state.getObserved();
    const scatter = createScatterChart(region, state, {
      description: "Each training row's observed value and its fit",
      label: state.data.fitLabels[state.getOutput()],
      domain: state.domains.fit,
      height,
    });
    scatter.staticLayer.drawPoints({ x: scatter.x, y: observed, alpha: scatter.pointAlpha });
    const drawFit = scatter.createPredictionMark({ color: theme.fit, name: "fit" });
    const drawStudentFit = scatter.createPredictionMark({
      color: theme.student,
      name: "student-fit",
      isOverlay: true,
    });
    createLegend(region, [
      { text: "Observed", color: theme.data, shape: "circle" },
      { text: "Fit", color: theme.fit },
      ...(hasStudentFit ? [{ text: "Your boost", color: theme.student, dash: STUDENT_DASH }] : []),
    ]);

    /**
     * @param {{ round: number, fit: Float64Array, studentFit?: Float64Array | null }} values
     * @param {{ stemOpacity?: number, highlightedRow?: number }} [options]
     */
    function update({ round, fit, studentFit = null }, options = {}) {
      const { stemOpacity = 0, highlightedRow = state.hoveredRow.get() } = options;
      const title = round ? `Fit after round ${formatRound(round)}` : "The constant start";
      scatter.beginFrame(title, [observed, fit], highlightedRow);
      if (stemOpacity) scatter.drawStems(fit, observed, stemOpacity);
      drawFit(fit);
      drawStudentFit(studentFit);
    }
    return update;
  });
}

/**
 * @param {Container} container @param {State} state
 * @param {{ height?: number, treeLabel?: string }} [options]
 */
export function createResidualPanel(
  container,
  state,
  { height, treeLabel = `Next tree, ${state.shrinkage}` } = {},
) {
  return createFeatureRegion(container, state, (region) => {
    const { theme } = region;
    const scatter = createScatterChart(region, state, {
      description: "Each training row's residual and the next tree",
      label: "Observed − fit",
      domain: state.domains.residual,
      height,
    });
    const { chart, x, pointAlpha, dynamicLayer } = scatter;
    const zeros = new Float64Array(x.length);
    appendSvg(chart.background, "line", {
      x1: chart.left,
      x2: chart.right,
      y1: chart.y(0),
      y2: chart.y(0),
      stroke: theme.muted,
    });
    const color = theme.chosen;
    const drawFadedTree = scatter.createPredictionMark({ color, name: "unshrunk", opacity: 0.25 });
    const drawTree = scatter.createPredictionMark({ color, name: "tree" });
    createLegend(region, [
      { text: "Residual", color: theme.data, shape: "circle" },
      { text: treeLabel, color },
    ]);

    /**
     * @param {{ round: number, residuals: Float64Array, tree: Float64Array | null }} values
     * @param {{ stemOpacity?: number, fadedTree?: Float64Array | null, emphasizedRows?: number[] }} [options]
     */
    function update({ round, residuals, tree }, options = {}) {
      const { stemOpacity = 0, fadedTree = null, emphasizedRows } = options;
      const title = tree ? `Residuals and tree ${formatRound(round + 1)}` : "Residuals";
      scatter.beginFrame(title, tree ? [residuals, tree] : [residuals], state.hoveredRow.get());
      if (stemOpacity) scatter.drawStems(zeros, residuals, stemOpacity);
      const alpha = emphasizedRows ? 0.4 * pointAlpha : pointAlpha;
      dynamicLayer.drawPoints({ x, y: residuals, alpha });
      if (emphasizedRows) {
        dynamicLayer.drawPoints({ x, y: residuals, rows: emphasizedRows, color: theme.foreground });
      }
      drawFadedTree(fadedTree);
      drawTree(tree);
    }
    return update;
  });
}
