// The payloads of treewidgets/widgets/ice/payload.py, and the state that the panels share.
//
// A `row` is an index in the sample that is drawn, and a `point` is an index in `Column.points`.
// An `output` is the index of a class, or 0 for a regression.

import type { Binding } from "../../types.js";

/** The part of a feature that depends on the range of its axis. */
export interface ColumnRange {
  /** Where the curves are evaluated: NaN if the feature has missing values, then the grid. */
  points: Float64Array;
  /** The point nearest to the rows' median, or their most frequent level. */
  centralPoint: number;
  /** The label of each point. */
  labels: string[];
  decimals: number;
  /** The start and end of each wide interval that contains no row. */
  gaps: Float64Array[];
  /** Which rows lie beyond the ends of the grid, or "" if none does. */
  tailNote: string;
}

/** A feature. On its axis, a number is at its value, level `i` at `i`, and a missing value at NaN. */
export interface Column extends ColumnRange {
  name: string;
  /** The range without the feature's long tails, if it has any. */
  bulk: ColumnRange | null;
  hasLevels: boolean;
  /** Whether a line may connect the grid's points. */
  isOrdered: boolean;
  /** The number of levels that are too rare to be in the grid. */
  omittedLevelCount: number;
  /** The index in `points` of the first grid value: 1 after a NaN, or 0. */
  gridOffset: number;
  /** Each row's observed value on the axis. It is infinite for an omitted level. */
  rowValues: Float64Array;
  /** For a feature with few values: `codes` has each row's index in `names`, or -1 for none. */
  groups: { names: string[]; codes: Float64Array } | null;
  /** For a feature without groups: each row's percentile rank, from 0 to 100. */
  ranks: Float64Array | null;
}

/** Statistics of a set of curves, either centred or not. */
export interface Summary {
  low: number;
  high: number;
  /** The decimals for the values of one curve. */
  curveDecimals: number;
  /** The decimals for the average and the central interval. */
  summaryDecimals: number;
  /** The lower and the upper quantile at each point, in units of `10 ** -summaryDecimals`. */
  centralInterval: Float64Array[];
}

/** Quantised, delta-encoded curves. treewidgets/widgets/ice/codec.py explains the format. */
export interface EncodedCurves {
  binOrigin: number;
  binWidth: number;
  predictionBins: Float64Array;
  firstBins: Float64Array;
  deltas: Float64Array;
  largeDeltas: Float64Array;
}

/** One feature's curves on one scale: predictions, or log-odds. */
export interface CurveSet extends EncodedCurves {
  /** The standard deviation of a row's curve, averaged over rows. */
  importance: number;
  /** The magnitude of the log-odds that stand for probabilities of 0 and 1, if there are any. */
  logOddsCap: number | null;
  average: Float64Array;
  /** A value is NaN where the regression cannot estimate it. */
  ols: { values: Float64Array; slope: number | null } | null;
  /** The step between the rows that a thumbnail draws. */
  thumbnailStride: number;
  uncentered: Summary;
  centered: Summary;
}

/** One feature's curves for one output. A class has a second set, in log-odds. */
export interface FeatureCurves {
  feature: string;
  output: number;
  curveSets: CurveSet[];
  /** The same on the points of `Column.bulk`. */
  bulkCurveSets: CurveSet[] | null;
}

/** Some features and their curves, either preloaded or fetched from Python later. */
export interface LoadedFeatures {
  columns: Column[];
  featureCurves: FeatureCurves[];
  /** Why Python could not compute the features that were requested. */
  error?: string;
}

/** What the curves measure, as it reads in a sentence and on an axis. */
export interface Quantity {
  phrase: string;
  label: string;
}

export interface Data extends LoadedFeatures {
  caption: string;
  /** The number of rows that the model can predict, of which the sample may be a subset. */
  totalRowCount: number;
  /** Each sampled row's index in X. */
  rowIndices: Float64Array;
  /** Null in a page that was saved without the index labels. */
  rowLabels: string[] | null;
  weights: Float64Array;
  targetName: string;
  /** Each row's outcome, or the index of its class. Null without `y`. */
  targetValues: Float64Array | null;
  classNames: string[] | null;
  /** What the curves measure, by output and then by scale. */
  quantities: Quantity[][];
  /** All features that can be varied, whether they are loaded or not. */
  featureNames: string[];
  /** The fraction of the rows within `Summary.centralInterval`. */
  centralCoverage: number;
  /** Whether there is a `y` that the model predicts. */
  hasOls: boolean;
  /** The number of rows in the OLS regression, or null if it has too many coefficients. */
  olsRowCount: number | null;
}

/** The SHAP waterfall charts of some rows, for one output. */
export interface Waterfalls {
  output: number;
  quantity: Quantity;
  /** Whether the values sum to the prediction itself, and not to a score such as the log-odds. */
  isPrediction: boolean;
  baseValue: number;
  contributorNames: string[];
  /** For each contributor, whether it is a column of X and not an output of a pipeline. */
  isColumn: Float64Array;
  /** The index in X of each explained row. The next four arrays are parallel to this one. */
  rowIndices: Float64Array;
  margins: Float64Array;
  decimals: Float64Array;
  /** The sum of the SHAP values that have no bar of their own. */
  remainders: Float64Array;
  barCounts: Float64Array;
  /** The bars of all rows, concatenated: each one's index in `contributorNames`, and its value. */
  barContributors: Float64Array;
  barValues: Float64Array;
}

export interface Explanations {
  waterfalls: Waterfalls[];
  /** Why Python could not explain the current row. */
  error: string | null;
}

export interface DecodedCurves {
  curves: Float64Array[];
  /** The prediction for each row at its observed value of the feature. */
  predictions: Float64Array;
}

/** The curves that the traits select, centred if requested. Any change gives a new object. */
export interface Scene extends DecodedCurves {
  data: Data;
  column: Column;
  curveSet: CurveSet;
  summary: Summary;
  uncentered: DecodedCurves;
  average: Float64Array;
  ols: Float64Array | null;
  centered: boolean;
  quantity: Quantity;
  colorBy: Column | null;
}

/** The widget's traits, converted to the rows and points that the panels use. */
export interface Store {
  data: Data;
  feature: Binding<string>;
  /** The point at which the cursor is drawn. */
  cursor: Binding<number>;
  fullRange: Binding<boolean>;
  centered: Binding<boolean>;
  colorBy: Binding<string | null>;
  targetClass: Binding<string | null>;
  logOdds: Binding<boolean>;
  ols: Binding<boolean>;
  fade: Binding<boolean>;
  row: Binding<number | null>;
  selection: Binding<number[]>;
  /** The values of the two percentile sliders. */
  percentiles: Binding<number[]>;
  tab: Binding<string>;
  getOutput(): number;
  /** Return a feature, if it is loaded. */
  findColumn(name: string | null): Column | undefined;
  /** Return a feature on the range that is drawn, if it is loaded. */
  findDrawnColumn(name: string): Column | undefined;
  /** Return a feature's curves for the current class, scale and range, if they are loaded. */
  findCurveSet(name: string): CurveSet | undefined;
  /** Return the current scene, or undefined while something in it is not loaded. */
  getScene(): Scene | undefined;
  getExplanations(): Explanations | undefined;
  /** Return the rows that have SHAP values for the current class, in ascending order. */
  getExplainedRows(): number[];
  getFetchError(): string | undefined;
}

/** What the chart of curves and its side panel are both given. */
export interface PanelOptions {
  height: number;
  yDomain: number[];
  /** Called on a click, with a function that returns the clicked one of some rows, or null. */
  onRowClick(findRow: (candidates: number[]) => number | null): void;
}

/** The colour and marker shape of each row. */
export interface RowStyle {
  color(row: number): string;
  shape(row: number): string;
}
