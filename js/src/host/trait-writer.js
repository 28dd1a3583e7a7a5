// Throttles the synchronisation of traits with Python.

/** @import { AnyModel } from "@anywidget/types" */

/** Long enough for the browser to paint the change before the first message. */
const FIRST_SYNC_DELAY_MS = 35;
const SYNC_INTERVAL_MS = 100;

/**
 * Return a writer that sets a trait in the browser's model immediately. Each message to Python
 * costs time in the page, the server and the kernel, so while the user operates a control the trait
 * is synchronised after the redraw, then every `SYNC_INTERVAL_MS`, and finally on release.
 * @param {AnyModel} model
 * @param {HTMLElement} root contains the controls
 * @param {AbortSignal} signal flushes and removes the global listeners
 */
export function createTraitWriter(model, root, signal) {
  /** @type {Map<string, unknown>} */
  const pendingValues = new Map();
  let isInteracting = false;
  /** @type {number | undefined} */
  let timer;

  function flush() {
    if (!pendingValues.size) return;
    pendingValues.clear();
    model.save_changes();
  }

  function flushPeriodically() {
    timer = pendingValues.size ? setTimeout(flushPeriodically, SYNC_INTERVAL_MS) : undefined;
    flush();
  }

  function startInteraction() {
    isInteracting = true;
  }

  function endInteraction() {
    isInteracting = false;
    clearTimeout(timer);
    timer = undefined;
    flush();
  }

  /** A slider fires "change" on release, but a select at every step. @param {Event} event */
  function handleChange({ target }) {
    if (target instanceof HTMLInputElement && target.type === "range") endInteraction();
    else startInteraction();
  }

  root.addEventListener("input", startInteraction, { capture: true });
  root.addEventListener("change", handleChange, { capture: true });
  // On the window, so that Python has the value before the user can run another cell.
  for (const type of ["pointerup", "pointercancel", "keyup", "focusin"]) {
    addEventListener(type, endInteraction, { capture: true, signal });
  }
  signal.addEventListener("abort", endInteraction);

  return {
    flush,

    /** @param {string} key @param {unknown} value */
    write(key, value) {
      pendingValues.set(key, value);
      model.set(key, value);
      if (isInteracting) timer ??= setTimeout(flushPeriodically, FIRST_SYNC_DELAY_MS);
      else flush();
    },

    /**
     * Set the pending values in the model again. Call this on every change, so that Python's echo
     * of an earlier value cannot overwrite a later one.
     */
    restorePending() {
      for (const [key, value] of pendingValues) if (model.get(key) !== value) model.set(key, value);
    },
  };
}
