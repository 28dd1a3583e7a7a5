// Access to the ipywidgets manager of a notebook.

/** @import { NotebookPanel, WidgetManager } from "./types.js" */

export const WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json";

/** @typedef {{ current: WidgetManager | null, ready: Promise<WidgetManager> }} ManagerHandle */

/**
 * Return a handle to the manager, which never becomes ready in a notebook without a kernel.
 * @param {NotebookPanel} panel
 * @returns {ManagerHandle}
 */
export function connectWidgetManager({ context, content }) {
  async function waitForManager() {
    await context.sessionContext.ready;
    // ipywidgets creates the manager in its own reaction to the same promise.
    await new Promise((resolve) => setTimeout(resolve));
    // It has no accessor for the manager, but gives it to each renderer.
    const renderer = /** @type {any} */ (content.rendermime.createRenderer(WIDGET_VIEW_MIME_TYPE));
    /** @type {WidgetManager} */
    const manager = await renderer._manager.promise;
    renderer.dispose();
    handle.current = manager;
    return manager;
  }
  /** @type {ManagerHandle} */
  const handle = { current: null, ready: waitForManager() };
  return handle;
}
