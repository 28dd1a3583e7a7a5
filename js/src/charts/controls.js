// Form controls. They are native elements, so keyboard, touch and screen readers work as usual.
// A control with `needsKernel` is visible only while the kernel responds.

/** @import { Binding, Container } from "../types.js" */
import { appendHtml, setAttributes } from "./dom.js";
import { formatInteger } from "./format.js";
import { memoizeLast } from "./memoize.js";
import { measureText } from "./text.js";

/** @param {string} baseClass @param {boolean} [needsKernel] */
const getClassName = (baseClass, needsKernel) =>
  needsKernel ? `${baseClass} tw-needs-kernel` : baseClass;

/**
 * Return a binding for a value that only Python can change.
 * @template T
 * @param {T} currentValue
 * @param {(value: T) => unknown} onChange should call an action that sends new data
 * @returns {Binding<T> & { isRemote: true }}
 */
export function createRemoteBinding(currentValue, onChange) {
  /** @type {((value: T) => void) | undefined} */
  let subscriber;
  return {
    isRemote: true,
    get: () => currentValue,
    async set(value) {
      await onChange(value);
      // On success a rebuild has replaced the control. On failure this resets it.
      subscriber?.(currentValue);
    },
    subscribe(listener) {
      subscriber = listener;
      listener(currentValue);
    },
  };
}

/**
 * Create an additional row of controls, for one tab or panel.
 * @param {Container} container @param {{ needsKernel?: boolean }} [options]
 * @returns {Container}
 */
export function createControlRow(container, { needsKernel } = {}) {
  const className = getClassName("tw-controls", needsKernel);
  return { ...container, element: appendHtml(container.element, "div", { class: className }) };
}

/**
 * Create an integer slider, by default over the range of `value`. To select from a list, bind an
 * index and look it up in `format`. With `setsOnRelease`, the default for a slider that
 * `needsKernel`, a drag sets `value` once, at its end.
 * @param {Container} container
 * @param {{ label: string, value: Binding<number>, min?: number, max?: number | (() => number),
 *   format?: (value: number) => string, valueWidth?: number, needsKernel?: boolean,
 *   setsOnRelease?: boolean }} options
 */
export function createSlider(container, options) {
  const { label, value, min = value.min ?? 0, max = value.max ?? 0, needsKernel } = options;
  const { format = formatInteger, setsOnRelease = needsKernel } = options;
  const className = getClassName("tw-control tw-slider", needsKernel);
  const element = appendHtml(container.element, "label", { class: className });
  appendHtml(element, "span", {}, label);
  const getMax = typeof max === "function" ? max : () => max;
  const input = appendHtml(element, "input", { type: "range", min, step: 1, "aria-label": label });
  const valueLabel = appendHtml(element, "span", { class: "tw-slider-value", "aria-hidden": true });
  // The label has a fixed width, so that the track does not change length during a drag.
  const sampleTexts = [min, Math.round((min + getMax()) / 2), getMax()].map(format);
  const maxTextWidth = Math.max(...sampleTexts.map((text) => measureText(text, true)));
  valueLabel.style.width = `${options.valueWidth ?? 1.08 * maxTextWidth + 12}px`;

  const setMax = memoizeLast((/** @type {number} */ max) => setAttributes(input, { max }));
  const setValueText = memoizeLast((/** @type {string} */ text) => {
    valueLabel.textContent = text;
    setAttributes(input, { "aria-valuetext": text });
  });
  /** @param {number} sliderValue */
  function showValue(sliderValue) {
    setMax(getMax());
    input.valueAsNumber = sliderValue;
    setValueText(format(sliderValue));
  }
  input.addEventListener("input", () => showValue(input.valueAsNumber));
  input.addEventListener(setsOnRelease ? "change" : "input", () => value.set(input.valueAsNumber));
  value.subscribe(showValue);
  return { element, input };
}

/**
 * Return a function that tells whether a key press on the closed `menu` is being handled. The
 * browser then fires "change" for every option that the arrow keys or typed letters pass.
 * @param {HTMLSelectElement} menu
 */
function trackKeyPresses(menu) {
  let isHandlingKey = false;
  /** @param {KeyboardEvent} event */
  function handleKey({ key }) {
    isHandlingKey = key !== "Enter" && key !== "Tab";
    setTimeout(() => {
      isHandlingKey = false;
    });
  }
  menu.addEventListener("keydown", handleKey);
  menu.addEventListener("keypress", handleKey);
  return () => isHandlingKey;
}

/**
 * Create a menu. A choice that Python must compute is not set while the keyboard moves through the
 * closed menu: it is pending until Enter or a loss of focus sets it, or Escape discards it.
 * @template T
 * @param {Container} container
 * @param {{ label: string, value: Binding<T> & { isRemote?: boolean }, choices: [T, string][],
 *   needsKernel?: boolean, choiceNeedsKernel?: (choice: T) => boolean }} options
 *   Each of `choices` is a value and its text. Python computes every choice of a menu that
 *   `needsKernel` or has a remote binding, and otherwise those for which `choiceNeedsKernel`.
 */
export function createSelect(container, options) {
  const { label, value, choices, needsKernel, choiceNeedsKernel = () => false } = options;
  const className = getClassName("tw-control", needsKernel);
  const element = appendHtml(container.element, "label", { class: className });
  appendHtml(element, "span", {}, label);
  const input = appendHtml(element, "select", { "aria-label": label });
  for (const [choice, text] of choices) {
    const option = appendHtml(input, "option", {}, text);
    if (choiceNeedsKernel(choice)) option.className = "tw-needs-kernel";
  }
  const pendingHint = appendHtml(element, "span", {}, "Enter to apply");
  pendingHint.hidden = true;
  const isHandlingKey = trackKeyPresses(input);
  const getChoice = () => choices[input.selectedIndex][0];

  function showValue() {
    pendingHint.hidden = true;
    input.selectedIndex = choices.findIndex(([choice]) => choice === value.get());
  }

  function commitChoice() {
    pendingHint.hidden = true;
    if (getChoice() !== value.get()) value.set(getChoice());
  }

  input.addEventListener("change", () => {
    const isRemote = needsKernel || value.isRemote || choiceNeedsKernel(getChoice());
    if (isRemote && isHandlingKey()) pendingHint.hidden = getChoice() === value.get();
    else commitChoice();
  });
  input.addEventListener("keydown", (event) => {
    if (pendingHint.hidden) return;
    if (event.key === "Escape") showValue();
    if (event.key !== "Enter") return;
    // Enter would also open the menu.
    event.preventDefault();
    commitChoice();
  });
  input.addEventListener("blur", () => pendingHint.hidden || commitChoice());
  value.subscribe(() => pendingHint.hidden && showValue());
  return { element, input };
}

/**
 * @param {Container} container
 * @param {{ label: string, value: Binding<boolean>, needsKernel?: boolean }} options
 */
export function createCheckbox(container, { label, value, needsKernel }) {
  const className = getClassName("tw-control", needsKernel);
  const element = appendHtml(container.element, "label", { class: className });
  const input = appendHtml(element, "input", { type: "checkbox", "aria-label": label });
  appendHtml(element, "span", {}, label);
  input.addEventListener("change", () => value.set(input.checked));
  value.subscribe((isChecked) => {
    input.checked = isChecked;
  });
  return { element, input };
}

/**
 * @param {Container} container
 * @param {{ label: string, onClick: () => void, needsKernel?: boolean }} options
 */
export function createButton(container, { label, onClick, needsKernel }) {
  const attributes = { type: "button", class: getClassName("tw-button", needsKernel) };
  const element = appendHtml(container.element, "button", attributes, label);
  element.addEventListener("click", onClick);
  return element;
}
