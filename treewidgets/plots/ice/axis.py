"""The x-axis of an ICE plot: the x of each point and row, and the ticks and limits."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from treewidgets.plots import style
from treewidgets.plots.axes import configure_column_axis
from treewidgets.validation.columns import Column
from treewidgets.validation.types import Floats
from treewidgets.viewmodels.column_axis import ColumnAxis
from treewidgets.viewmodels.ice.axis import FeatureAxis
from treewidgets.viewmodels.node_labels import wrap_label

# Of tick labels, and allowing for the space that the margins will take from the axes.
_CHARACTERS_PER_INCH = 11
_TAIL_NOTE_ID = "treewidgets-tail-note"


@dataclass(frozen=True, eq=False)
class XLayout:
    """Where the points of `axis` are drawn."""

    axis: FeatureAxis
    # For a feature with levels, the label at x = 0, 1, 2 and so on. A missing value is a level.
    level_labels: list[str] | None
    missing_x: float

    @classmethod
    def from_axis(cls, axis: FeatureAxis) -> Self:
        if axis.grid.has_levels:
            return cls(axis, axis.labels, np.nan)
        return cls(axis, None, axis.column_axis.missing_coordinate if axis.grid.offset else np.nan)

    def align_to(self, earlier: XLayout) -> Self:
        """Return the layout in which the levels and missing value of `earlier` keep their x."""
        if self.level_labels is None and earlier.level_labels is None:
            return replace(self, missing_x=float(np.fmin(earlier.missing_x, self.missing_x)))
        if self.level_labels is None or earlier.level_labels is None:
            raise ValueError(
                f"`ax` already shows {earlier.axis.grid.name!r}, and a numeric feature cannot "
                "share an axis with a categorical one. Pass another `ax`."
            )
        labels = list(dict.fromkeys(earlier.level_labels + self.level_labels))
        return replace(self, level_labels=labels)

    @cached_property
    def point_x(self) -> Floats:
        if self.level_labels is None:
            return np.nan_to_num(self.axis.grid.point_coordinates, nan=self.missing_x)
        return np.array([self.level_labels.index(label) for label in self.axis.labels], dtype=float)

    @cached_property
    def row_x(self) -> Floats:
        """The x of each row's observed value, or NaN if that is not on the axis."""
        grid = self.axis.grid
        coordinates = grid.row_coordinates
        is_on_grid = np.isfinite(coordinates) & ~grid.is_row_in_tail
        x = np.where(np.isnan(coordinates), self.point_x[0], np.nan)
        x[is_on_grid] = coordinates[is_on_grid]
        if grid.has_levels:
            x[is_on_grid] = self.point_x[grid.offset + coordinates[is_on_grid].astype(np.intp)]
        return x

    @property
    def n_isolated_points(self) -> int:
        """The number of leading points that no line connects."""
        grid = self.axis.grid
        return grid.offset if grid.is_ordered and len(grid.values) > 1 else len(self.point_x)

    @property
    def dash_width(self) -> float:
        """The width in x of the dash that stands for a curve at an isolated point."""
        grid = self.axis.grid
        return 0.6 if grid.has_levels else 0.08 * float(np.ptp(grid.value_coordinates) or 2)


def configure_x_axis(ax: Axes, layout: XLayout) -> None:
    """Set a tick for each level, or round numbers for a numeric feature, and note any tail."""
    if layout.level_labels is None:
        _set_numeric_ticks(ax, layout)
    else:
        _set_level_ticks(ax, layout.level_labels)
    notes = [text.get_text() for text in ax.texts if text.get_gid() == _TAIL_NOTE_ID]
    if (note := layout.axis.tail_note) and note not in notes:
        ax.annotate(
            note,
            (0.5, 0),
            xycoords=ax.xaxis.label,
            xytext=(0, -2 - style.FONT_SIZE * len(notes)),
            textcoords="offset points",
            ha="center",
            va="top",
            color=style.MUTED,
            size=style.FONT_SIZE - 1.5,
            gid=_TAIL_NOTE_ID,
        )


def wrap_to_inches(text: str, inches: float) -> str:
    """Break `text` into lines that fit in `inches`."""
    return wrap_label(text, max(8, int(_CHARACTERS_PER_INCH * inches)))


def _set_level_ticks(ax: Axes, labels: list[str]) -> None:
    x_label = ax.get_xlabel()
    column = Column("", np.arange(len(labels), dtype=np.float64), pd.Index(labels))
    configure_column_axis(ax.xaxis, ColumnAxis.from_column(column))
    ax.xaxis.label.set_text(x_label)


def _set_numeric_ticks(ax: Axes, layout: XLayout) -> None:
    axis = layout.axis
    values = axis.grid.value_coordinates
    low, high = values[[0, -1]]
    if len(values) <= 2:
        labels = dict(zip(values, axis.labels[axis.grid.offset :], strict=True))
        ax.margins(x=0.1)
    else:
        n_ticks = 3 if max(-low, high) >= 1e5 else 7
        is_integer = bool((values % 1 == 0).all())
        locator = ticker.MaxNLocator(n_ticks, integer=is_integer, steps=[1, 2, 5, 10])
        ax.xaxis.set_major_locator(locator)
        if np.isnan(layout.missing_x):
            return
        ticks = [tick for tick in locator.tick_values(low, high) if low <= tick <= high]
        labels = {tick: f"{tick:.12g}" for tick in ticks}
    rotation = 0
    if not np.isnan(layout.missing_x):
        n_characters = _CHARACTERS_PER_INCH * ax.bbox.width / ax.figure.dpi
        characters_per_unit = n_characters / np.ptp(ax.get_xlim())
        overlapping = [
            tick
            for tick, label in labels.items()
            if (len("missing") + len(label)) / 2 > (tick - layout.missing_x) * characters_per_unit
        ]
        if len(values) > 2:
            labels = {tick: label for tick, label in labels.items() if tick not in overlapping}
        elif overlapping:
            rotation = 90
        labels = {layout.missing_x: "missing"} | labels
    ax.set_xticks(list(labels), list(labels.values()), rotation=rotation)
