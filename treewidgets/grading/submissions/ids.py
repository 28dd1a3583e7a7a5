"""Creating student ids that are unique and valid as directory names."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping

# What Windows forbids in a file name, and the brackets that nbgrader would read as a glob pattern.
UNSAFE_ID_PATTERN = re.compile(
    r'[<>:"/\\|?*\[\]\x00-\x1f\x7f]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)',
    re.IGNORECASE,
)
MAX_ID_BYTES = 110


def create_student_ids[Key](labels: Mapping[Key, str], used_ids: Iterable[str]) -> dict[Key, str]:
    """Return a new id for each label: the label itself if it is safe and unused.

    The ids differ even on a file system that ignores case and Unicode normalization.
    """
    used_keys = set(map(_get_collision_key, used_ids))
    ids = {}
    for key, student_id in labels.items():
        while not is_safe_id(student_id) or _get_collision_key(student_id) in used_keys:
            student_id = _sanitize_id(student_id)
        ids[key] = student_id
        used_keys.add(_get_collision_key(student_id))
    return ids


def is_safe_id(student_id: str) -> bool:
    return 0 < len(student_id.encode()) <= MAX_ID_BYTES and not UNSAFE_ID_PATTERN.search(student_id)


def _get_collision_key(student_id: str) -> str:
    return unicodedata.normalize("NFC", student_id).casefold()


def _sanitize_id(label: str) -> str:
    """Replace unsafe characters, truncate, and append a hash that keeps labels distinct."""
    prefix = UNSAFE_ID_PATTERN.sub("_", label).encode()[: MAX_ID_BYTES - 10].decode(errors="ignore")
    return f"{prefix}-{hashlib.sha256(label.encode()).hexdigest()[:6]}"
