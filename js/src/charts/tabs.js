// A tab list whose panels are built lazily.

/** @import { Binding, Container } from "../types.js" */
import { appendHtml, setAttributes } from "./dom.js";
import { memoizeLast } from "./memoize.js";

/**
 * @typedef {object} TabSpec
 * @property {string} label
 * @property {string} [key] defaults to `label`
 * @property {(container: Container) => () => void} build runs when the tab is first selected, and
 *   returns the panel's update function
 */

/**
 * @param {Container} container
 * @param {Binding<string>} selectedKey
 * @param {TabSpec[]} specs
 * @returns {() => void} shows and updates the selected panel
 */
export function createTabs(container, selectedKey, specs) {
  const tabList = appendHtml(container.element, "div", {
    class: "tw-tabs",
    role: "tablist",
    "aria-label": "Views",
  });
  tabList.hidden = specs.length < 2;
  const tabs = specs.map(({ label, key = label, build }, index) => {
    const button = appendHtml(tabList, "button", { type: "button", role: "tab" }, label);
    const panel = appendHtml(container.element, "div", { role: "tabpanel", "aria-label": label });
    button.addEventListener("click", () => selectedKey.set(key));
    button.addEventListener("keydown", (event) => {
      /** @type {Record<string, number>} */
      const indexByKey = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
      if (!(event.key in indexByKey)) return;
      event.preventDefault();
      const target = tabs.at(indexByKey[event.key] % specs.length);
      target?.button.focus();
      target?.button.click();
    });
    return { key, build, button, panel, update: /** @type {(() => void) | null} */ (null) };
  });
  const selectTab = memoizeLast((/** @type {(typeof tabs)[number]} */ selected) => {
    const hidesFocus = tabs.some((tab) => tab !== selected && tab.panel.matches(":focus-within"));
    if (hidesFocus) selected.button.focus({ preventScroll: true });
    for (const tab of tabs) {
      const isSelected = tab === selected;
      setAttributes(tab.button, { "aria-selected": isSelected, tabindex: isSelected ? 0 : -1 });
      tab.panel.hidden = !isSelected;
    }
    selected.update ??= selected.build({ ...container, element: selected.panel });
    return selected.update;
  });
  return () => {
    const updatePanel = selectTab(tabs.find(({ key }) => key === selectedKey.get()) ?? tabs[0]);
    updatePanel();
  };
}

/**
 * Return specs for `createTabs` from panels whose update functions return the status text.
 * @param {[key: string, label: string, build: (container: Container) => () => string][]} panels
 * @param {(text: string) => void} setStatusText
 * @returns {TabSpec[]}
 */
export function createTabSpecs(panels, setStatusText) {
  return panels.map(([key, label, build]) => ({
    key,
    label,
    build(container) {
      const update = build(container);
      return () => setStatusText(update());
    },
  }));
}
