"""The instructor's notebook, as a list of slots to which a student's cells are matched."""

import enum
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from nbformat import NotebookNode
from nbgrader.utils import is_locked

from treewidgets.grading.notebooks.cells import remove_whitespace
from treewidgets.grading.notebooks.names import analyze_names

STUB_PATTERN = re.compile(
    r"YOUR CODE HERE|raise NotImplementedError|^ *(pass|\.\.\.) *$", re.MULTILINE
)


class Role(enum.Enum):
    """The author and purpose of a cell."""

    TEXT = enum.auto()
    """The instructor's Markdown or raw cell."""
    SETUP = enum.auto()
    """The instructor's code cell that carries no points."""
    TEST = enum.auto()
    """The instructor's autograded test."""
    ANSWER = enum.auto()
    """A solution cell, which the student fills in."""
    EXTRA = enum.auto()
    """A cell that the student added. No slot has this role."""


@dataclass(frozen=True, eq=False)
class Slot:
    """A cell of the instructor's notebook, in three versions.

    `cell` is the version that nbgrader records: with hidden tests and without solutions.
    `reference_source` has both, and `released_source`, which students received, has neither. The
    manual and the messages call the reference solution the "model answer".
    """

    index: int
    role: Role
    cell: NotebookNode
    reference_source: str
    released_source: str

    @property
    def nbgrader_metadata(self) -> NotebookNode:
        return self.cell.metadata.get("nbgrader", {})

    @property
    def grade_id(self) -> str | None:
        return self.nbgrader_metadata.get("grade_id")

    @property
    def is_code(self) -> bool:
        return self.cell.cell_type == "code"

    @property
    def is_graded(self) -> bool:
        return bool(self.nbgrader_metadata.get("grade") or self.nbgrader_metadata.get("task"))

    @property
    def is_locked(self) -> bool:
        return is_locked(self.cell)

    @property
    def tags(self) -> list[str]:
        return self.cell.metadata.get("tags", [])

    @property
    def points(self) -> float:
        return float(self.nbgrader_metadata["points"])

    @cached_property
    def normalized_source(self) -> str:
        """The `Cell.normalized_source` of a student's unedited copy."""
        return remove_whitespace(self.released_source)

    @cached_property
    def expected_names(self) -> frozenset[str]:
        """The names that the reference solution binds. Only a code answer has any."""
        is_code_answer = self.role is Role.ANSWER and self.is_code
        return analyze_names(self.reference_source).bound if is_code_answer else frozenset()

    @cached_property
    def hidden_lines(self) -> list[str]:
        """The lines of a test, from the first line that was not released to the end.

        Released lines below that one are included, because they may run on hidden values.
        """
        if self.role is not Role.TEST:
            return []
        if remove_whitespace(self.reference_source) == self.normalized_source:
            return []
        lines = self.reference_source.split("\n")
        # A traceback attributes the whole body of a cell magic to the cell's first line.
        if self.normalized_source.startswith("%%"):
            return lines
        line_pairs = zip_longest(lines, self.released_source.split("\n"))
        is_released = [line == released_line for line, released_line in line_pairs]
        return lines[is_released.index(False) :]


@dataclass(frozen=True, eq=False)
class Template:
    """One notebook of an assignment. `name` is its file name without the extension.

    If `is_release`, it was read from the students' copy, and has no solutions or hidden tests.
    """

    name: str
    slots: list[Slot]
    metadata: NotebookNode
    is_release: bool = False

    @property
    def graded_slots(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.is_graded]

    @property
    def shows_hidden_hints(self) -> bool:
        """Whether the metadata allows students to see the messages of hidden assertions."""
        return self.metadata.get("treewidgets", {}).get("show_hidden_hints") is True

    @property
    def has_stub_answers(self) -> bool:
        """Whether the source has a code answer that is a stub instead of a solution."""
        sources = [slot.reference_source for slot in self.slots if slot.role is Role.ANSWER]
        return any(STUB_PATTERN.search(source) for source in sources)

    @cached_property
    def expected_definitions(self) -> frozenset[str]:
        """The names of the functions and classes that the reference solutions define."""
        sources = [slot.reference_source for slot in self.slots if slot.expected_names]
        return frozenset(name for source in sources for name in analyze_names(source).defined)

    @cached_property
    def tested_names(self) -> frozenset[str]:
        """The names that a reference solution binds and a test reads."""
        tests = [slot.reference_source for slot in self.slots if slot.role is Role.TEST]
        read_names = frozenset(name for test in tests for name in analyze_names(test).read)
        return read_names & {name for slot in self.slots for name in slot.expected_names}
