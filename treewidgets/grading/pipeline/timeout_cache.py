"""Remembering a long `--timeout`, so that a later run does not regrade slow answers to 0."""

import json
from pathlib import Path

from treewidgets.files import write_atomically


def resolve_timeout(cache_directory: Path, timeout: int | None, course_timeout: int) -> int:
    """Cache and return `timeout`. Without one, return the cached or the course's, if longer."""
    path = cache_directory / "timeout.json"
    if timeout:
        write_atomically(path, json.dumps(timeout))
        return timeout
    cached_timeout: int = json.loads(path.read_bytes()) if path.exists() else 0
    return max(cached_timeout, course_timeout)
