// The store: the widget's traits and payloads, converted to what the panels draw.

/** @import { View } from "../../host/widget.js" */
/** @import { Binding } from "../../types.js" */
/** @import { Allocator } from "./codec.js" */
/** @import { Column, CurveSet, Data, DecodedCurves, Explanations, LoadedFeatures, Quantity, Scene, Store } from "./types.js" */
import { createScratchBuffer, memoize, memoizeLast } from "../../charts/memoize.js";
import { deserialize } from "../../host/deserialize.js";
import { centerCurves, decodeCurves } from "./codec.js";

/**
 * Return a binding that converts the values of `source` in both directions.
 * @template Source, Target
 * @param {Binding<Source>} source @param {(value: Source) => Target} fromSource
 * @param {(value: Target) => Source} toSource
 * @returns {Binding<Target>}
 */
export function mapBinding(source, fromSource, toSource) {
  return {
    get: () => fromSource(source.get()),
    set: (value) => source.set(toSource(value)),
    subscribe: (listener) => source.subscribe((value) => listener(fromSource(value))),
  };
}

/**
 * Return a getter for the payload in a base64 trait. The payload is undefined if that is empty.
 * @template T @param {Binding<string>} trait @returns {() => T | undefined}
 */
function createPayloadGetter(trait) {
  const decodePayload = memoizeLast((/** @type {string} */ text) =>
    text ? deserialize(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))) : undefined,
  );
  return () => decodePayload(trait.get());
}

/**
 * @param {Data} data @param {Column} column @param {CurveSet} curveSet
 * @param {DecodedCurves} uncentered @param {Quantity} quantity @param {boolean} centered
 * @param {Column | null} colorBy @param {Allocator} allocate provides memory for centred curves
 * @returns {Scene}
 */
function createScene(data, column, curveSet, uncentered, quantity, centered, colorBy, allocate) {
  const { gridOffset } = column;
  const { curves, predictions } = uncentered;
  const centerIfRequested = (/** @type {Float64Array} */ curve) =>
    centered ? centerCurves([curve], gridOffset)[0] : curve;
  return {
    ...{ data, column, curveSet, quantity, centered, colorBy, uncentered },
    summary: centered ? curveSet.centered : curveSet.uncentered,
    curves: centered ? centerCurves(curves, gridOffset, allocate) : curves,
    predictions: centered
      ? predictions.map((prediction, row) => prediction - curves[row][gridOffset])
      : predictions,
    average: centerIfRequested(curveSet.average),
    ols: curveSet.ols && centerIfRequested(curveSet.ols.values),
  };
}

/** @param {View<Data>} view @returns {Store} */
export function createStore({ data, bindTrait }) {
  const [feature, centered, colorBy] = ["feature", "centered", "color_by"].map(bindTrait);
  const [targetClass, logOdds, fullRange] = ["target_class", "log_odds", "full_range"].map(
    bindTrait,
  );
  /** @type {() => LoadedFeatures | undefined} */
  const getFetched = createPayloadGetter(bindTrait("_fetched_features"));
  /** @type {() => Explanations | undefined} */
  const getExplanations = createPayloadGetter(bindTrait("_explanations"));
  const { classNames } = data;
  const getOutput = () => classNames?.indexOf(targetClass.get() ?? classNames.at(-1)) ?? 0;
  const getScaleIndex = () => Number(Boolean(classNames && logOdds.get()));

  /** @type {Store["findColumn"]} */
  const findColumn = (name) =>
    [...data.columns, ...(getFetched()?.columns ?? [])].find((column) => column.name === name);
  const getBulkColumn = memoize((/** @type {Column} */ column) => ({ ...column, ...column.bulk }));
  /** @type {Store["findDrawnColumn"]} */
  function findDrawnColumn(name) {
    const column = findColumn(name);
    return column?.bulk && !fullRange.get() ? getBulkColumn(column) : column;
  }
  /** @type {Store["findCurveSet"]} */
  function findCurveSet(name) {
    const curves = [...data.featureCurves, ...(getFetched()?.featureCurves ?? [])].find(
      (entry) => entry.feature === name && entry.output === getOutput(),
    );
    return ((!fullRange.get() && curves?.bulkCurveSets) || curves?.curveSets)?.[getScaleIndex()];
  }

  // A new scene overwrites the curves of the previous one. That is safe, because a panel that
  // refers to an old scene is rebuilt before it is shown again.
  const allocateUncentered = createScratchBuffer(Float64Array);
  const allocateCentered = createScratchBuffer(Float64Array);
  const getDecodedCurves = memoizeLast(decodeCurves);
  const getCachedScene = memoizeLast(createScene);
  function getScene() {
    const [column, curveSet] = [findDrawnColumn(feature.get()), findCurveSet(feature.get())];
    const colorColumn = colorBy.get() === null ? null : findColumn(colorBy.get());
    if (!column || !curveSet || colorColumn === undefined) return undefined;
    return getCachedScene(
      data,
      column,
      curveSet,
      getDecodedCurves(curveSet, allocateUncentered),
      data.quantities[getOutput()][getScaleIndex()],
      centered.get(),
      colorColumn,
      allocateCentered,
    );
  }

  const getLastPoint = () => (findDrawnColumn(feature.get())?.points.length ?? 1) - 1;
  const cursor = mapBinding(
    bindTrait("cursor"),
    (fraction) => Math.round(Math.min(1, Math.max(0, fraction)) * getLastPoint()),
    (point) => point / (getLastPoint() || 1),
  );
  /** A cursor at the central point moves to that of the new feature. @param {string} name */
  function setFeature(name) {
    const wasCentral = cursor.get() === findDrawnColumn(feature.get())?.centralPoint;
    feature.set(name);
    // For a feature that is not loaded, Python moves the cursor.
    const column = findDrawnColumn(name);
    if (wasCentral && column) cursor.set(column.centralPoint);
  }
  // The traits identify a row by its index in X, and the panels by its index in the sample.
  const rowsByIndex = new Map(Array.from(data.rowIndices, (index, row) => [index, row]));
  const listExplainedRows = memoizeLast(
    (/** @type {Explanations | undefined} */ explanations, /** @type {number} */ output) => {
      const indices = explanations?.waterfalls.find((entry) => entry.output === output)?.rowIndices;
      return [...(indices ?? [])].flatMap((index) => rowsByIndex.get(index) ?? []);
    },
  );
  return {
    ...{ data, cursor, fullRange, centered, colorBy, targetClass, logOdds },
    ...{ getOutput, findColumn, findDrawnColumn, findCurveSet, getScene, getExplanations },
    ols: bindTrait("ols"),
    fade: bindTrait("fade"),
    feature: { ...feature, set: setFeature },
    row: mapBinding(
      bindTrait("row"),
      (index) => rowsByIndex.get(index) ?? null,
      (row) => (row === null ? null : data.rowIndices[row]),
    ),
    selection: mapBinding(
      bindTrait("selection"),
      memoizeLast((/** @type {number[]} */ indices) =>
        indices.flatMap((index) => rowsByIndex.get(index) ?? []),
      ),
      (rows) => rows.map((row) => data.rowIndices[row]),
    ),
    percentiles: bindTrait("_percentiles"),
    tab: bindTrait("view"),
    getExplainedRows: () => listExplainedRows(getExplanations(), getOutput()),
    getFetchError: () => getFetched()?.error,
  };
}
