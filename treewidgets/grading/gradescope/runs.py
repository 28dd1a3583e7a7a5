"""Run the model answers, and run a submission with and without the hidden tests."""

import tempfile
from dataclasses import replace
from pathlib import Path

import nbformat

from treewidgets.grading import limits
from treewidgets.grading.course.assignment import Assignment
from treewidgets.grading.errors import GradingError, UngradableError
from treewidgets.grading.gradescope.results import Results, build_results, build_ungradable_results
from treewidgets.grading.gradescope.snapshot import Snapshot
from treewidgets.grading.notebooks.merging import build_reference_steps
from treewidgets.grading.notebooks.released_copy import serialize_released_copy
from treewidgets.grading.notebooks.template import Slot
from treewidgets.grading.pipeline.evaluation import grade_notebooks

# In seconds. It leaves most of Gradescope's default limit, 600 s, to the run that is scored.
RELEASED_CHECKS_TIMEOUT = 180


def check_model_answers(
    snapshot: Snapshot, *, confined: bool, private_paths: list[Path], user: str | None = None
) -> None:
    """Raise `GradingError` unless the model answers, graded as a submission, pass every test."""
    assignment = snapshot.assignment
    with tempfile.TemporaryDirectory() as directory:
        paths = {
            template: Path(directory, f"{template.name}.ipynb") for template in assignment.templates
        }
        for template, path in paths.items():
            path.write_bytes(serialize_released_copy(build_reference_steps(template), template))
        evaluation = grade_notebooks(
            assignment,
            list(paths.values()),
            confined=confined,
            timeout=snapshot.timeout,
            private_paths=private_paths,
            user=user,
        )
    _check_reference_failures(
        evaluation.reference_failures
        or [
            question.question_id
            for question in evaluation.questions
            if question.is_test and question.points != question.max_points
        ]
    )


def grade_submission(
    snapshot: Snapshot,
    directory: Path,
    user: str | None,
    released_checks_timeout: float = RELEASED_CHECKS_TIMEOUT,
) -> Results:
    """Return the results of the submission in `directory`. For `user`, see `KernelLauncher`.

    Raise `GradingError` if the autograder is at fault.
    """
    assignment = snapshot.assignment
    try:
        paths = _find_notebooks(directory)
        # This run is first, so that nothing that is shown at once can depend on a hidden test.
        try:
            released = grade_notebooks(
                _remove_hidden_code(assignment),
                paths,
                confined=True,
                timeout=snapshot.timeout,
                user=user,
                total_timeout=released_checks_timeout,
            )
        except TimeoutError:
            released = None
        scored = grade_notebooks(
            assignment, paths, confined=True, timeout=snapshot.timeout, user=user
        )
    except UngradableError as error:
        return build_ungradable_results(assignment, str(error))
    _check_reference_failures(scored.reference_failures)
    return build_results(assignment, released, scored)


def _check_reference_failures(question_ids: list[str]) -> None:
    if question_ids:
        raise GradingError(
            f"The model answers lose points on {', '.join(question_ids)}. Correct the answer or "
            "its test in the source notebook, and export the autograder again."
        )


def _find_notebooks(directory: Path) -> list[Path]:
    """Return the notebooks under `directory`, or raise `UngradableError`."""
    paths = [
        path
        for path in sorted(directory.rglob("*.ipynb", case_sensitive=False))
        # A repository may have a link, through which root would read one of the instructor's files.
        if path.is_file(follow_symlinks=False)
        and not any(part.startswith(".") for part in path.relative_to(directory).parts)
    ]
    if not paths:
        raise UngradableError("It has no notebook (.ipynb file).")
    for path in paths:
        if path.stat().st_size > limits.MAX_NOTEBOOK_BYTES:
            max_megabytes = limits.MAX_NOTEBOOK_BYTES // limits.MB
            raise UngradableError(f"{path.name} is larger than {max_megabytes} MB.")
    return paths


def _remove_hidden_code(assignment: Assignment) -> Assignment:
    """Return `assignment` as it was released, without model answers and hidden tests."""

    def release_slot(slot: Slot) -> Slot:
        cell = nbformat.from_dict({**slot.cell, "source": slot.released_source})
        return replace(slot, cell=cell, reference_source=slot.released_source)

    templates = [
        replace(template, slots=list(map(release_slot, template.slots)), is_release=True)
        for template in assignment.templates
    ]
    return replace(assignment, templates=templates)
