"""Render cell outputs as HTML.

This package's widgets stay interactive. Other widgets need a kernel, so they become static text
or images that show their last state.
"""

import base64
import html
import mimetypes
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from nbconvert.filters import ansi2html

from treewidgets.errors import CommandError
from treewidgets.site.assets import AssetStore
from treewidgets.site.lectures import WidgetStates
from treewidgets.site.markdown import MarkdownRenderer
from treewidgets.widgets import html_export

_WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
# In order of preference.
_IMAGE_MIME_TYPES = ["image/svg+xml", "image/png", "image/jpeg", "image/gif"]
# A widget that has these traits is one of this package's.
_TREEWIDGET_TRAITS = {"_data", "_ranges"}

type _JsonObject = Mapping[str, Any]


@dataclass
class OutputRenderer:
    """Renders one lecture's outputs.

    `final_widget_states` is the snapshot after the last cell. `embedded_widget_states` collects
    the state of each interactive widget that has been rendered.
    """

    assets: AssetStore
    markdown_renderer: MarkdownRenderer
    final_widget_states: WidgetStates
    embedded_widget_states: list[html_export.WidgetState] = field(default_factory=list)

    def render_outputs(self, outputs: Iterable[_JsonObject], widget_states: WidgetStates) -> str:
        """Return the HTML for `outputs`, showing each widget in its state in `widget_states`."""
        parts = (self._render_output(output, widget_states) for output in outputs)
        return "".join(f'<div class="output">{part}</div>' for part in parts if part)

    def _render_output(self, output: _JsonObject, widget_states: WidgetStates) -> str:
        match output["output_type"]:
            case "stream":
                # Omit stderr: progress bars and warnings are for the author, and show local paths.
                return _render_preformatted(output["text"]) if output["name"] == "stdout" else ""
            case "error":
                return _render_preformatted(f"{output['ename']}: {output['evalue']}")
        data = output["data"]
        image = self._render_image(data, output.get("metadata", {}))
        if _WIDGET_VIEW_MIME_TYPE in data:
            model_id = data[_WIDGET_VIEW_MIME_TYPE]["model_id"]
            return self._render_widget(model_id, widget_states, image)
        # Prefer the image to HTML with a script, which usually loads a library from the network.
        if "text/html" in data and not (image and "<script" in data["text/html"]):
            return data["text/html"]
        return image or self._render_text(data)

    def _render_text(self, data: _JsonObject) -> str:
        """Render the MIME bundle's Markdown, or else its LaTeX if supported, or its plain text."""
        if "text/markdown" in data:
            return self.markdown_renderer.render_markdown(data["text/markdown"])
        try:
            return self.markdown_renderer.render_markdown(data["text/latex"])
        except KeyError, CommandError:
            return _render_preformatted(data.get("text/plain", ""))

    def _render_image(self, data: _JsonObject, metadata: _JsonObject) -> str:
        """Store the MIME bundle's image and return its <img>, or "" if it has none."""
        mime_type = next((mime_type for mime_type in _IMAGE_MIME_TYPES if mime_type in data), None)
        if mime_type is None:
            return ""
        encoded = data[mime_type]
        content = encoded.encode() if mime_type == "image/svg+xml" else base64.b64decode(encoded)
        url = self.assets.add_file(content, str(mimetypes.guess_extension(mime_type)))
        width = metadata.get(mime_type, {}).get("width")
        width_attribute = f' width="{html.escape(str(width))}"' if width else ""
        return f'<img src="{url}" alt="Figure drawn by the code above"{width_attribute}>'

    def _render_widget(self, model_id: str, widget_states: WidgetStates, image: str = "") -> str:
        """Render a widget and its children. `image` is the <img> of its static fallback, if any."""
        state = widget_states.get(model_id)
        if state is None:
            return ""
        if state.keys() >= _TREEWIDGET_TRAITS:
            self.embedded_widget_states.append(state)
            fallback = f'<div class="static-image">{image}</div>' if image else ""
            return f'<figure class="widget">{html_export.render_embed(state)}{fallback}</figure>'
        if "children" in state:
            child_ids = [child.removeprefix("IPY_MODEL_") for child in state["children"]]
            titles = dict(zip(child_ids, state.get("titles", []), strict=False))
            return "".join(
                _render_caption(titles.get(child_id, ""))
                + self._render_widget(child_id, widget_states)
                for child_id in child_ids
            )
        if "outputs" in state:
            # An Output widget is often filled by a later cell than the one that displays it.
            final_state = self.final_widget_states.get(model_id, state)
            return self.render_outputs(final_state["outputs"], widget_states)
        if state["_model_name"] in ("HTMLModel", "HTMLMathModel"):
            return state["value"]
        if state["_model_name"] == "LabelModel":
            return _render_caption(state["value"])
        return f'{image}<p class="inert">{html.escape(_describe_control(state))}</p>'


def _describe_control(state: _JsonObject) -> str:
    """Return the label and value of a control that needs a kernel."""
    value = state.get("value")
    if isinstance(state.get("index"), int) and "_options_labels" in state:
        value = state["_options_labels"][state["index"]]
    value_text = str(value) if isinstance(value, str | int | float | list) else ""
    setting = " = ".join(filter(None, [state.get("description"), value_text]))
    return f"{setting or 'A widget'} (works only in Jupyter)"


def _render_caption(text: str) -> str:
    return f"<p><strong>{html.escape(text)}</strong></p>" if text else ""


def _render_preformatted(text: str) -> str:
    return f"<pre>{ansi2html(text.rstrip())}</pre>" if text.strip() else ""
