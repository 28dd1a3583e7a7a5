"""Atomic file writes."""

from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` with `content`, so that an interrupted write leaves the old file intact.

    The temporary file has a fixed name, so the caller must exclude concurrent writers.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.encode(errors="replace") if isinstance(content, str) else content
    temporary_path = path.with_name(f".{path.name}.part")
    temporary_path.write_bytes(data)
    temporary_path.replace(path)
