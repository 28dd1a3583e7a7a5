"""The interface that each learning platform implements."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from treewidgets.grading.submissions.archive import ArchiveEntry
from treewidgets.grading.submissions.names import NameIndex, NameOrder
from treewidgets.grading.submissions.platforms.sheets import (
    CSVTable,
    LineMatch,
    PlatformSheet,
    SheetStudent,
)
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.uploads import Sender, Upload

type ParsedEntries = dict[ArchiveEntry, tuple[Sender, Upload]]


@dataclass(frozen=True)
class CourseFacts:
    """What is known about a course, for reading the names in a download."""

    assignment_names: Collection[str] = ()
    """The names of the assignment and of its notebooks."""
    other_assignment_names: Collection[str] = ()
    account_ids: Collection[str] = ()
    account_ids_by_name: NameIndex[str] = field(default_factory=NameIndex)
    """The id is empty for a student whose account is unknown."""
    student_ids: Collection[str] = ()


class Platform(ABC):
    """A learning platform's file names, grade sheet and feedback zip."""

    name: ClassVar[str]
    """Shown in messages and stored in `grades/.work/`, so it must never change."""
    has_account_ids: ClassVar[bool]
    """Whether a user id is the same in every assignment, and can be nbgrader's `lms_user_id`."""
    has_lateness_in_sheet: ClassVar[bool]
    """Whether the grade sheet, and not the download, says which submissions were late."""
    accepts_extra_credit: ClassVar[bool]
    """Whether a score above the maximum can be imported."""
    name_order: ClassVar[NameOrder]
    """The order of a student's name in a file name."""
    sheet_description: ClassVar[str]
    """Completes the message "<file> is neither ..." for a sheet that is not recognized."""
    feedback_action: ClassVar[str]
    """The platform's name for the action that takes the feedback zip."""
    feedback_suffix: ClassVar[str]
    """The format of the files in the feedback zip: ".html" or ".ipynb"."""

    @abstractmethod
    def parse_entries(self, entries: Sequence[ArchiveEntry], facts: CourseFacts) -> ParsedEntries:
        """Return the sender and upload of each entry whose path is in this platform's layout."""

    def add_original_filenames(self, files: Mapping[str, Path]) -> dict[str, Path]:
        """Return `files`, in upload order, plus the names that they had before any renaming."""
        return dict(files)

    @abstractmethod
    def parse_sheet(
        self, table: CSVTable, assignment_name: str, column_title: str | None
    ) -> PlatformSheet | None:
        """Return the parsed grade sheet, or None if `table` is not in this platform's format.

        `column_title` is the value of `--column`. Raise `GradingError` if the format is right but
        the column to fill in or its maximum score cannot be determined.
        """

    @abstractmethod
    def match_sender(self, sender: Sender, sheet: PlatformSheet) -> LineMatch:
        """Return the lines that belong to `sender`. Both arguments are from this platform."""

    @abstractmethod
    def build_upload_table(
        self, sheet: PlatformSheet, scores: Mapping[SheetStudent, str]
    ) -> CSVTable:
        """Return a table whose import sets `scores`, and changes no other student or assignment."""

    def get_upload_instructions(self, sheet: PlatformSheet) -> list[str]:
        """Return a line for each option that the instructor must set when importing the table."""
        return []

    @abstractmethod
    def format_feedback_path(self, attempts: Sequence[SubmissionRecord], stem: str) -> str | None:
        """Return the path in the feedback zip of the page `stem`, or None if there can be none.

        `attempts` are one student's attempts on this platform, oldest first.
        """
