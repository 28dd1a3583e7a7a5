"""Canvas: "Download Submissions", the gradebook's export and import, and the re-upload zip."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import override

from treewidgets.grading.submissions.archive import ArchiveEntry
from treewidgets.grading.submissions.names import NameOrder
from treewidgets.grading.submissions.platforms.base import CourseFacts, ParsedEntries, Platform
from treewidgets.grading.submissions.platforms.canvas import filenames, gradebook
from treewidgets.grading.submissions.platforms.sheets import (
    CSVTable,
    LineMatch,
    PlatformSheet,
    SheetStudent,
)
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.uploads import Sender


class Canvas(Platform):
    """A download is flat, with the sender in each file's name."""

    name = filenames.PLATFORM_NAME
    has_account_ids = True
    has_lateness_in_sheet = False
    accepts_extra_credit = True
    name_order = NameOrder.FAMILY_FIRST
    sheet_description = "a Canvas gradebook export, whose first line has the columns Student and ID"
    feedback_action = "Re-Upload Submissions"
    # Canvas gives a re-uploaded file the name of the student's attachment, which is a notebook.
    feedback_suffix = ".ipynb"

    @override
    def parse_entries(self, entries: Sequence[ArchiveEntry], facts: CourseFacts) -> ParsedEntries:
        return filenames.parse_entries(entries, facts)

    @override
    def add_original_filenames(self, files: Mapping[str, Path]) -> dict[str, Path]:
        originals = {filenames.remove_unique_suffix(name): path for name, path in files.items()}
        # "data-1.csv" may be a file's real name, but no importable module has a hyphen.
        return originals | {
            name: path
            for name, path in files.items()
            if not (name in originals and name.endswith(".py"))
        }

    @override
    def parse_sheet(
        self, table: CSVTable, assignment_name: str, column_title: str | None
    ) -> PlatformSheet | None:
        return gradebook.parse_gradebook(table, assignment_name, column_title)

    @override
    def match_sender(self, sender: Sender, sheet: PlatformSheet) -> LineMatch:
        if filenames.ANONYMOUS_LABEL_PATTERN.fullmatch(sender.label):
            return LineMatch(remark="It is anonymous. Grade a download that shows the names.")
        if not sender.user_id:
            return LineMatch(remark="Its file name fits two Canvas ids.", is_conflict=True)
        owner = sheet.students_by_user_id.get(sender.user_id)
        if not owner:
            return LineMatch(remark=f"No line has the id {sender.user_id}.")
        namesakes = sheet.students_by_name.find_items(sender.label_name, self.name_order)
        if owner in namesakes:
            return LineMatch((owner,))
        if namesakes:
            remark = f"It has the id of {owner.label}, but the name of {namesakes[0].label}."
            return LineMatch(remark=remark, is_conflict=True)
        # A group's file has the group's name and one member's id. The export names no groups.
        remark = f"Matched to {owner.label} by Canvas id alone, as a group's file is."
        return LineMatch((owner,), remark)

    @override
    def build_upload_table(
        self, sheet: PlatformSheet, scores: Mapping[SheetStudent, str]
    ) -> CSVTable:
        return gradebook.build_upload_table(sheet, scores)

    @override
    def format_feedback_path(self, attempts: Sequence[SubmissionRecord], stem: str) -> str | None:
        # `infer_comment_context_from_filename` takes the first two numbers as a user id and the id
        # of an attachment of that user's latest attempt. A quiz's files are not such attachments.
        latest = max(attempts, key=lambda record: record.attempt)
        sender = latest.sender
        is_quiz = any(filenames.QUIZ_PATTERN.fullmatch(name) for name in latest.files)
        notebooks = [notebook for notebook in latest.notebooks if notebook.attempt]
        if is_quiz or not notebooks:
            return None
        notebook = max(notebooks, key=lambda item: (stem in item.path, item.attempt))
        suffix = f"{notebook.attempt}_{stem}_feedback{self.feedback_suffix}"
        if filenames.ANONYMOUS_LABEL_PATTERN.fullmatch(sender.label):
            return f"{sender.label}_{suffix}"
        if not sender.user_id:
            return None
        letters = "".join(filter(str.isalpha, sender.label_name))
        name = "student" if letters in ("", "anon") else letters
        return f"{name}_{sender.user_id}_{suffix}"
