"""Traits that hold one of the user's labels in Python, and its display name in the browser."""

from collections.abc import Sequence
from typing import Any, Protocol, override

import traitlets

from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.curves import get_output_index
from treewidgets.widgets.traits import ControlError


class _HasCurveCache(Protocol):
    """What a label trait needs from its widget."""

    _curve_cache: ICECurveCache


class _LabelTrait(traitlets.TraitType[Any, Any]):
    """A synced choice among labels, which need not be serializable as JSON."""

    default_value = None

    def __init__(self, help: str, *, allow_none: bool = False) -> None:
        super().__init__(help=help, allow_none=allow_none)
        self.tag(sync=True, to_json=self._to_name, from_json=self._from_name)

    def get_labels(self, cache: ICECurveCache) -> Sequence[object]:
        raise NotImplementedError

    def get_names(self, cache: ICECurveCache) -> Sequence[str]:
        """Return the display name of each label."""
        raise NotImplementedError

    def get_index(self, cache: ICECurveCache, value: Any) -> int:
        """Return the index of the label that `value` refers to, or raise `ValueError`."""
        raise NotImplementedError

    def validate(self, widget: _HasCurveCache, value: Any) -> object:
        cache = widget._curve_cache
        try:
            return self.get_labels(cache)[self.get_index(cache, value)]
        except ValueError as error:
            raise ControlError(str(error)) from None

    def _to_name(self, value: object, widget: _HasCurveCache) -> str | None:
        cache = widget._curve_cache
        return None if value is None else self.get_names(cache)[self.get_index(cache, value)]

    def _from_name(self, name: str | None, widget: _HasCurveCache) -> object:
        # This is the exact inverse of `_to_name`. `get_index` is not, because it tries labels
        # first, and one column's display name can be another column's label.
        cache = widget._curve_cache
        names = self.get_names(cache)
        return self.get_labels(cache)[names.index(name)] if name in names else name


class FeatureLabel(_LabelTrait):
    """The label of a column of X that can be varied."""

    @override
    def get_labels(self, cache: ICECurveCache) -> Sequence[object]:
        return cache.sample.features.keys

    @override
    def get_names(self, cache: ICECurveCache) -> Sequence[str]:
        return cache.sample.features.names

    @override
    def get_index(self, cache: ICECurveCache, value: Any) -> int:
        index = cache.sample.features.get_index(value)
        if index not in cache.grids:
            # For a column that cannot be drawn, `get_column` raises a more specific error.
            name = cache.sample.features.get_column(index).name
            raise ValueError(f"Column {name!r} has no values. Choose another feature.")
        return index


class ClassLabel(_LabelTrait):
    """The label of one of the model's classes."""

    @override
    def get_labels(self, cache: ICECurveCache) -> Sequence[object]:
        classes = cache.sample.target.classes
        return [] if classes is None else classes.tolist()

    @override
    def get_names(self, cache: ICECurveCache) -> Sequence[str]:
        return cache.sample.target.class_names or []

    @override
    def get_index(self, cache: ICECurveCache, value: Any) -> int:
        return get_output_index(cache.fit.model, value)
