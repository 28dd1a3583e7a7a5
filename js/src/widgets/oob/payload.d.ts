// The payload of OOBCurve, built by treewidgets/widgets/oob/payload.py.

import type { LossChoice } from "../../charts/loss-switch.js";

export interface Forest {
  label: string;
  /** An index into the theme's class colours, or null for the colour of held-out data. */
  colorIndex: number | null;
  featuresPerSplit: number;
  /** The out-of-bag error after each tree. */
  error: Float64Array;
  testError: Float64Array | null;
}

/** Every forest's errors under one loss. */
export interface Loss extends LossChoice {
  /** The name of the out-of-bag loss, with its weighting. */
  errorName: string;
  /** The same, with the test curves' weighting too if it differs. */
  axisName: string;
  /** Whether the loss is shown as a percentage. */
  isRate: boolean;
  /** The minimum and maximum error of all forests, after their initial trees. */
  plateauRange: [number, number];
  /** The first is the user's model. */
  forests: Forest[];
}

/** The sampled rows that can be selected. Each matrix is indexed by row, then by tree. */
export interface Rows {
  /** The index of each row in X, in increasing order. */
  indices: Float64Array;
  /** Their index labels, or null on a page that omits them. */
  rowLabels: string[] | null;
  /** The outcome, or an index into `classes`. */
  y: Float64Array;
  /** How many times the row occurs in the tree's bootstrap sample. */
  bagCounts: Float64Array[];
  /** The constant to add to each of `votes`. */
  voteOffset: number;
  /** The tree's prediction or, for classification, its probability of the row's true class. */
  votes: Float64Array[];
  /** The class that the tree predicts. */
  treeClasses: Float64Array[] | null;
  /** The out-of-bag class after the tree. */
  oobClasses: Float64Array[] | null;
}

export interface Payload {
  description: string;
  targetName: string;
  classes: string[] | null;
  nRows: number;
  /** The number of groups, if the bags are drawn from whole groups. */
  nGroups: number | null;
  /** The number of features after encoding. */
  nFeatures: number;
  hasDummies: boolean;
  isWeighted: boolean;
  maxForests: number;
  /** "test", with the test set's weighting if that differs from the training rows'. */
  testLabel: string;
  losses: Loss[];
  // The remaining fields belong to the user's model.
  /** After each tree, the share of the weight that has an out-of-bag prediction. */
  coverage: Float64Array;
  /** For each tree, the fraction of rows that are out of bag. */
  oobFractions: Float64Array;
  expectedOobFraction: number;
  /** For each tree, the fraction of rows with a bag count of 0, 1, 2... The last bin is open. */
  bagCountHistograms: Float64Array[];
  rows: Rows;
}
