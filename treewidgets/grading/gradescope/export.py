"""Assemble an assignment's autograder, check it, and write its zip."""

import io
import stat
import sys
import tempfile
import zipfile
from pathlib import Path

from treewidgets import bundle
from treewidgets.files import write_atomically
from treewidgets.grading.course.answers import list_files
from treewidgets.grading.course.assignment import Assignment, load_assignment
from treewidgets.grading.course.settings import Course
from treewidgets.grading.errors import GradingError
from treewidgets.grading.gradescope.requirements import list_constraints, list_requirements
from treewidgets.grading.gradescope.runs import check_model_answers
from treewidgets.grading.gradescope.snapshot import Snapshot, load_snapshot, save_snapshot
from treewidgets.grading.notebooks.template import Role
from treewidgets.grading.reports.rows import format_points

PACKAGE_DIRECTORY = Path(bundle.__file__).parent
SCRIPTS_DIRECTORY = Path(__file__).parent / "scripts"
SCRIPT_NAMES = ("setup.sh", "run_autograder")
UNIX_ZIP_SYSTEM = 3


def export_autograder(course_directory: Path, name: str, output_path: Path, confined: bool) -> str:
    """Write the autograder of the assignment `name`, and return the summary for the terminal."""
    course = Course(course_directory)
    assignment = load_assignment(course, name)
    _check_output_path(course, output_path)
    if not any(slot.role is Role.TEST for slot in assignment.questions.values()):
        raise GradingError(f"{name} has no autograded test, so it needs no autograder.")
    entries = _build_setup_files(assignment) | _read_package_files()
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        save_snapshot(Snapshot(assignment, course.cell_timeout), directory)
        private_paths = [*course.get_private_paths(), directory]
        check_model_answers(
            load_snapshot(directory), confined=confined, private_paths=private_paths
        )
        entries |= {key: path.read_bytes() for key, path in list_files(directory).items()}
    write_atomically(output_path, _build_zip(entries))
    return _format_summary(assignment, output_path)


def _check_output_path(course: Course, output_path: Path) -> None:
    if output_path.suffix.lower() != ".zip" or output_path.is_dir():
        raise GradingError(f"OUT must be the name of a .zip file, got {output_path}.")
    for step in (course.layout.source_directory, course.layout.release_directory):
        for name in course.list_assignments():
            directory = Path(course.layout.format_path(step, ".", name)).resolve()
            if output_path.resolve().is_relative_to(directory):
                raise GradingError(
                    f"The zip has the model answers, and the files in {directory} are given to "
                    "students. Write it to another directory."
                )


def _build_setup_files(assignment: Assignment) -> dict[str, bytes]:
    lines_by_name = {
        "python-version.txt": [f"{sys.version_info.major}.{sys.version_info.minor}"],
        "requirements.txt": list_requirements(assignment),
        "constraints.txt": list_constraints(),
    }
    # A checkout on Windows may have CRLF line endings, which bash does not accept.
    for name in SCRIPT_NAMES:
        lines_by_name[name] = (SCRIPTS_DIRECTORY / name).read_text(encoding="utf-8").splitlines()
    return {name: "\n".join([*lines, ""]).encode() for name, lines in lines_by_name.items()}


def _read_package_files() -> dict[str, bytes]:
    """Return this package in a wheel's layout, with the data sets but no lecture or assignment."""
    paths = {
        name: path
        for name, path in list_files(PACKAGE_DIRECTORY).items()
        if not name.startswith("bundled/")
    }
    paths |= {
        f"bundled/data/{key}": path for key, path in list_files(bundle.DATA_DIRECTORY).items()
    }
    return {
        f"package/treewidgets/{name}": path.read_bytes()
        for name, path in paths.items()
        if not any(part == "__pycache__" or part.startswith(".") for part in name.split("/"))
    }


def _build_zip(entries: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(entries.items()):
            info = zipfile.ZipInfo(name)
            # `unzip` applies the mode only if the entry claims to come from Unix.
            info.create_system = UNIX_ZIP_SYSTEM
            info.external_attr = (stat.S_IFREG | (0o755 if name in SCRIPT_NAMES else 0o644)) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _format_summary(assignment: Assignment, output_path: Path) -> str:
    slots = assignment.questions
    test_points = sum(slot.points for slot in slots.values() if slot.role is Role.TEST)
    lines = [
        f"{assignment.name}: the model answers pass every test.",
        f"Autograder: {output_path} (it has the model answers, so keep it from students)",
        f"Autograder points: {format_points(test_points)}",
    ]
    lines += [
        f"Add to Gradescope's outline for manual grading: {question_id} "
        f"({format_points(slot.points)} points)"
        for question_id, slot in slots.items()
        if slot.role is not Role.TEST
    ]
    return "\n".join(lines)
