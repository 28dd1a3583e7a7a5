// The life cycle of a widget's view: mounting, building, updating and removal.

/** @import { AnyModel } from "@anywidget/types" */
/** @import { Binding, Container } from "../types.js" */
import baseStyles from "../style.css";
import { deserialize } from "./deserialize.js";
import {
  focusControlsOnPress,
  leaveOnEscape,
  preserveFocus,
  suppressHostShortcuts,
} from "./focus.js";
import { connectToKernel, disableHiddenOptions } from "./kernel.js";
import { detectTheme, observeAppearance } from "./theme.js";
import { createTraitWriter } from "./trait-writer.js";

/** Used until the widget is visible and can be measured. */
const DEFAULT_WIDTH = 720;
const DISCONNECTED_MESSAGE =
  "Not connected to Python. Run the notebook's cells to get the controls that refit the model.";

/**
 * The argument of a widget's `build` function.
 * @template Data
 * @typedef {object} View
 * @property {Data} data the payload from Python
 * @property {Container} controls the top row, whose first slider is the main control
 * @property {Container} content holds the panels
 * @property {(text: string) => void} setStatusText sets the sentence that summarises the state
 * @property {(name: string) => Binding<any>} bindTrait binds a trait, which is synchronised with
 *   Python and with the widget's other views
 * @property {<T>(name: string, initial: T) => Binding<T>} bindState binds a value that is not worth
 *   saving, such as the hovered mark. It is local to this view, and persists across rebuilds.
 * @property {(action: string, args?: Record<string, unknown>) => Promise<any>} callAction calls a
 *   Python action. If it raises, the error is displayed and the result is `undefined`.
 * @property {AbortSignal} signal aborted on the next rebuild, or when the view is removed
 */

/** @param {Element} parent @param {string} className @param {string} [role] */
function appendDiv(parent, className, role) {
  const element = parent.appendChild(document.createElement("div"));
  element.className = className;
  if (role) element.role = role;
  return element;
}

/**
 * Return an anywidget module.
 * @template Data
 * @param {string} name the accessible name
 * @param {(view: View<Data>) => () => void} build draws the static parts, and runs again when the
 *   data, width, theme or pixel ratio changes. It returns an update function, which draws the rest
 *   and runs once after each batch of changes to traits or state.
 * @param {string} [styles] the widget's own style sheet
 */
export function defineWidget(name, build, styles = "") {
  /** @param {{ model: AnyModel, el: HTMLElement }} context */
  function render({ model, el }) {
    const styleElement = el.appendChild(document.createElement("style"));
    styleElement.textContent = baseStyles + styles;
    const root = appendDiv(el, "treewidgets", "group");
    root.ariaLabel = name;
    suppressHostShortcuts(root);
    focusControlsOnPress(root);
    leaveOnEscape(root);
    disableHiddenOptions(root);
    const controls = appendDiv(root, "tw-controls");
    const readout = appendDiv(root, "tw-readout", "status");
    const content = appendDiv(root, "tw-content");
    const kernelStatus = appendDiv(root, "tw-kernel-status", "alert");
    appendDiv(root, "tw-disconnected").textContent = DISCONNECTED_MESSAGE;
    const viewController = new AbortController();
    const sendRequest = connectToKernel(model, root, kernelStatus, viewController.signal);
    const traitWriter = createTraitWriter(model, root, viewController.signal);

    /** @type {Map<string, any>} */
    const localState = new Map();
    /** @type {Set<string>} */
    const boundTraits = new Set();
    /** @type {(() => void)[]} */
    let listeners = [];
    let buildController = new AbortController();
    /** @type {Data | undefined} */
    let data;
    let builtAppearance = "";
    let width = DEFAULT_WIDTH;
    let isUpdateScheduled = false;
    let isDragging = false;
    let hasNewData = true;

    function update() {
      for (const listener of listeners) listener();
      // See `addTooltip`: the chart may have changed under a stationary pointer.
      for (const tooltip of root.querySelectorAll(".tw-tooltip:not([hidden])")) {
        tooltip.dispatchEvent(new Event("widgetupdate"));
      }
    }

    // A microtask batches traits that change together, and still runs before the next paint.
    function scheduleUpdate() {
      traitWriter.restorePending();
      if (isUpdateScheduled) return;
      isUpdateScheduled = true;
      queueMicrotask(() => {
        isUpdateScheduled = false;
        if (hasNewData && !isDragging) rebuildIfStale();
        else update();
      });
    }

    /** @template T @param {() => T} get @param {(value: T) => void} set @returns {Binding<T>} */
    function createBinding(get, set) {
      return {
        get,
        set(value) {
          if (Object.is(value, get())) return;
          set(value);
          scheduleUpdate();
        },
        subscribe(listener) {
          listeners.push(() => listener(get()));
          listener(get());
        },
      };
    }

    /** @type {View<Data>["bindTrait"]} */
    function bindTrait(key) {
      if (!boundTraits.has(key)) model.on(`change:${key}`, scheduleUpdate);
      boundTraits.add(key);
      const [min, max] = model.get("_ranges")[key] ?? [];
      // A slider connected by jslink may have a wider range than the trait.
      /** @param {any} value */
      const clampToRange = (value) =>
        min === undefined ? value : Math.min(max, Math.max(min, Math.round(value)));
      const binding = createBinding(
        () => clampToRange(model.get(key)),
        (value) => traitWriter.write(key, clampToRange(value)),
      );
      return { ...binding, min, max };
    }

    /** @type {View<Data>["bindState"]} */
    function bindState(key, initial) {
      return createBinding(
        () => (localState.has(key) ? localState.get(key) : initial),
        (value) => localState.set(key, value),
      );
    }

    /** @type {View<Data>["callAction"]} */
    function callAction(action, args) {
      // The action may read the traits.
      traitWriter.flush();
      return sendRequest(action, args);
    }

    /** @param {string} text */
    function setStatusText(text) {
      if (readout.textContent !== text) readout.textContent = text;
    }

    // The readout never shrinks, or the charts would jump whenever its line count changed.
    const readoutObserver = new ResizeObserver(([{ contentRect }]) => {
      readout.style.minHeight = `${contentRect.height}px`;
    });
    readoutObserver.observe(readout);

    function rebuildIfStale() {
      // A rebuild replaces the controls, which would cancel a drag.
      if (viewController.signal.aborted || isDragging) return;
      const theme = detectTheme(el);
      width = content.clientWidth || width;
      const appearance = [width, theme.background, theme.foreground, devicePixelRatio].join();
      if (appearance === builtAppearance && !hasNewData) return;
      builtAppearance = appearance;
      if (hasNewData) data = deserialize(model.get("_data"));
      hasNewData = false;
      buildController.abort();
      buildController = new AbortController();
      listeners = [];
      readout.style.minHeight = "";
      root.style.colorScheme = theme.isDark ? "dark" : "light";
      for (const [role, color] of Object.entries(theme)) {
        if (typeof color === "string") root.style.setProperty(`--${role}`, color);
      }
      preserveFocus(root, () => {
        controls.replaceChildren();
        content.replaceChildren();
        const updateWidget = build({
          data: /** @type {Data} */ (data),
          controls: { element: controls, width, theme },
          content: { element: content, width, theme },
          signal: buildController.signal,
          setStatusText,
          bindTrait,
          bindState,
          callAction,
        });
        listeners.push(updateWidget);
        updateWidget();
      });
    }

    function invalidateData() {
      hasNewData = true;
      scheduleUpdate();
    }

    function endDrag() {
      if (!isDragging) return;
      isDragging = false;
      // Deferred until after the "click" event that follows this release.
      setTimeout(rebuildIfStale);
    }

    root.addEventListener("pointerdown", ({ button, target }) => {
      // An open <select> consumes the "pointerup" event.
      isDragging = button === 0 && !(target instanceof HTMLSelectElement);
    });
    for (const type of ["pointerup", "pointercancel", "change", "keydown"]) {
      addEventListener(type, endDrag, { capture: true, signal: viewController.signal });
    }
    model.on("change:_data", invalidateData);
    model.on("change:_ranges", invalidateData);
    observeAppearance(root, rebuildIfStale, viewController.signal);
    rebuildIfStale();

    return () => {
      viewController.abort();
      buildController.abort();
      readoutObserver.disconnect();
      listeners = [];
      model.off("change:_data", invalidateData);
      model.off("change:_ranges", invalidateData);
      for (const key of boundTraits) model.off(`change:${key}`, scheduleUpdate);
      styleElement.remove();
      root.remove();
    };
  }
  return { render };
}
