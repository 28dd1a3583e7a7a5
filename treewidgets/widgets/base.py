"""The base class of the widgets: state synchronisation, browser requests and exports."""

import base64
import os
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import anywidget
import traitlets

from treewidgets.widgets import html_export
from treewidgets.widgets.lifetime import find_keeper
from treewidgets.widgets.serialization import encode_payload

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

type Ranges = Mapping[str, tuple[int, int]]
# An alias is evaluated lazily, so signatures can be inspected without importing matplotlib.
type Figure = matplotlib.figure.Figure
type Axes = matplotlib.axes.Axes

_PREVIEW_DPI = 90
# Selects the renderer in `js/src/jupyterlab/renderer.js`. Other front ends ignore it.
_MARKER_MIME_TYPE = "application/vnd.treewidgets.widget+json"


def browser_action[Method: Callable[..., Any]](method: Method) -> Method:
    """Allow the browser to call `method`, by its name without any leading underscore."""
    method.__dict__["is_action"] = True
    return method


class TreeWidget(anywidget.AnyWidget):
    """Base class of the widgets.

    A subclass sets `_bundle` to the name of its module in `treewidgets/static`, computes `result`,
    passes the payload and the ranges of its `BoundedInt` traits to this constructor, and
    implements `_create_tab_figure` and `_draw_main_panel`.
    """

    _bundle: ClassVar[str]

    _esm = traitlets.Unicode().tag(sync=True)
    _data = traitlets.Bytes().tag(sync=True)
    # traitlets evaluates class annotations, and its `Dict` is generic only to a type checker.
    _ranges: "traitlets.Dict[str, list[int]]" = traitlets.Dict().tag(sync=True)  # noqa: UP037

    def __init__(self, payload: Mapping[str, object], ranges: Ranges, **traits: object) -> None:
        # Validate before the comm is opened, so that an invalid value leaves no orphaned model.
        self._sync_state(payload, ranges, **traits)
        super().__init__(_esm=html_export.read_bundle(self._bundle))
        self.on_msg(type(self)._handle_request)
        if keeper := find_keeper():
            keeper.keep_with_cell(self)

    def figure(
        self,
        ax: Axes | None = None,
        *,
        figsize: tuple[float, float] | None = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
    ) -> Figure:
        """Draw the open tab with matplotlib.

        Without arguments, the figure is the whole tab as the widget shows it. With any argument,
        it is the tab's main panel alone, for a paper: it has no cursor, title or caption.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, default=None
            The axes to draw in. If None, a new figure is created.
        figsize : (float, float), default=None
            The width and height of a new figure, in inches.
        title, xlabel, ylabel : str, default=None
            The title, and labels that replace the default ones. They may contain mathtext.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        if all(argument is None for argument in (ax, figsize, title, xlabel, ylabel)):
            return self._create_tab_figure()
        from treewidgets.plots.paper import draw_paper_figure

        return draw_paper_figure(self._draw_main_panel, ax, figsize, title, xlabel, ylabel)

    def _create_tab_figure(self) -> Figure:
        """Return a new figure with every panel of the open tab."""
        raise NotImplementedError

    def _draw_main_panel(self, ax: Axes) -> None:
        """Draw the main panel of the open tab in `ax`, with no cursor, title or caption."""
        raise NotImplementedError

    def save_html(self, path: str | os.PathLike[str], *, row_labels: bool = False) -> None:
        """Save the widget in its current state as an HTML file that needs no kernel or network.

        The file contains the data that are drawn. Controls that refit the model are omitted.

        Parameters
        ----------
        path : str or path-like
            The file to write. An existing file is replaced.
        row_labels : bool, default=False
            Whether the page shows the index labels of `X`, which may name people. Otherwise rows
            are identified by their position.
        """
        page = html_export.render_page(
            self.get_state(), title=type(self).__name__, row_labels=row_labels
        )
        Path(path).expanduser().write_text(page, encoding="utf-8")

    def _sync_state(self, data: Mapping[str, object], ranges: Ranges, **traits: object) -> None:
        """Send `payload`, the `(min, max)` of each `BoundedInt`, and `traits` in one message.

        A `BoundedInt` that is not in `traits` is clamped to its new range.
        """
        if unknown_names := [name for name in traits if not self.has_trait(name)]:
            raise TypeError(f"{type(self).__name__} has no option named {unknown_names[0]!r}.")
        with self.hold_sync():
            previous_values = {name: getattr(self, name) for name in ranges}
            self._data = encode_payload(data)
            self._ranges = {name: [int(low), int(high)] for name, (low, high) in ranges.items()}
            clamped_values = {
                name: self.traits()[name].clamp(self, previous_values[name]) for name in ranges
            }
            for name, value in (clamped_values | traits).items():
                setattr(self, name, value)

    def _handle_request(self, request: Mapping[str, Any], _buffers: object) -> None:
        """Acknowledge a request from `js/src/host/kernel.js`, then run its action, if any."""
        self.send({"id": request["id"]})
        if "nViews" in request and (keeper := find_keeper()):
            keeper.set_viewed(self, request["nViews"] > 0)
        if "action" not in request:
            return
        response = {"id": request["id"], "done": True}
        try:
            result = encode_payload(self._get_action(request["action"])(**request["args"]))
        except KeyboardInterrupt:
            self.send(response | {"error": "Interrupted."})
        except Exception as error:
            self.send(response | {"error": f"{type(error).__name__}: {error}"})
        else:
            self.send(response, [result])

    def _get_action(self, name: str) -> Callable[..., object]:
        for attribute in (name, f"_{name}"):
            if getattr(getattr(type(self), attribute, None), "is_action", False):
                return getattr(self, attribute)
        raise LookupError(f"{type(self).__name__} has no action named {name!r}.")

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the widget view, with a PNG preview for front ends that cannot run it."""
        from treewidgets.plots.style import render_png

        if keeper := find_keeper():
            keeper.keep_with_cell(self)
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        with warnings.catch_warnings():
            # The live widget uses the browser's fonts, so a glyph missing here does not affect it.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            encoded_png = base64.b64encode(render_png(self.figure(), _PREVIEW_DPI)).decode()
        return data | {"image/png": encoded_png, _MARKER_MIME_TYPE: {}}, metadata

    def __repr__(self) -> str:
        controls = ", ".join(f"{name}={getattr(self, name)}" for name in self._ranges)
        return f"{type(self).__name__}({controls})"
