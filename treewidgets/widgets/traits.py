"""Trait types that validate a widget's controls."""

from numbers import Integral
from typing import Any

import traitlets

from treewidgets.widgets.base import TreeWidget


class ControlError(traitlets.TraitError, ValueError):
    """A control was set to an invalid value."""


class BoundedInt(traitlets.TraitType[int, int]):
    """A synchronised integer, within the range that the widget passed to `_sync_state`."""

    default_value = 0

    def __init__(self, help: str) -> None:
        super().__init__(help=help)
        # Values from the browser are clamped, not rejected: a slider linked by `jslink` may have a
        # wider range, and an error raised here would not be shown.
        self.tag(sync=True, from_json=lambda value, widget: self.clamp(widget, round(value)))

    def clamp(self, widget: TreeWidget, value: int) -> int:
        low, high = widget._ranges[str(self.name)]
        return min(high, max(low, value))

    def validate(self, widget: TreeWidget, value: Any) -> int:
        # The default value is validated before the widget has set any range.
        low, high = widget._ranges.get(str(self.name), (0, 0))
        is_integer = hasattr(value, "__index__") or (
            isinstance(value, float) and value.is_integer()
        )
        if isinstance(value, bool) or not is_integer or not low <= value <= high:
            raise ControlError(
                f"{self.name} must be a whole number from {low:,} to {high:,}, not {value!r}."
            )
        return int(value)


class ViewKey(traitlets.TraitType[str, str]):
    """The synchronised key of the selected tab. The first of `keys` is the default."""

    def __init__(self, *keys: str) -> None:
        super().__init__(keys[0], help="The selected tab.")
        self.keys = keys
        self.tag(sync=True)

    def check_key(self, value: Any) -> str:
        """Validate `value`. Constructors call this before fitting, so that a typo fails early."""
        if value not in self.keys:
            raise ControlError(f"{self.name} must be one of {self.keys}, not {value!r}.")
        return value

    def validate(self, widget: TreeWidget, value: Any) -> str:
        return self.check_key(value)


def check_row_index(name: str, value: object, n_rows: int) -> int:
    """Validate that the parameter `name` holds the integer position of a row of `X`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) < n_rows:
        raise ControlError(
            f"`{name}` counts rows by their position in X, from 0 to {n_rows - 1:,}, so it cannot "
            f"hold {value!r}. For an index label, use `X.index.get_loc(label)`."
        )
    return int(value)
