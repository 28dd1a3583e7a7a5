// The "features" tab: the error curves' plateaus, and the error by features per split.

/** @import { Container } from "../../types.js" */
/** @import { Loss } from "./payload.js" */
/** @import { State } from "./state.js" */
import { least, range, sort } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createChart } from "../../charts/chart.js";
import { createControlRow, createRemoteBinding, createSelect } from "../../charts/controls.js";
import { formatCount } from "../../charts/format.js";
import { createDynamicRegion, createPanels } from "../../charts/layout.js";
import { createLine, createMarker } from "../../charts/lines.js";
import { addTooltip } from "../../charts/pointer.js";
import { createErrorChart, getErrorAxis, getForestColor } from "./error-chart.js";
import { formatError } from "./format.js";

const HEIGHT = 320;

/** @param {Loss} loss */
const getPlateauDomain = ({ plateauRange }) => computeDomain([plateauRange], 0.12);

/** @param {Container} container @param {State} state @param {Loss} loss @param {number[]} domain */
function createErrorByFeaturesChart(container, { data, nTrees }, loss, domain) {
  const { theme } = container;
  const chart = createChart(container, {
    description: "Out-of-bag error against the number of features per split",
    x: {
      label: "Features per split",
      domain: computeDomain([[1, data.nFeatures]], 0.06),
      integer: true,
    },
    y: getErrorAxis(loss, loss.errorName, domain),
    height: HEIGHT,
  });
  const sortedForests = sort(loss.forests, ({ featuresPerSplit }) => featuresPerSplit);
  const line = createLine(chart, { color: theme.faint, width: 1.5, name: "by-features" });
  const markers = loss.forests.map((forest) =>
    createMarker(chart, { color: getForestColor(forest, theme), radius: 6.5 }),
  );
  addTooltip(chart, (px) => {
    const nearest = least(sortedForests, ({ featuresPerSplit }) =>
      Math.abs(chart.x(featuresPerSplit) - px),
    );
    return nearest && [nearest.label, formatError(loss, nearest.error[nTrees.get() - 1])];
  });
  return () => {
    const treeIndex = nTrees.get() - 1;
    line.update(
      sortedForests.map(({ featuresPerSplit }) => featuresPerSplit),
      sortedForests.map(({ error }) => error[treeIndex]),
    );
    loss.forests.forEach(({ featuresPerSplit, error }, index) => {
      markers[index].moveTo(featuresPerSplit, error[treeIndex]);
    });
  };
}

/** Create the menus that fit and remove forests in Python. @param {Container} container @param {State} state */
function createForestMenus(container, { view, data, getLoss }) {
  const controlRow = createControlRow(container, { needsKernel: true });

  /** @param {string} label @param {string} action @param {number[]} counts @param {string} emptyText */
  function createActionMenu(label, action, counts, emptyText) {
    const placeholder = counts.length ? "Choose…" : emptyText;
    // The value 0 is the placeholder.
    const { input } = createSelect(controlRow, {
      label,
      value: createRemoteBinding(0, (count) => view.callAction(action, { max_features: count })),
      choices: [0, ...counts].map((count) => [
        count,
        count ? formatCount(count, "feature") : placeholder,
      ]),
    });
    // Unlike `disabled`, this keeps the focus on a menu whose last choice was just used.
    input.ariaDisabled = String(!counts.length);
  }

  const drawnCounts = getLoss().forests.map(({ featuresPerSplit }) => featuresPerSplit);
  const isFull = drawnCounts.length >= data.maxForests;
  const unusedCounts = range(1, data.nFeatures + 1).filter((count) => !drawnCounts.includes(count));
  createActionMenu(
    "Add a forest with",
    "add_forest",
    isFull ? [] : unusedCounts,
    isFull ? `Limit of ${data.maxForests}: remove one` : "All are drawn",
  );
  createActionMenu(
    "Remove the forest with",
    "remove_forest",
    sort(drawnCounts.slice(1)),
    "None added",
  );
}

/** @param {State} state */
function describeBestForest({ getLoss, nTrees }) {
  const loss = getLoss();
  const treeIndex = nTrees.get() - 1;
  const best = least(loss.forests, ({ error }) => error[treeIndex]) ?? loss.forests[0];
  const qualifier = loss.forests.length > 1 ? "the lowest" : "the";
  return (
    `${formatCount(nTrees.get(), "tree")}: ${qualifier} out-of-bag ${loss.errorName} is ` +
    `${formatError(loss, best.error[treeIndex])}, with ${formatCount(best.featuresPerSplit, "feature")} per split.`
  );
}

/** @param {Container} container @param {State} state */
export function createFeaturesTab(container, state) {
  createForestMenus(container, state);
  const [left, right] = createPanels(container, [
    { title: "The plateau, close up", weight: 3 },
    { title: "Out-of-bag error at the cursor", weight: 2, minWidth: 260 },
  ]);
  const getPlateauChart = createDynamicRegion(left, (region, /** @type {Loss} */ loss) =>
    createErrorChart(region, state, loss, { height: HEIGHT, domain: getPlateauDomain(loss) }),
  );
  const getErrorByFeaturesChart = createDynamicRegion(
    right,
    (region, /** @type {Loss} */ loss, /** @type {boolean} */ isOnPlateau) => {
      const errors = loss.forests.map(({ error }) => error);
      const domain = isOnPlateau ? getPlateauDomain(loss) : computeDomain(errors, 0.06);
      return createErrorByFeaturesChart(region, state, loss, domain);
    },
  );
  return () => {
    const loss = state.getLoss();
    const [low, high] = getPlateauDomain(loss);
    const errors = loss.forests.map(({ error }) => error[state.nTrees.get() - 1]);
    getPlateauChart(loss).update();
    getErrorByFeaturesChart(
      loss,
      errors.every((error) => low <= error && error <= high),
    )();
    return describeBestForest(state);
  };
}
