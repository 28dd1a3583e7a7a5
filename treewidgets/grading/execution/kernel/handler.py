"""Answer the requests in `protocol` by running cells in the IPython shell."""

import builtins
import getpass
import multiprocessing
import os
import sys
import traceback
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from IPython.external.pickleshare import PickleShareDB

from treewidgets.grading import limits
from treewidgets.grading.execution.kernel.builtins_rewriter import BuiltinsRewriter
from treewidgets.grading.execution.kernel.directories import KernelDirectories
from treewidgets.grading.execution.kernel.error_suppression import suppress_environment_errors
from treewidgets.grading.execution.kernel.evaluation import evaluate_test, serialize_test_value
from treewidgets.grading.execution.kernel.failures import serialize_failure
from treewidgets.grading.execution.kernel.namespace_guard import NamespaceGuard
from treewidgets.grading.execution.kernel.outputs import RecordedStream
from treewidgets.grading.execution.kernel.preload import preload_modules
from treewidgets.grading.execution.kernel.protocol import (
    CellRequest,
    InitializeRequest,
    ListModulesRequest,
    Reply,
    Request,
    SetupCellRequest,
    StudentCellRequest,
    TestCellRequest,
)
from treewidgets.grading.execution.kernel.seeding import seed_random_generators
from treewidgets.grading.execution.kernel.shell import get_shell
from treewidgets.grading.execution.kernel.stderr_source import is_written_by_instructor

# Ends a loop that repeats `input()` until it gets a particular answer.
MAX_PROMPTS_PER_CELL = 100


class RequestHandler:
    """The state of one kernel. Creating it redirects this process's streams and prompts."""

    def __init__(self, directories: KernelDirectories) -> None:
        self._shell = get_shell()
        # The shell may have been created before the fork, with the supervisor's directories.
        self._shell.db = PickleShareDB(directories.home / "db")
        self._step_index_by_filename: dict[str, int] = {}
        self._instructor_filenames: set[str] = set()
        self._prompt_count = 0
        self._test_stderr = ""
        self._streams: list[Any] = [
            RecordedStream(partial(self._shell.recorder.add_text, "stdout")),
            RecordedStream(self._record_stderr),
        ]
        sys.stdout, sys.stderr = self._streams
        builtins.input = getpass.getpass = self._answer_prompt  # type: ignore[assignment]
        if sys.platform == "linux":
            _use_fork_start_method()

    async def handle_request(self, request: Request) -> Reply | None:
        """Return the reply, or None if a student's code has broken the kernel."""
        self._prompt_count, self._test_stderr = 0, ""
        try:
            reply = await self._dispatch_request(request)
            return {**reply, "outputs": self._shell.recorder.finish_cell()}
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
            return None

    def _answer_prompt(self, prompt: str = "", *_: Any, **__: Any) -> str:
        """Answer every prompt with "1", which is valid both as text and as a number."""
        self._prompt_count += 1
        if self._prompt_count > MAX_PROMPTS_PER_CELL:
            raise EOFError(
                f"The cell called input() more than {MAX_PROMPTS_PER_CELL} times. "
                "There is no keyboard input during grading."
            )
        return "1"

    def _record_stderr(self, text: str) -> None:
        self._shell.recorder.add_text("stderr", text)
        if is_written_by_instructor(self._instructor_filenames, evaluate_test.__code__):
            self._test_stderr = (self._test_stderr + text)[-limits.MAX_CELL_TEXT_CHARACTERS :]

    async def _dispatch_request(self, request: Request) -> Reply:
        if isinstance(request, CellRequest):
            self._shell.display_formatter.renders_previews = request.renders_previews
            if request.history_source is not None:
                self._shell.add_to_history(request.history_source)
        match request:
            case InitializeRequest():
                self._initialize_environment(request)
                return {}
            case ListModulesRequest():
                return {"module_names": _list_library_modules()}
            case StudentCellRequest():
                return await self._run_student_cell(request)
            case SetupCellRequest():
                return await self._run_setup_cell(request)
            case TestCellRequest():
                return await self._run_test_cell(request)

    def _initialize_environment(self, request: InitializeRequest) -> None:
        preload_modules(request.module_names)
        os.chdir(request.working_directory)
        self._instructor_filenames.update(
            str(Path.cwd() / name) for name in request.instructor_files
        )
        self._shell.display_formatter.known_digests = frozenset(request.known_widget_digests)
        self._guard = NamespaceGuard(self._shell.user_ns, request.module_names)
        seed_random_generators()
        _set_resource_limits()
        # The working directory joins `sys.path` last, so that a student's file cannot replace a
        # module that is imported above. As in IPython, it goes just before site-packages.
        indices = (index for index, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(indices, 0), "")

    async def _run_student_cell(self, request: StudentCellRequest) -> Reply:
        with (
            self._guard.track_mutations(request.watched_names, request.undo_mutations) as mutated,
            suppress_environment_errors(self._shell) as skipped_errors,
        ):
            error = await self._run_in_shell(request)
        reply = self._build_error_reply(error)
        return {**reply, "mutated_names": mutated, "has_skipped_line": bool(skipped_errors)}

    async def _run_setup_cell(self, request: SetupCellRequest) -> Reply:
        transformers = self._shell.ast_transformers
        rewriter = BuiltinsRewriter(request.protection["builtin_names"])
        self._shell.ast_transformers = [*transformers, rewriter]
        with self._guard.protect_names(request.protection):
            error = await self._run_in_shell(request)
        self._shell.ast_transformers = transformers
        return self._build_error_reply(error)

    async def _run_test_cell(self, request: TestCellRequest) -> Reply:
        filename = f"<test {request.step_index}>"
        self._step_index_by_filename[filename] = request.step_index
        self._instructor_filenames.add(filename)
        # Remove any hook through which the student's code could observe or alter the test.
        sys.stdout, sys.stderr = self._streams
        sys.settrace(None)
        sys.setprofile(None)
        namespace, builtin_names = self._shell.user_ns, request.protection["builtin_names"]
        try:
            with self._guard.protect_names(request.protection), self._shell.builtin_trap:
                value = await evaluate_test(request.source, filename, namespace, builtin_names)
            return {"test_value": serialize_test_value(value), "test_stderr": self._test_stderr}
        except BaseException as error:
            return self._build_error_reply(error)
        finally:
            # Flush the test's figures, or they would be shown by the student's next cell.
            self._shell.events.trigger("post_execute")

    async def _run_in_shell(self, request: CellRequest) -> BaseException | None:
        """Run the request's source, and return the exception that it raised, if any."""
        filenames = self._shell.compile.filenames
        start = len(filenames)
        error = await self._shell.run_source(request.source)
        # Any further file names are those of nested cells, as in `%%capture` and `%run`.
        for filename in filenames[start : start + 1]:
            self._step_index_by_filename[filename] = request.step_index
            if isinstance(request, SetupCellRequest):
                self._instructor_filenames.add(filename)
        return error

    def _build_error_reply(self, error: BaseException | None) -> Reply:
        if error is None:
            return {}
        return {"failure": serialize_failure(error, self._step_index_by_filename)}


def _list_library_modules() -> list[str]:
    """Return the names of the loaded modules whose files are outside the writable directory."""
    writable_directory = str(Path(os.environ["HOME"]).parent)
    return [
        name
        for name, module in sys.modules.copy().items()
        if (path := getattr(module, "__file__", None)) and writable_directory not in str(path)
    ]


def _use_fork_start_method() -> None:
    """Make "fork" the start method of `multiprocessing`, unless a cell selects another.

    The default, "forkserver", needs the `connect` system call, which the sandbox denies, and its
    workers cannot unpickle a function that was defined in a notebook.
    """
    set_start_method = multiprocessing.set_start_method
    set_start_method("fork", force=True)
    # Without `force`, a cell's own call would raise, because the method has already been set.
    multiprocessing.set_start_method = lambda method, force=False: set_start_method(method, True)


def _set_resource_limits() -> None:
    """Limit memory, in addition to what the loaded libraries have reserved, and file size."""
    if sys.platform == "linux":
        import resource

        max_data_bytes = psutil.Process().memory_info().data + limits.MAX_MEMORY_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (max_data_bytes, max_data_bytes))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limits.MAX_WRITTEN_FILE_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
