"""The version of the code that merges, runs and scores notebooks, for the cache key."""

import hashlib
from pathlib import Path

SCORING_PACKAGES = ("execution", "notebooks")


def hash_scoring_code() -> str:
    """Return a digest of the source of `SCORING_PACKAGES`, so that an upgrade regrades."""
    digest = hashlib.sha256()
    for package in SCORING_PACKAGES:
        for path in sorted((Path(__file__).parents[1] / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
