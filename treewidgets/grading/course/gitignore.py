"""Keeping students' data out of the course's git repository."""

from collections.abc import Iterable
from pathlib import Path

from treewidgets.files import write_atomically
from treewidgets.grading.course.settings import Course


def update_gitignore(course: Course, input_paths: Iterable[Path]) -> None:
    """Add students' data, and those `input_paths` that are inside the course, to its .gitignore."""
    layout = course.layout
    ignored_directories = [
        layout.submitted_directory,
        layout.autograded_directory,
        layout.feedback_directory,
        course.grades_directory.name,
    ]
    tracked_directories = [layout.source_directory, layout.release_directory]
    patterns = ["/gradebook.db*", *(f"/{name}/" for name in ignored_directories)]
    for path in map(Path.resolve, input_paths):
        if course.root in path.parents:
            relative_path = path.relative_to(course.root)
            if relative_path.parts[0] not in [*tracked_directories, *ignored_directories]:
                patterns.append("/" + relative_path.as_posix().replace("[", r"\["))

    gitignore = course.root / ".gitignore"
    lines = gitignore.read_text(encoding="utf-8").splitlines() if gitignore.exists() else []
    if missing_patterns := [pattern for pattern in patterns if pattern not in lines]:
        write_atomically(gitignore, "\n".join([*lines, *missing_patterns, ""]))
