"""Moodle: "Download all submissions", the grading worksheet, and the zip of feedback files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import override

from treewidgets.grading.submissions.archive import ArchiveEntry
from treewidgets.grading.submissions.names import NameOrder, normalize_name
from treewidgets.grading.submissions.platforms.base import CourseFacts, ParsedEntries, Platform
from treewidgets.grading.submissions.platforms.moodle import worksheet
from treewidgets.grading.submissions.platforms.sheets import (
    CSVTable,
    LineMatch,
    PlatformSheet,
    SheetStudent,
)
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.uploads import Sender, Upload

# `mod_assign\downloader` writes the directory "Ana Díaz_3_assignsubmission_file", or the file
# "Ana Díaz_3_assignsubmission_file_hw1.ipynb". 3 is the participant number or, after a group's
# name, the group's id. The default group has no id.
FILENAME_PATTERN = re.compile(
    r"(?P<label>(?P<name>.+?)(?:_(?P<user_id>[0-9]+))?)"
    r"_assignsubmission_(?:file|onlinetext)_?(?P<filename>.*)"
)
SEPARATOR_NAMES = {";": "Semicolon", "\t": "Tab"}


class Moodle(Platform):
    """A download has a directory for each sender, or has the sender as a file-name prefix."""

    name = worksheet.PLATFORM_NAME
    # Moodle assigns new participant numbers for each assignment.
    has_account_ids = False
    has_lateness_in_sheet = True
    accepts_extra_credit = False
    name_order = NameOrder.GIVEN_FIRST
    sheet_description = "a Moodle grading worksheet, whose first column names participants"
    feedback_action = "Upload multiple feedback files in a zip"
    feedback_suffix = ".html"

    @override
    def parse_entries(self, entries: Sequence[ArchiveEntry], facts: CourseFacts) -> ParsedEntries:
        parsed = {}
        for entry in entries:
            top_name, *inner_parts = entry.parts
            if match := FILENAME_PATTERN.fullmatch(top_name):
                sender = Sender(match["label"], self.name, match["user_id"] or "", match["name"])
                parts = tuple(filter(None, [match["filename"], *inner_parts]))
                parsed[entry] = sender, Upload(replace(entry, parts=parts))
        return parsed

    @override
    def parse_sheet(
        self, table: CSVTable, assignment_name: str, column_title: str | None
    ) -> PlatformSheet | None:
        return worksheet.parse_worksheet(table, column_title)

    @override
    def match_sender(self, sender: Sender, sheet: PlatformSheet) -> LineMatch:
        owner = sheet.students_by_user_id.get(sender.user_id)
        namesakes = sheet.students_by_name.find_items(sender.full_name, self.name_order)
        if owner and owner in namesakes:
            return LineMatch((owner,))
        if not namesakes and (group_match := _match_group(sender.full_name, sheet)):
            return group_match
        if not owner:
            remark = f"No line is participant {sender.user_id or sender.full_name}, or that group."
            return LineMatch(remark=remark)
        # An anonymous download has the word "Participant" in place of the name. Before 4.1, Moodle
        # wrote a group's files once for each member, as "Team A-Ana Díaz_3".
        identifier = sheet.table.lines[owner.line_index][0].strip().removesuffix(owner.user_id)
        spellings = [
            prefix + name
            for prefix in ("", *owner.group_names)
            for name in (identifier, owner.name)
        ]
        if normalize_name(sender.full_name) in map(normalize_name, spellings):
            return LineMatch((owner,))
        remark = f"The worksheet gives the number {sender.user_id} to {owner.name}."
        return LineMatch(remark=remark, is_conflict=True)

    @override
    def build_upload_table(
        self, sheet: PlatformSheet, scores: Mapping[SheetStudent, str]
    ) -> CSVTable:
        # The importer also applies each line's feedback comment, so omit the lines with no score.
        lines = [sheet.table.lines[0]]
        for student in sheet.students:
            if student in scores:
                lines.append(list(sheet.table.lines[student.line_index]))
                lines[-1][sheet.column_index] = scores[student]
        return replace(sheet.table, lines=lines)

    @override
    def get_upload_instructions(self, sheet: PlatformSheet) -> list[str]:
        lines = [
            "  Moodle skips a student who was graded after the worksheet was downloaded. For a "
            'second upload, pass a new worksheet with --sheet, or tick "Allow updating records '
            'that have been modified more recently in Moodle than in the spreadsheet".'
        ]
        if separator_name := SEPARATOR_NAMES.get(sheet.table.delimiter):
            lines.append(f"  Choose the separator {separator_name}.")
        return lines

    @override
    def format_feedback_path(self, attempts: Sequence[SubmissionRecord], stem: str) -> str | None:
        # The importer reads the number after the first underscore, as the download wrote it.
        sender = attempts[-1].sender
        if not sender.user_id:
            return None
        name = re.sub(r"[_/\\]", " ", sender.full_name)
        return f"{name}_{sender.user_id}_assignsubmission_file/{stem}-feedback.html"


def _match_group(group_name: str, sheet: PlatformSheet) -> LineMatch | None:
    """Return the members of the group whose name in a file name is `group_name`, if any."""

    def clean_name(name: str) -> str:
        # `clean_filename` deletes these characters, and the downloader replaces underscores.
        return re.sub(r"""[&<>"`|':\\/]""", "", name).replace("_", " ").strip()

    members = {
        student: name
        for student in sheet.students
        for name in student.group_names
        if clean_name(name) == group_name.strip()
    }
    names = sorted(set(members.values()))
    if names[1:]:
        return LineMatch(remark=f"It fits the groups {' and '.join(names)}.", is_conflict=True)
    if not members:
        return None
    labels = "; ".join(student.label for student in members)
    return LineMatch(tuple(members), f"A group of {labels}.", is_group=True)
