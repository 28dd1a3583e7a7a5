// Lays out as much of a binary tree as fits in an area, and collapses the remaining subtrees.
// treewidgets/viewmodels/tree_layout.py does the same for matplotlib, and the tests of both read
// tests/fixtures/tree_layout.json.

/** The minimum horizontal distance between two nodes, in pixels. */
export const NODE_GAP = 12;
const MAX_STRETCH = 2.4;
/** Bounds the time of one update, however large the tree. */
const MAX_EXPANSION_ATTEMPTS = 70;

/** @typedef {{ node: number, x: number, depth: number, isExpanded: boolean }} NodePosition */

/**
 * A subtree's nodes relative to its root, and its leftmost and rightmost extent at each depth.
 * @typedef {{ positions: NodePosition[], leftContour: number[], rightContour: number[] }} Subtree
 */

/**
 * @typedef {object} LayoutTree
 * @property {ArrayLike<number>} left
 * @property {ArrayLike<number>} right
 * @property {(node: number, isExpanded: boolean) => number} getWidth
 * @property {(node: number) => number} getPriority the lowest is expanded first, and Infinity never
 */

/**
 * @typedef {object} LayoutOptions
 * @property {number} root
 * @property {number} width
 * @property {number} maxLevels
 * @property {number} [requiredPriority] nodes up to this priority are expanded whatever their size
 */

/**
 * Place the two child subtrees as close as their contours allow, with `node` centred above them
 * (the Reingold-Tilford algorithm).
 * @param {LayoutTree} tree @param {Set<number>} expandedNodes @param {number} node
 * @returns {Subtree}
 */
function packSubtree(tree, expandedNodes, node) {
  const isExpanded = expandedNodes.has(node);
  const halfWidth = tree.getWidth(node, isExpanded) / 2;
  const subtree = {
    positions: [{ node, x: 0, depth: 0, isExpanded }],
    leftContour: [-halfWidth],
    rightContour: [halfWidth],
  };
  if (!isExpanded) return subtree;
  const left = packSubtree(tree, expandedNodes, tree.left[node]);
  const right = packSubtree(tree, expandedNodes, tree.right[node]);
  const overlaps = left.rightContour
    .slice(0, right.leftContour.length)
    .map((edge, depth) => edge - right.leftContour[depth]);
  const shift = (Math.max(...overlaps) + NODE_GAP) / 2;
  for (const child of [left, right]) {
    const offset = child === left ? -shift : shift;
    for (const position of child.positions) {
      position.x += offset;
      position.depth += 1;
      subtree.positions.push(position);
    }
    child.leftContour.forEach((edge, depth) => {
      subtree.leftContour[depth + 1] ??= edge + offset;
      subtree.rightContour[depth + 1] = child.rightContour[depth] + offset;
    });
  }
  return subtree;
}

/** @param {Subtree} subtree */
const getSubtreeWidth = ({ leftContour, rightContour }) =>
  Math.max(...rightContour) - Math.min(...leftContour);

/**
 * Return the width of the subtree at `root` in which `expandedNodes` are expanded.
 * @param {LayoutTree} tree @param {Set<number>} expandedNodes @param {number} root
 */
export const measureTree = (tree, expandedNodes, root) =>
  getSubtreeWidth(packSubtree(tree, expandedNodes, root));

/**
 * Expand nodes in order of priority, skipping those that would exceed `width` or `maxLevels`.
 * `root` is expanded even if it does not fit.
 * @param {LayoutTree} tree @param {LayoutOptions} options
 * @returns {NodePosition[]} parents before their children, with `x` relative to `root`
 */
export function packTree(tree, { root, width, maxLevels, requiredPriority = -Infinity }) {
  const expandedNodes = new Set();
  let accepted = packSubtree(tree, expandedNodes, root);
  const queue = [root];
  for (let attempt = 0; attempt < MAX_EXPANSION_ATTEMPTS && queue.length; attempt++) {
    queue.sort((a, b) => tree.getPriority(b) - tree.getPriority(a) || b - a);
    const node = /** @type {number} */ (queue.pop());
    if (tree.getPriority(node) === Infinity) break;
    const candidate = packSubtree(tree, expandedNodes.add(node), root);
    const fits = candidate.leftContour.length <= maxLevels && getSubtreeWidth(candidate) <= width;
    if (fits || node === root || tree.getPriority(node) <= requiredPriority) {
      accepted = candidate;
      queue.push(tree.left[node], tree.right[node]);
    } else expandedNodes.delete(node);
  }
  return accepted.positions;
}

/**
 * Return the result of `packTree`, stretched to use the available width.
 * @param {LayoutTree} tree @param {LayoutOptions} options
 * @returns {NodePosition[]} parents before their children, with `x` from 0 to `options.width`
 */
export function layOutTree(tree, options) {
  const { width } = options;
  const positions = packTree(tree, options);
  const halfWidths = positions.map(({ node, isExpanded }) => tree.getWidth(node, isExpanded) / 2);
  /** @param {number} stretch */
  const computeExtent = (stretch) => [
    Math.min(...positions.map(({ x }, i) => stretch * x - halfWidths[i])),
    Math.max(...positions.map(({ x }, i) => stretch * x + halfWidths[i])),
  ];
  let stretch = MAX_STRETCH;
  let [minX, maxX] = computeExtent(stretch);
  while (stretch > 1 && maxX - minX > width) {
    stretch = Math.max(1, stretch - 0.05);
    [minX, maxX] = computeExtent(stretch);
  }
  // The root is centred, unless that would push one side out of bounds.
  const rootX = Math.min(width - maxX, Math.max(-minX, width / 2));
  return positions.map((position) => ({ ...position, x: rootX + stretch * position.x }));
}
