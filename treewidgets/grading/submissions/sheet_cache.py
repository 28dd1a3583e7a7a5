"""Remembering `--sheet` and `--column`, so that every later run updates the sheet for upload."""

import contextlib
import json
from functools import partial
from pathlib import Path

from treewidgets.files import write_atomically
from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.platforms import parse_platform_sheet
from treewidgets.grading.submissions.platforms.sheets import PlatformSheet


def load_platform_sheet(
    cache_directory: Path, sheet_path: Path | None, assignment_name: str, column_title: str | None
) -> PlatformSheet | None:
    """Parse and cache the sheet at `sheet_path`. Without one, use the cached sheet, if any.

    The cached `column_title` also applies to a new sheet that has that column.
    """
    cached_sheet_path = cache_directory / "sheet.csv"
    cached_title_path = cache_directory / "column.json"
    cached_title = (
        json.loads(cached_title_path.read_bytes()) if cached_title_path.exists() else None
    )
    if sheet_path is None:
        if not cached_sheet_path.exists():
            return None
        sheet_path = cached_sheet_path
        column_title = column_title or cached_title
    try:
        content = sheet_path.read_bytes()
    except OSError as error:
        raise GradingError(f"--sheet {sheet_path} cannot be read: {error.strerror}.") from error
    parse_sheet = partial(parse_platform_sheet, str(sheet_path), content, assignment_name)
    if cached_title and not column_title:
        with contextlib.suppress(GradingError):
            parse_sheet(cached_title)
            column_title = cached_title
    sheet = parse_sheet(column_title)
    write_atomically(cached_title_path, json.dumps(column_title))
    write_atomically(cached_sheet_path, content)
    return sheet
