"""An assignment, loaded from the course's source directory with nbgrader's own preprocessors."""

import contextlib
import copy
import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import SchemaTooNewError, SchemaTooOldError

from treewidgets.grading.course.settings import Course
from treewidgets.grading.errors import GradingError, UngradableError
from treewidgets.grading.notebooks.cells import read_cells
from treewidgets.grading.notebooks.template import Role, Slot, Template
from treewidgets.grading.notebooks.titles import get_slot_titles

# The preprocessors of `nbgrader generate_assignment` that run before it records the cells in the
# gradebook, and those that run afterwards to produce the students' copy.
RECORD_PREPROCESSORS = (
    "LockCells",
    "ClearSolutions",
    "ClearOutput",
    "CheckCellMetadata",
    "ComputeChecksums",
)
RELEASE_PREPROCESSORS = ("ClearHiddenTests", "ClearMarkScheme")
# The grade sheet's leading columns. No question id may equal one of them.
FIXED_SHEET_COLUMNS = ("student", "score", "max_score", "status", "note")


@dataclass(frozen=True)
class Assignment:
    """The instructor's notebooks and files for one assignment."""

    name: str
    templates: list[Template]
    files: dict[str, Path]
    """The data files and modules beside the notebooks, by relative path."""
    editable_files: frozenset[str]
    """The keys of `files` that a student's own version may replace."""
    other_assignments: dict[str, frozenset[str]]
    """The normalized cell sources of each other assignment, to detect a wrong submission."""
    digest: str
    """A hash of everything in the source that could change a score."""

    @property
    def questions(self) -> dict[str, Slot]:
        """The graded cells, by question id."""
        return {
            self.get_question_id(template.name, str(slot.grade_id)): slot
            for template in self.templates
            for slot in template.graded_slots
        }

    @property
    def max_score(self) -> float:
        return sum(slot.points for slot in self.questions.values())

    def get_question_titles(self) -> dict[str, str]:
        """Return each question's heading by id. The id is added where the heading is not unique."""
        slot_titles = {
            slot: title
            for template in self.templates
            for slot, title in get_slot_titles(template).items()
        }
        titles = {key: slot_titles[slot] or key for key, slot in self.questions.items()}
        counts = Counter(titles.values())
        return {
            key: f"{title} ({key})" if counts[title] > 1 else title for key, title in titles.items()
        }

    def get_question_id(self, notebook_name: str, grade_id: str) -> str:
        """Return a cell's id within the assignment, which is also its column in the grade sheet."""
        is_unambiguous = len(self.templates) == 1 and grade_id not in FIXED_SHEET_COLUMNS
        return grade_id if is_unambiguous else f"{notebook_name}/{grade_id}"


def load_assignment(course: Course, name: str) -> Assignment:
    """Load the assignment `name` from the course's source directory."""
    names = course.list_assignments()
    if name not in names:
        remedy = (
            f"Choose from {', '.join(names)}."
            if names
            else "Pass the course directory with --course."
        )
        raise GradingError(f"The course {course.root} has no assignment {name}. {remedy}")
    directory = course.get_source_directory(name)
    _resolve_header_and_footer_paths(course)

    digest = hashlib.sha256()
    templates = []
    for path in _list_notebooks(directory):
        template, digest_input = _load_template(course, path)
        templates.append(template)
        digest.update(digest_input)
    files = _find_supporting_files(course, directory)
    for relative_path, path in [*files.items(), ("", course.root / "autotests.yml")]:
        if path.is_file():
            with path.open("rb") as file:
                digest.update(relative_path.encode() + hashlib.file_digest(file, "sha256").digest())

    editable_files = course.config.Autograde.get("exclude_overwriting", {}).get(name, [])
    digest.update(json.dumps(sorted(editable_files)).encode())
    other_assignments = {
        other_name: _read_normalized_sources(course.get_source_directory(other_name))
        for other_name in names
        if other_name != name
    }
    return Assignment(
        name, templates, files, frozenset(editable_files), other_assignments, digest.hexdigest()
    )


def load_released_assignment(notebook_paths: Sequence[Path]) -> Assignment:
    """Load an assignment from the students' copies of its notebooks, without supporting files.

    Its tests are the released checks, and it has no reference solution.
    """
    templates = []
    for path in notebook_paths:
        with _explain_read_errors(path):
            notebook = _read_notebook(path)
        slots = [
            Slot(index, _get_role(cell), cell, cell.source, cell.source)
            for index, cell in enumerate(notebook.cells)
        ]
        templates.append(Template(path.stem, slots, notebook.metadata, is_release=True))
    return Assignment(notebook_paths[0].parent.name, templates, {}, frozenset(), {}, digest="")


def _read_notebook(path: Path) -> NotebookNode:
    return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)


@contextlib.contextmanager
def _explain_read_errors(path: Path) -> Iterator[None]:
    """Convert any exception to a `GradingError` that names the notebook at `path`."""
    try:
        yield
    except SchemaTooOldError as error:
        raise GradingError(
            f"{path} has the cell metadata of an older nbgrader. Back up the course directory, "
            "and run `nbgrader update .` in it."
        ) from error
    except SchemaTooNewError as error:
        raise GradingError(
            f"{path} has the cell metadata of a newer nbgrader. Upgrade nbgrader."
        ) from error
    except Exception as error:
        raise GradingError(f"nbgrader cannot read {path}: {error}") from error


def _list_notebooks(directory: Path) -> list[Path]:
    return sorted(directory.glob("[!.]*.ipynb"))


def _find_supporting_files(course: Course, directory: Path) -> dict[str, Path]:
    ignored_patterns = [*course.layout.ignore, "*.ipynb"]
    files = {}
    for path in sorted(directory.rglob("*")):
        relative_path = path.relative_to(directory)
        if path.is_file() and not any(
            fnmatch(part, pattern) for part in relative_path.parts for pattern in ignored_patterns
        ):
            files[relative_path.as_posix()] = path
    return files


def _resolve_header_and_footer_paths(course: Course) -> None:
    """Make the configured paths absolute, since the working directory may not be the course."""
    for option, path in list(course.config.IncludeHeaderFooter.items()):
        course.config.IncludeHeaderFooter[option] = path and str(course.root / path)


def _load_template(course: Course, path: Path) -> tuple[Template, bytes]:
    """Return a source notebook's template, and its contribution to `Assignment.digest`."""
    resources = {
        "metadata": {"path": str(path.parent)},
        "nbgrader": {"notebook": path.stem, "assignment": path.parent.name},
    }

    def apply_preprocessors(notebook: NotebookNode, *class_names: str) -> NotebookNode:
        notebook = copy.deepcopy(notebook)
        for class_name in class_names:
            preprocessor = getattr(preprocessors, class_name)(config=course.config)
            notebook, _ = preprocessor.preprocess(notebook, resources)
        return notebook

    with _explain_read_errors(path):
        source = apply_preprocessors(_read_notebook(path), "IncludeHeaderFooter")
        # nbgrader looks for the course's autotests.yml in the working directory.
        with contextlib.chdir(course.root):
            reference = apply_preprocessors(source, "InstantiateTests")
        recorded = apply_preprocessors(reference, *RECORD_PREPROCESSORS)
        released = apply_preprocessors(recorded, *RELEASE_PREPROCESSORS)
    language = source.metadata.get("kernelspec", {}).get("language", "python")
    if language != "python":
        raise GradingError(f"{path} is in {language}. Only Python can be graded here.")

    cell_versions = zip(recorded.cells, reference.cells, released.cells, strict=True)
    slots = [
        Slot(index, _get_role(cell), cell, reference_cell.source, released_cell.source)
        for index, (cell, reference_cell, released_cell) in enumerate(cell_versions)
    ]
    cells = [(cell.cell_type, cell.source, cell.metadata.get("nbgrader")) for cell in source.cells]
    tags = [cell.metadata.get("tags") for cell in source.cells]
    # The configuration sets the stubs and delimiters. Hashed autotests have a random salt.
    options = [course.config[name] for name in ("ClearSolutions", *RELEASE_PREPROCESSORS)]
    digest_input = [path.name, source.metadata.get("treewidgets"), cells, tags, options]
    return Template(path.stem, slots, recorded.metadata), json.dumps(
        digest_input, default=str
    ).encode()


def _get_role(cell: NotebookNode) -> Role:
    if utils.is_solution(cell):
        return Role.ANSWER
    if cell.cell_type != "code":
        return Role.TEXT
    return Role.TEST if utils.is_grade(cell) else Role.SETUP


def _read_normalized_sources(directory: Path) -> frozenset[str]:
    try:
        cells = [cell for path in _list_notebooks(directory) for cell in read_cells(path)]
    except UngradableError:
        return frozenset()
    # Exclude solution cells: a valid answer may repeat a solution of another assignment.
    sources = frozenset(cell.normalized_source for cell in cells if "SOLUTION" not in cell.source)
    return sources - {""}
