"""Match a student's cells to the slots of the template.

nbgrader's `grade_id` is the strongest evidence, but some editors strip it and pasting a cell
duplicates it. The remaining slots are matched by equal source, then by similar source, and
finally by a cell's index relative to the cells that are already matched.
"""

from collections import defaultdict

from rapidfuzz import fuzz

from treewidgets.grading.notebooks.cells import Cell
from treewidgets.grading.notebooks.names import analyze_names
from treewidgets.grading.notebooks.template import Role, Slot, Template

MIN_SIMILARITY_PERCENT = 80

type Matches = dict[Cell, Slot]


def match_cells(cells: list[Cell], template: Template) -> Matches:
    """Match at most one cell to each slot. The unmatched cells are the student's extra cells."""
    matches = _match_by_grade_id(cells, template)
    _add_exact_matches(cells, template, matches)
    _add_fuzzy_matches(cells, template, matches)
    _add_positional_matches(cells, template, matches)
    return matches


def is_similar(cell: Cell, slot: Slot) -> bool:
    """Return whether `cell` has the released source of `slot`, apart from small edits."""
    return bool(slot.normalized_source) and _compute_similarity(cell, slot) > 0


def _match_by_grade_id(cells: list[Cell], template: Template) -> Matches:
    """Match each slot to the highest-ranking cell that has its `grade_id`."""
    slot_by_id = {slot.grade_id: slot for slot in template.slots if slot.grade_id}
    slot_by_source = {
        slot.normalized_source: slot for slot in template.slots if slot.role is not Role.ANSWER
    }
    copies_by_slot = defaultdict(list)
    # For each copy, the index of the nearest other slot that was recognised above it.
    preceding_index = {}
    seen_indices = [-1]
    for cell in cells:
        if slot := slot_by_id.get(cell.grade_id or ""):
            copies_by_slot[slot].append(cell)
            preceding_index[cell] = next(i for i in reversed(seen_indices) if i != slot.index)
        if slot := slot or slot_by_source.get(cell.normalized_source):
            seen_indices.append(slot.index)

    def rank_copy(cell: Cell, slot: Slot) -> tuple[float, ...]:
        displacement = abs(slot.index - 1 - preceding_index[cell])
        if slot.role is not Role.ANSWER:
            return fuzz.ratio(cell.normalized_source, slot.normalized_source), -displacement
        is_answered = cell.normalized_source not in ("", slot.normalized_source)
        return is_answered, _binds_expected_name(cell, slot), -displacement

    return {
        max(copies, key=lambda cell: rank_copy(cell, slot)): slot
        for slot, copies in copies_by_slot.items()
    }


def _add_exact_matches(cells: list[Cell], template: Template, matches: Matches) -> None:
    """Match the instructor's cells by equal source, in notebook order where several are equal."""
    slots_by_source = defaultdict(list)
    for slot in _get_unmatched_slots(template, matches):
        if slot.role is not Role.ANSWER and slot.normalized_source:
            slots_by_source[slot.normalized_source].append(slot)
    previous_index = -1
    for cell in cells:
        if cell not in matches and (slots := slots_by_source.get(cell.normalized_source)):
            matches[cell] = next((slot for slot in slots if slot.index > previous_index), slots[0])
            slots.remove(matches[cell])
        if cell in matches:
            previous_index = matches[cell].index


def _add_fuzzy_matches(cells: list[Cell], template: Template, matches: Matches) -> None:
    """Match each of the instructor's cells to the most similar unmatched cell of its type."""
    for slot in _get_unmatched_slots(template, matches):
        if slot.role is not Role.ANSWER and slot.normalized_source:
            similarities = {
                cell: _compute_similarity(cell, slot)
                for cell in cells
                if cell not in matches and cell.is_code == slot.is_code
            }
            if any(similarities.values()):
                matches[max(similarities, key=similarities.__getitem__)] = slot


def _add_positional_matches(cells: list[Cell], template: Template, matches: Matches) -> None:
    """Match each answer slot to a non-empty cell that lies where the answer belongs."""
    for slot in _get_unmatched_slots(template, matches):
        if slot.role is not Role.ANSWER:
            continue
        candidates = [
            cell
            for cell in _find_cells_in_gap(cells, matches, slot)
            if cell.is_code == slot.is_code and cell.source.strip()
        ]
        if slot.is_code:
            solutions = [cell for cell in candidates if _binds_expected_name(cell, slot)]
            stubs = [c for c in candidates if c.normalized_source == slot.normalized_source]
            # Any other code is accepted only for an answer that is graded manually.
            candidates = solutions or stubs or (candidates if slot.is_graded else [])
        if candidates:
            matches[candidates[0]] = slot


def _find_cells_in_gap(cells: list[Cell], matches: Matches, slot: Slot) -> list[Cell]:
    """Return the unmatched cells that directly follow the last matched slot before `slot`."""
    earlier_cells = [cell for cell, other in matches.items() if other.index < slot.index]
    start = max(earlier_cells, key=lambda cell: matches[cell].index).number if earlier_cells else 0
    gap = []
    for cell in cells[start:]:
        if cell not in matches:
            gap.append(cell)
        # Leading tests are skipped, because a test may have been moved above its answer.
        elif matches[cell].role is not Role.TEST or gap:
            break
    return gap


def _get_unmatched_slots(template: Template, matches: Matches) -> list[Slot]:
    matched_slots = set(matches.values())
    return [slot for slot in template.slots if slot not in matched_slots]


def _binds_expected_name(cell: Cell, slot: Slot) -> bool:
    return cell.is_code and bool(analyze_names(cell.source).bound & slot.expected_names)


def _compute_similarity(cell: Cell, slot: Slot) -> float:
    """Return the similarity in percent, or 0 if it is below `MIN_SIMILARITY_PERCENT`."""
    return fuzz.ratio(
        cell.normalized_source, slot.normalized_source, score_cutoff=MIN_SIMILARITY_PERCENT
    )
