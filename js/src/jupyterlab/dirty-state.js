// Prevents opening a notebook from setting its `dirty` flag.

/** @import { ManagerHandle } from "./manager.js" */
/** @import { NotebookContext } from "./types.js" */

/** @param {NotebookContext["model"]} notebook @param {ManagerHandle} manager */
export function ignoreChangesOnOpen(notebook, manager) {
  // ipywidgets calls `setDirty` for each model that it restores. A model that the user creates
  // needs no such call, because running a cell sets `dirty`.
  manager.ready.then((widgetManager) => {
    widgetManager.setDirty = () => {};
  });
  // JupyterLab writes `language_info` when the kernel connects, and sets `dirty` after this signal.
  notebook.metadataChanged.connect((_, { key }) => {
    if (key !== "language_info" || notebook.dirty) return;
    queueMicrotask(() => {
      notebook.dirty = false;
    });
  });
}
