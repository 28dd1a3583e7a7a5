"""Select, run and score one submission's notebooks, with no gradebook and no store."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from treewidgets.grading import limits
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.errors import UngradableError
from treewidgets.grading.execution.hints import Hint
from treewidgets.grading.execution.launcher import KernelLauncher
from treewidgets.grading.execution.results import NotebookRun
from treewidgets.grading.execution.runner import NotebookRunner, SavedFiles
from treewidgets.grading.execution.working_files import Files
from treewidgets.grading.notebooks.imports import get_module_name
from treewidgets.grading.notebooks.merging import build_reference_steps, merge_cells
from treewidgets.grading.notebooks.notes import iter_merge_notes
from treewidgets.grading.notebooks.planning import build_execution_plan
from treewidgets.grading.notebooks.released_copy import serialize_released_copy
from treewidgets.grading.notebooks.selection import NotebookCandidate, select_notebooks
from treewidgets.grading.notebooks.template import Role
from treewidgets.grading.pipeline.packages import find_assignment_packages, find_missing_packages
from treewidgets.grading.pipeline.scoring import ExecutedNotebook, Scores, compute_scores

# Maps the path of a submitted notebook to the student's modules and data, by relative path.
type SupportingFileFinder = Callable[[Path], Mapping[str, Path]]


@dataclass(frozen=True)
class QuestionResult:
    """The automatic result of one question. `points` is None if it needs a manual mark."""

    question_id: str
    points: float | None
    max_points: float
    is_test: bool
    hint: Hint | None


@dataclass(frozen=True)
class Evaluation:
    """The result of one submission. `notes` are sentences that the student may read."""

    questions: list[QuestionResult]
    notes: list[str]
    notebooks: list[ExecutedNotebook]
    scores: Scores
    missing_packages: list[str]
    reference_failures: list[str]
    """The ids of the questions on which the instructor's reference solution lost points."""


def grade_notebooks(
    assignment: Assignment,
    notebook_paths: Sequence[Path],
    *,
    confined: bool,
    timeout: int = limits.DEFAULT_CELL_TIMEOUT,
    private_paths: Iterable[Path] = (),
    working_directory: Path | None = None,
    user: str | None = None,
    total_timeout: float | None = None,
) -> Evaluation:
    """Grade one student's `notebook_paths`. Call this outside any running event loop.

    Each notebook runs in a temporary directory with copies of the files beside it, or, if it is not
    `confined`, in `working_directory` where that is given. Confined code cannot read
    `private_paths`, even inside a system directory. For `user`, see `KernelLauncher`.

    Raise `UngradableError` if no notebook belongs to `assignment`, `GradingError` if the assignment
    itself cannot run, and `TimeoutError` after `total_timeout` seconds of wall-clock time.
    """
    candidates = [NotebookCandidate(path, 0, path.stat().st_mtime) for path in notebook_paths]

    def find_supporting_files(notebook_path: Path) -> dict[str, Path]:
        directory = notebook_path.parent
        paths = [] if working_directory else directory.rglob("*")
        return {
            path.relative_to(directory).as_posix(): path
            for path in paths
            if path.is_file(follow_symlinks=False) and path not in notebook_paths
        }

    async def evaluate(launcher: KernelLauncher) -> Evaluation:
        evaluator = Evaluator(assignment, launcher, timeout)
        await evaluator.run_reference_solution()
        return await evaluator.evaluate_submission(candidates, find_supporting_files)

    with KernelLauncher(confined, working_directory, user) as launcher:
        launcher.hide_paths(private_paths)
        return asyncio.run(asyncio.wait_for(evaluate(launcher), total_timeout))


class Evaluator:
    """Scores the submissions of one assignment. Calls of `evaluate_submission` may overlap."""

    def __init__(self, assignment: Assignment, launcher: KernelLauncher, timeout: int) -> None:
        self._assignment = assignment
        self._runners = {
            template: NotebookRunner(
                template,
                launcher,
                timeout,
                assignment.files,
                is_last=template is assignment.templates[-1],
            )
            for template in assignment.templates
        }
        self._assignment_packages = find_assignment_packages(assignment)
        self.reference_failures: list[str] = []

    async def run_reference_solution(self) -> None:
        """Run the instructor's solution and record the tests that it fails. Call this first."""
        saved_files = SavedFiles()
        copies = {
            f"{template.name}.ipynb": serialize_released_copy(
                build_reference_steps(template), template
            )
            for template in self._runners
        }
        files: Files = {**self._assignment.files, **copies}
        for template, runner in self._runners.items():
            for slot in await runner.run_reference_solution(files, saved_files):
                question_id = self._assignment.get_question_id(template.name, str(slot.grade_id))
                self.reference_failures.append(question_id)

    async def evaluate_submission(
        self, candidates: list[NotebookCandidate], find_supporting_files: SupportingFileFinder
    ) -> Evaluation:
        """Run and score a student's notebooks, or raise `UngradableError`."""
        try:
            return await self._evaluate_candidates(candidates, find_supporting_files)
        except RecursionError:
            raise UngradableError("The code is nested too deeply to be read.") from None

    async def _evaluate_candidates(
        self, candidates: list[NotebookCandidate], find_supporting_files: SupportingFileFinder
    ) -> Evaluation:
        assignment = self._assignment
        selection = select_notebooks(candidates, assignment.templates, assignment.other_assignments)
        plans = {
            template: build_execution_plan(
                selection.selected[template][1]
                if template in selection.selected
                else merge_cells([], template),
                template,
            )
            for template in self._runners
        }
        # A cell may open or `%run` any notebook of the assignment.
        copies = {
            f"{template.name}.ipynb": serialize_released_copy(plan.steps, template)
            for template, plan in plans.items()
        }
        notebooks, saved_files = [], SavedFiles()
        local_filenames = list(assignment.files)
        for template, plan in plans.items():
            run = NotebookRun()
            if template in selection.selected:
                path, _ = selection.selected[template]
                student_files = {**find_supporting_files(path)} | {
                    other.name: other
                    for other in selection.helper_paths
                    if other.parent == path.parent
                }
                local_filenames += [part for name in student_files for part in name.split("/")]
                files: Files = {**self.collect_files(student_files), **copies}
                run = await self._runners[template].run_plan(plan, files, saved_files)
                failed_tests = list(filter(run.has_lost_points, run.test_results))
                run.notes[:0] = iter_merge_notes(plan, template, failed_tests)
            notebooks.append(ExecutedNotebook(template, plan.steps, run))

        notes = [*selection.notes, *(note for notebook in notebooks for note in notebook.run.notes)]
        missing_packages = find_missing_packages(
            (step for notebook in notebooks if notebook.has_lost_points for step in notebook.steps),
            local_filenames,
        )
        if missing_packages:
            names, verb = ", ".join(missing_packages), "are" if missing_packages[1:] else "is"
            notes.append(f"The code imports {names}, which {verb} not installed.")
        scores = compute_scores(assignment, notebooks)
        questions = [
            QuestionResult(
                question_id,
                scores.points.get(question_id),
                slot.points,
                slot.role is Role.TEST,
                scores.hints.get(question_id),
            )
            for question_id, slot in assignment.questions.items()
        ]
        return Evaluation(
            questions, notes, notebooks, scores, missing_packages, self.reference_failures
        )

    def collect_files(self, student_files: Mapping[str, Path]) -> dict[str, Path]:
        """Return the files for the kernel's working directory, by relative path.

        A student's file may not replace one of the instructor's, unless that is editable, and may
        not shadow a package that the assignment imports.
        """
        files = dict(self._assignment.files)
        directories = {parent.as_posix() for name in files for parent in Path(name).parents}
        for name, path in student_files.items():
            has_conflict = name in directories or any(
                prefix.as_posix() in files for prefix in [Path(name), *Path(name).parents]
            )
            shadows_package = get_module_name(name) in self._assignment_packages
            if name in self._assignment.editable_files or not (has_conflict or shadows_package):
                files[name] = path
        return files
