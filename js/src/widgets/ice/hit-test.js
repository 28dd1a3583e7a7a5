// Which point and which curves are at a position in the chart. Positions are in pixels.

/** @import { Chart } from "../../charts/chart.js" */
/** @import { Scene } from "./types.js" */
import { least, leastIndex, range } from "d3-array";
import { getFirstConnectedPoint, getRowCoordinate } from "./axes.js";
import { getDashWidth } from "./marks.js";

const MAX_CURVE_DISTANCE = 12;
const DOT_RADIUS = 3;

/** @param {Chart} chart @param {Scene} scene @param {number} px */
export function findNearestPoint(chart, { column }, px) {
  return leastIndex(column.points, (value) => Math.abs(chart.x(value) - px)) ?? 0;
}

/**
 * Return a function that gives a curve's y at `px`. It interpolates between two points that a
 * line connects, and otherwise uses the nearest point.
 * @param {Chart} chart @param {Scene} scene @param {number} px
 * @returns {(curve: Float64Array) => number}
 */
export function createInterpolator(chart, scene, px) {
  const { points } = scene.column;
  const nearest = findNearestPoint(chart, scene, px);
  const nearestX = chart.x(points[nearest]);
  const neighbor = nearest + (px < nearestX ? -1 : 1);
  if (
    Math.min(nearest, neighbor) < getFirstConnectedPoint(scene.column) ||
    neighbor >= points.length
  ) {
    return (curve) => chart.y(curve[nearest]);
  }
  const fraction = (px - nearestX) / (chart.x(points[neighbor]) - nearestX);
  return (curve) => chart.y(curve[nearest] + fraction * (curve[neighbor] - curve[nearest]));
}

/**
 * Return the row whose dot is at the position, or else the row of the nearest curve, or null.
 * @param {Chart} chart @param {Scene} scene @param {number} px @param {number} py
 * @param {number[]} [candidates] the rows to consider
 */
export function findRowAt(chart, scene, px, py, candidates = range(scene.curves.length)) {
  const { curves, predictions, column } = scene;
  const getCurveY = createInterpolator(chart, scene, px);
  /** @param {number} row */
  function getDistance(row) {
    const dotX = chart.x(getRowCoordinate(column, row));
    const toDot = Math.hypot(dotX - px, chart.y(predictions[row]) - py);
    // Inside a dot the distance is negative, so that a dot takes precedence over any curve.
    return toDot < DOT_RADIUS ? toDot - DOT_RADIUS : Math.abs(getCurveY(curves[row]) - py);
  }
  const row = least(candidates, getDistance) ?? 0;
  return getDistance(row) <= MAX_CURVE_DISTANCE ? row : null;
}

/**
 * Return the rows whose curves intersect a rectangle.
 * @param {Chart} chart @param {Scene} scene @param {number[]} xRange @param {number[]} yRange
 */
export function findRowsInRectangle(chart, scene, [left, right], [top, bottom]) {
  const { column } = scene;
  const { points } = column;
  const firstConnected = getFirstConnectedPoint(column);
  const xs = Array.from(points, (value) => chart.x(value));
  const dashedPoints = range(firstConnected).filter((point) => {
    const halfWidth = getDashWidth(chart, column, point) / 2;
    return left <= xs[point] + halfWidth && xs[point] - halfWidth <= right;
  });
  const gridPoints = range(firstConnected, points.length).filter(
    (point) => left <= xs[point] && xs[point] <= right,
  );
  const edgeInterpolators = [left, right]
    .filter((px) => xs[firstConnected] < px && px < xs[points.length - 1])
    .map((px) => createInterpolator(chart, scene, px));
  /** @param {number[]} ys the vertices of one connected line */
  const intersectsYRange = (ys) => Math.min(...ys) <= bottom && Math.max(...ys) >= top;
  return range(scene.curves.length).filter((row) => {
    const curve = scene.curves[row];
    const getY = (/** @type {number} */ point) => chart.y(curve[point]);
    return (
      dashedPoints.some((point) => intersectsYRange([getY(point)])) ||
      intersectsYRange([
        ...gridPoints.map(getY),
        ...edgeInterpolators.map((interpolate) => interpolate(curve)),
      ])
    );
  });
}
