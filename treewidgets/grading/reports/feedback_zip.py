"""The feedback pages as the one zip file that the learning platform takes back."""

import io
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from treewidgets.files import write_atomically
from treewidgets.grading.submissions.platforms import PLATFORMS
from treewidgets.grading.submissions.platforms.base import Platform
from treewidgets.grading.submissions.platforms.sheets import LineMatch, PlatformSheet
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.store import SubmissionStore
from treewidgets.grading.submissions.uploads import Sender


@dataclass(frozen=True)
class FeedbackZipReport:
    """The platform that the zip is for, and the students whose pages it cannot deliver."""

    platform: Platform
    omitted_ids: list[str]


def write_feedback_zip(
    path: Path,
    pages: Mapping[str, Sequence[Path]],
    store: SubmissionStore,
    sheet: PlatformSheet | None,
    matches: Mapping[str, LineMatch],
) -> FeedbackZipReport | None:
    """Pack `pages`, which are by student id. Return None if no platform would accept any.

    Each page's file is the one with the platform's `feedback_suffix`.
    """
    platform_counts = Counter(
        sender.platform for record in store.records.values() for sender in record.senders
    )
    del platform_counts[""]
    path.unlink(missing_ok=True)
    if not platform_counts:
        return None
    platform = PLATFORMS[sheet.platform if sheet else platform_counts.most_common()[0][0]]
    attempts = _find_platform_attempts(platform, store, matches)
    members: dict[str, Path] = {}
    omitted_ids = []
    for student_id, page_paths in sorted(pages.items()):
        names = [
            platform.format_feedback_path(attempts[student_id], page.stem)
            for page in page_paths
            if attempts[student_id]
        ]
        if names and all(name and name not in members for name in names):
            members |= dict(zip(map(str, names), page_paths, strict=True))
        else:
            omitted_ids.append(student_id)
    if not members:
        return None
    buffer = io.BytesIO()
    # The pages are mostly images and fonts, for which stronger compression gains little.
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, page in members.items():
            archive.writestr(name, page.with_suffix(platform.feedback_suffix).read_bytes())
    write_atomically(path, buffer.getvalue())
    return FeedbackZipReport(platform, omitted_ids)


def _find_platform_attempts(
    platform: Platform, store: SubmissionStore, matches: Mapping[str, LineMatch]
) -> dict[str, list[SubmissionRecord]]:
    """Return each student's attempts whose sender addresses them on `platform`."""
    attempts = {
        student_id: [
            record
            for record in store.histories[student_id].active_attempts
            if record.sender.platform == platform.name
            if not (matches[student_id].is_conflict or matches[student_id].is_assigned)
        ]
        for student_id in store.records
    }
    # A line's number addresses work that arrived another way, but in a group assignment Moodle
    # would read it as the id of some group.
    downloaded = [matches[key] for key in attempts if attempts[key] and matches[key].students]
    if downloaded and not any(match.is_group for match in downloaded):
        row_counts = Counter(line for match in matches.values() for line in match.students)
        for student_id in attempts:
            lines = matches[student_id].students
            if not attempts[student_id] and len(lines) == 1 == row_counts[lines[0]]:
                sender = Sender(lines[0].label, platform.name, lines[0].user_id, lines[0].name)
                attempts[student_id] = [SubmissionRecord(student_id, sender)]
    return attempts
