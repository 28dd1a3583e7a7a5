"""The requests that the client sends to a kernel, and the kernel's replies.

Each request, and each `Message` from the kernel, is one line of JSON on the kernel's socket.
"""

import json
from dataclasses import dataclass
from typing import Any, TypedDict

IMAGE_MEDIA_TYPES = ("image/png", "image/jpeg", "image/svg+xml")
# The entry of a widget's output that holds the digest of its state. See `previews`.
WIDGET_DIGEST_MEDIA_TYPE = "text/x-widget-digest"

# A cell output in nbformat's structure, without the fields that are always empty.
type Output = dict[str, Any]


class NameProtection(TypedDict):
    """How the kernel treats global names while one of the instructor's cells runs."""

    restored_names: list[str]
    """The cell sees the instructor's values of these. The student's values return afterwards."""
    bound_names: list[str]
    """The values of these after the cell are recorded as the instructor's."""
    temporary_names: list[str]
    """The cell may overwrite these, but the student's values return afterwards."""
    hidden_names: list[str]
    """Only hidden tests bind these, so they are removed while the student's cells run."""
    builtin_names: list[str]
    """The cell reads these from `builtins`, whatever the student has imported."""


@dataclass
class InitializeRequest:
    """Import `module_names`, protect their functions, set the seeds and apply resource limits."""

    module_names: list[str]
    working_directory: str
    instructor_files: list[str]
    """The relative paths of the instructor's own files in the working directory."""
    known_widget_digests: list[str]


@dataclass
class ListModulesRequest:
    """List the loaded modules, except those in the kernel's own directories."""


@dataclass
class CellRequest:
    """Run `source`. `history_source` is what `In` and `_i` get, or None to leave them unchanged."""

    step_index: int
    source: str
    history_source: str | None
    renders_previews: bool


@dataclass
class StudentCellRequest(CellRequest):
    """Run a student's cell, and report which of the instructor's `watched_names` it mutates.

    With `undo_mutations`, the instructor's later cells see the values from before the cell.
    """

    watched_names: list[str]
    undo_mutations: bool


@dataclass
class SetupCellRequest(CellRequest):
    """Run one of the instructor's setup cells."""

    protection: NameProtection


@dataclass
class TestCellRequest(CellRequest):
    """Run a test, and report the value of its last line."""

    protection: NameProtection


type Request = (
    InitializeRequest | ListModulesRequest | StudentCellRequest | SetupCellRequest | TestCellRequest
)

_REQUEST_CLASSES = {cls.__name__: cls for cls in Request.__value__.__args__}


class SerializedFailure(TypedDict):
    """An exception that a cell raised. The fields match those of `outcome.Failure`."""

    exception_name: str
    message: str
    frames: list[tuple[int | None, int]]
    is_out_of_memory: bool


class Reply(TypedDict, total=False):
    """The result of a request. Each request fills in only the fields that apply to it."""

    outputs: list[Output]
    failure: SerializedFailure
    has_skipped_line: bool
    """Whether the cell continued after its failure."""
    test_stderr: str
    """What a test's own code wrote to the standard error."""
    test_value: bool | str | None
    """The last line of a test. A number is sent as a string, because JSON has no NaN."""
    mutated_names: list[str]
    module_names: list[str]


class Message(TypedDict, total=False):
    """A message from the kernel, with one of these fields."""

    reply: Reply | None
    """The end of a request. None means that the kernel could not handle it."""
    stalled_loops: dict[str, float]
    """The seconds for which each running loop has made no progress, by its id."""


def serialize_request(request: Request) -> bytes:
    return json.dumps([type(request).__name__, vars(request)]).encode() + b"\n"


def parse_request(text: bytes) -> Request:
    class_name, fields = json.loads(text)
    return _REQUEST_CLASSES[class_name](**fields)
