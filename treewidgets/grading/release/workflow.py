"""The steps of a release: generate a staged copy, check it, and only then replace the old one."""

import asyncio
from collections.abc import Collection
from pathlib import Path

from treewidgets.grading.course.answers import list_files
from treewidgets.grading.course.assignment import Assignment, load_assignment
from treewidgets.grading.course.gitignore import update_gitignore
from treewidgets.grading.course.gradebook import open_gradebook
from treewidgets.grading.course.lock import lock_course
from treewidgets.grading.course.settings import Course
from treewidgets.grading.errors import GradingError
from treewidgets.grading.execution.launcher import KernelLauncher
from treewidgets.grading.notebooks.selection import NotebookCandidate
from treewidgets.grading.pipeline.evaluation import Evaluator
from treewidgets.grading.release.leaks import Leak, find_leaks
from treewidgets.grading.release.staging import replace_directory, stage_release
from treewidgets.grading.reports.marking_warnings import format_marking_warnings
from treewidgets.grading.reports.rows import format_points
from treewidgets.grading.submissions.hashing import hash_file


def release_assignment(
    course_directory: Path, name: str, allowed_leak_ids: Collection[str], confined: bool
) -> str:
    """Check and regenerate the assignment `name`, and return the summary for the terminal."""
    with KernelLauncher(confined) as launcher:
        course = Course(course_directory)
        assignment = load_assignment(course, name)
        launcher.hide_paths(course.get_private_paths())
        directory = Path(course.layout.format_path(course.layout.release_directory, ".", name))
        with lock_course(course), stage_release(course, name) as staged_directory:
            update_gitignore(course, [])
            _check_leaks(find_leaks(assignment, list_files(staged_directory)), allowed_leak_ids)
            evaluator = Evaluator(assignment, launcher, course.cell_timeout)
            with asyncio.Runner() as runner:
                runner.run(_check_model_answers(evaluator))
                leaks = runner.run(_find_free_points(evaluator, assignment, staged_directory))
            _check_leaks(leaks, allowed_leak_ids)
            with open_gradebook(course, assignment) as gradebook:
                warnings = format_marking_warnings([], gradebook)
                if gradebook.read_submitted_ids():
                    warnings.append(
                        "Run `treewidgets grade` again to apply any change to the class."
                    )
            change = _describe_change(directory, staged_directory)
            replace_directory(directory, staged_directory)
    max_score = format_points(assignment.max_score)
    return "\n".join(
        [
            f"{name} ({max_score} points): the model answers pass every test.",
            f"Students' copy ({change}): {directory}",
            *warnings,
        ]
    )


def _describe_change(directory: Path, staged_directory: Path) -> str:
    """Compare the staged copy with the previous release in `directory`."""
    old_hashes, new_hashes = (
        {name: hash_file(path) for name, path in list_files(root).items()}
        for root in (directory, staged_directory)
    )
    if not old_hashes:
        return "new"
    return "unchanged" if old_hashes == new_hashes else "changed"


async def _check_model_answers(evaluator: Evaluator) -> None:
    await evaluator.run_reference_solution()
    if question_ids := ", ".join(evaluator.reference_failures):
        raise GradingError(
            f"The model answers lose points on {question_ids}. Run all cells of the notebook in "
            "source/, and correct the answer or its test."
        )


async def _find_free_points(
    evaluator: Evaluator, assignment: Assignment, directory: Path
) -> list[Leak]:
    """Grade the students' copy in `directory` as it is, and report each test that it passes."""
    candidates = [
        NotebookCandidate(directory / f"{template.name}.ipynb", 0, 0.0)
        for template in assignment.templates
    ]
    evaluation = await evaluator.evaluate_submission(candidates, lambda _: {})
    return [
        Leak(question.question_id, "the students' copy earns points with no answer filled in")
        for question in evaluation.questions
        if question.points
    ]


def _check_leaks(leaks: list[Leak], allowed_ids: Collection[str]) -> None:
    lines = [f"  {leak.id}: {leak.description}." for leak in leaks if leak.id not in allowed_ids]
    if lines:
        remedy = "Correct the source, or pass --allow-leak ID for a leak that is intended."
        raise GradingError("\n".join(["Answers or hidden tests would leak:", *lines, remedy]))
