"""Make all the runs of one notebook: the scoring run, its reruns, and the public run."""

import asyncio
from dataclasses import dataclass, field, replace
from pathlib import Path

from treewidgets.grading.execution import disclosure
from treewidgets.grading.execution.calibration import Calibration
from treewidgets.grading.execution.executor import PlanExecutor
from treewidgets.grading.execution.launcher import KernelLauncher
from treewidgets.grading.execution.results import NotebookRun
from treewidgets.grading.execution.timeouts import TimeoutPolicy
from treewidgets.grading.execution.working_files import Files
from treewidgets.grading.notebooks.dependencies import find_read_names
from treewidgets.grading.notebooks.imports import find_library_imports
from treewidgets.grading.notebooks.merging import Step, build_reference_steps
from treewidgets.grading.notebooks.planning import ExecutionPlan
from treewidgets.grading.notebooks.template import Role, Slot, Template


@dataclass
class SavedFiles:
    """The files that a submission's earlier notebooks saved, in their scoring and public runs."""

    scoring: dict[str, Path] = field(default_factory=dict)
    public: dict[str, Path] = field(default_factory=dict)


class NotebookRunner:
    """Runs the students' versions of one template. Call `run_reference_solution` first.

    `timeout` is in seconds for each cell. `instructor_files` are the assignment's own. Unless
    `is_last` among the assignment's notebooks, each run adds the files that it saves to `saved`.
    """

    def __init__(
        self,
        template: Template,
        launcher: KernelLauncher,
        timeout: int,
        instructor_files: Files,
        is_last: bool,
    ) -> None:
        self._template = template
        self._launcher = launcher
        self._timeout = timeout
        self._instructor_files = instructor_files
        self._is_last = is_last
        sources = (slot.reference_source for slot in template.slots if slot.is_code)
        self._calibration = Calibration(template, find_library_imports(sources, instructor_files))

    async def run_reference_solution(self, files: Files, saved: SavedFiles) -> list[Slot]:
        """Run the instructor's solution, and return the tests on which it loses points.

        Raise `GradingError` if a setup cell makes all tests fail.
        """
        self._launcher.preload_modules(self._calibration.module_names)
        if self._template.is_release:
            return []
        plan = ExecutionPlan(build_reference_steps(self._template))
        scoring, public = (
            replace(executor, is_reference=True)
            for executor in self._create_executors(plan, files, saved)
        )
        if scoring.has_exposed_files or any(step.has_hidden_code for step in plan.steps):
            runs = await asyncio.gather(scoring.run_plan(plan, {}), public.run_plan(plan, {}))
            run, public_run = runs
        else:
            run = public_run = await scoring.run_plan(plan, {})
        saved.scoring |= run.saved_files
        saved.public |= public_run.saved_files
        self._calibration.add_public_run(public_run)
        return self._calibration.add_scoring_run(run)

    async def run_plan(self, plan: ExecutionPlan, files: Files, saved: SavedFiles) -> NotebookRun:
        """Run and score a student's plan, and find the outputs and hints that they may see."""
        scoring, public = self._create_executors(plan, files, saved)
        run = await scoring.run_plan(plan, {})
        await _rerun_failed_tests(replace(scoring, keeps_saved_files=False), plan, run)

        public_images = self._calibration.public_images
        disclosure.disclose_known_images(run, public_images)
        is_exposed = any(result.is_exposed for result in run.step_results.values())
        # The next notebook's public run needs the files of a complete public run.
        if is_exposed and run.saved_files:
            steps = plan.steps
        else:
            withheld_steps = disclosure.find_withheld_steps(plan.steps, run, public_images)
            steps = plan.steps[: plan.steps.index(withheld_steps[-1]) + 1] if withheld_steps else []
        saved.scoring |= run.saved_files
        if steps:
            public_plan = ExecutionPlan(steps, plan.scratch_steps)
            public_run = await public.run_plan(public_plan, run.stop_counts)
            disclosure.adopt_public_results(run, public_run)
            saved.public |= public_run.saved_files
        else:
            saved.public |= run.saved_files
        disclosure.explain_name_errors(plan.steps, run)
        return run

    def _create_executors(
        self, plan: ExecutionPlan, files: Files, saved: SavedFiles
    ) -> tuple[PlanExecutor, PlanExecutor]:
        """Return the executors of the scoring run and of the public run."""
        scoring = PlanExecutor(
            self._launcher,
            self._calibration,
            TimeoutPolicy(plan, self._timeout),
            {**files, **saved.scoring},
            [name for name, path in self._instructor_files.items() if files.get(name) == path],
            has_exposed_files=saved.scoring != saved.public,
            keeps_saved_files=not self._is_last,
        )
        public_files = {**files, **saved.public}
        return scoring, replace(
            scoring, files=public_files, is_public=True, has_exposed_files=False
        )


async def _rerun_failed_tests(
    executor: PlanExecutor, plan: ExecutionPlan, run: NotebookRun
) -> None:
    """Run the failed tests again without each set of scratch steps, and keep better results."""
    reruns: list[list[Step]] = []
    for skipped_steps in plan.skippable_step_sets:
        # A step would only time out again, unless a skipped step rebinds a name that it reads.
        skipped_names = {name for step in skipped_steps for name in step.names.bound}
        stop_counts = {
            step: run.stop_counts.get(step, 1)
            for step in executor.timeouts.timed_out_steps
            if not skipped_names & find_read_names(step, plan.steps)
        }
        failed_tests = [s for s in plan.steps if _is_rerunnable(s, run) and s not in stop_counts]
        if not failed_tests:
            continue
        failed_slots = {test.slot for test in failed_tests}
        retry_steps = tuple(step for step in plan.retry_steps if step.slot in failed_slots)
        prefix = plan.steps if retry_steps else plan.steps[: plan.steps.index(failed_tests[-1]) + 1]
        steps = [step for step in prefix if step not in skipped_steps]
        is_duplicate = any(steps == earlier[: len(steps)] for earlier in reruns)
        if is_duplicate or (plan.interfering_steps & skipped_steps).isdisjoint(prefix):
            continue
        reruns.append(steps)
        rerun_plan = ExecutionPlan(steps, plan.scratch_steps, retry_steps=retry_steps)
        rerun = await executor.run_plan(rerun_plan, stop_counts)
        if improved_tests := run.keep_better_results(rerun.test_results):
            grade_ids = ", ".join(str(slot.grade_id) for slot in improved_tests)
            run.notes.append(f"Scratch cells that made {grade_ids} fail were skipped.")


def _is_rerunnable(step: Step, run: NotebookRun) -> bool:
    """Return whether `step` is a test that lost points, and not because its answer is a stub."""
    if not (step.role is Role.TEST and step.slot and run.has_lost_points(step.slot)):
        return False
    failure = run.test_results[step.slot].outcome.failure
    return not (failure and failure.exception_name == "NotImplementedError")
