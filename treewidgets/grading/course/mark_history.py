"""One student's manual marks for answers that the gradebook does not currently hold.

The gradebook has one mark for each question. Before that is replaced or deleted, it is archived in
`grades/.work/<assignment>/marks/<student>.json` with the answer that it was given for.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from treewidgets.files import write_atomically


@dataclass(frozen=True)
class Answer:
    """The identity of an answer. An empty digest is unknown, and matches nothing."""

    content_digest: str = ""
    submission_digest: str = ""

    def matches(self, other: Answer) -> bool:
        """Return whether both are the same answer.

        Equal submissions suffice, because an edit of the source changes the merged notebook
        without changing what the student wrote.
        """
        return (
            "" != self.content_digest == other.content_digest
            or "" != self.submission_digest == other.submission_digest
        )


@dataclass(frozen=True)
class Mark:
    """What the gradebook holds for one answer."""

    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None
    auto_score: float | None = None
    """Only archived for a question that was removed, which may return without a regrade."""


class MarkHistory:
    """The file at `path`. Its keys are a stored format. Changes are in memory until `save`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        data = json.loads(path.read_bytes()) if path.exists() else {}
        self.submission_digest: str = data.get("submission", "")
        """The digest of the submission in `autograded/`, or empty if it is unknown."""
        self.pending_keys: set[str] = set(data.get("pending", []))
        """The cells whose answer is being replaced. Their marks in the gradebook are not valid."""
        self._entries: dict[str, list[tuple[Answer, Mark]]] = {
            key: [
                (
                    Answer(entry["answer"], entry["submission"]),
                    Mark(entry["score"], entry["extra_credit"], entry["comment"], entry["auto"]),
                )
                for entry in entries
            ]
            for key, entries in data.get("marks", {}).items()
        }

    def archive_mark(self, key: str, answer: Answer, mark: Mark) -> None:
        """Replace the mark of `answer` in the cell `key`. An empty `mark` deletes it."""
        entries = [entry for entry in self._entries.get(key, []) if not entry[0].matches(answer)]
        self._entries[key] = entries if mark == Mark() else [*entries, (answer, mark)]

    def find_mark(self, key: str, answer: Answer) -> Mark:
        """Return the latest mark of `answer` in the cell `key`, or an empty one."""
        entries = reversed(self._entries.get(key, []))
        return next((mark for other, mark in entries if other.matches(answer)), Mark())

    def save(self) -> None:
        marks = {
            key: [
                {
                    "answer": answer.content_digest,
                    "submission": answer.submission_digest,
                    "score": mark.score,
                    "extra_credit": mark.extra_credit,
                    "comment": mark.comment,
                    "auto": mark.auto_score,
                }
                for answer, mark in entries
            ]
            for key, entries in self._entries.items()
            if entries
        }
        data = {"submission": self.submission_digest, "pending": sorted(self.pending_keys)}
        write_atomically(self._path, json.dumps(data | {"marks": marks}, indent=1))
