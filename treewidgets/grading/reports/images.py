"""Converting cell outputs, attachments and image files to data URLs."""

import base64
import mimetypes
import posixpath
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from treewidgets.grading import limits
from treewidgets.grading.course.answers import list_files
from treewidgets.grading.notebooks.cells import Attachments

ATTACHMENT_PREFIX = "attachment:"
MEDIA_TYPES = ("image/png", "image/jpeg", "image/svg+xml", "image/gif", "image/webp")


def get_image_url(bundle: Mapping[str, str] | None) -> str | None:
    """Return the image in a MIME bundle as a data URL, or None if it has none."""
    for media_type in MEDIA_TYPES:
        if bundle and (data := bundle.get(media_type)):
            # An output stores SVG as text. Attachments and other images are in Base64.
            if "<" in data:
                data = base64.b64encode(data.encode(errors="replace")).decode()
            return f"data:{media_type};base64,{''.join(data.split())}"
    return None


class ImageEmbedder:
    """Embeds the images of one page, up to `limits.MAX_NOTEBOOK_IMAGE_BYTES` in all.

    Only a file below `directory` can be embedded.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._remaining_bytes = limits.MAX_NOTEBOOK_IMAGE_BYTES

    def resolve_image(self, attachments: Attachments, source: str) -> str | None:
        """Return a data URL for `source`, which names one of `attachments` or a file."""
        name = unquote(source)
        if name.startswith(ATTACHMENT_PREFIX):
            url = get_image_url(attachments.get(name.removeprefix(ATTACHMENT_PREFIX)))
        else:
            url = self._read_image_file(posixpath.normpath(name))
        if not url or not url.isascii() or len(url) > self._remaining_bytes:
            return None
        self._remaining_bytes -= len(url)
        return url

    def _read_image_file(self, name: str) -> str | None:
        path = self._files.get(name)
        if not path or path.stat().st_size > self._remaining_bytes:
            return None
        media_type, _ = mimetypes.guess_file_type(path)
        return get_image_url({str(media_type): base64.b64encode(path.read_bytes()).decode()})

    @cached_property
    def _files(self) -> dict[str, Path]:
        return list_files(self._directory)
