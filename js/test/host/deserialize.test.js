// tests/unit/widgets/test_payload_fixture.py checks that Python encodes this fixture.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deserialize } from "../../src/host/deserialize.js";

const message = readFileSync(new URL("../../../tests/fixtures/payload.bin", import.meta.url));
const expected = {
  float64: Float64Array.of(0.1, 1e8 + 0.5, NaN, -Infinity),
  float32: Float64Array.of(0.5, -1.25),
  integers: [
    Float64Array.of(-1, 300),
    Float64Array.of(-1, 40_000),
    Float64Array.of(2 ** 40 + 1),
    Float64Array.of(1, 0),
  ],
  matrix: [Float64Array.of(0, 3), Float64Array.of(1, 4), Float64Array.of(2, 5)],
  empty: [],
  scalars: [NaN, 1.5, null, "收入\0", ["a", "b"]],
};

test("deserialize restores the values that Python encoded", () => {
  assert.deepEqual(deserialize(message), expected);
});

test("deserialize reads a view at an unaligned offset of a larger buffer", () => {
  const { buffer } = Uint8Array.of(0, ...message, 9);
  assert.deepEqual(deserialize(new DataView(buffer, 1, message.length)), expected);
});
