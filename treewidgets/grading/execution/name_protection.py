"""Decide which global names the kernel protects around each of the instructor's code cells."""

import builtins
from collections.abc import Mapping

from treewidgets.grading.execution.kernel.protocol import NameProtection
from treewidgets.grading.notebooks.names import analyze_names
from treewidgets.grading.notebooks.template import Role, Slot, Template

# The built-ins that a star import from NumPy or `math` shadows.
COMMONLY_SHADOWED_BUILTINS = frozenset(
    ["abs", "all", "any", "bool", "divmod", "max", "min", "pow", "round", "sum"]
)


def build_name_protections(
    template: Template, mutated_names: Mapping[Slot, list[str]], is_public: bool
) -> dict[Slot, NameProtection]:
    """Return the protection for each setup and test slot of `template`.

    `mutated_names` has the instructor's variables that each reference solution mutates. From that
    answer on they belong to the student, as do the names that the solution binds. With
    `is_public`, the tests are as they were released.
    """
    slots = [slot for slot in template.slots if slot.is_code]
    names_by_slot = {
        slot: analyze_names(
            slot.released_source
            if is_public and slot.role is not Role.ANSWER
            else slot.reference_source
        )
        for slot in slots
    }
    visible_names = {
        name
        for slot in slots
        for name in analyze_names(slot.released_source).bound | slot.expected_names
    }
    # A built-in that the instructor's own notebook may shadow is left alone.
    protected_builtins = COMMONLY_SHADOWED_BUILTINS.difference(
        *(names.bound for names in names_by_slot.values())
    )
    if any(names.has_star_import for names in names_by_slot.values()):
        protected_builtins = frozenset()
    instructor_names = set(dir(builtins))
    reads_by_function: dict[str, frozenset[str]] = {}
    protections = {}
    for index, (slot, names) in enumerate(names_by_slot.items()):
        if slot.role is Role.ANSWER:
            instructor_names -= slot.expected_names | set(mutated_names.get(slot, []))
            continue
        # A test's variables are temporary, unless a later answer is meant to read them.
        later_reads = [names_by_slot[s].read for s in slots[index:] if s.role is Role.ANSWER]
        temporary_names = names.bound.difference(*later_reads) if slot.role is Role.TEST else ()
        read_names = _add_transitive_reads(names.read, reads_by_function)
        protections[slot] = NameProtection(
            restored_names=sorted(read_names & instructor_names),
            bound_names=sorted(names.bound),
            temporary_names=sorted(temporary_names),
            hidden_names=sorted(names.bound - visible_names),
            builtin_names=sorted(names.read & protected_builtins),
        )
        instructor_names |= names.bound
        reads_by_function |= dict.fromkeys(names.defined, names.read)
    return protections


def _add_transitive_reads(
    names: frozenset[str], reads_by_function: Mapping[str, frozenset[str]]
) -> frozenset[str]:
    """Return `names` and whatever the functions among them read, recursively."""
    extended = names.union(*(reads_by_function.get(name, ()) for name in names))
    return names if extended == names else _add_transitive_reads(extended, reads_by_function)
