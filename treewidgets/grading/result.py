"""The result of grading one student, apart from the scores, which are in nbgrader's gradebook."""

from dataclasses import dataclass, field

from treewidgets.grading.execution.hints import Hint
from treewidgets.grading.notebooks.cells import Attachments


@dataclass(frozen=True)
class SectionTitle:
    """A section heading of the assignment, shown on the feedback page."""

    text: str
    notebook_name: str = ""


@dataclass(frozen=True)
class FeedbackCell:
    """A notebook cell as the feedback page shows it. `figures` are data URLs.

    An empty `notebook_name` means the assignment's first notebook.
    """

    source: str
    is_code: bool
    figures: list[str]
    hint: Hint | None
    notebook_name: str = ""
    attachments: Attachments = field(default_factory=dict)


@dataclass(frozen=True)
class CacheKey:
    """The inputs that a result was computed from. The student is regraded when they change.

    `other_inputs` holds JSON values that are only compared for equality.
    """

    submission_digest: str
    other_inputs: list[object]


@dataclass(frozen=True)
class GradingResult:
    """What later runs and the reports need from grading one student."""

    cache_key: CacheKey | None = None
    """None if the student has not been graded, or if grading was interrupted."""
    error: str | None = None
    """Why the submission could not be graded, or None if it was graded."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the `note` column of the grade sheet."""
    missing_packages: list[str] = field(default_factory=list)
    """Uninstalled packages imported by a notebook that lost points. Installing one regrades it."""
    hints: dict[str, Hint | None] = field(default_factory=dict)
    """The hint of each test that ran, by question id. None if the test passed."""
    feedback_cells: list[SectionTitle | FeedbackCell] = field(default_factory=list)
    reference_failures: list[str] = field(default_factory=list)
    """The ids of the questions on which the instructor's reference solution lost points."""
    withdrawn_marks: dict[str, float] = field(default_factory=dict)
    """Manual marks that were cleared because the answer changed, by question id."""
