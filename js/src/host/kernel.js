// Remote calls to a widget's Python actions, over anywidget's custom messages.

/** @import { AnyModel } from "@anywidget/types" */
import { deserialize } from "./deserialize.js";

const ACKNOWLEDGEMENT_TIMEOUT_MS = 4000;
const TIMEOUT_MESSAGE = "Waiting for Python. If the kernel was restarted, run this cell again.";
const BUSY_MESSAGE = "Computing…";

/** anywidget loads this module once for each model, so these are the views of one widget. */
let nViews = 0;

/**
 * Return a function that calls a Python action and resolves to its result, or to `undefined` if
 * the action raised. Python acknowledges each request, then sends a second message when done.
 * @param {AnyModel} model
 * @param {HTMLElement} root has `data-live` once the kernel has responded, and `data-busy` while a
 *   request is pending
 * @param {HTMLElement} statusElement displays progress and errors
 * @param {AbortSignal} signal disconnects
 */
export function connectToKernel(model, root, statusElement, signal) {
  /** @type {Map<string, { resolve: (result: any) => void, timer: number }>} */
  const pendingRequests = new Map();

  /** @param {string} text @param {boolean} [isError] */
  function showStatus(text, isError = false) {
    statusElement.textContent = text;
    statusElement.classList.toggle("tw-error", isError);
    root.toggleAttribute("data-busy", pendingRequests.size > 0);
  }

  /**
   * @param {{ id: string, done?: boolean, error?: string }} message
   * @param {DataView[]} buffers
   */
  function handleMessage({ id, done, error }, buffers) {
    root.toggleAttribute("data-live", true);
    const request = pendingRequests.get(id);
    if (!request) return;
    clearTimeout(request.timer);
    if (done) {
      pendingRequests.delete(id);
      request.resolve(error ? undefined : deserialize(buffers[0]));
    }
    showStatus(error ?? (pendingRequests.size ? BUSY_MESSAGE : ""), Boolean(error));
  }

  /** @param {Record<string, unknown>} request */
  function sendRequest(request) {
    try {
      model.send(request);
    } catch {
      // A restart disposes of the comm, and the request then times out.
    }
  }

  model.on("msg:custom", handleMessage);
  signal.addEventListener("abort", () => {
    model.off("msg:custom", handleMessage);
    for (const { timer } of pendingRequests.values()) clearTimeout(timer);
    sendRequest({ id: "views", nViews: --nViews });
  });
  // Python keeps a widget that has views. The acknowledgement also sets `data-live`.
  sendRequest({ id: "views", nViews: ++nViews });

  /** @param {string} action @param {Record<string, unknown>} [args] @returns {Promise<any>} */
  return (action, args = {}) =>
    new Promise((resolve) => {
      // The id is random because responses are broadcast to every view, in every browser tab.
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      const timer = setTimeout(() => showStatus(TIMEOUT_MESSAGE), ACKNOWLEDGEMENT_TIMEOUT_MS);
      pendingRequests.set(id, { resolve, timer });
      showStatus(BUSY_MESSAGE);
      sendRequest({ id, action, args });
    });
}

/**
 * Before a menu in `root` handles input, disable the options that the style sheet hides for lack of
 * a kernel. WebKit lists an option even if it has `display: none`.
 * @param {HTMLElement} root
 */
export function disableHiddenOptions(root) {
  for (const type of ["pointerdown", "keydown"]) {
    root.addEventListener(type, ({ target }) => {
      if (!(target instanceof HTMLSelectElement)) return;
      for (const option of target.options) {
        if (!option.classList.contains("tw-needs-kernel")) continue;
        option.disabled = getComputedStyle(option).display === "none";
      }
    });
  }
}
