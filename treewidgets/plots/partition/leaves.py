"""The "leaves" view: each leaf's training mean beside its interval from held-out rows."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from treewidgets.plots import style
from treewidgets.plots.axes import get_axes_size
from treewidgets.validation.labels import format_label
from treewidgets.validation.target import Target
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.node_labels import wrap_label
from treewidgets.viewmodels.partition.captions import format_row_counts
from treewidgets.viewmodels.partition.grown_tree import GrownTree

_MAX_LEAVES = 20
_MAX_LINE_LENGTH = 60
# In points.
_FONT_SIZE = 9.0
_LINE_HEIGHT = 1.25 * _FONT_SIZE
_MAX_PANEL_HEIGHT = 1500.0


class _RuleResizer(Artist):
    """Shrinks the rules at draw time, if the figure's layout has reduced the height of `ax`.

    `total_height` is the height in points that the rules need at `_FONT_SIZE`.
    """

    zorder = -1  # Before the axis is drawn.

    def __init__(self, ax: Axes, max_font_size: float, total_height: float) -> None:
        super().__init__()
        self._ax, self._max_font_size, self._total_height = ax, max_font_size, total_height
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        height = self._ax.bbox.height / (self._ax.figure.dpi / 72)
        font_size = min(self._max_font_size, _FONT_SIZE * height / self._total_height)
        self._ax.tick_params(axis="y", labelsize=font_size)


def create_leaves_figure(grown_tree: GrownTree, step: int) -> Figure:
    leaves = _select_leaves(grown_tree, step)
    _, row_heights = _wrap_rules(leaves, _MAX_LINE_LENGTH)
    # The panel is three quarters of the figure's height until the layout enlarges it.
    figure, (ax,) = style.create_figure(
        [9.0], 1.4 + min(float(row_heights.sum()), _MAX_PANEL_HEIGHT) / 54
    )
    plot_leaf_means(grown_tree, step, ax=ax)
    caption = format_row_counts(grown_tree)
    if leaves["validation_se"].isna().any():
        units = "groups" if "validation_groups" in leaves else "rows"
        caption += f" A leaf has no interval unless its held-out {units} differ."
    return style.add_caption(figure, caption)


def plot_leaf_means(grown_tree: GrownTree, step: int, *, ax: Axes | None = None) -> Axes:
    """Plot the largest leaves' training means, and their held-out means ± 2 standard errors."""
    leaves, n_leaves = _select_leaves(grown_tree, step), min(step, grown_tree.max_step) + 1
    with style.style_panel(ax) as ax:
        font_size, rules, row_heights = _fit_rules(leaves, *get_axes_size(ax))
        y = np.cumsum(row_heights) - row_heights / 2
        ax.plot(leaves["train_mean"], y + 3, "s", ms=5, color=style.TRAINING, label="Training")
        ax.errorbar(
            leaves["validation_mean"],
            y - 3,
            xerr=_compute_interval_lengths(leaves, grown_tree.subtrees.target),
            fmt="o",
            color=style.HELD_OUT,
            label="Held out, ± 2 SE",
        )
        ax.set_yticks(y, rules)
        ax.set_ylim(0, float(row_heights.sum()))
        ax.set_xlabel(wrap_label(_format_mean_label(grown_tree.subtrees.target), _MAX_LINE_LENGTH))
        if n_leaves > _MAX_LEAVES:
            ax.set_ylabel(f"The {_MAX_LEAVES} largest of {n_leaves:,} leaves")
        ax.legend(frameon=False, fontsize=9, ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
    ax.tick_params(axis="y", labelsize=font_size)
    ax.add_artist(_RuleResizer(ax, font_size, float(row_heights.sum())))
    return ax


def _select_leaves(grown_tree: GrownTree, step: int) -> pd.DataFrame:
    """Return the largest leaves. With several classes, a rule ends with the predicted one."""
    leaves = grown_tree.leaves(step).nlargest(_MAX_LEAVES, "n_rows").sort_values("train_mean")
    if len(grown_tree.subtrees.target.class_names or []) > 2:
        return leaves.assign(rule=leaves["rule"] + " → " + leaves["prediction"].map(format_label))
    return leaves


def _compute_interval_lengths(leaves: pd.DataFrame, target: Target) -> Floats:
    """Return the lengths below and above each held-out mean. A share's interval ends at 0 and 1."""
    means, lengths = leaves["validation_mean"].to_numpy(), 2 * leaves["validation_se"].to_numpy()
    return lengths if target.classes is None else np.minimum(lengths, np.abs([means, 1 - means]))


def _fit_rules(
    leaves: pd.DataFrame, width: float, height: float
) -> tuple[float, list[str], Floats]:
    """Return the largest font size at which the rules fit beside a panel, and `_wrap_rules`."""
    # The rules take at most about half of the width, so a smaller font has longer lines.
    line_length = np.clip(width / 8, 16, _MAX_LINE_LENGTH)
    for scale in np.linspace(1, 0.4, 13):
        rules, row_heights = _wrap_rules(leaves, int(line_length / scale))
        if scale * row_heights.sum() <= height:
            break
    return _FONT_SIZE * float(min(scale, height / row_heights.sum())), rules, row_heights


def _wrap_rules(leaves: pd.DataFrame, line_length: int) -> tuple[list[str], Floats]:
    """Return each leaf's wrapped rule, and the height in points of its row."""
    rules = [wrap_label(rule, line_length) for rule in leaves["rule"]]
    return rules, _LINE_HEIGHT * np.array([rule.count("\n") + 1.6 for rule in rules])


def _format_mean_label(target: Target) -> str:
    if (class_names := target.class_names) is None:
        return f"Mean of {target.name}"
    if len(class_names) == 2:
        return f"Share with {target.name} = {class_names[1]}"
    return "Share in the leaf's own class"
