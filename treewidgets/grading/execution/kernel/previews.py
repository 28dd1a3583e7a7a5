"""Avoid rendering a widget's PNG preview, which takes longer than the rest of a notebook.

The preview depends only on the widget's state. The kernel reports a digest of that state, and the
client fills in the preview if the reference solution produced the same digest.
"""

import hashlib
from typing import Any

from IPython.core.formatters import DisplayFormatter

from treewidgets.grading.execution.kernel.protocol import WIDGET_DIGEST_MEDIA_TYPE

WIDGET_PACKAGE = "treewidgets.widgets."


class PreviewFormatter(DisplayFormatter):
    """Renders a widget's preview only if `renders_previews` and its digest is not yet known."""

    renders_previews = True
    known_digests: frozenset[str] = frozenset()

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> tuple[Any, Any]:
        if isinstance(obj, type) or not (
            type(obj).__module__.startswith(WIDGET_PACKAGE) and hasattr(obj, "get_state")
        ):
            return super().format(obj, include, exclude)
        # The layout is a reference to another model, whose id is random.
        state = sorted(item for item in obj.get_state().items() if item[0] != "layout")
        digest = hashlib.sha256(repr(state).encode()).hexdigest()
        if self.renders_previews and digest not in self.known_digests:
            data, metadata = super().format(obj, include, exclude)
        else:
            data, metadata = {"text/plain": repr(obj)}, {}
        return {**data, WIDGET_DIGEST_MEDIA_TYPE: digest}, metadata
