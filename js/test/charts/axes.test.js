import assert from "node:assert/strict";
import { test } from "node:test";
import { computeDomain, computeTicks, createScale, thinTicks } from "../../src/charts/axes.js";

const getTickTexts = (axis, targetCount) =>
  computeTicks(axis, createScale(axis, 0, 100), targetCount).map(({ text }) => text);

test("computeDomain pads the extent of the finite values", () => {
  assert.deepEqual(computeDomain([[NaN, 10], Float64Array.of(Infinity, 20)], 0.1), [9, 21]);
  assert.deepEqual(computeDomain([[NaN], []]), [0, 1]);
});

test("createScale maps the domain to pixels and missing values to missingPixel", () => {
  const scale = createScale({ domain: [10, 20] }, 200, 100, 7);
  assert.deepEqual([10, 15, 20, NaN, null].map(scale), [200, 150, 100, 7, 7]);
  assert.equal(scale.invert(150), 15);
});

test("createScale centres levels and a zero-width domain", () => {
  assert.deepEqual([0, 1].map(createScale({ levels: ["a", "b"] }, 0, 100)), [25, 75]);
  assert.equal(createScale({ domain: [3, 3] }, 0, 100)(3), 50);
});

test("createScale is logarithmic with log", () => {
  assert.ok(Math.abs(createScale({ domain: [1, 100], log: true }, 0, 100)(10) - 50) < 1e-9);
});

test("computeTicks formats integers, years and billions", () => {
  assert.deepEqual(getTickTexts({ domain: [0, 2], integer: true }, 5), ["0", "1", "2"]);
  assert.deepEqual(getTickTexts({ domain: [1990, 2010] }, 2), ["1990", "2000", "2010"]);
  assert.deepEqual(getTickTexts({ domain: [0, 4e9] }, 2), ["0", "2 bn", "4 bn"]);
});

test("computeTicks uses powers of ten when 1, 2 and 5 give too many ticks", () => {
  assert.deepEqual(getTickTexts({ domain: [1, 10], log: true }, 3), ["1", "2", "5", "10"]);
  assert.deepEqual(getTickTexts({ domain: [1, 100], log: true }, 3), ["1", "10", "100"]);
});

test("thinTicks uses the smallest stride at which labels do not overlap", () => {
  const ticks = [0, 10, 20, 30, 40].map((pixel) => ({ pixel, text: "" }));
  const getKeptPixels = (size) => thinTicks(ticks, () => size).map(({ pixel }) => pixel);
  assert.deepEqual(getKeptPixels(10), [0, 10, 20, 30, 40]);
  assert.deepEqual(getKeptPixels(11), [0, 20, 40]);
  assert.deepEqual(getKeptPixels(99), [0]);
});
