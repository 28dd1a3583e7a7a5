// Installs `window.bridge`: an anywidget model that exchanges messages, through Playwright, with a
// Python widget in the test's process.
async ({ state, buffers }) => {
  const decodeBuffer = (text) =>
    new DataView(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer);
  const listeners = new Map();
  const emitEvent = (name, ...args) =>
    [...(listeners.get(name) ?? [])].forEach((listener) => listener(...args));
  const cleanups = [];
  let unsavedState = {};
  let messageQueue = Promise.resolve();

  function receiveMessages(messages) {
    for (const { method, state: changes, content, buffer_paths, buffers } of messages) {
      if (method === "custom") emitEvent("msg:custom", content, buffers.map(decodeBuffer));
      if (method !== "update") continue;
      buffer_paths.forEach(([key], i) => (changes[key] = decodeBuffer(buffers[i])));
      Object.assign(state, changes);
      for (const key in changes) emitEvent(`change:${key}`);
    }
  }
  function sendMessage(message) {
    messageQueue = messageQueue.then(() => window.sendToPython(message)).then(receiveMessages);
  }
  const model = {
    get: (key) => state[key],
    set(key, value) {
      state[key] = unsavedState[key] = value;
      emitEvent(`change:${key}`);
    },
    save_changes() {
      sendMessage({ method: "update", state: unsavedState });
      unsavedState = {};
    },
    send: (content) => sendMessage({ method: "custom", content }),
    on: (name, listener) => listeners.set(name, (listeners.get(name) ?? new Set()).add(listener)),
    off: (name, listener) => listeners.get(name)?.delete(listener),
  };

  state._data = decodeBuffer(buffers[0]);
  const source = new Blob([state._esm], { type: "text/javascript" });
  const { render } = (await import(URL.createObjectURL(source))).default;
  window.bridge = {
    model,
    receiveMessages,
    countListeners: () => [...listeners.values()].reduce((count, set) => count + set.size, 0),
    addView({ hidden = false } = {}) {
      const el = document.querySelector("main").appendChild(document.createElement("div"));
      el.hidden = hidden;
      cleanups.push(render({ model, el }));
    },
    removeView: (index) => cleanups[index](),
    hasUnsavedState: () => Object.keys(unsavedState).length > 0,
    // A reply may cause further messages, which extend the queue.
    async waitForReplies() {
      for (let awaited; awaited !== messageQueue; ) await (awaited = messageQueue);
    },
  };
}
