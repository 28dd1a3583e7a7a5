"""Decide which outputs and messages a student sees.

Any state of a kernel in which a hidden test has run may hold that test's inputs, and so may the
files that it saved. Nothing from there is shown. The student sees the results of a *public run*
instead, in which each test is as it was released. That run is omitted where it is not needed: an
image that the reference solution's public run also displays reveals nothing.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from treewidgets.grading.execution.hints import NAME_ERROR_PATTERN, Hint
from treewidgets.grading.execution.kernel.protocol import WIDGET_DIGEST_MEDIA_TYPE, Output
from treewidgets.grading.execution.outcome import get_images
from treewidgets.grading.execution.results import NotebookRun, StepResult
from treewidgets.grading.notebooks.merging import Step
from treewidgets.grading.notebooks.template import Role


def disclose_known_images(run: NotebookRun, public_images: Collection[str]) -> None:
    """Make the images of `run` public that are among `public_images`."""
    for step, result in run.step_results.items():
        if result.is_exposed:
            outputs = [
                {"output_type": "display_data", "data": get_images(output), "metadata": {}}
                for output in result.outputs
                if _is_known_image(output, public_images)
            ]
            run.step_results[step] = replace(result, public_outputs=outputs)


def find_withheld_steps(
    steps: Sequence[Step], run: NotebookRun, public_images: Collection[str]
) -> list[Step]:
    """Return the `steps` with a figure or a message that only a public run can provide."""
    withheld_steps = []
    for step in steps:
        if not ((result := _get_result(run, step)) and result.is_exposed):
            continue
        has_figure = step.role is not Role.TEST and any(
            _is_figure(output) and not _is_known_image(output, public_images)
            for output in result.outputs
        )
        has_message = step.role is not Role.SETUP and result.hint and result.hint.is_redacted
        if has_figure or has_message:
            withheld_steps.append(step)
    return withheld_steps


def adopt_public_results(run: NotebookRun, public_run: NotebookRun) -> None:
    """Give the exposed results of `run` the outputs and hints of `public_run`."""
    for step, public in public_run.step_results.items():
        if not ((result := _get_result(run, step)) and result.is_exposed):
            continue
        # The public run explains a failure only if it fails in the same way.
        is_alike = _get_failure_kind(result) == _get_failure_kind(public)
        if step.role is not Role.TEST:
            run.step_results[step] = (
                public if is_alike else replace(result, public_outputs=public.outputs)
            )
        elif step.slot and is_alike and result.hint and result.hint.is_redacted and public.hint:
            run.test_results[step.slot] = replace(result, hint=public.hint)


def explain_name_errors(steps: Sequence[Step], run: NotebookRun) -> None:
    """Replace the hint of a `NameError` by that of the failed step that should define the name."""
    for index, step in enumerate(steps):
        result = _get_result(run, step)
        if not (result and result.hint and (match := NAME_ERROR_PATTERN.search(result.hint.text))):
            continue
        for earlier in reversed(steps[:index]):
            if hint := _describe_missing_definition(earlier, run, match[1]):
                if step.role is Role.TEST and step.slot:
                    run.test_results[step.slot] = replace(result, hint=hint)
                else:
                    run.step_results[step] = replace(result, hint=hint)
                break


def _describe_missing_definition(step: Step, run: NotebookRun, name: str) -> Hint | None:
    """Return a hint if `step` is the student's, failed, and was meant to bind `name`."""
    result = run.step_results.get(step)
    if not (step.is_student_written and result and result.hint):
        return None
    expected_names = step.slot.expected_names if step.slot else frozenset()
    # A cell with a syntax error binds nothing, so its text is searched.
    is_unparsed = not (step.names.bound or step.names.read)
    is_definer = name in step.names.bound | expected_names or step.names.has_star_import
    if not (is_definer or (is_unparsed and re.search(rf"\b{name}\b", step.source))):
        return None
    text = result.hint.text.replace("This cell", f"The cell that should define {name}", 1)
    return Hint(text, result.hint.line)


def _get_result(run: NotebookRun, step: Step) -> StepResult | None:
    if step.role is Role.TEST and step.slot:
        return run.test_results.get(step.slot)
    return run.step_results.get(step)


def _get_failure_kind(result: StepResult) -> tuple[str | None, str | None]:
    failure = result.outcome.failure
    return result.outcome.stop_reason, failure.exception_name if failure else None


def _is_figure(output: Output) -> bool:
    """Return whether `output` is an image, or a widget whose preview may not be rendered."""
    return bool(get_images(output)) or WIDGET_DIGEST_MEDIA_TYPE in output.get("data", {})


def _is_known_image(output: Output, public_images: Collection[str]) -> bool:
    images = get_images(output).values()
    return bool(images) and all(image in public_images for image in images)
