"""Searching the students' copy for model answers, hidden tests and mark schemes."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from treewidgets.grading import limits
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.notebooks.cells import remove_whitespace
from treewidgets.grading.notebooks.template import Role, Slot

# Both are in non-whitespace characters. Shorter text, such as an import, occurs by chance.
EXCERPT_LENGTH = 90
MIN_SECRET_LENGTH = 20
# nbgrader removes its delimiters, so one that remains is misspelt or in a file that it only copies.
DELIMITER_PATTERN = re.compile(
    r"(?:BEGIN|END)[ _-]*(?:SOLUTION|HIDDEN|MARK[ _-]*SCHEME)[A-Z ]*"
    r"|(?im:^[ \t]*[#=]+[ \t]*(?:begin|end)[ _-]*"
    r"(?:solution|hidden[ _-]*test|mark[ _-]*scheme)s?\W*$)"
)
_SECRET_KINDS = {Role.ANSWER: "model answer", Role.TEST: "hidden test"}


@dataclass(frozen=True)
class Leak:
    """A secret in the students' copy. `id` is the cell's id, or else the name of the file."""

    id: str
    description: str


@dataclass(frozen=True)
class _Passage:
    """A cell or a supporting file of the students' copy."""

    id: str
    location: str
    text: str
    is_test: bool = False


def find_leaks(assignment: Assignment, released_files: Mapping[str, Path]) -> list[Leak]:
    """Return the leaks in `released_files`, which are the students' copy by relative path."""
    passages = list(_iter_passages(released_files))
    leaks = [
        Leak(passage.id, f"{passage.location} still has the delimiter {match[0].strip()!r}")
        for passage in passages
        if (match := DELIMITER_PATTERN.search(passage.text))
    ]
    texts = [remove_whitespace(passage.text) for passage in passages]
    for template in assignment.templates:
        for slot in template.slots:
            whole_secrets, excerpts = _collect_secrets(slot)
            for passage, text in zip(passages, texts, strict=True):
                # Visible and hidden checks often build their data with the same lines.
                is_partial_allowed = slot.role is Role.TEST and passage.is_test
                secrets = whole_secrets if is_partial_allowed else whole_secrets | excerpts
                if any(secret in text for secret in secrets):
                    kind = _SECRET_KINDS.get(slot.role, "mark scheme")
                    leak_id = assignment.get_question_id(template.name, str(slot.grade_id))
                    leaks.append(Leak(leak_id, f"its {kind} is in {passage.location}"))
    return leaks


def split_into_excerpts(block: str) -> Iterator[str]:
    """Yield the shortest excerpt of `EXCERPT_LENGTH` that starts at each line of `block`.

    Where the remaining lines are too short, yield the whole block. Whitespace is removed.
    """
    lines = [remove_whitespace(line) for line in block.splitlines()]
    for start in range(len(lines)):
        excerpts = ("".join(lines[start : end + 1]) for end in range(start, len(lines)))
        yield next((text for text in excerpts if len(text) >= EXCERPT_LENGTH), "".join(lines))


def _collect_secrets(slot: Slot) -> tuple[set[str], set[str]]:
    """Return the blocks that nbgrader removes from `slot`, and their excerpts."""
    lines = slot.reference_source.splitlines()
    matcher = difflib.SequenceMatcher(None, lines, slot.released_source.splitlines(), False)
    removed = [
        lines[start:end] for tag, start, end, _, _ in matcher.get_opcodes() if tag != "equal"
    ]
    if not any(removed):
        return set(), set()
    # With its signature, a function is recognizable even if its body is short.
    line_groups = [*removed, lines] if slot.role is Role.ANSWER else removed
    blocks = [
        "\n".join(line for line in group if not DELIMITER_PATTERN.search(line))
        for group in line_groups
    ]
    whole_secrets = {
        text for text in map(remove_whitespace, blocks) if len(text) >= MIN_SECRET_LENGTH
    }
    excerpts = {text for block in blocks[: len(removed)] for text in split_into_excerpts(block)}
    return whole_secrets, {text for text in excerpts if len(text) >= EXCERPT_LENGTH}


def _iter_passages(files: Mapping[str, Path]) -> Iterator[_Passage]:
    for name, path in sorted(files.items()):
        if path.suffix != ".ipynb":
            with path.open("rb") as file:
                text = file.read(limits.MAX_NOTEBOOK_BYTES).decode(errors="replace")
            yield _Passage(name, name, text)
            continue
        for number, cell in enumerate(json.loads(path.read_bytes())["cells"], start=1):
            metadata = cell["metadata"].get("nbgrader", {})
            yield _Passage(
                metadata.get("grade_id", name),
                f"cell {number} of {name}",
                "".join(cell["source"]),
                is_test=bool(metadata.get("grade") and not metadata.get("solution")),
            )
