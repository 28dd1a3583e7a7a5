"""Free a widget once the notebook neither shows nor names it.

ipywidgets keeps every widget until the kernel exits, and IPython keeps every cell's result in
`Out`, so rerunning a cell would accumulate fitted models. Here ipywidgets' references to our
widgets are made weak. A widget is kept instead by each cell that created or displayed it, until
that cell is run again, and for as long as the browser has a view of it. A deleted cell can be
restored by undo or paste, so it keeps its widgets for `RETAINED_DELETION_COUNT` deletions. When a
widget is collected, ipywidgets closes its comm, which frees the browser's copy too.
"""

import gc
import sys
import weakref
from collections import deque
from functools import cache
from typing import Any

from IPython.core.getipython import get_ipython
from ipywidgets import Box, Widget
from ipywidgets.widgets.widget import _instances
from ipywidgets.widgets.widget_link import Link

# A deletion is the cells with widgets that one execute request lists in `deletedCells`.
RETAINED_DELETION_COUNT = 3


class WidgetKeeper:
    """Holds the strong references to the widgets of one kernel."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        # For each cell, the id of its latest request and its widgets. The key None is for code
        # that runs outside a cell, such as a callback of `interact`.
        self._cells: dict[str | None, tuple[str, set[Widget]]] = {}
        self._deletions: deque[list[str]] = deque()
        self._viewed: set[Widget] = set()
        self._needs_collection = False
        shell.events.register("pre_run_cell", self._release_replaced_cells)
        shell.events.register("post_run_cell", self._collect_garbage)

    def keep_with_cell(self, widget: Widget) -> None:
        """Keep `widget` until the running cell is run again or deleted."""
        _weaken_references(widget)
        _weaken_references(widget.layout)
        request = self._shell.kernel.get_parent()
        _, widgets = self._cells.setdefault(_get_cell_key(request), (request.get("msg_id"), set()))
        widgets.add(widget)

    def set_viewed(self, widget: Widget, is_viewed: bool) -> None:
        """Record whether the browser has a view of `widget`."""
        if is_viewed:
            self._viewed.add(widget)
            return
        self._viewed.discard(widget)
        if None in self._cells:
            self._cells[None][1].discard(widget)
        self._release(widget)

    def _release_replaced_cells(self, _info: object) -> None:
        request = self._shell.kernel.get_parent()
        for key in (_get_cell_key(request), *self._record_deletion(request)):
            # A magic such as `%%capture` runs a nested cell within the same request.
            if key and key in self._cells and self._cells[key][0] != request["msg_id"]:
                for widget in self._cells.pop(key)[1]:
                    self._release(widget)

    def _record_deletion(self, request: dict[str, Any]) -> list[str]:
        """Record the `deletedCells` of `request`, and return the cell ids no longer retained."""
        cell_ids = request.get("metadata", {}).get("deletedCells", ())
        deletion = [cell_id for cell_id in cell_ids if cell_id in self._cells]
        if deletion and deletion not in self._deletions:
            self._deletions.append(deletion)
        return self._deletions.popleft() if len(self._deletions) > RETAINED_DELETION_COUNT else []

    def _release(self, widget: Widget) -> None:
        """Remove the references that Jupyter itself has to `widget`, unless it is still kept."""
        if widget in self._viewed or any(widget in widgets for _, widgets in self._cells.values()):
            return
        dependents = _find_dependents(widget)
        for dependent in dependents:
            _weaken_references(dependent)
        # A container or link must keep working if the user still has a name for the widget.
        vars(widget).setdefault("_dependents", []).extend(dependents)
        released_ids = {id(each) for each in (widget, *vars(widget)["_dependents"])}
        results = self._shell.history_manager.output_hist
        for count in [count for count, result in results.items() if id(result) in released_ids]:
            del results[count]
            for namespace in (self._shell.user_ns, self._shell.user_ns_hidden):
                namespace.pop(f"_{count}", None)
        self._needs_collection = True

    def _collect_garbage(self, _result: object) -> None:
        # A widget is part of reference cycles.
        if self._needs_collection:
            self._needs_collection = False
            # This waits for the thread that sends outputs, which a collection would block.
            sys.stdout.flush()
            gc.collect()


@cache
def find_keeper() -> WidgetKeeper | None:
    """Return the kernel's keeper, or None outside a Jupyter kernel."""
    shell = get_ipython()
    return WidgetKeeper(shell) if hasattr(getattr(shell, "kernel", None), "get_parent") else None


def _get_cell_key(request: dict[str, Any]) -> str | None:
    """Return the id of the cell in `request`, or its code if the front end sends no ids."""
    return request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")


def _weaken_references(widget: Widget) -> None:
    """Let `widget` be collected although ipywidgets' registry and its comm refer to it."""
    if widget.comm is None or _instances.get(widget.model_id) is not widget:
        return
    proxy = _instances[widget.model_id] = weakref.proxy(widget)
    widget.comm.on_msg(lambda message: proxy._handle_msg(message))


def _find_dependents(widget: Widget) -> list[Widget]:
    """Return the strongly registered containers and `jslink`s that refer to `widget`."""
    dependents = []
    for candidate in list(_instances.values()):
        if type(candidate) is weakref.ProxyType:
            continue
        if isinstance(candidate, Box) and widget in candidate.children:
            dependents += [candidate, *_find_dependents(candidate)]
        elif isinstance(candidate, Link) and widget in (candidate.source[0], candidate.target[0]):
            dependents.append(candidate)
    return dependents
