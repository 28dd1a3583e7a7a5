"""Grouping the entries of a download by sender.

The layouts that belong to no platform are handled here: `<student>.ipynb`, `<student>/...` and
nbgrader's `<student>/<assignment>/...`.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from treewidgets.grading.course.placeholders import PLACEHOLDER_FILENAME
from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.archive import NOTEBOOK_SUFFIX_PATTERN, ArchiveEntry
from treewidgets.grading.submissions.names import normalize_name
from treewidgets.grading.submissions.platforms import parse_platform_entries
from treewidgets.grading.submissions.platforms.base import CourseFacts
from treewidgets.grading.submissions.uploads import Batch, Sender, Upload

# Typical names of a directory that contains a whole class's submissions.
WRAPPER_DIRECTORY_PATTERN = re.compile(
    r"submissions|submitted|downloads?$|^batch|^class(?![a-z])", re.IGNORECASE
)
# What browsers, Jupyter and file managers add to the name of a copy.
COPY_AFFIX_PATTERN = re.compile(r"^copy of |(?: ?\(\d+\)|[ -]+copy ?\d*|-\d)+$", re.IGNORECASE)


def group_by_sender(entries: list[ArchiveEntry], facts: CourseFacts) -> Batch:
    """Group `entries` by sender, skipping those of other assignments."""
    while _has_wrapper_directory(entries, facts.assignment_names, facts.other_assignment_names):
        entries = [replace(entry, parts=entry.parts[1:]) for entry in entries if entry.parts[1:]]
    entries = _compose_accents(_select_assignment_entries(entries, facts), facts.student_ids)
    parsed_entries = parse_platform_entries(entries, facts)
    batch = Batch()
    for entry in entries:
        if not (parsed := parsed_entries.get(entry) or _parse_plain_entry(entry)):
            batch.ignored_filenames.append(entry.parts[0])
        elif len(entry.parts) == 1 and entry.is_notebook and _is_unnamed(parsed[0], facts):
            batch.unnamed_filenames.append(entry.parts[0])
        else:
            sender, upload = parsed
            uploads = batch.uploads.setdefault(sender, [])
            if not entry.is_directory:
                uploads.append(upload)
    return batch


def group_as_student(entries: list[ArchiveEntry], label: str, facts: CourseFacts) -> Batch:
    """Return a batch in which every file of `entries` is from the student `label`."""
    entries = _compose_accents([entry for entry in entries if not entry.is_directory], ())
    parsed_entries = parse_platform_entries(entries, facts)
    labels = sorted({sender.label for sender, _ in parsed_entries.values()})
    labels += sorted(
        {
            entry.parts[0]
            for entry in entries
            if entry.is_notebook and entry.parts[1:] and entry not in parsed_entries
        }
        & set(facts.student_ids)
    )
    if labels[1:]:
        raise GradingError(
            f"--student takes one student's files, but these are from {labels[0]} and {labels[1]}."
        )
    uploads = [
        parsed_entries[entry][1] if entry in parsed_entries else Upload(entry) for entry in entries
    ]
    return Batch({Sender(label): uploads} if uploads else {})


def _select_assignment_entries(
    entries: list[ArchiveEntry], facts: CourseFacts
) -> list[ArchiveEntry]:
    """Drop the directories of other assignments in nbgrader's `submitted/`, and placeholders."""
    other_names = set(facts.other_assignment_names) - set(facts.assignment_names)
    skipped_directories = {
        entry.parts[:2] for entry in entries if _get_subdirectory(entry) in other_names
    }
    skipped_directories |= {
        entry.parts[:2] for entry in entries if entry.parts[2:] == (PLACEHOLDER_FILENAME,)
    } - {entry.parts[:2] for entry in entries if entry.is_notebook}
    # The student's directory alone is then no evidence of a submission of this assignment.
    skipped_directories |= {parts[:1] for parts in skipped_directories}
    return [entry for entry in entries if entry.parts[:2] not in skipped_directories]


def _compose_accents(
    entries: list[ArchiveEntry], student_ids: Collection[str]
) -> list[ArchiveEntry]:
    """Normalize the accents that macOS stores separately, unless that would merge two students."""
    labels = {NOTEBOOK_SUFFIX_PATTERN.sub("", entry.parts[0]) for entry in entries}
    label_counts = Counter(unicodedata.normalize("NFC", label) for label in labels)
    composed_entries = []
    for entry in entries:
        parts = [unicodedata.normalize("NFC", part) for part in entry.parts]
        is_ambiguous = label_counts[NOTEBOOK_SUFFIX_PATTERN.sub("", parts[0])] > 1
        if is_ambiguous or NOTEBOOK_SUFFIX_PATTERN.sub("", entry.parts[0]) in student_ids:
            parts[0] = entry.parts[0]
        composed_entries.append(replace(entry, parts=tuple(parts)))
    return composed_entries


def _is_unnamed(sender: Sender, facts: CourseFacts) -> bool:
    """Return whether a notebook has the name under which it was released, or Jupyter's default."""
    spellings = {sender.label, COPY_AFFIX_PATTERN.sub("", sender.label)}
    names = {*facts.assignment_names, *facts.other_assignment_names, "Untitled"}
    return not set(map(normalize_name, spellings)).isdisjoint(map(normalize_name, names))


def _get_subdirectory(entry: ArchiveEntry) -> str | None:
    """Return the second component of the entry's path, if that is a directory."""
    directories = entry.parts if entry.is_directory else entry.parts[:-1]
    return directories[1] if len(directories) > 1 else None


def _parse_plain_entry(entry: ArchiveEntry) -> tuple[Sender, Upload] | None:
    """Take the sender from the top-level directory's name, or from a top-level notebook's."""
    top_name, *inner_parts = entry.parts
    if inner_parts or entry.is_directory:
        return Sender(top_name), Upload(replace(entry, parts=tuple(inner_parts)))
    if entry.is_notebook:
        return Sender(NOTEBOOK_SUFFIX_PATTERN.sub("", top_name)), Upload(entry)
    return None


def _has_wrapper_directory(
    entries: list[ArchiveEntry], assignment_names: Collection[str], other_names: Collection[str]
) -> bool:
    """Return whether all notebooks are in one directory that is not a student's.

    Zipping a directory, as opposed to its contents, produces such a wrapper.
    """
    notebook_paths = [entry.parts for entry in entries if entry.is_notebook]
    top_directories = {entry.parts[0] for entry in entries if entry.is_directory or entry.parts[1:]}
    if len(top_directories) != 1 or not notebook_paths:
        return False
    if any(len(parts) == 1 for parts in notebook_paths):
        return False
    (directory,) = top_directories
    children = {parts[1] for parts in notebook_paths}
    if parse_platform_entries([ArchiveEntry((directory,), is_directory=True)], CourseFacts()):
        return False
    if directory in assignment_names:
        return True
    if parse_platform_entries([ArchiveEntry((child,)) for child in children], CourseFacts()):
        return True
    # A child that is named after an assignment is one student's work.
    if any(child.startswith((*assignment_names, *other_names)) for child in children):
        return False
    has_nbgrader_layout = any(
        len(parts) > 3 and parts[2] in assignment_names for parts in notebook_paths
    )
    return (
        len(children) > 1
        or has_nbgrader_layout
        or "submitted" in children
        or bool(WRAPPER_DIRECTORY_PATTERN.search(directory))
    )
