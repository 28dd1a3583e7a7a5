// The payload that treewidgets/widgets/partition/payload.py sends.

import type { LossChoice } from "../../charts/loss-switch.js";
import type { PlaneData } from "../../charts/partition-plot.js";
import type { TreeData } from "../../charts/tree-model.js";
import type { View } from "../../host/widget.js";

export interface Partition {
  tree: TreeData;
  plane: PlaneData;
  /** The internal nodes, in the order in which they are split. */
  splitOrder: Float64Array;
}

/** The candidate splits (cuts) of one node on one feature. Each array has an entry for each cut. */
export interface CutCurve {
  thresholds: Float64Array;
  /** Whether a cut sends left the values up to its threshold, instead of that one level. */
  isOrdered: boolean;
  /** The greatest observed value that goes left. */
  maxLeftValues: Float64Array;
  costs: Float64Array;
  /** Null if the node has no missing values. */
  missingLeft: Float64Array | null;
  /** The mean outcome on the left and on the right. Null unless the plane is a step function. */
  sideMeans: Float64Array[] | null;
  /** The index of the tree's own split, if that is a cut of minimum cost on this curve. */
  chosenIndex: number | null;
  /**
   * For cuts into subsets of levels: the codes of the node's levels in the order of the cuts, where
   * the number of levels stands for missing values. `thresholds` are then ranks in it.
   */
  levelOrder: Float64Array | null;
  isSortedByMean: boolean;
}

export interface NodeCuts {
  unsplitCost: number;
  /** The cost after the tree's own split. */
  splitCost: number;
  isSplitOptimal: boolean;
  /** One for each axis. */
  curves: CutCurve[];
}

/** The values of a student's `split_rss` on one feature. */
export interface StudentCurve {
  thresholds: Float64Array;
  costs: Float64Array;
  /** The index of the first wrong cost. */
  firstMismatch: number | null;
}

export interface StudentReport {
  /** One for each axis, or null where the function was not evaluated. */
  curves: (StudentCurve | null)[];
  message: string;
  passed: boolean;
}

/** The tree that is evaluated on validation rows. */
export interface HeldOut {
  /** Null if it is the main tree. */
  tree: TreeData | null;
  splitOrder: Float64Array;
  // Indexed by node.
  trainMeans: Float64Array;
  validationRowCounts: Float64Array;
  validationMeans: Float64Array;
  standardErrors: Float64Array;
  /** Null without groups. */
  validationGroupCounts: Float64Array | null;
}

/** The errors of one `scoring`. Each array is indexed by step, which is the number of splits. */
export interface Loss extends LossChoice {
  axisLabel: string;
  isMisclassification: boolean;
  /** Those of the main tree. */
  trainErrors: Float64Array;
  /** Null without validation rows. */
  heldOut: HeldOutErrors | null;
}

export interface HeldOutErrors {
  trainErrors: Float64Array;
  validationErrors: Float64Array;
  /** The curves are clipped above it. */
  maxDrawnError: number;
}

export interface Data extends Partition {
  featureNames: string[];
  /** The one or two of `featureNames` that are on the axes. */
  selectedFeatures: string[];
  /** Whether the tree is grown on every column, or null if the model was already fitted. */
  allColumns: boolean | null;
  /** The title of a partition that is a slice. */
  sliceTitle: string | null;
  footnote: string;
  losses: Loss[];
  criterion: string;
  /** Null if `criterion` has no cut curves. */
  costName: string | null;
  /** Indexed by step, for the first splits only. */
  cuts: NodeCuts[];
  studentReport: StudentReport | null;
  // A string says why the tab is unavailable.
  heldOut: HeldOut | string;
  bootstrap: Partition | string;
  /** The test at the root of the tree on each bootstrap sample so far. */
  bootstrapRootSplits: string[];
}

export type PartitionView = View<Data>;

/** The cut at `index` of `curve`, whose feature is on `axis` of the partition. */
export interface Candidate {
  curve: CutCurve;
  axis: number;
  index: number;
}
