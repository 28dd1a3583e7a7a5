// The controls above and below the tabs.

/** @import { Container } from "../../types.js" */
/** @import { State } from "./state.js" */
import {
  createButton,
  createControlRow,
  createRemoteBinding,
  createSelect,
  createSlider,
} from "../../charts/controls.js";
import { appendHtml } from "../../charts/dom.js";
import { formatRate } from "./format.js";

const LEARNING_RATE_CHOICES = [0.01, 0.03, 0.1, 0.3, 0.5, 1];
const MAX_DEPTH_CHOICES = [1, 2, 3, 4, 6, 8];
// The fit changes most in the first rounds, so playback starts slowly and accelerates.
const INITIAL_DELAY_MS = 600;
const MIN_DELAY_MS = 40;
// At full speed, playback skips rounds so as to cover all of them in this many frames.
const PLAYBACK_FRAMES = 300;

/** @param {Container} container @param {State} state */
function createPlayButton(container, { view, round }) {
  const lastRound = round.max ?? 0;
  let timer = 0;

  function pausePlayback() {
    clearTimeout(timer);
    timer = 0;
    button.textContent = "Play";
  }

  function scheduleNextFrame() {
    const currentRound = round.get();
    const delay = Math.max(MIN_DELAY_MS, INITIAL_DELAY_MS / (1 + currentRound / 4));
    timer = setTimeout(() => {
      // The user or Python changed the round in the meantime.
      if (round.get() !== currentRound) return pausePlayback();
      const stride = Math.ceil(Math.min(lastRound / PLAYBACK_FRAMES, 1 + currentRound / 50));
      round.set(currentRound + stride);
      if (round.get() < lastRound) scheduleNextFrame();
      else pausePlayback();
    }, delay);
  }

  const button = createButton(container, {
    label: "Play",
    onClick() {
      if (timer) return pausePlayback();
      round.set(round.get() < lastRound ? round.get() + 1 : 0);
      button.textContent = "Pause";
      scheduleNextFrame();
    },
  });
  view.signal.addEventListener("abort", pausePlayback);
}

/** @param {string[]} names @returns {[string, string][]} */
const toChoices = (names) => names.map((name) => [name, name]);

/** Create the controls for the round, feature and class, which need no kernel. @param {State} state */
export function createMainControls(state) {
  const { view, data, round } = state;
  createSlider(view.controls, { label: "Round", value: round });
  const element = appendHtml(view.controls.element, "div", { class: "tw-boosting-playback" });
  const playback = { ...view.controls, element };
  createButton(playback, { label: "Back", onClick: () => round.set(round.get() - 1) });
  createButton(playback, { label: "Step", onClick: () => round.set(round.get() + 1) });
  createPlayButton(playback, state);

  if (data.featureNames.length > 1) {
    const loadedNames = new Set(data.columns.map(({ name }) => name));
    createSelect(view.controls, {
      label: "Feature",
      value: state.feature,
      choices: toChoices(data.featureNames),
      choiceNeedsKernel: (name) => !loadedNames.has(name),
    });
  }
  if (data.outputClasses.length > 1) {
    createSelect(view.controls, {
      label: "Class",
      value: state.targetClass,
      choices: toChoices(data.outputClasses),
    });
  }
}

/** Create the menus for the learning rate and depth, which refit in Python. @param {State} state */
export function createRefitControls({ view, data }) {
  const controlRow = createControlRow(view.content, { needsKernel: true });
  controlRow.element.classList.add("tw-boosting-refit");

  /** @param {string} label @param {string} parameter @param {number | null} current @param {(number | null)[]} presets */
  function createRefitMenu(label, parameter, current, presets) {
    const values = [...new Set([...presets, current])].sort(
      (a, b) => (a ?? Infinity) - (b ?? Infinity),
    );
    createSelect(controlRow, {
      label,
      choices: values.map((value) => [value, value === null ? "no limit" : formatRate(value)]),
      value: createRemoteBinding(current, (value) =>
        view.callAction("set_hyperparameter", { name: parameter, value }),
      ),
    });
  }

  createRefitMenu("Learning rate", "learning_rate", data.learningRate, [
    ...LEARNING_RATE_CHOICES,
    data.original.learningRate,
  ]);
  createRefitMenu("Depth", "max_depth", data.maxDepth, [
    ...MAX_DEPTH_CHOICES,
    data.original.maxDepth,
  ]);
  if (data.isCopy) {
    createButton(controlRow, { label: "Restore", onClick: () => view.callAction("restore") });
  }
}
