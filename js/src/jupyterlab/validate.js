// The Validate button, and the dialog that shows its results.

/** @import { NotebookPanel, Packages, ValidationReport } from "./types.js" */
import { postToServer } from "./server.js";

const STATUS_SYMBOLS = { passed: "✓", failed: "✗", manual: "✎" };
const STYLES = `
.tw-validation { width: min(640px, 80vw); font-size: var(--jp-content-font-size1); line-height: 1.4; color: var(--jp-ui-font-color1); }
.tw-validation p { margin: 0 0 8px; }
.tw-validation ol { margin: 0 0 8px; padding: 0; list-style: none; }
.tw-validation li { padding: 8px 0 4px 26px; border-top: 1px solid var(--jp-border-color2); overflow-wrap: anywhere; }
.tw-validation li p { margin: 0 0 4px; }
.tw-validation .tw-symbol { float: left; margin-left: -24px; font-weight: bold; }
.tw-validation [data-status="passed"] .tw-symbol { color: var(--jp-success-color1); }
.tw-validation [data-status="failed"] .tw-symbol { color: var(--jp-error-color1); }
.tw-validation pre { margin: 0 0 4px; padding: 4px 6px; white-space: pre-wrap; background: var(--jp-layout-color2); font-family: var(--jp-code-font-family); font-size: var(--jp-code-font-size); }
.tw-validation .tw-warning { padding-left: 10px; border-left: 4px solid var(--jp-warn-color1); }
`;

/** @param {Element} parent @param {string} tag @param {string} [text] @param {string} [className] */
function appendElement(parent, tag, text = "", className = "") {
  return parent.appendChild(
    Object.assign(document.createElement(tag), { textContent: text, className }),
  );
}

/** @param {HTMLElement} parent @param {ValidationReport} report */
function renderReport(parent, { summary, warnings, questions, notes }) {
  appendElement(appendElement(parent, "p"), "strong", summary);
  for (const warning of warnings) appendElement(parent, "p", warning, "tw-warning");
  const list = appendElement(parent, "ol");
  for (const { title, status, result, hint, code } of questions) {
    const item = appendElement(list, "li");
    item.dataset.status = status;
    appendElement(item, "span", STATUS_SYMBOLS[status], "tw-symbol").ariaHidden = "true";
    const heading = appendElement(item, "p");
    appendElement(heading, "strong", title);
    heading.append(`: ${result}`);
    if (hint) appendElement(item, "p", hint);
    if (code) appendElement(item, "pre", code);
  }
  if (!notes.length) return;
  const details = appendElement(parent, "details");
  appendElement(details, "summary", "How the grader read your notebook");
  for (const note of notes) appendElement(details, "p", note);
}

/** Save the notebook and validate it, in a dialog. @param {NotebookPanel} panel @param {Packages} packages */
async function validateNotebook({ context }, packages) {
  const node = document.createElement("div");
  appendElement(node, "style", STYLES);
  const content = appendElement(
    node,
    "div",
    "Running your notebook from the top. A cell in an endless loop takes a minute or more to time out…",
    "tw-validation",
  );
  Object.assign(content, { role: "status", ariaBusy: "true" });
  // Before the dialog opens, since a conflict on saving needs a dialog of its own.
  await context.save();
  const buttons = [packages.Dialog.okButton({ label: "Close" })];
  packages.showDialog({ title: "Validate", body: new packages.Widget({ node }), buttons });
  const response = await postToServer(packages, "validate", { path: context.path }).catch(
    (error) => ({ error: `The notebook could not be validated. ${error.message}` }),
  );
  content.textContent = response.error ?? "";
  if (!("error" in response)) renderReport(content, response);
  content.ariaBusy = "false";
}

/** @param {NotebookPanel} panel @param {Packages} packages */
export function addValidateButton(panel, packages) {
  const button = new packages.ToolbarButton({
    label: "Validate",
    tooltip: "Save the notebook, and grade it on the released checks",
    onClick: () => validateNotebook(panel, packages),
  });
  panel.toolbar.insertAfter("cellType", "validate", button) ||
    panel.toolbar.addItem("validate", button);
}
