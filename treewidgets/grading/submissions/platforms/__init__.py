"""The learning platforms whose downloads and grade sheets are recognized.

To add one, write a module here with a subclass of `base.Platform`, and list it in `PLATFORMS`.
"""

from collections.abc import Sequence

from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.archive import ArchiveEntry
from treewidgets.grading.submissions.platforms.base import CourseFacts, ParsedEntries, Platform
from treewidgets.grading.submissions.platforms.canvas import Canvas
from treewidgets.grading.submissions.platforms.moodle import Moodle
from treewidgets.grading.submissions.platforms.sheets import (
    PlatformSheet,
    parse_csv,
    validate_line_lengths,
)
from treewidgets.grading.submissions.uploads import Sender

# The first platform that recognizes a file wins. Canvas's file-name pattern is the less specific.
PLATFORMS: dict[str, Platform] = {platform.name: platform for platform in (Moodle(), Canvas())}


def parse_platform_entries(entries: Sequence[ArchiveEntry], facts: CourseFacts) -> ParsedEntries:
    """Return the sender and upload of each entry whose path a platform recognizes."""
    parsed: ParsedEntries = {}
    for platform in PLATFORMS.values():
        parsed |= platform.parse_entries([entry for entry in entries if entry not in parsed], facts)
    return parsed


def parse_platform_sheet(
    filename: str, content: bytes, assignment_name: str, column_title: str | None
) -> PlatformSheet:
    """Parse a grade sheet of any platform. `filename` is used in error messages."""
    table = parse_csv(filename, content)
    for platform in PLATFORMS.values():
        if sheet := platform.parse_sheet(table, assignment_name, column_title):
            validate_line_lengths(table)
            return sheet
    descriptions = ", nor ".join(PLATFORMS[name].sheet_description for name in sorted(PLATFORMS))
    raise GradingError(
        f"{filename} is neither {descriptions}. Its first line is "
        f"{table.delimiter.join(table.header)[:60]!r}. Delete any line above the column titles, "
        "or download it again."
    )


def has_account_id(sender: Sender) -> bool:
    """Return whether `sender.user_id` identifies an account, and so holds across assignments."""
    return bool(sender.user_id) and PLATFORMS[sender.platform].has_account_ids
