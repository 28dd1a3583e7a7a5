// The "steps" tab: one round animated in four steps (residuals, fit a tree, shrink, add).

/** @import { Container } from "../../types.js" */
/** @import { State } from "./state.js" */
import { runAnimation } from "../../charts/animation.js";
import { createButton, createControlRow } from "../../charts/controls.js";
import { appendHtml, setAttributes } from "../../charts/dom.js";
import { formatNumber } from "../../charts/format.js";
import { createPanels } from "../../charts/layout.js";
import { describeLastRound } from "./captions.js";
import { formatRate, formatRound } from "./format.js";
import { createFitPanel, createResidualPanel } from "./scatter-panels.js";
import { subtractArrays } from "./state.js";

const STEP_LABELS = ["Residuals", "Fit a tree", "Shrink", "Add"];
const [RESIDUALS, FIT, SHRINK, ADD] = STEP_LABELS.keys();
const STEP_DURATION_MS = 900;

/** @param {State} state @param {number} round the last completed round @param {number} step */
function describeStep({ data, curve }, round, step) {
  const subject =
    data.outputClasses.length > 1 ? "One small tree for each class is" : "A small tree is";
  const errorBefore = formatNumber(curve.trainingError[round]);
  const errorAfter = formatNumber(curve.trainingError[round + 1]);
  const sentences = [
    "Each residual is what the fit so far leaves unexplained.",
    `${subject} fitted to the residuals.`,
    `The tree is multiplied by the learning rate, ${formatRate(data.learningRate)}.`,
    `It is added to the fit, and the training error goes from ${errorBefore} to ${errorAfter}.`,
  ];
  return `From round ${formatRound(round)} to ${formatRound(round + 1)}. ${sentences[step]}`;
}

/** @param {Container} container @param {State} state */
export function createStepsTab(container, state) {
  const { view, staged, round, data } = state;
  // The step is stored with its round, so that changing the round resets it to the first step.
  const selection = view.bindTrait("_step");
  const getStep = () => (selection.get().round === round.get() ? selection.get().step : RESIDUALS);
  /** @param {number} step */
  const setStep = (step) => selection.set({ round: round.get(), step });
  const isLastRound = () => round.get() === round.max;

  const controls = createControlRow(container);
  const group = appendHtml(controls.element, "div", { class: "tw-boosting-steps", role: "group" });
  group.ariaLabel = "Steps of one round";
  const stepButtons = STEP_LABELS.map((label, step) =>
    createButton(
      { ...container, element: group },
      { label: `${step + 1}. ${label}`, onClick: () => setStep(step) },
    ),
  );
  const continueButton = createButton(controls, {
    label: "Continue",
    onClick() {
      if (isLastRound()) return;
      if (getStep() < ADD) setStep(getStep() + 1);
      else round.set(staged.checkpoints[staged.findCheckpoint(round.get()) + 1]);
    },
  });

  const [left, right] = createPanels(container, [{}, {}]);
  const height = left.isStacked ? 250 : undefined;
  const updateFit = createFitPanel(left, state, { height });
  const updateResiduals = createResidualPanel(right, state, { height, treeLabel: "Tree" });
  let animation = new AbortController();
  let target = { round: -1, step: RESIDUALS };
  // The step that is drawn, which is fractional during an animation.
  let time = RESIDUALS;

  function drawFrame() {
    const values = state.computeRoundValues();
    const [fitProgress, shrinkProgress, addProgress] = [FIT, SHRINK, ADD].map((step) =>
      values.tree ? Math.min(1, Math.max(0, time - step + 1)) : 0,
    );
    /** @param {number} weight */
    const predictWithTree = (weight) =>
      staged.predictRows(values.checkpoint, state.getOutput(), weight);
    // The tree grows from zero to its unshrunk size, and then shrinks to a weight of 1.
    const treeWeight =
      (fitProgress * (1 - shrinkProgress)) / (data.learningRate || 1) + shrinkProgress;
    const fit = predictWithTree(addProgress);
    const stemOpacity = 1 - fitProgress;
    const isAdded = addProgress === 1;
    updateFit({ round: isAdded ? values.round + 1 : values.round, fit }, { stemOpacity });
    updateResiduals(
      {
        round: values.round,
        residuals: subtractArrays(state.getObserved(), fit),
        tree: fitProgress > 0 && !isAdded ? subtractArrays(predictWithTree(treeWeight), fit) : null,
      },
      { stemOpacity, fadedTree: shrinkProgress > 0 && !isAdded ? values.tree : null },
    );
  }

  /** Animate to a later step of the same round, and jump to any other step. */
  function moveToSelectedStep() {
    const [previous, step] = [target, getStep()];
    target = { round: round.get(), step };
    if (previous.round === target.round && previous.step === step) return drawFrame();
    animation.abort();
    animation = new AbortController();
    const startTime = previous.round === target.round ? Math.min(time, step) : step;
    /** @param {number} progress */
    const setProgress = (progress) => {
      if (view.signal.aborted) return animation.abort();
      time = startTime + progress * (step - startTime);
      drawFrame();
    };
    if (startTime === step) setProgress(1);
    else runAnimation(STEP_DURATION_MS * (step - startTime), setProgress, animation.signal);
  }

  return () => {
    stepButtons.forEach((button, step) => {
      setAttributes(button, {
        "aria-pressed": step === getStep() && !isLastRound(),
        "aria-disabled": isLastRound(),
      });
    });
    setAttributes(continueButton, { "aria-disabled": isLastRound() });
    moveToSelectedStep();
    if (isLastRound()) return describeLastRound(state);
    return describeStep(state, staged.checkpoints[staged.findCheckpoint(round.get())], getStep());
  };
}
