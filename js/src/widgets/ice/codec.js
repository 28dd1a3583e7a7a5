// The decoder for `encode_curves` in treewidgets/widgets/ice/codec.py, and the centring of curves.

/** @import { CurveSet, DecodedCurves } from "./types.js" */

const ESCAPE_BYTE = 255;

/** @typedef {(length: number) => Float64Array} Allocator */

/**
 * Return `count` curves that are views of one buffer, since a buffer for each would slow a redraw.
 * @param {number} count @param {number} length @param {Allocator} [allocate]
 */
function allocateCurves(count, length, allocate) {
  const buffer = allocate?.(count * length) ?? new Float64Array(count * length);
  return Array.from({ length: count }, (_, row) =>
    buffer.subarray(row * length, (row + 1) * length),
  );
}

/** @param {CurveSet} curveSet @param {Allocator} [allocate] @returns {DecodedCurves} */
export function decodeCurves(curveSet, allocate) {
  const { binOrigin, binWidth, predictionBins, firstBins, deltas, largeDeltas, average } = curveSet;
  const toValue = (/** @type {number} */ bin) => binOrigin + (bin + 0.5) * binWidth;
  const bins = firstBins.slice();
  const curves = allocateCurves(bins.length, average.length, allocate);
  for (let row = 0; row < bins.length; row++) curves[row][0] = toValue(bins[row]);
  for (let point = 1, index = 0, largeIndex = 0; point < average.length; point++) {
    for (let row = 0; row < bins.length; row++, index++) {
      const zigzag = deltas[index] === ESCAPE_BYTE ? largeDeltas[largeIndex++] : deltas[index];
      bins[row] += zigzag & 1 ? -(zigzag + 1) / 2 : zigzag / 2;
      curves[row][point] = toValue(bins[row]);
    }
  }
  return { curves, predictions: predictionBins.map(toValue) };
}

/**
 * Return each curve minus its value at the point `gridOffset`.
 * @param {Float64Array[]} curves @param {number} gridOffset @param {Allocator} [allocate]
 */
export function centerCurves(curves, gridOffset, allocate) {
  const centered = allocateCurves(curves.length, curves[0].length, allocate);
  curves.forEach((curve, row) => {
    for (let i = 0; i < curve.length; i++) centered[row][i] = curve[i] - curve[gridOffset];
  });
  return centered;
}
