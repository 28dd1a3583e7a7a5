// Keyboard focus: which keys the notebook host receives, and where focus goes after a rebuild.

const SUPPRESS_ATTRIBUTE = "data-lm-suppress-shortcuts";
const FOCUSABLE_SELECTOR = "input, select, button, [tabindex]";

/**
 * Stop JupyterLab from treating keys pressed inside `root` as its own shortcuts.
 *
 * JupyterLab intercepts arrows and letters unless the focused element itself has
 * `SUPPRESS_ATTRIBUTE`. The attribute would also disable Shift+Enter and Ctrl+S, so it is set or
 * removed on each key press.
 * @param {HTMLElement} root
 */
export function suppressHostShortcuts(root) {
  root.addEventListener("focusin", ({ target }) => {
    /** @type {Element} */ (target).setAttribute(SUPPRESS_ATTRIBUTE, "true");
  });
  root.addEventListener(
    "keydown",
    ({ target, key, shiftKey, ctrlKey, metaKey, altKey }) => {
      const element = /** @type {Element} */ (target);
      const isHostShortcut = ctrlKey || metaKey || altKey || (shiftKey && key === "Enter");
      if (isHostShortcut || key === "Escape") element.removeAttribute(SUPPRESS_ATTRIBUTE);
      else element.setAttribute(SUPPRESS_ATTRIBUTE, "true");
    },
    { capture: true },
  );
}

/**
 * Make a press on a control in `root` focus it. Safari does so only for a control with an explicit
 * `tabindex`, and otherwise focuses the notebook cell, which then receives the arrow keys.
 * @param {HTMLElement} root
 */
export function focusControlsOnPress(root) {
  root.addEventListener("pointerdown", ({ target }) => {
    const element = /** @type {Element} */ (target);
    const control = element.closest("label")?.control ?? element.closest("input, select, button");
    if (control && !control.hasAttribute("tabindex")) control.setAttribute("tabindex", "0");
  });
}

/**
 * Make Escape move the focus to the notebook cell around `root`, where the host's shortcuts apply.
 * @param {HTMLElement} root
 */
export function leaveOnEscape(root) {
  root.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    /** @type {HTMLElement | null} */ (root.closest(".jp-Cell"))?.focus({ preventScroll: true });
  });
}

/**
 * Call `rebuild`, which replaces the controls in `root`. If one had focus, focus the new control
 * with the same tag and accessible name, or else the selected tab.
 * @param {HTMLElement} root
 * @param {() => void} rebuild
 */
export function preserveFocus(root, rebuild) {
  const getControls = () =>
    /** @type {HTMLElement[]} */ ([...root.querySelectorAll(FOCUSABLE_SELECTOR)]);
  /** @param {HTMLElement} control */
  const getName = (control) => control.ariaLabel ?? control.textContent;
  const focused = getControls().find((control) => control.matches(":focus"));
  rebuild();
  if (!focused) return;
  const controls = getControls();
  const replacement =
    controls.find(
      (control) => control.tagName === focused.tagName && getName(control) === getName(focused),
    ) ?? controls.find((control) => control.ariaSelected === "true");
  replacement?.focus({ preventScroll: true });
}
