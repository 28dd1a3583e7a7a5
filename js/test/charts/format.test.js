import assert from "node:assert/strict";
import { test } from "node:test";
import {
  createRangeFormatter,
  formatCount,
  formatNumber,
  formatPercent,
} from "../../src/charts/format.js";

for (const [value, expected] of [
  [0, "0"],
  [0.012345, "0.0123"],
  [-22.54, "−22.5"],
  [24_111.4, "24,111"],
  [1.2345e-6, "1.23e-6"],
  [1e15, "1e+15"],
  [NaN, "missing"],
  [Infinity, "∞"],
  [-Infinity, "−∞"],
]) {
  test(`formatNumber formats ${value} as ${expected}`, () => {
    assert.equal(formatNumber(value), expected);
  });
}

test("formatNumber uses the requested number of significant digits", () => {
  assert.equal(formatNumber(Math.PI, 5), "3.1416");
  assert.equal(formatNumber(31.4, 2), "31");
});

test("createRangeFormatter takes its precision from the width of the range", () => {
  assert.equal(createRangeFormatter(1e8, 1e8 + 2)(1e8 + 0.25), "100,000,000.25");
  assert.equal(createRangeFormatter(0, 5000)(1234.56), "1,235");
  assert.equal(createRangeFormatter(0, 1)(NaN), "missing");
});

test("createRangeFormatter falls back to formatNumber for a degenerate range", () => {
  assert.equal(createRangeFormatter(5, 5)(5), "5.00");
  assert.equal(createRangeFormatter(NaN, NaN)(5), "5.00");
  assert.equal(createRangeFormatter(0, 1e-9)(5e-10), "5e-10");
  assert.equal(createRangeFormatter(0, 1e16)(5e15), "5e+15");
});

test("formatPercent rounds to the requested decimals", () => {
  assert.equal(formatPercent(0.1264), "13%");
  assert.equal(formatPercent(0.1264, 1), "12.6%");
});

test("formatCount uses the singular only for 1", () => {
  assert.equal(formatCount(1, "leaf", "leaves"), "1 leaf");
  assert.equal(formatCount(0, "leaf", "leaves"), "0 leaves");
  assert.equal(formatCount(28_155, "row"), "28,155 rows");
});
