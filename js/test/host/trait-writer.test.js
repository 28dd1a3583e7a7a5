import assert from "node:assert/strict";
import { test } from "node:test";
import { createTraitWriter } from "../../src/host/trait-writer.js";

globalThis.HTMLInputElement = class extends EventTarget {
  type = "range";
};

/** Return a writer with fake timers, whose `root` is also the target of its events. */
function setUpWriter(context, root = new HTMLInputElement()) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const window = new EventTarget();
  globalThis.addEventListener = window.addEventListener.bind(window);
  const state = new Map();
  const syncedValues = [];
  const model = {
    get: (key) => state.get(key),
    set: (key, value) => state.set(key, value),
    save_changes: () => syncedValues.push(state.get("round")),
  };
  const controller = new AbortController();
  const writer = createTraitWriter(model, root, controller.signal);
  function dragTo(value) {
    root.dispatchEvent(new Event("input"));
    writer.write("round", value);
  }
  return { writer, model, syncedValues, root, window, controller, dragTo };
}

test("a write outside an interaction is synchronised immediately", (context) => {
  const { writer, syncedValues } = setUpWriter(context);
  writer.write("round", 1);
  writer.flush();
  assert.deepEqual(syncedValues, [1]);
});

test("a drag sets the model immediately, and syncs after 35 ms and then every 100 ms", (context) => {
  const { model, syncedValues, dragTo } = setUpWriter(context);
  const { timers } = context.mock;
  dragTo(1);
  timers.tick(34);
  assert.deepEqual([model.get("round"), syncedValues], [1, []]);
  timers.tick(1);
  dragTo(2);
  dragTo(3);
  timers.tick(99);
  assert.deepEqual([model.get("round"), syncedValues], [3, [1]]);
  timers.tick(1);
  assert.deepEqual(syncedValues, [1, 3]);
  timers.tick(1000);
  assert.deepEqual(syncedValues, [1, 3]);
});

for (const type of ["pointerup", "pointercancel", "keyup", "focusin"]) {
  test(`"${type}" anywhere in the page flushes and ends the interaction`, (context) => {
    const { writer, syncedValues, window, dragTo } = setUpWriter(context);
    dragTo(1);
    window.dispatchEvent(new Event(type));
    writer.write("round", 2);
    assert.deepEqual(syncedValues, [1, 2]);
  });
}

test('"change" on a slider flushes', (context) => {
  const { syncedValues, root, dragTo } = setUpWriter(context);
  dragTo(1);
  root.dispatchEvent(new Event("change"));
  assert.deepEqual(syncedValues, [1]);
});

test('"change" on another control starts an interaction', (context) => {
  const { writer, syncedValues, root } = setUpWriter(context, new EventTarget());
  root.dispatchEvent(new Event("change"));
  writer.write("round", 1);
  assert.deepEqual(syncedValues, []);
  context.mock.timers.tick(35);
  assert.deepEqual(syncedValues, [1]);
});

test("aborting the signal flushes", (context) => {
  const { syncedValues, controller, dragTo } = setUpWriter(context);
  dragTo(1);
  controller.abort();
  assert.deepEqual(syncedValues, [1]);
});

test("restorePending overrides Python's value only while a write is pending", (context) => {
  const { writer, model, dragTo } = setUpWriter(context);
  dragTo(5);
  model.set("round", 1);
  writer.restorePending();
  assert.equal(model.get("round"), 5);
  writer.flush();
  model.set("round", 1);
  writer.restorePending();
  assert.equal(model.get("round"), 1);
});
