// The payload of BoostingStepper, built by treewidgets/widgets/boosting/payload.py.
//
// An output is one of the scores that the trees add to: one per class in multiclass classification,
// and otherwise only one. A checkpoint is a round for which the rows' scores are sent.

/** What a score measures. Empty if it is in the units of the outcome. */
export type Scale = "" | "log" | "log-odds" | "half log-odds" | "square root" | "class score";

export interface Column {
  name: string;
  /** One per sampled row. For a column with levels, the level's index plus jitter. */
  values: Float64Array;
  levels: string[] | null;
}

/** The scores of the sampled rows, followed by one extra row per step between `stepEdges`. */
export interface EncodedScores {
  /** The round of each checkpoint. All but the last have the next round's trees, one per output. */
  checkpoints: Float64Array;
  /** The score of each output in round 0. */
  initialScores: Float64Array;
  /** The sum of all trees so far, by checkpoint that follows skipped rounds, output and row. */
  sumsAfterGaps: Float64Array[][];
  /** By tree and row, an index into that tree's part of `leafValues`. */
  leafIndices: Float64Array[];
  /** The leaf values of all trees, concatenated and multiplied by the learning rate. */
  leafValues: Float64Array;
  /** The start of each tree in `leafValues`. */
  leafOffsets: Float64Array;
}

/** The top nodes of each tree of `EncodedScores`, concatenated. Node indices start at 0 per tree. */
export interface Diagrams {
  /** The start of each tree in the arrays of nodes. */
  nodeOffsets: Float64Array;
  left: Float64Array;
  right: Float64Array;
  /** For each node, an index into `splitTexts`, or -1 if it has no children. */
  splitIndices: Float64Array;
  /** The fields of `SplitText` in treewidgets/viewmodels/boosting/splits.py. */
  splitTexts: [
    featureName: string,
    leftCondition: string,
    leftFragment: string,
    rightFragment: string,
    firstFragment: string | null,
  ][];
  rootRule: string;
  /** Multiplied by the learning rate. NaN unless the node is a leaf of the untruncated tree. */
  values: Float64Array;
  /** For each of `leafValues`, the node of that leaf or of its nearest ancestor in the diagram. */
  leafNodes: Float64Array;
  /** The number of leaves of each untruncated tree. */
  nLeaves: Float64Array;
}

/** The errors after each round, at one learning rate. */
export interface Curve {
  learningRate: number | null;
  trainingError: Float64Array;
  validationError: Float64Array | null;
  bestRound: number | null;
}

/** The check of a student's boosting loop. */
export interface Review {
  message: string;
  isRight: boolean;
  firstWrong: number | null;
  trainingError: Float64Array;
  /** Null if the loop returned no usable trees. */
  scores: EncodedScores | null;
}

export interface Payload {
  description: string;
  /** Whether the model is a refitted copy of the original. */
  isCopy: boolean;
  canRefit: boolean;
  original: { learningRate: number | null; maxDepth: number | null };
  /** The name of the loss that the errors measure. */
  loss: string;
  errorLabel: string;
  /** The name of the loss that the model minimises. */
  trainingLoss: string;
  stoppingRound: number | null;
  scale: Scale;
  /** Null if it is unknown. The trees are then drawn as they are added. */
  learningRate: number | null;
  maxDepth: number | null;
  /** The number of rounds that the model predicts with, which early stopping can reduce. */
  nRoundsUsed: number;
  /** The class of each output. Empty for regression. */
  outputClasses: string[];
  /** The y-axis label of each output's predictions. */
  fitLabels: string[];
  /** The drawable features. Python sends those missing from `columns` when they are selected. */
  featureNames: string[];
  nFeatures: number;
  columns: Column[];
  /** The sampled rows: `nTraining` training rows, followed by any held-out rows. */
  rows: {
    /** The index of each row in X. */
    indices: Float64Array;
    /** Null in an exported page. */
    rowLabels: string[] | null;
    /** The outcome, or an index into `classes`. */
    y: Float64Array;
    classes: string[] | null;
    weights: Float64Array | null;
    nTraining: number;
    /** The number of training rows before sampling. */
    nTrainingTotal: number;
  };
  /** Empty unless the prediction is a step function of one numeric feature. */
  stepEdges: Float64Array;
  scores: EncodedScores;
  diagrams: Diagrams;
  /** In increasing order of learning rate. */
  curves: Curve[];
  /** The y-axis limits for comparing the validation errors of `curves`. */
  validationDomain: [number, number] | null;
  review: Review | null;
}
