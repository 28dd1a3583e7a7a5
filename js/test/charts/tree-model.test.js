import assert from "node:assert/strict";
import { test } from "node:test";
import { createTreeModel, getContrastColor, NO_NODE } from "../../src/charts/tree-model.js";

// Node 0 has the children 1 and 2, and node 2 has 3 and 4.
const TREE = {
  left: [1, NO_NODE, 3, NO_NODE, NO_NODE],
  right: [2, NO_NODE, 4, NO_NODE, NO_NODE],
  step: [1, Infinity, 2, Infinity, Infinity],
  range: [0, 1],
};

test("getLeaves and mapNodesToLeaves describe the subtree at a step", () => {
  const model = createTreeModel(TREE, {});
  assert.deepEqual([0, 1, 2].map(model.getLeaves), [[0], [1, 2], [1, 3, 4]]);
  assert.deepEqual([...model.mapNodesToLeaves(1)], [0, 1, 2, 2, 2]);
  assert.deepEqual(model.getPath(4), [0, 2, 4]);
});

test("formatRule lets a node's fragments replace its ancestors'", () => {
  const ruleFragments = [
    { 0: "All rows" },
    {},
    { 0: "x > 1" },
    { 1: " and z ≤ 5" },
    { 0: "x > 2" },
  ];
  const { formatRule } = createTreeModel({ ...TREE, ruleFragments }, {});
  assert.deepEqual([0, 3, 4].map(formatRule), ["All rows", "x > 1 and z ≤ 5", "x > 2"]);
});

test("getContrastColor returns black on a light fill and white on a dark one", () => {
  assert.equal(getContrastColor("rgb(0, 255, 0)"), "#000000");
  assert.equal(getContrastColor("rgb(0, 0, 255)"), "#ffffff");
});
