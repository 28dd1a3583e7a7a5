// Renders, without a kernel, the widgets that treewidgets/widgets/html_export.py embedded in a page.

/**
 * Return the subset of anywidget's model that the widgets use. It discards messages.
 * @param {Record<string, unknown>} state
 */
function createOfflineModel(state) {
  const events = new EventTarget();
  return {
    /** @param {string} key */
    get: (key) => state[key],
    /** @param {string} key @param {unknown} value */
    set(key, value) {
      state[key] = value;
      events.dispatchEvent(new Event(`change:${key}`));
    },
    on: events.addEventListener.bind(events),
    off: events.removeEventListener.bind(events),
    save_changes() {},
    send() {},
  };
}

/** @param {string} text gzip data in base64 */
function decompressBase64(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

/** @param {Element | null} script */
const parseJsonScript = (script) => JSON.parse(script?.textContent ?? "");

/** @type {Record<string, string>} */
const moduleSources = parseJsonScript(document.querySelector("script[data-treewidgets-modules]"));
const moduleUrls = new Map(
  Object.entries(moduleSources).map(([key, source]) => [
    key,
    URL.createObjectURL(new Blob([source], { type: "text/javascript" })),
  ]),
);

document.querySelectorAll("script[data-treewidgets-state]").forEach(async (script) => {
  const state = parseJsonScript(script);
  state._data = new DataView(await decompressBase64(state._data));
  const module = await import(/** @type {string} */ (moduleUrls.get(state._esm)));
  module.default.render({ model: createOfflineModel(state), el: script.parentElement });
});
