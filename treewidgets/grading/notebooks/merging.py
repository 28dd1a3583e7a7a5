"""Merge a student's cells with the instructor's into a list of steps.

The instructor's cells keep the instructor's order and source, so each test runs in the state that
it was written for. The student's answers fill their slots, and each extra cell follows the slot
that it followed in the student's notebook.
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

from treewidgets.grading.notebooks.cells import Attachments, Cell, remove_whitespace
from treewidgets.grading.notebooks.matching import Matches, match_cells
from treewidgets.grading.notebooks.misplaced_text import Excerpt, find_excerpts
from treewidgets.grading.notebooks.names import CellNames, analyze_names
from treewidgets.grading.notebooks.statements import (
    extract_added_statements,
    extract_bindings,
    remove_bindings,
)
from treewidgets.grading.notebooks.template import Role, Slot, Template

MISPLACED_ANSWER_NOTICE = "The answer cell is blank. The answer may be in"
# One word or number, which may be printed.
VALUE_PATTERN = re.compile(r"\s*(print\()?-?(\w+|[\d.]+)\)?\s*")


@dataclass(frozen=True, eq=False)
class Step:
    """A cell of the merged notebook.

    `cell_number` is the `Cell.number` of the student's cell that it came from, if any. An extra
    step has a `slot` only if it holds what the student added to that slot's cell.
    """

    role: Role
    source: str
    is_code: bool
    slot: Slot | None = None
    cell_number: int | None = None
    attachments: Attachments = field(default_factory=dict)
    matched_number: int | None = None
    """For one of the instructor's cells, the number of the student's copy of it."""
    is_restored: bool = False
    """Whether this is the instructor's code cell, and the student's copy is edited or missing."""
    is_inferred: bool = False
    """Whether this is an answer that was identified without its `grade_id`."""
    is_collected: bool = False
    """Whether this is a blank answer whose source points to text that could be the answer."""
    is_absent: bool = False
    """Whether this is an answer or a test of a question that the student's notebook lacks."""

    @property
    def submitted_number(self) -> int | None:
        """The number of the student's cell that this step came from or replaces."""
        return None if self.is_collected else self.cell_number or self.matched_number

    @property
    def names(self) -> CellNames:
        return analyze_names(self.source if self.is_code else "")

    @property
    def is_student_written(self) -> bool:
        return self.role in (Role.ANSWER, Role.EXTRA)

    @property
    def released_source(self) -> str:
        """The source without anything that the instructor did not release."""
        return (
            self.slot.released_source if self.slot and not self.is_student_written else self.source
        )

    @cached_property
    def has_hidden_code(self) -> bool:
        return self.is_code and remove_whitespace(self.source) != remove_whitespace(
            self.released_source
        )

    @property
    def is_blank(self) -> bool:
        """Whether this is an answer that the student left out. `source` is then the stub."""
        return self.role is Role.ANSWER and self.cell_number is None


def build_reference_steps(template: Template) -> list[Step]:
    """Return the steps that run the instructor's reference solution."""
    return [
        Step(slot.role, slot.reference_source, slot.is_code, slot, slot.index)
        for slot in template.slots
    ]


def merge_cells(cells: list[Cell], template: Template) -> list[Step]:
    """Return a step for each slot of `template`, and for each extra cell among `cells`."""
    matches = match_cells(cells, template)
    cell_by_slot = {slot: cell for cell, slot in matches.items()}
    extra_steps = _group_extra_steps(cells, template, matches)
    steps = extra_steps[-1]
    for slot in template.slots:
        if slot.role is Role.ANSWER:
            steps.append(_build_answer_step(slot, cell_by_slot.get(slot)))
        else:
            steps += _build_instructor_steps(slot, cell_by_slot.get(slot))
        steps += extra_steps[slot.index]
    joined_numbers: set[int | None] = set()
    for answer in [step for step in steps if step.role is Role.ANSWER]:
        joined_numbers.update(part.cell_number for part in _join_adjacent_cells(steps, answer))
    # A stub must not overwrite an answer that the student wrote in another cell.
    misplaced_names = frozenset(name for step in steps for name in _find_misplaced_names(step))
    absent_slots = _find_absent_slots(steps, cell_by_slot.keys(), misplaced_names)
    steps = [
        replace(
            step,
            source=remove_bindings(step.source, misplaced_names) if step.is_blank else step.source,
            is_absent=step.slot in absent_slots,
        )
        for step in steps
    ]
    if not any(map(_is_blank_manual_answer, steps)):
        return steps
    # The marker reads the other manually graded answers anyway.
    joined_numbers.update(step.cell_number for step in steps if _is_manual_answer(step))
    other_cells = [cell for cell in cells if cell.number not in joined_numbers]
    excerpts = find_excerpts(other_cells, template, matches)
    return [
        _collect_misplaced_answer(step, steps, excerpts) if _is_blank_manual_answer(step) else step
        for step in steps
    ]


def _is_manual_answer(step: Step) -> bool:
    return step.role is Role.ANSWER and step.slot is not None and step.slot.is_graded


def _is_blank_manual_answer(step: Step) -> bool:
    return _is_manual_answer(step) and step.is_blank


def _find_absent_slots(
    steps: list[Step], matched_slots: Collection[Slot], misplaced_names: frozenset[str]
) -> set[Slot]:
    """Return the answers that the student has in no cell, and the missing tests after them."""
    absent_slots = set()
    is_code_answer_absent = False
    for step in steps:
        if not step.slot or step.role not in (Role.ANSWER, Role.TEST):
            continue
        is_absent = step.slot not in matched_slots
        if step.role is Role.TEST:
            is_absent &= is_code_answer_absent
        else:
            is_absent &= step.is_blank and not step.slot.expected_names & misplaced_names
            is_code_answer_absent = is_absent if step.is_code else is_code_answer_absent
        if is_absent:
            absent_slots.add(step.slot)
    return absent_slots


def _collect_misplaced_answer(answer: Step, steps: list[Step], excerpts: list[Excerpt]) -> Step:
    """Return a blank `answer` with every excerpt that could be it, so that the marker sees them."""
    extra_steps = steps if answer.is_code else _get_adjacent_steps(steps, answer)
    # Any extra code could be a code answer. Beside a written one, so could `42` or `Yes`.
    code_numbers = {
        step.cell_number
        for step in extra_steps
        if step.role is Role.EXTRA and (answer.is_code or VALUE_PATTERN.fullmatch(step.source))
    }
    excerpts = [item for item in excerpts if item.is_prose or item.cell.number in code_numbers]
    if not excerpts:
        return answer
    numbers = ", ".join(f"cell {excerpt.cell.number}" for excerpt in excerpts)
    notice = f"{MISPLACED_ANSWER_NOTICE} {numbers}."
    quotations = "\n\n".join(excerpt.to_markdown() for excerpt in excerpts)
    if answer.is_code:
        source = textwrap.indent(f"{notice}\n\n{quotations}", "# ")
    else:
        source = f"*{notice}*\n\n{quotations}"
    return replace(
        answer,
        source=source,
        cell_number=excerpts[0].cell.number,
        attachments={k: v for item in excerpts for k, v in item.cell.attachments.items()},
        is_collected=True,
    )


def _find_misplaced_names(step: Step) -> frozenset[str]:
    """Return the names that the student bound in `step` and that may answer another slot."""
    if step.role is Role.ANSWER and step.slot and not step.is_blank:
        return step.names.defined - step.slot.expected_names
    return step.names.bound if step.role is Role.EXTRA else frozenset()


def _group_extra_steps(
    cells: list[Cell], template: Template, matches: Matches
) -> defaultdict[int, list[Step]]:
    """Group the unmatched cells by the index of the slot that they follow, or -1 for none."""
    # Empty cells are dropped, as are pasted copies of any released cell except a setup cell.
    ignored_sources = {
        "",
        *(slot.normalized_source for slot in template.slots if slot.role is not Role.SETUP),
    }
    pending_answer_indices = {slot.index for slot in matches.values() if slot.role is Role.ANSWER}
    extra_steps = defaultdict(list)
    preceding_index = -1
    for cell in cells:
        slot = matches.get(cell)
        if slot is None:
            if cell.normalized_source not in ignored_sources:
                extra_steps[preceding_index].append(
                    Step(Role.EXTRA, cell.source, cell.is_code, None, cell.number, cell.attachments)
                )
            continue
        pending_answer_indices.discard(slot.index)
        # A test that was moved above its answer does not take the following cells along.
        is_test_moved_up = slot.role is Role.TEST and any(
            index < slot.index for index in pending_answer_indices
        )
        if not is_test_moved_up:
            preceding_index = slot.index
    return extra_steps


def _build_answer_step(slot: Slot, cell: Cell | None) -> Step:
    if cell is None or cell.normalized_source in ("", slot.normalized_source):
        return Step(Role.ANSWER, slot.released_source, slot.is_code, slot)
    step = Step(Role.ANSWER, cell.source, slot.is_code, slot, cell.number, cell.attachments)
    return replace(step, is_inferred=cell.grade_id != slot.grade_id)


def _build_instructor_steps(slot: Slot, cell: Cell | None) -> list[Step]:
    """Return the instructor's cell, and an extra step for what the student added in `cell`."""
    is_edited = cell is None or cell.normalized_source != slot.normalized_source
    original = Step(
        slot.role,
        slot.cell.source,
        slot.is_code,
        slot,
        attachments=slot.cell.get("attachments", {}),
        matched_number=cell.number if cell else None,
        is_restored=is_edited and slot.is_code,
    )
    if cell is None or not is_edited:
        return [original]
    if cell.is_code:
        added = extract_added_statements(cell.source, slot.released_source if slot.is_code else "")
        if slot.is_locked:
            added = remove_bindings(added, original.names.bound)
        if slot.role is Role.TEST:
            added = extract_bindings(added)
    else:
        added = cell.source if len(cell.normalized_source) > len(slot.normalized_source) else ""
    extra_steps = [Step(Role.EXTRA, added, cell.is_code, slot, cell.number)] if added else []
    return [*extra_steps, original] if slot.role is Role.TEST else [original, *extra_steps]


def _get_adjacent_steps(steps: list[Step], answer: Step) -> list[Step]:
    """Return `answer` with the runs of extra steps before and after it."""
    start = end = steps.index(answer)
    while start > 0 and steps[start - 1].role is Role.EXTRA:
        start -= 1
    while end < len(steps) - 1 and steps[end + 1].role is Role.EXTRA:
        end += 1
    return steps[start : end + 1]


def _join_adjacent_cells(steps: list[Step], answer: Step) -> list[Step]:
    """Join the extra steps around `answer` into it, modifying `steps`, and return the parts.

    This applies to every written answer, and to manually graded code that was left blank.
    """
    if answer.is_code and not _is_blank_manual_answer(answer):
        return []
    parts = [
        step
        for step in _get_adjacent_steps(steps, answer)
        if not step.is_blank
        and (step is answer or (step.is_code == answer.is_code and step.slot is None))
    ]
    if parts:
        steps[steps.index(answer)] = replace(
            answer,
            source="\n\n".join(part.source for part in parts),
            cell_number=parts[0].cell_number,
            attachments={name: data for part in parts for name, data in part.attachments.items()},
        )
        steps[:] = [step for step in steps if step not in parts]
    return parts
