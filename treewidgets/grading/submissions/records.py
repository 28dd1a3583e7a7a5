"""The record of one attempt: a student's files, as one download held them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from treewidgets.grading.course.roster import Student
from treewidgets.grading.submissions.uploads import Sender


class StoredNotebook(NamedTuple):
    """A notebook among a submission's files."""

    path: str
    attempt: int
    modified_time: float


@dataclass(frozen=True)
class SubmissionRecord:
    """One attempt by one student."""

    student_id: str
    sender: Sender
    digest: str = ""
    """A hash of the files' paths and contents. It names the directory that has their copies."""
    files: list[str] = field(default_factory=list)
    notebooks: list[StoredNotebook] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """A sentence for each file that could not be read or copied."""
    attempt: int = 0
    is_late: bool = False
    seconds_late: float | None = None
    """How late the platform says that the submission was, or None if it does not say."""
    timestamp: str = ""
    """The time of submission to nbgrader's exchange in ISO format, or empty."""
    aliases: list[Sender] = field(default_factory=list)
    """The senders under which the student appeared in other downloads."""

    @property
    def student(self) -> Student:
        """The roster entry to create if the student has none."""
        return Student(self.student_id, self.sender.full_name)

    @property
    def senders(self) -> list[Sender]:
        return [self.sender, *self.aliases]

    @property
    def submitted_at(self) -> datetime | None:
        return datetime.fromisoformat(self.timestamp) if self.timestamp else None

    def is_older_than(self, other: SubmissionRecord) -> bool:
        """Return whether the attempt numbers or timestamps, where known, show this to be older."""
        return 0 < self.attempt < other.attempt or "" < self.timestamp < other.timestamp
