"""The contents of one download: its senders and the files that each uploaded."""

from dataclasses import dataclass, field

from treewidgets.grading.submissions.archive import ArchiveEntry


@dataclass(frozen=True)
class Sender:
    """A student as one download identifies them, before a student id has been resolved."""

    label: str
    """The file or directory name, or `<name>_<user_id>` on a platform. It is the default id."""
    platform: str = ""
    """A key of `PLATFORMS`, or empty if the files did not come from a learning platform."""
    user_id: str = ""
    """The number that the platform gives the student or group, or empty if that is unknown."""
    full_name: str = ""
    """The student's name, if the platform writes it with its spaces and capitals."""

    @property
    def label_name(self) -> str:
        """The label without its user id."""
        return self.label.removesuffix(f"_{self.user_id}")

    def is_distinct_from(self, other: Sender) -> bool:
        """Return whether one platform knows the two senders as different users."""
        has_user_ids = bool(self.user_id and other.user_id)
        return has_user_ids and self.platform == other.platform and self.user_id != other.user_id


@dataclass(frozen=True)
class Upload:
    """A file, with its path relative to one student's submission.

    `attempt` increases with each upload, and is 0 if unknown. On Canvas it is the attachment id.
    """

    entry: ArchiveEntry
    attempt: int = 0
    is_late: bool = False


@dataclass
class Batch:
    """The files of each sender in a download, and the names of the files that have no sender."""

    uploads: dict[Sender, list[Upload]] = field(default_factory=dict)
    ignored_filenames: list[str] = field(default_factory=list)
    unnamed_filenames: list[str] = field(default_factory=list)
    """The notebooks that still have the assignment's name, which identifies no student."""
