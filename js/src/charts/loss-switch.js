// The controls that switch a widget between the losses in its payload, without a kernel.

/** @import { Binding, Container } from "../types.js" */
import { createButton, createControlRow, createSelect } from "./controls.js";
import { appendHtml } from "./dom.js";

const LOG_LOSS_KEY = "neg_log_loss";

/**
 * @typedef {object} LossChoice
 * @property {string} key the value of the `scoring` trait
 * @property {string} name
 * @property {string} notice says why this loss is uninformative and log loss is offered, or is empty
 */

/**
 * Return the entry of `losses` with `key`, or the first while Python has yet to send that one.
 * @template {LossChoice} Loss @param {Loss[]} losses @param {string} key
 */
export const findLoss = (losses, key) => losses.find((loss) => loss.key === key) ?? losses[0];

/**
 * Add a menu of `losses` to `controls` if there are several, and the current one's notice, with a
 * button for log loss, to `content`.
 * @param {{ controls: Container, content: Container }} containers
 * @param {Binding<string>} scoring @param {LossChoice[]} losses
 */
export function createLossSwitch({ controls, content }, scoring, losses) {
  if (losses.length < 2) return;
  const { input } = createSelect(controls, {
    label: "Score by",
    value: scoring,
    choices: losses.map(({ key, name }) => [key, name]),
  });
  if (!losses.some(({ notice }) => notice)) return;
  const row = createControlRow(content);
  const text = appendHtml(row.element, "span");
  createButton(row, {
    label: "Use log loss",
    onClick() {
      // This button is about to be hidden.
      input.focus({ preventScroll: true });
      scoring.set(LOG_LOSS_KEY);
    },
  });
  scoring.subscribe((key) => {
    const { notice } = findLoss(losses, key);
    if (text.textContent !== notice) text.textContent = notice;
    row.element.hidden = !notice;
  });
}
