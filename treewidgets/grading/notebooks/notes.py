"""The grade sheet's notes on how a notebook was changed before it ran."""

from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise

from treewidgets.grading.notebooks.planning import ExecutionPlan
from treewidgets.grading.notebooks.template import Role, Slot, Template


def iter_merge_notes(
    plan: ExecutionPlan, template: Template, failed_tests: Collection[Slot]
) -> Iterator[str]:
    """Yield a sentence for each kind of change in `plan` that may have affected a score."""
    steps = [step for step in plan.steps if step not in plan.scratch_steps]
    slot_steps = {step.slot: step for step in steps if step.slot and step.role is not Role.EXTRA}
    if absent_slots := [slot for slot in template.graded_slots if slot_steps[slot].is_absent]:
        yield (
            f"The notebook lacks {_join_ids(absent_slots)}: it is an earlier version of the "
            "assignment, or cells were deleted."
        )
    if inferred_slots := [slot for slot, step in slot_steps.items() if step.is_inferred]:
        yield f"Identified by text or position, without metadata: {_join_ids(inferred_slots)}."
    for slot, step in slot_steps.items():
        if step.is_collected:
            yield f"{slot.grade_id} is blank, but the answer may be in another cell."
    for step in steps:
        if step.role is Role.EXTRA and (names := step.names.bound & template.tested_names):
            yield f"Cell {step.cell_number}, which is not an answer cell, sets {min(names)}."
    numbers = [step.submitted_number for step in steps if step.is_code and step.submitted_number]
    if inversion := next(((a, b) for a, b in pairwise(numbers) if a > b), None):
        yield f"The cells were reordered: cell {inversion[0]} ran before cell {inversion[1]}."
    restored_slots = [
        slot
        for slot, step in slot_steps.items()
        if step.is_restored
        and not step.is_absent
        and (slot in failed_tests or (slot.role is Role.SETUP and failed_tests))
    ]
    if restored_slots:
        yield f"Edited or missing, and run as the assignment has it: {_join_ids(restored_slots)}."


def _join_ids(slots: Iterable[Slot]) -> str:
    return ", ".join(slot.grade_id or f"the assignment's cell {slot.index + 1}" for slot in slots)
