"""Run an execution plan to its end, restarting the kernel where necessary, and score its tests."""

from collections.abc import Mapping
from dataclasses import dataclass

from treewidgets.grading.execution.calibration import Calibration
from treewidgets.grading.execution.client import KernelClient, open_kernel
from treewidgets.grading.execution.hints import ExecutedStep, Hint, HintBuilder
from treewidgets.grading.execution.kernel.protocol import (
    WIDGET_DIGEST_MEDIA_TYPE,
    InitializeRequest,
    ListModulesRequest,
    Output,
    Request,
    SetupCellRequest,
    StudentCellRequest,
    TestCellRequest,
)
from treewidgets.grading.execution.launcher import KernelLauncher
from treewidgets.grading.execution.outcome import Outcome
from treewidgets.grading.execution.results import NotebookRun, StepResult
from treewidgets.grading.execution.timeouts import REPEATED_TIMEOUT_REASON, TimeoutPolicy
from treewidgets.grading.execution.working_files import Files, take_saved_files
from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.planning import ExecutionPlan
from treewidgets.grading.notebooks.statements import extract_definitions
from treewidgets.grading.notebooks.template import Role

# Once this many steps have each caused a restart, all scratch steps are skipped.
MAX_KERNEL_RESTARTS = 5
SKIPPED_STOP_COUNT = 2


@dataclass(frozen=True)
class PlanExecutor:
    """Runs plans in new kernels that start with `files`."""

    launcher: KernelLauncher
    calibration: Calibration
    timeouts: TimeoutPolicy
    files: Files
    instructor_files: list[str]
    """The keys of `files` that are the instructor's."""
    is_public: bool = False
    """Whether each test runs as it was released, without its hidden part."""
    has_exposed_files: bool = False
    """Whether some of `files` were saved by a kernel in which a hidden test ran."""
    is_reference: bool = False
    keeps_saved_files: bool = False

    async def run_plan(self, plan: ExecutionPlan, stop_counts: Mapping[Step, int]) -> NotebookRun:
        """Run `plan`, and start again in a new kernel whenever a step stops the current one.

        Such a step is reduced to its definitions. If it stops a kernel again it is skipped, so the
        loop terminates. `stop_counts` has the steps that are reduced from the start.
        """
        run = NotebookRun(stop_counts=dict(stop_counts))
        request = InitializeRequest(
            self.calibration.module_names,
            str(self.launcher.working_directory or "."),
            self.instructor_files,
            list(self.calibration.previews),
        )
        while True:
            async with open_kernel(self.launcher, self.files, request) as client:
                if not (fatal_step := await self._run_steps(client, plan, run)):
                    await self._finish_run(client, run)
                    return run
            run.stop_counts[fatal_step] = run.stop_counts.get(fatal_step, 0) + 1
            if len(run.stop_counts) >= MAX_KERNEL_RESTARTS:
                run.stop_counts |= dict.fromkeys(plan.scratch_steps, SKIPPED_STOP_COUNT)

    async def _finish_run(self, client: KernelClient, run: NotebookRun) -> None:
        if self.is_reference:
            outcome = await client.send_request(ListModulesRequest())
            self.launcher.preload_modules(outcome.module_names)
        if self.keeps_saved_files:
            directory = self.launcher.create_private_directory()
            run.saved_files = take_saved_files(client.working_directory, self.files, directory)

    async def _run_steps(
        self, client: KernelClient, plan: ExecutionPlan, run: NotebookRun
    ) -> Step | None:
        """Run `plan` in one kernel, and return the step that stops the kernel, if any.

        Results are added to `run` for the steps that have none yet.
        """
        executed_steps: dict[int, ExecutedStep] = {}
        hint_builder = HintBuilder(self.calibration.template, executed_steps)
        is_exposed = self.has_exposed_files
        for index, step in enumerate([*plan.steps, *plan.retry_steps]):
            stop_count = run.stop_counts.get(step, 0)
            source = step.released_source if self.is_public else step.source
            source = extract_definitions(source) if stop_count else source
            is_retry = step in plan.retry_steps
            if stop_count >= SKIPPED_STOP_COUNT or not _is_runnable(step, source):
                continue
            if is_retry and not (step.slot and run.has_lost_points(step.slot)):
                continue
            is_hidden = step.has_hidden_code and not self.is_public
            is_exposed |= is_hidden
            executed_steps[index] = ExecutedStep(step, source, is_hidden)
            request = self._build_request(index, step, source, is_exposed, plan)
            seconds = self.calibration.seconds_by_slot.get(step.slot, 0.0) if step.slot else 0.0
            outcome = await client.send_request(request, self.timeouts.get_limits(step, seconds))
            if outcome.is_timeout:
                self.timeouts.record_timeout(step, outcome)
            # A reduced test has no assertions left, so it earns nothing.
            if step not in run.step_results and not (stop_count and step.role is Role.TEST):
                result = self._build_result(step, outcome, hint_builder, is_exposed)
                _record_result(run, step, result, is_retry)
                if outcome.has_skipped_line and step not in plan.scratch_steps:
                    run.notes.append(f"A line of cell {step.cell_number} failed and was skipped.")
            if outcome.stop_reason:
                return step
        return None

    def _build_request(
        self, index: int, step: Step, source: str, is_exposed: bool, plan: ExecutionPlan
    ) -> Request:
        # A test that reads `In[-2]` means the answer, even if a scratch cell lies between them.
        history_source = None if step in plan.scratch_steps else step.released_source
        arguments = (index, source, history_source, not is_exposed)
        if step.slot and not step.is_student_written:
            calibration = self.calibration
            protections = (
                calibration.public_protections if self.is_public else calibration.protections
            )
            request_class = TestCellRequest if step.role is Role.TEST else SetupCellRequest
            return request_class(*arguments, protections[step.slot])
        is_extra = step.role is Role.EXTRA
        watched_names = sorted(step.names.read) if is_extra or self.is_reference else []
        return StudentCellRequest(*arguments, watched_names, undo_mutations=is_extra)

    def _build_result(
        self, step: Step, outcome: Outcome, hint_builder: HintBuilder, is_exposed: bool
    ) -> StepResult:
        hint = hint_builder.build_hint(step, outcome, is_exposed)
        outputs = [self._fill_in_preview(output) for output in outcome.outputs]
        if hint:
            outputs = [output for output in outputs if output["output_type"] != "error"]
            outputs.append(_build_error_output(outcome, hint, hint_builder))
        points = 0.0
        if step.role is Role.TEST and step.slot and not hint:
            points = self.calibration.compute_points(step.slot, outcome)
            if self.calibration.has_reported_failure(step.slot, outcome):
                hint = hint_builder.build_stderr_hint(outcome.test_stderr, is_exposed)
            elif points < step.slot.points:
                hint = Hint(
                    "Only some of the checks passed." if points else "The check did not pass."
                )
                text = f"The last line gave {outcome.test_value}."
                outputs.append({"output_type": "stream", "name": "stdout", "text": text})
        return StepResult(outcome, outputs, hint, points, is_exposed, [] if is_exposed else outputs)

    def _fill_in_preview(self, output: Output) -> Output:
        """Return `output` with the reference solution's image, if it is of an equal widget."""
        digest = output.get("data", {}).get(WIDGET_DIGEST_MEDIA_TYPE)
        images = self.calibration.previews.get(digest)
        return {**output, "data": output["data"] | images} if images else output


def _is_runnable(step: Step, source: str) -> bool:
    # Only the instructor's cell tags are honoured. A student's are never read.
    if step.role is Role.SETUP and step.slot and "skip-execution" in step.slot.tags:
        return False
    # An empty test still runs, and passes.
    return step.is_code and (bool(source.strip()) or step.role is Role.TEST)


def _record_result(run: NotebookRun, step: Step, result: StepResult, is_retry: bool) -> None:
    """Add `result` to `run`, with a note if it stopped the kernel or is an improved retry."""
    run.step_results[step] = result
    test = step.slot if step.role is Role.TEST else None
    if is_retry:
        if test and run.keep_better_results({test: result}):
            run.notes.append(f"A later version of the answer passed {test.grade_id}.")
        return
    if test:
        run.test_results[test] = result
    reason = result.outcome.stop_reason
    if test and reason:
        run.notes.append(f"The test {test.grade_id} {reason}.")
    elif reason and (step.role is Role.ANSWER or reason != REPEATED_TIMEOUT_REASON):
        subject = f"Cell {step.cell_number}" if step.cell_number else "A setup cell"
        run.notes.append(f"{subject} {reason}.")


def _build_error_output(outcome: Outcome, hint: Hint, hint_builder: HintBuilder) -> Output:
    """Return the full traceback, including hidden lines, for the instructor in Formgrader."""
    name, message, lines = "Stopped", hint.text, []
    if failure := outcome.failure:
        name, message = failure.exception_name, failure.message
        frames = hint_builder.resolve_frames(failure)
        lines = [f"line {frame.line_number}: {frame.line.strip()}" for frame in frames]
    return {
        "output_type": "error",
        "ename": name,
        "evalue": message,
        "traceback": [*lines, message],
    }
