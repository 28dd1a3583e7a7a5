"""Order the steps by their dependencies, and classify the student's extra cells.

An extra code cell is a *helper* if an answer or a test depends on it, and otherwise a *scratch*
cell. A helper that comes after its first use is moved before it.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from treewidgets.grading.notebooks.dependencies import BUILTIN_NAMES
from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.statements import is_side_effect_free
from treewidgets.grading.notebooks.template import Role, Template


@dataclass(frozen=True)
class ExecutionPlan:
    """The steps to run, and what the runner needs to retry a failed test."""

    steps: list[Step]
    """In execution order."""
    scratch_steps: frozenset[Step] = frozenset()
    interfering_steps: frozenset[Step] = frozenset()
    """The scratch steps that may make a test fail, by a side effect or by rebinding a name."""
    skippable_step_sets: tuple[frozenset[Step], ...] = ()
    """The sets of scratch steps that the reruns of a failed test skip, one set at a time."""
    retry_steps: tuple[Step, ...] = ()
    """Copies of the tests whose answer a later extra cell redefines. They run after `steps`."""


def build_execution_plan(steps: list[Step], template: Template) -> ExecutionPlan:
    """Return the plan for `steps`, which are in the order that `merge_cells` gives."""
    scheduler = _Scheduler(steps, template)
    for step in steps:
        scheduler.schedule_step(step)
    scratch_steps = frozenset(
        step
        for step in steps
        if step.role is Role.EXTRA and step.is_code and step not in scheduler.required_steps
    )
    used_names = {name for step in steps if step not in scratch_steps for name in step.names.read}
    rebinding_steps = frozenset(step for step in scratch_steps if step.names.bound & used_names)
    mutating_steps = {
        step
        for step in scratch_steps
        if not is_side_effect_free(step.source, template.expected_definitions)
    }
    # A cell that corrects a helper or calls `model.fit` is classified as scratch too, so later
    # reruns skip fewer steps.
    answer_names = {name for slot in template.slots for name in slot.expected_names}
    overwriting_steps = frozenset(s for s in rebinding_steps if s.names.bound & answer_names)
    assigning_steps = frozenset(s for s in overwriting_steps if not s.names.defined & answer_names)
    return ExecutionPlan(
        steps=list(scheduler.index_by_step),
        scratch_steps=scratch_steps,
        interfering_steps=rebinding_steps | mutating_steps,
        skippable_step_sets=(scratch_steps, rebinding_steps, overwriting_steps, assigning_steps),
        # Steps compare by identity, so a copy gets a result of its own.
        retry_steps=tuple(
            replace(test) for test in scheduler.names_by_test if scheduler.is_redefined_after(test)
        ),
    )


class _Scheduler:
    """A depth-first topological sort that keeps the given order wherever it works.

    A *binder* of a name is a step that binds it.
    """

    def __init__(self, steps: list[Step], template: Template) -> None:
        # The scheduled steps, in execution order.
        self.index_by_step: dict[Step, int] = {}
        # The student's steps that are not scratch. A star import may bind any name.
        self._star_imports = [step for step in steps if step.names.has_star_import]
        self.required_steps = set(self._star_imports)
        # The names that each test reads, directly or through the student's steps.
        self.names_by_test: dict[Step, set[str]] = {}
        self._visited_steps: set[Step] = set()
        self._scheduled_binders: dict[str, list[Step]] = defaultdict(list)
        self._all_binders: dict[str, list[Step]] = defaultdict(list)
        for step in steps:
            for name in step.names.bound:
                self._all_binders[name].append(step)
        # A tested name that several answers bind, such as `result`, has a new meaning in each.
        counts = Counter(name for slot in template.slots for name in slot.expected_names)
        self._reused_names = {name for name in counts if counts[name] > 1} & template.tested_names
        # The expected names of the scheduled answers that no test has read yet.
        self._untested_names: set[str] = set()
        self._answer_sources = {step.source for step in steps if step.role is Role.ANSWER}

    def schedule_step(self, step: Step) -> None:
        """Append `step` to the order, after its dependencies, unless it was already visited."""
        if step in self._visited_steps:
            return
        self._visited_steps.add(step)
        if step.role is Role.TEST:
            self.names_by_test[step] = self._schedule_dependencies(step)
            self._untested_names -= self.names_by_test[step]
        elif step.role is Role.ANSWER or step in self.required_steps:
            self._schedule_dependencies(step)
        if step.role is Role.ANSWER and step.slot:
            self._untested_names |= step.slot.expected_names
        # Of two definitions above a test, the later one counts, as it did in the student's run.
        if step.names.defined & self._untested_names and step.source not in self._answer_sources:
            self.required_steps.add(step)
        self.index_by_step[step] = len(self.index_by_step)
        for name in step.names.bound:
            self._scheduled_binders[name].append(step)

    def is_redefined_after(self, test: Step) -> bool:
        """Return whether an extra step after `test` rebinds a student's name that it depends on."""
        names = self.names_by_test[test]
        if names & self._reused_names:
            return False
        return any(
            len(binders) > 1
            and binders[0].is_student_written
            and binders[-1].role is Role.EXTRA
            and self.index_by_step[binders[-1]] > self.index_by_step[test]
            for binders in (self._scheduled_binders[name] for name in names)
        )

    def _schedule_dependencies(self, step: Step) -> set[str]:
        """Schedule the transitive dependencies of `step`, and return the names that they cover."""
        names: set[str] = set()
        stack = [(name, step) for name in sorted(step.names.read)]
        while stack:
            name, reader = stack.pop()
            if name in names:
                continue
            names.add(name)
            is_bound = bool(self._scheduled_binders[name])
            if not is_bound and (helper := self._find_later_binder(name, reader, step)):
                self.required_steps.add(helper)
                self.schedule_step(helper)
            for binder in self._find_defining_steps(name):
                self.required_steps.add(binder)
                stack += [(read_name, binder) for read_name in sorted(binder.names.read)]
        return names

    def _find_defining_steps(self, name: str) -> list[Step]:
        """Return the student's scheduled steps that give `name` its intended value.

        An extra step that merely overwrites the value is not among them.
        """
        binders = self._scheduled_binders[name]
        if name in BUILTIN_NAMES:
            return [s for s in binders if s.is_student_written and name in s.names.defined]
        if slot_binders := [step for step in binders if step.role is not Role.EXTRA]:
            return [step for step in slot_binders[-1:] if step.is_student_written]
        updates = [s for s in binders[1:] if name in s.names.read or name in s.names.defined]
        return binders[:1] + updates

    def _find_later_binder(self, name: str, reader: Step, dependent: Step) -> Step | None:
        """Return an unvisited step that binds `name` and may be moved before `dependent`.

        `reader` is the step that reads `name`: `dependent` itself or one of its dependencies.
        """
        if name in BUILTIN_NAMES or name in self._reused_names or name in reader.names.bound:
            return None
        # A name that nothing binds explicitly may come from a star import.
        for step in self._all_binders[name] or self._star_imports:
            if step in self._visited_steps:
                continue
            # A step that reads what `dependent` binds must follow it. The test schedules it later.
            if dependent.is_student_written and step.names.read & dependent.names.bound:
                continue
            is_rebinding = any(self._scheduled_binders[other] for other in step.names.bound)
            if step.role is Role.EXTRA or (
                reader.is_student_written and step.role is not Role.TEST and not is_rebinding
            ):
                return step
        return None
