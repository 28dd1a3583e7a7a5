"""The layout of as much of a tree as fits in an area, with the remaining subtrees collapsed.

`js/src/charts/tree-layout.js` does the same in the browser, and the tests of both read
`tests/fixtures/tree_layout.json`. Lengths are in points.
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass

from treewidgets.stats.subtrees import SubtreeSequence

# The minimum horizontal distance between two nodes.
NODE_GAP = 7.0
LEVEL_HEIGHT = 42.0
# A tree with at most this many leaves is small: it is never collapsed in a figure.
MAX_SMALL_TREE_LEAVES = 16
# Bounds the running time, however large the tree.
_MAX_EXPANSION_ATTEMPTS = 70


@dataclass(frozen=True)
class SubtreeLayout:
    """A subtree's layout, relative to its root.

    Attributes
    ----------
    placements : list of tuple
        `(node, x, depth)` for each visible node, in preorder.
    left_contour, right_contour : list of float
        The leftmost and rightmost extent of the nodes at each depth.
    """

    placements: list[tuple[int, float, int]]
    left_contour: list[float]
    right_contour: list[float]

    @property
    def width(self) -> float:
        return max(self.right_contour) - min(self.left_contour)


def compute_tree_layout(
    subtrees: SubtreeSequence,
    last_step: float,
    get_node_width: Callable[[int, bool], float],
    width: float,
    height: float,
    required_step: float = -math.inf,
) -> tuple[set[int], SubtreeLayout]:
    """Return the expanded nodes and the layout of the subtree at `last_step`.

    Nodes are expanded in order of their steps, skipping those that would exceed `width` or
    `height`. The root, and the splits up to `required_step`, are expanded even if they do not
    fit. `get_node_width` takes a node and whether it is expanded.
    """
    tree = subtrees.tree
    expanded_nodes: set[int] = set()

    def pack_subtree(node: int) -> SubtreeLayout:
        half_width = get_node_width(node, node in expanded_nodes) / 2
        if node not in expanded_nodes:
            return SubtreeLayout([(node, 0.0, 0)], [-half_width], [half_width])
        left, right = pack_subtree(int(tree.left[node])), pack_subtree(int(tree.right[node]))
        return _join_subtrees(node, half_width, left, right)

    layout, queue = pack_subtree(0), [(subtrees.step[0], 0)]
    for _ in range(_MAX_EXPANSION_ATTEMPTS):
        if not queue:
            break
        step, node = heapq.heappop(queue)
        if step > last_step or tree.is_leaf[node]:
            continue
        expanded_nodes.add(node)
        candidate = pack_subtree(0)
        fits = candidate.width <= width and len(candidate.left_contour) * LEVEL_HEIGHT <= height
        if not (fits or node == 0 or step <= required_step):
            expanded_nodes.remove(node)
            continue
        layout = candidate
        for child in (int(tree.left[node]), int(tree.right[node])):
            heapq.heappush(queue, (subtrees.step[child], child))
    return expanded_nodes, layout


def _join_subtrees(
    node: int, half_width: float, left: SubtreeLayout, right: SubtreeLayout
) -> SubtreeLayout:
    """Place `left` and `right` as close as their contours allow, with `node` centred above them.

    This is the Reingold-Tilford algorithm.
    """
    facing_edges = zip(left.right_contour, right.left_contour, strict=False)
    shift = (max(left_edge - right_edge for left_edge, right_edge in facing_edges) + NODE_GAP) / 2
    placements = [
        (descendant, x + offset, depth + 1)
        for child, offset in ((left, -shift), (right, shift))
        for descendant, x, depth in child.placements
    ]
    # Below the shallower subtree, the deeper one forms both contours.
    left_contour = [x - shift for x in left.left_contour]
    left_contour += [x + shift for x in right.left_contour[len(left_contour) :]]
    right_contour = [x + shift for x in right.right_contour]
    right_contour += [x - shift for x in left.right_contour[len(right_contour) :]]
    return SubtreeLayout(
        [(node, 0.0, 0), *placements], [-half_width, *left_contour], [half_width, *right_contour]
    )
