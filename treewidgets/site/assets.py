"""Collect the images, downloads, scripts and styles that the site's pages refer to."""

import hashlib
from pathlib import Path
from urllib.parse import quote

ASSETS_DIRECTORY_NAME = "assets"


class AssetStore:
    """Files named by a hash of their content, so each is stored once and never stale in a cache.

    `files` maps each path, relative to the site's root, to its content.
    """

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def add_file(self, content: bytes, suffix: str) -> str:
        """Store `content` and return its URL, relative to a page."""
        name = f"{ASSETS_DIRECTORY_NAME}/{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
        self.files[name] = content
        return quote(name)

    def add_download(self, path: Path) -> str:
        """Store the file at `path` as `<hash>/<file name>`, and return its URL.

        Under file://, a browser names a download after its URL and ignores `download=`.
        """
        return self.add_file(path.read_bytes(), f"/{path.name}")
