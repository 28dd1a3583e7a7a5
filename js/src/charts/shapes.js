// Marker shapes, named as in palette.json. Each has about the area of a circle of the same radius.

const HALF_PLUS = [-0.45, -1.3, 0.45, -1.3, 0.45, -0.45, 1.3, -0.45, 1.3, 0.45, 0.45, 0.45];

/**
 * Alternating x and y coordinates, for radius 1.
 * @type {Record<string, number[]>}
 */
const VERTICES = {
  triangle: [0, -1.45, 1.3, 0.9, -1.3, 0.9],
  square: [-0.9, -0.9, 0.9, -0.9, 0.9, 0.9, -0.9, 0.9],
  diamond: [0, -1.35, 1.15, 0, 0, 1.35, -1.15, 0],
  wedge: [0, 1.45, 1.3, -0.9, -1.3, -0.9],
  plus: [...HALF_PLUS, ...HALF_PLUS.map((value) => -value)],
};
// The plus, rotated by 45 degrees.
VERTICES.cross = VERTICES.plus.map(
  (value, i, values) => (i % 2 ? value + values[i - 1] : value - values[i + 1]) * Math.SQRT1_2,
);

/**
 * Return the SVG path data of a marker centred on the origin. An unknown `shape` is a circle.
 * @param {string} shape @param {number} radius
 */
export function getShapePath(shape, radius) {
  if (shape in VERTICES) {
    return `M${VERTICES[shape].map((value) => (value * radius).toFixed(2)).join(" ")}Z`;
  }
  const arc = `A${radius} ${radius} 0 1 0`;
  return `M${radius} 0${arc} ${-radius} 0${arc} ${radius} 0Z`;
}
