"""Grading one student, from the stored files to the gradebook."""

import threading
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from treewidgets.grading.course.answers import NotebookJSON, hash_answers
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.course.gradebook import Gradebook
from treewidgets.grading.course.mark_history import Answer
from treewidgets.grading.course.placeholders import write_placeholder
from treewidgets.grading.course.settings import Course
from treewidgets.grading.errors import UngradableError
from treewidgets.grading.execution.jobs import run_jobs
from treewidgets.grading.execution.launcher import KernelLauncher
from treewidgets.grading.execution.version import hash_scoring_code
from treewidgets.grading.pipeline import autograded
from treewidgets.grading.pipeline.evaluation import Evaluation, Evaluator
from treewidgets.grading.pipeline.packages import is_installed
from treewidgets.grading.pipeline.scoring import Scores
from treewidgets.grading.reports.feedback import collect_feedback_cells
from treewidgets.grading.result import CacheKey, GradingResult
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.store import SubmissionStore


class Grader:
    """Grades the submissions of one assignment. `timeout` is in seconds, for each cell."""

    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        store: SubmissionStore,
        gradebook: Gradebook,
        launcher: KernelLauncher,
        timeout: int,
    ) -> None:
        self._course = course
        self._assignment = assignment
        self._store = store
        self._gradebook = gradebook
        self._evaluator = Evaluator(assignment, launcher, timeout)
        self._settings = [assignment.digest, timeout, launcher.confined, hash_scoring_code()]

    async def grade_pending(self, job_count: int) -> None:
        """Grade the submissions that are new or stale, `job_count` at a time."""
        if self.find_pending():
            await self.run_reference_solution()
        # Query again, because the reference solution's failures are part of the cache key.
        if not (pending := self.find_pending()):
            return

        async def run_job(record: SubmissionRecord) -> None:
            await self.grade_submission(record)
            progress.update()

        # tqdm's default lock starts a multiprocessing resource tracker, which survives a kill.
        tqdm.set_lock(threading.RLock())
        with tqdm(total=len(pending), desc="Grading", unit=" students") as progress:
            await run_jobs(run_job, pending, job_count)

    def find_pending(self) -> list[SubmissionRecord]:
        """Return the submissions that are not in the gradebook or whose result is stale."""
        submitted_ids = self._gradebook.read_submitted_ids()
        return [
            record
            for record in self._store.records.values()
            if record.student_id not in submitted_ids or self._is_stale(record)
        ]

    async def run_reference_solution(self) -> None:
        """Run the instructor's solution and record the tests that it fails. Call this first."""
        await self._evaluator.run_reference_solution()

    async def grade_submission(self, record: SubmissionRecord) -> None:
        """Run, score and save one student's submission."""
        student_files: dict[str, Path] = {}

        def find_supporting_files(notebook_path: Path) -> dict[str, Path]:
            files = self._store.get_supporting_files(record, notebook_path)
            student_files.update(files)
            return files

        try:
            evaluation = await self._evaluator.evaluate_submission(
                self._store.get_candidates(record), find_supporting_files
            )
        except UngradableError as error:
            self._save_error(record, str(error))
            return
        notebooks = {
            notebook.template.name: autograded.build_notebook(notebook)
            for notebook in evaluation.notebooks
        }
        files = {
            name: path
            for name, path in self._evaluator.collect_files(student_files).items()
            if not name.endswith(".ipynb")
        }
        result = self._build_result(record, evaluation)
        self._save_grades(record, evaluation.scores, notebooks, files, result)

    def _build_result(self, record: SubmissionRecord, evaluation: Evaluation) -> GradingResult:
        feedback_cells = [
            cell
            for notebook in evaluation.notebooks
            for cell in collect_feedback_cells(notebook.template, notebook.steps, notebook.run)
        ]
        return GradingResult(
            notes=[*record.problems, *evaluation.notes],
            missing_packages=evaluation.missing_packages,
            hints=evaluation.scores.hints,
            feedback_cells=feedback_cells,
        )

    def _save_error(self, record: SubmissionRecord, message: str) -> None:
        """Record that a submission cannot be graded, which clears its automatic scores."""
        self._save_grades(record, Scores(), {}, {}, GradingResult(error=message))

    def _save_grades(
        self,
        record: SubmissionRecord,
        scores: Scores,
        notebooks: dict[str, NotebookJSON],
        files: dict[str, Path],
        result: GradingResult,
    ) -> None:
        """Write the gradebook, the autograded `notebooks` with their `files`, and the result.

        Clear the cache key first and write it last, so that an interrupted run regrades this
        student.
        """
        student_id = record.student_id
        previous = self._store.load_result(student_id)
        marks = self._gradebook.load_marks(student_id)
        if previous.cache_key and previous.error is None:
            marks.assume_submission(previous.cache_key.submission_digest)
        self._store.save_result(student_id, GradingResult(withdrawn_marks=previous.withdrawn_marks))

        answers = {
            key: Answer(digest, record.digest)
            for key, digest in hash_answers(notebooks, files).items()
        }
        withdrawn_marks = self._gradebook.save_scores(
            record.student, scores.points, scores.blank_ids, record.submitted_at, marks, answers
        )
        directory = self._get_autograded_directory(record)
        if notebooks:
            autograded.replace_supporting_files(directory, files)
            for name, notebook in notebooks.items():
                autograded.save_notebook(directory / f"{name}.ipynb", notebook)
            marks.confirm_submission(record.digest)
        self._store.copy_exchange_files(record, directory)
        write_placeholder(self._course, student_id, self._assignment.name, record.submitted_at)

        result = replace(
            result,
            cache_key=self._get_cache_key(record),
            reference_failures=self._evaluator.reference_failures,
            withdrawn_marks=previous.withdrawn_marks | withdrawn_marks,
        )
        self._store.save_result(student_id, result)

    def _is_stale(self, record: SubmissionRecord) -> bool:
        result = self._store.load_result(record.student_id)
        if result.cache_key != self._get_cache_key(record):
            return True
        if result.error is not None:
            return False
        has_notebooks = self._get_autograded_directory(record).is_dir()
        return not has_notebooks or any(map(is_installed, result.missing_packages))

    def _get_cache_key(self, record: SubmissionRecord) -> CacheKey:
        reference_failures = self._evaluator.reference_failures
        return CacheKey(record.digest, [record.problems, reference_failures, *self._settings])

    def _get_autograded_directory(self, record: SubmissionRecord) -> Path:
        return self._course.get_autograded_directory(record.student_id, self._assignment.name)
