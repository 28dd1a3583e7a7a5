"""A student's attempts, and the rule for which of them counts.

The latest attempt that can be graded counts. Attempts are in the order in which the command first
received them, except where the platform's attempt numbers or timestamps give another order.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.uploads import Sender

type ProblemFinder = Callable[[SubmissionRecord], str | None]
"""Returns why an attempt cannot be graded, or None if it can."""


@dataclass
class AttemptHistory:
    """Everything that was submitted for one row of the grade sheet."""

    attempts: list[SubmissionRecord] = field(default_factory=list)
    """Oldest first. Each has a different digest."""
    removed_digests: set[str] = field(default_factory=set)
    """The attempts that `--remove` excluded."""
    senders: list[Sender] = field(default_factory=list)
    """Every sender that resolved to this student, most recent first."""
    digests_by_source: dict[str, str] = field(default_factory=dict)
    """What each download's path held for this student when it was last read."""
    assigned_labels: list[str] = field(default_factory=list)
    """The students on the platform's sheet whom `--assign` gave this row's score."""

    @property
    def active_attempts(self) -> list[SubmissionRecord]:
        return [record for record in self.attempts if record.digest not in self.removed_digests]

    def has_source_changed(self, source: str, digest: str) -> bool:
        """Return whether the path `source` last held other files than those with `digest`."""
        return self.digests_by_source.get(source, digest) != digest

    def add_attempt(self, record: SubmissionRecord, *, is_received_anew: bool) -> None:
        """Insert `record`. A known attempt keeps its index unless `is_received_anew`."""
        digests = [attempt.digest for attempt in self.attempts]
        self.removed_digests.discard(record.digest)
        if record.digest in digests:
            index = digests.index(record.digest)
            if not is_received_anew:
                self.attempts[index] = record
                return
            del self.attempts[index]
        newer_indices = (i for i, other in enumerate(self.attempts) if record.is_older_than(other))
        self.attempts.insert(next(newer_indices, len(self.attempts)), record)

    def make_latest(self, digest: str) -> None:
        self.attempts.sort(key=lambda record: record.digest == digest)

    def add_sender(self, sender: Sender) -> None:
        if sender not in self.senders:
            self.senders.insert(0, sender)

    def update_attempt(self, record: SubmissionRecord) -> None:
        """Replace the attempt that has the digest of `record`."""
        self.attempts = [record if old.digest == record.digest else old for old in self.attempts]

    def select_attempt(self, find_problem: ProblemFinder) -> tuple[SubmissionRecord, str | None]:
        """Return the attempt that counts, and the problem of the latest one if that does not.

        If none can be graded, return the latest.
        """
        *earlier, selected = self.active_attempts
        skipped_problem = None
        if earlier and (problem := find_problem(selected)):
            gradable = (record for record in reversed(earlier) if not find_problem(record))
            if fallback := next(gradable, None):
                selected, skipped_problem = fallback, problem
        aliases = [sender for sender in self.senders if sender != selected.sender]
        return replace(selected, aliases=aliases), skipped_problem
