"""Plot the tree diagram. A small tree is drawn whole; a large one has some subtrees collapsed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.path import Path

from treewidgets.plots import style
from treewidgets.plots.axes import get_axes_size
from treewidgets.plots.plane import compute_node_colors
from treewidgets.stats.subtrees import SubtreeSequence
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.node_labels import make_node_labeler, wrap_label
from treewidgets.viewmodels.tree_layout import MAX_SMALL_TREE_LEAVES, compute_tree_layout

# In points.
_FONT_SIZE = 8.5
_CHARACTER_WIDTH = 0.62 * _FONT_SIZE
_LINE_HEIGHT = 1.25 * _FONT_SIZE
_LEVEL_GAP = 20.0
_MIN_HEIGHT = 150.0
# Pairs of the line length and the maximum length of a label, in characters, in order of preference.
_SMALL_TREE_LABEL_SIZES = [(44, 600), (28, 600), (16, 600)]
_LARGE_TREE_LABEL_SIZES = [(22, 60)]
# A resized figure gets this multiple of the required size, since its margins are not yet known.
_RESIZE_FACTOR = 1.08


@dataclass(frozen=True)
class _Diagram:
    """The visible nodes, in points from the top left corner."""

    positions: dict[int, tuple[float, float]]
    labels: dict[int, str]
    expanded_nodes: set[int]
    # The width and the height.
    size: Floats


class _FontScaler(Artist):
    """Shrinks the text of axes that are smaller than `size`, which is known only when drawing."""

    zorder = -1

    def __init__(self, ax: Axes, size: Floats) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._ax, self._size, self._texts = ax, size, list(ax.texts)

    def draw(self, renderer: RendererBase) -> None:
        scale = min(1.0, *(get_axes_size(self._ax) / self._size))
        for text in self._texts:
            text.set_fontsize(scale * _FONT_SIZE)


def plot_tree(
    subtrees: SubtreeSequence,
    step: int,
    *,
    show_later_splits: bool = False,
    resize_figure: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw the subtree at `step`, and optionally the later splits as dashed branches.

    If the tree needs more space than `ax` has, `resize_figure` enlarges a figure from
    `style.create_figure`. Otherwise the text shrinks.
    """
    with style.style_panel(ax, grid=False) as ax:
        ax.set_axis_off()
        available_size = _estimate_final_size(ax)
        diagram = _select_diagram(subtrees, step, show_later_splits, available_size)
        if resize_figure and (diagram.size > available_size).any():
            _enlarge_panel(ax, np.maximum(_RESIZE_FACTOR * diagram.size - available_size, 0) / 72)
        width, height = diagram.size
        x_padding = max(0, available_size[0] / 2 - width) / 2
        ax.set(xlim=(-x_padding, width + x_padding), ylim=(max(height, _MIN_HEIGHT), 0))
        _draw_branches(ax, subtrees, step, diagram.positions)
        _draw_nodes(ax, subtrees, step, diagram)
        ax.add_artist(_FontScaler(ax, diagram.size))
    return ax


def _estimate_final_size(ax: Axes) -> Floats:
    """Return about the size that `ax` will have after the figure's layout, in points."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    if (engine := figure.get_layout_engine()) is None:
        return get_axes_size(ax)
    # Running the layout is slow. With ordinary margins it enlarges the axes by a constant factor.
    if not any(
        tick.label1.get_rotation() for other in figure.axes for tick in other.xaxis.majorTicks
    ):
        return 1.12 * get_axes_size(ax)
    engine.execute(figure)
    return get_axes_size(ax)


def _select_diagram(
    subtrees: SubtreeSequence, step: int, show_later_splits: bool, available_size: Floats
) -> _Diagram:
    """Return the diagram with the longest lines that fits, or else the one that fits best."""
    is_small = len(subtrees.get_leaves(step)) <= MAX_SMALL_TREE_LEAVES
    format_node = make_node_labeler(subtrees, step)

    def build_diagram(line_length: int, max_length: int) -> _Diagram:
        @cache
        def format_label(node: int, is_expanded: bool) -> str:
            paragraphs = format_node(node, is_expanded, max_length)
            return "\n".join(wrap_label(text, line_length) for text in paragraphs)

        last_step = np.inf if show_later_splits else step
        required_step = step if is_small else -np.inf
        return _lay_out_diagram(subtrees, format_label, last_step, required_step, available_size)

    label_sizes = _SMALL_TREE_LABEL_SIZES if is_small else _LARGE_TREE_LABEL_SIZES
    diagrams = [build_diagram(*label_size) for label_size in label_sizes]
    return max(diagrams, key=lambda diagram: min(1.0, *(available_size / diagram.size)))


def _lay_out_diagram(
    subtrees: SubtreeSequence,
    format_label: Callable[[int, bool], str],
    last_step: float,
    required_step: float,
    available_size: Floats,
) -> _Diagram:
    def measure_node(node: int, is_expanded: bool) -> float:
        return _CHARACTER_WIDTH * max(map(len, format_label(node, is_expanded).split("\n"))) + 5

    width, height = available_size
    expanded_nodes, layout = compute_tree_layout(
        subtrees, last_step, measure_node, width, height, required_step
    )
    labels = {node: format_label(node, node in expanded_nodes) for node, *_ in layout.placements}
    level_heights = np.zeros(len(layout.left_contour))
    for node, _, depth in layout.placements:
        node_height = _LINE_HEIGHT * len(labels[node].split("\n")) + _LEVEL_GAP
        level_heights[depth] = max(level_heights[depth], node_height)
    level_centers = np.cumsum(level_heights) - level_heights / 2
    left = min(layout.left_contour)
    positions = {
        node: (x - left, float(level_centers[depth])) for node, x, depth in layout.placements
    }
    size = np.array([layout.width, level_heights.sum()])
    return _Diagram(positions, labels, expanded_nodes, size)


def _enlarge_panel(ax: Axes, extra_inches: Floats) -> None:
    """Add a width and a height to the figure, and give the extra width to `ax`."""
    figure, spec = ax.get_figure(root=True), ax.get_subplotspec()
    assert figure is not None and spec is not None
    widths = np.array(spec.get_gridspec().get_width_ratios(), dtype=np.float64)
    widths[spec.colspan[0]] += extra_inches[0]
    spec.get_gridspec().set_width_ratios(widths)
    figure.set_size_inches(*(figure.get_size_inches() + extra_inches))


def _draw_nodes(ax: Axes, subtrees: SubtreeSequence, step: int, diagram: _Diagram) -> None:
    node_colors = compute_node_colors(subtrees)
    for node, (x, y) in diagram.positions.items():
        if not (text := diagram.labels[node]):
            ax.plot(x, y, "o", ms=3.5, mfc=style.BACKGROUND, mec=style.FAINT)
            continue
        is_leaf = subtrees.step[node] > step
        is_split = node in diagram.expanded_nodes and not is_leaf
        face_color = (
            node_colors[node] if is_leaf else to_rgb(style.BACKGROUND if is_split else style.GRID)
        )
        edge_color = "none" if is_split else style.FAINT
        label = ax.text(x, y, text, ha="center", va="center", size=_FONT_SIZE, in_layout=False)
        label.set_color("black" if np.dot(face_color[:3], [0.21, 0.72, 0.07]) > 0.48 else "white")
        label.set_bbox(
            {"boxstyle": "round,pad=0.25", "fc": face_color, "ec": edge_color, "lw": 0.6}
        )


def _draw_branches(
    ax: Axes, subtrees: SubtreeSequence, step: int, positions: dict[int, tuple[float, float]]
) -> None:
    """Draw a curve from each node to its parent, with a width that grows with its row count."""
    paths, widths, line_styles = [], [], []
    for node, (x, y) in positions.items():
        if not node:
            continue
        parent = int(subtrees.tree.parent[node])
        parent_x, parent_y = positions[parent]
        # The curve crosses in the gap below the parent's level. The root's level starts at 0.
        middle_y = (parent_y + y) / 2 if parent else 2 * parent_y
        control_points = [(parent_x, parent_y), (parent_x, middle_y), (x, middle_y), (x, y)]
        paths.append(Path(control_points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4]))
        is_later_split = subtrees.step[parent] > step
        widths.append(
            0.7 if is_later_split else 0.9 + 4 * subtrees.n_rows[node] / subtrees.n_rows[0]
        )
        line_styles.append("--" if is_later_split else "-")
        if parent == 0 and not is_later_split:
            label, alignment = ("yes", "right") if x < parent_x else ("no", "left")
            label_x = parent_x + 0.75 * (x - parent_x)
            ax.text(
                label_x, middle_y, label, ha=alignment, va="bottom", size=_FONT_SIZE, c=style.MUTED
            )
    branches = PathCollection(
        paths,
        facecolors="none",
        edgecolors=style.FAINT,
        linewidths=widths or 1,
        linestyles=line_styles or "-",
    )
    ax.add_collection(branches, autolim=False)
