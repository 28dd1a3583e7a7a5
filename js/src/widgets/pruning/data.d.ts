// The payload that treewidgets/widgets/pruning/payload.py sends, and the state that the tabs share.

import type { LossChoice } from "../../charts/loss-switch.js";
import type { PlaneData } from "../../charts/partition-plot.js";
import type { TreeData } from "../../charts/tree-model.js";
import type { View } from "../../host/widget.js";
import type { Binding } from "../../types.js";

/** The number of leaves that each selection rule picks. */
export interface Choices {
  best: number;
  oneSe: number;
}

/**
 * The subtrees that were sent, root first. A long path is sampled, so an index into these arrays
 * can differ from the subtree's step.
 */
export interface Subtrees {
  /** The length of the whole path. */
  nSubtrees: number;
  /** The index in the whole path, which the tree diagram and the partition plot take. */
  steps: Float64Array;
  nLeaves: Float64Array;
  /** The size of the next smaller subtree on the whole path. */
  nLeavesAfterPruning: Float64Array;
  /** A subtree is optimal from its entry in `alphas` up to its entry in `maxAlphas`. */
  alphas: Float64Array;
  maxAlphas: Float64Array;
  cps: Float64Array;
  /** That interval of alpha and of cp, as text. */
  alphaIntervals: string[];
  /** The cost without the penalty for leaves. */
  costs: Float64Array;
}

/** The errors of `Subtrees` under one loss. */
export interface Loss extends LossChoice {
  /** Sentences for the footnote. */
  description: string;
  /** "error" for the default loss, and otherwise its name. */
  errorName: string;
  errorLabel: string;
  /** The charts clip errors above this. */
  errorCeiling: number;
  /** The last one has the errors below. */
  shuffles: Shuffle[];
  // The errors are relative to the root's training error.
  trainErrors: Float64Array;
  cvErrors: Float64Array;
  standardErrors: Float64Array;
  /** The lowest cross-validated error plus its standard error. */
  oneSeThreshold: number;
  choices: Choices;
}

export type Path = Subtrees & Loss;

/** The weakest links of each subtree in `Subtrees`, weakest first. */
export interface Links {
  /** The root of the branch, or `NO_NODE` if the subtree has no more splits. */
  nodes: Float64Array[];
  costIncreases: Float64Array[];
  nLeavesRemoved: Float64Array[];
  costsPerLeaf: Float64Array[];
  isPrunedNext: Float64Array[];
}

export interface Shuffle {
  number: number;
  cvErrors: Float64Array;
  choices: Choices;
}

/** The code for a subtree is `parts`, interleaved with its entry in `values`. */
export interface Code {
  parts: string[];
  values: string[][];
  note: string;
  /** Whether it is scikit-learn code, whose first value is `ccp_alpha`. */
  usesAlpha: boolean;
}

export interface Data {
  modelDescription: string;
  costName: string;
  path: Subtrees;
  losses: Loss[];
  links: Links;
  tree: TreeData;
  /** Null with more than two features. */
  plane: PlaneData | null;
  canReshuffle: boolean;
  code: Code;
}

/** What every tab is built from. */
export interface PruningView extends View<Data> {
  /** The main control. */
  nLeaves: Binding<number>;
  /** The same control, as an index into the arrays of `data.path`. */
  selectedIndex: Binding<number>;
  hoveredNode: Binding<number>;
  zoomPath: Binding<string>;
  /** Return the subtrees with the current loss. It is the same object until the loss changes. */
  getPath(): Path;
}
