// The inverse link functions, against the fixture that tests/unit/models/test_inverse_links.py shares.

import assert from "node:assert/strict";
import { test } from "node:test";
import fixture from "../../tests/fixtures/inverse_links.json" with { type: "json" };
import { INVERSE_LINKS } from "../src/widgets/boosting/inverse-links.js";

const RELATIVE_TOLERANCE = 1e-12;

test("the fixture has a case for each scale", () => {
  assert.deepEqual(
    fixture.cases.map(({ scale }) => scale).sort(),
    Object.keys(INVERSE_LINKS).sort(),
  );
});

for (const { scale, scores, predictions } of fixture.cases) {
  test(`the inverse link of scale "${scale}" matches the fixture`, () => {
    const scoresByOutput = scores[0].map((_, output) =>
      Float64Array.from(scores, (row) => row[output]),
    );
    predictions.forEach((expectedRow, row) => {
      expectedRow.forEach((expected, output) => {
        const actual = INVERSE_LINKS[scale](scoresByOutput, output, row);
        assert.ok(
          Math.abs(actual - expected) <= RELATIVE_TOLERANCE * Math.abs(expected),
          `row ${row}, output ${output}: expected ${expected}, got ${actual}`,
        );
      });
    });
  });
}
