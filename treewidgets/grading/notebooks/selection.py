"""Select the submitted file to grade for each notebook of the assignment."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from treewidgets.grading.errors import UngradableError
from treewidgets.grading.notebooks.cells import Cell, read_cells
from treewidgets.grading.notebooks.matching import is_similar, match_cells
from treewidgets.grading.notebooks.merging import Step, merge_cells
from treewidgets.grading.notebooks.names import analyze_names
from treewidgets.grading.notebooks.template import Role, Template

# Modification times within this many seconds count as equal. It is the resolution of a zip file,
# and more than the spread that copying a directory causes.
MODIFIED_TIME_TOLERANCE = 2


@dataclass(frozen=True)
class NotebookCandidate:
    """A submitted notebook. `attempt` increases with each upload, if the platform records it."""

    path: Path
    attempt: int
    modified_time: float


@dataclass
class NotebookSelection:
    """The file and merged steps of each submitted template, and the grade sheet's notes."""

    selected: dict[Template, tuple[Path, list[Step]]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    helper_paths: list[Path] = field(default_factory=list)
    """The other notebooks that a selected one names, as in `%run helpers.ipynb`."""


type Attempts = dict[NotebookCandidate, list[Step]]


def select_notebooks(
    candidates: list[NotebookCandidate],
    templates: list[Template],
    other_assignments: Mapping[str, frozenset[str]],
) -> NotebookSelection:
    """Select the latest complete attempt at each template.

    `other_assignments` maps the name of each other assignment in the course to the normalized
    sources of its cells. Raise `UngradableError` if no candidate belongs to any template.
    """
    attempts_by_template: dict[Template, Attempts] = defaultdict(dict)
    problems: dict[Path, str] = {}
    for candidate in candidates:
        try:
            cells = read_cells(candidate.path)
            template = _identify_template(candidate.path, cells, templates, other_assignments)
            attempts_by_template[template][candidate] = merge_cells(cells, template)
        except UngradableError as error:
            problems[candidate.path] = str(error)
    if not attempts_by_template:
        raise UngradableError(" ".join(problems.values()))
    all_steps = (
        s
        for attempts in attempts_by_template.values()
        for steps in attempts.values()
        for s in steps
    )
    code = "\n".join(step.source for step in all_steps if step.is_code)
    selection = NotebookSelection(
        notes=[problem for path, problem in problems.items() if path.name not in code],
        helper_paths=[path for path in problems if path.name in code],
    )
    for template in templates:
        attempts = attempts_by_template[template]
        if not attempts:
            if template.graded_slots:
                selection.notes.append(f"{template.name}.ipynb was not sent.")
            continue
        latest = _find_latest_candidate(_filter_incomplete_attempts(attempts, template))
        selection.selected[template] = latest.path, attempts[latest]
        if len(attempts) > 1:
            selection.notes.append(f"Of {len(attempts)} attempts, {latest.path.name} was graded.")
        if template.graded_slots and not _get_student_steps(attempts[latest]):
            selection.notes.append(f"{latest.path.name} holds no answers.")
    return selection


def _identify_template(
    path: Path,
    cells: list[Cell],
    templates: list[Template],
    other_assignments: Mapping[str, frozenset[str]],
) -> Template:
    """Return the template that `cells` were derived from, or raise `UngradableError`."""
    sources = {cell.normalized_source for cell in cells}
    own_overlap = max(
        len(sources & {slot.normalized_source for slot in template.slots}) for template in templates
    )
    overlaps = {name: len(sources & other) for name, other in other_assignments.items()}
    closest = max(overlaps, key=overlaps.__getitem__, default=None)
    if closest and overlaps[closest] > own_overlap:
        raise UngradableError(f"{path.name} is the wrong assignment: it looks like {closest}.")
    scores = {template: _score_template(cells, template) for template in templates}
    best = max(scores, key=lambda template: (scores[template], path.stem.startswith(template.name)))
    if not scores[best]:
        raise UngradableError(f"{path.name} is the wrong assignment: it has none of the questions.")
    return best


def _score_template(cells: list[Cell], template: Template) -> int:
    """Count the template's cells and tested names that occur in `cells`.

    Return 0 if an unrelated notebook could have the same matches by coincidence.
    """
    matches = match_cells(cells, template)
    similar_slots = [slot for cell, slot in matches.items() if is_similar(cell, slot)]
    bound_names = {
        name for cell in cells if cell.is_code for name in analyze_names(cell.source).bound
    }
    answered_names = bound_names & template.tested_names
    # Assignments reuse ids, so a matching `grade_id` needs a second piece of evidence.
    has_tagged_answer = any(
        cell.grade_id
        and cell.grade_id == slot.grade_id
        and (bound_names & slot.expected_names or similar_slots)
        for cell, slot in matches.items()
        if slot.role is Role.ANSWER
    )
    is_recognized = (
        any(slot.role is Role.TEST for slot in similar_slots)
        or 2 * len(similar_slots) >= max(len(cells), 1)
        or answered_names & template.expected_definitions
        or (answered_names and answered_names == template.tested_names)
        or has_tagged_answer
    )
    return len(similar_slots) + len(answered_names) if is_recognized else 0


def _get_student_steps(steps: list[Step]) -> list[Step]:
    """Return the extra steps and the answers that are not blank."""
    return [step for step in steps if step.is_student_written and not step.is_blank]


def _filter_incomplete_attempts(attempts: Attempts, template: Template) -> list[NotebookCandidate]:
    """Drop spare copies and scratch notebooks: those with at most half the answers of another."""
    counts = {candidate: _count_answers(steps, template) for candidate, steps in attempts.items()}
    max_count = max(counts.values())
    complete = [candidate for candidate, count in counts.items() if 2 * count > max_count]
    edited = [candidate for candidate, steps in attempts.items() if _get_student_steps(steps)]
    return complete or edited or list(attempts)


def _count_answers(steps: list[Step], template: Template) -> int:
    """Count the answer slots that are filled in, or whose tested names another cell binds."""
    bound_names = {name for step in _get_student_steps(steps) for name in step.names.bound}
    answered_names = bound_names & template.tested_names
    return sum(
        not (step.is_blank or step.is_collected)
        or bool(step.slot and step.slot.expected_names & answered_names)
        for step in steps
        if step.role is Role.ANSWER
    )


def _find_latest_candidate(candidates: list[NotebookCandidate]) -> NotebookCandidate:
    """Compare by attempt, then by modification time, and then by the numbers in the path."""
    latest = max(candidates, key=lambda candidate: (candidate.attempt, candidate.modified_time))
    tied = [
        candidate
        for candidate in candidates
        if candidate.attempt == latest.attempt
        and latest.modified_time - candidate.modified_time <= MODIFIED_TIME_TOLERANCE
    ]

    def get_sort_key(candidate: NotebookCandidate) -> tuple[list[int], Path]:
        """Sort "ps1" before "ps1 (1)", and "ps1 (2)" before "ps1 (10)"."""
        return [int(digits) for digits in re.findall(r"\d+", str(candidate.path))], candidate.path

    return max(tied, key=get_sort_key)
