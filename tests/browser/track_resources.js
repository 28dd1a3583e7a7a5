// Installs `getActiveResources()`, which lists the timers, animation frames, observers and
// listeners outside the widget that were created after this script ran and are still active.
() => {
  const activeResources = new Map();
  window.getActiveResources = () => [...activeResources.values()];

  for (const [startName, cancelName, isRepeating] of [
    ["setTimeout", "clearTimeout"],
    ["setInterval", "clearInterval", true],
    ["requestAnimationFrame", "cancelAnimationFrame"],
  ]) {
    const [start, cancel] = [window[startName], window[cancelName]];
    window[startName] = (callback, ...rest) => {
      const id = start((...args) => {
        if (!isRepeating) activeResources.delete(startName + id);
        callback(...args);
      }, ...rest);
      activeResources.set(startName + id, startName);
      return id;
    };
    window[cancelName] = (id) => (activeResources.delete(startName + id), cancel(id));
  }

  for (const Observer of [ResizeObserver, MutationObserver, IntersectionObserver]) {
    const { observe, disconnect } = Observer.prototype;
    Observer.prototype.observe = function (...args) {
      // Playwright observes the document itself.
      if (args[0] !== document) activeResources.set(this, Observer.name);
      observe.apply(this, args);
    };
    Observer.prototype.disconnect = function () {
      activeResources.delete(this);
      disconnect.call(this);
    };
  }

  const { addEventListener: addListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, listener, options) {
    const target = this ?? window;
    // The bridge imports the widget's bundle from a blob URL.
    const isFromWidget = new Error().stack.includes("blob:");
    if (isFromWidget && !(target instanceof AbortSignal) && !target.closest?.(".treewidgets")) {
      const key = {};
      activeResources.set(key, `${type} listener`);
      if (options?.signal) {
        addListener.call(options.signal, "abort", () => activeResources.delete(key));
      }
    }
    addListener.call(target, type, listener, options);
  };
}
