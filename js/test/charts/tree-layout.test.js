// tests/unit/viewmodels/test_tree_layout.py checks Python against the same fixture, whose
// "description" states what the two implementations share.

import assert from "node:assert/strict";
import { test } from "node:test";
import fixture from "../../../tests/fixtures/tree_layout.json" with { type: "json" };
import { layOutTree, NODE_GAP, packTree } from "../../src/charts/tree-layout.js";

function createLayoutTree({ left, right, step, expanded_width, collapsed_width }, lastStep) {
  return {
    left,
    right,
    getWidth: (node, isExpanded) =>
      NODE_GAP * (isExpanded ? expanded_width : collapsed_width)[node],
    getPriority: (node) => (left[node] !== -1 && step[node] <= lastStep ? step[node] : Infinity),
  };
}

for (const { name, tree, last_step, width, max_levels, expected } of fixture.cases) {
  test(`packTree matches the shared fixture: ${name}`, () => {
    const options = { root: 0, width: NODE_GAP * width, maxLevels: max_levels };
    const positions = packTree(createLayoutTree(fixture.trees[tree], last_step), options);
    assert.deepEqual(
      {
        expanded: positions.filter(({ isExpanded }) => isExpanded).map(({ node }) => node),
        nodes: positions.map(({ node }) => node),
        x: positions.map(({ x }) => x / NODE_GAP),
        depth: positions.map(({ depth }) => depth),
      },
      expected,
    );
  });
}

test("packTree starts from any root", () => {
  const tree = createLayoutTree(fixture.trees.balanced, 3);
  assert.deepEqual(packTree(tree, { root: 2, width: 1000, maxLevels: 9 }), [
    { node: 2, x: 0, depth: 0, isExpanded: true },
    { node: 5, x: -1.5 * NODE_GAP, depth: 1, isExpanded: false },
    { node: 6, x: 1.5 * NODE_GAP, depth: 1, isExpanded: false },
  ]);
});

test("packTree expands at most 70 nodes of a very large tree", () => {
  const left = Array.from({ length: 1000 }, (_, node) => 2 * node + 1);
  const tree = {
    left,
    right: left.map((node) => node + 1),
    getWidth: () => 1,
    getPriority: Number,
  };
  assert.equal(packTree(tree, { root: 0, width: Infinity, maxLevels: 99 }).length, 1 + 2 * 70);
});

test("layOutTree centres the root and stretches by at most 2.4", () => {
  const tree = createLayoutTree(fixture.trees.balanced, 1);
  const xs = layOutTree(tree, { root: 0, width: 1000, maxLevels: 9 }).map(({ x }) => x);
  const offset = 2.4 * (1.5 * NODE_GAP);
  assert.deepEqual(xs, [500, 500 - offset, 500 + offset]);
});

test("layOutTree keeps every node inside the width", () => {
  for (const fixtureTree of Object.values(fixture.trees)) {
    const tree = createLayoutTree(fixtureTree, 9);
    for (let width = 100; width <= 400; width += 7) {
      for (const { node, x, isExpanded } of layOutTree(tree, { root: 0, width, maxLevels: 9 })) {
        const margin = Math.min(x, width - x) - tree.getWidth(node, isExpanded) / 2;
        assert.ok(margin > -1e-9, `node ${node} overflows width ${width}`);
      }
    }
  }
});
