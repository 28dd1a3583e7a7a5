"""Find the text that a student added outside the answer cells, and that could be an answer.

A manually graded answer is blank only if there is no such text anywhere in the notebook.
"""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterable
from dataclasses import dataclass

from treewidgets.grading.notebooks.cells import Cell, remove_whitespace
from treewidgets.grading.notebooks.matching import Matches
from treewidgets.grading.notebooks.names import analyze_names
from treewidgets.grading.notebooks.parsing import MAX_SOURCE_LENGTH, parse_statements
from treewidgets.grading.notebooks.template import Template

PROSE_TOKENS = (tokenize.COMMENT, tokenize.STRING, tokenize.FSTRING_MIDDLE)
WORD_PATTERN = re.compile(r"\w+")
# What precedes a string that is a statement of its own, printed, or assigned.
STANDALONE_PREFIX_PATTERN = re.compile(r"\s*(print\(|\w+ *= *)?")
# In a code cell that also computes something, fewer characters of comments and strings are taken
# to be part of the code. Characters are counted because some languages have no spaces.
MIN_PROSE_LENGTH_IN_EXTRA_CELL = 10
MIN_PROSE_LENGTH_IN_MATCHED_CELL = 30
MAX_EXCERPT_LENGTH = 20_000


@dataclass(frozen=True)
class Excerpt:
    """The lines of `cell` that are not in the released notebook."""

    cell: Cell
    text: str
    is_prose: bool
    """Whether it has text that could be a written answer, and not only code."""

    def to_markdown(self) -> str:
        text = self.text[:MAX_EXCERPT_LENGTH]
        if self.cell.is_code:
            text = "\n".join(f"    {line}" for line in text.split("\n"))
        return f"*From cell {self.cell.number}:*\n\n{text}"


def find_excerpts(cells: Iterable[Cell], template: Template, matches: Matches) -> list[Excerpt]:
    """Return what the student added in each of `cells`."""
    released_sources = {slot.normalized_source for slot in template.slots}
    excerpts = []
    for cell in cells:
        slot = matches.get(cell)
        released_lines = slot.released_source.split("\n") if slot else []
        normalized_lines = set(map(remove_whitespace, released_lines)) - {""}
        added_lines = {
            number: line
            for number, line in enumerate(cell.source.split("\n"), start=1)
            if remove_whitespace(line) not in normalized_lines
        }
        text = "\n".join(added_lines.values()).strip("\n")
        if text.strip() and cell.normalized_source not in released_sources:
            is_prose = not cell.is_code or _has_prose(cell, added_lines, is_matched=bool(slot))
            excerpts.append(Excerpt(cell, text, is_prose))
    return excerpts


def _is_operand(token: tokenize.TokenInfo) -> bool:
    """Return whether `token` is a string that the code uses, such as a column name."""
    prefix = token.line[: token.start[1]]
    return token.type == tokenize.STRING and not STANDALONE_PREFIX_PATTERN.fullmatch(prefix)


def _has_prose(cell: Cell, added_lines: dict[int, str], is_matched: bool) -> bool:
    """Return whether the `added_lines` of a code cell have enough comments, strings or non-code."""
    if len(cell.source) > MAX_SOURCE_LENGTH:
        return False
    prose = "\n".join(added_lines.values())
    if parse_statements(cell.source):
        # Tokenizing fails on some of IPython's syntax. All the lines then count.
        with contextlib.suppress(tokenize.TokenError, SyntaxError):
            prose = " ".join(
                token.string
                for token in tokenize.generate_tokens(io.StringIO(cell.source).readline)
                if token.type in PROSE_TOKENS
                and not (is_matched and _is_operand(token))
                and not added_lines.keys().isdisjoint(range(token.start[0], token.end[0] + 1))
            )
    length = sum(map(len, WORD_PATTERN.findall(prose)))
    if is_matched:
        return length >= MIN_PROSE_LENGTH_IN_MATCHED_CELL
    return length >= (MIN_PROSE_LENGTH_IN_EXTRA_CELL if analyze_names(cell.source).bound else 1)
