// The "Curves" tab: the curves, beside their cross-section at the cursor.

/** @import { Container } from "../../types.js" */
/** @import { Store } from "./types.js" */
import { createCrossSection, SCATTER_SIZE, SWARM_SIZE } from "./cross-section.js";
import { createCurvesLayout } from "./curves-layout.js";

/** @param {Container} container @param {Store} store */
export function createCurvesTab(container, store) {
  return createCurvesLayout(container, store, {
    getSize: ({ colorBy }) => (colorBy ? SCATTER_SIZE : SWARM_SIZE),
    build: createCrossSection,
  });
}
