"""A non-interactive IPython shell that records its outputs.

It needs no thread and no socket, so the supervisor creates it once, before it forks the kernels.
"""

import contextlib
import sys
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from treewidgets.grading.execution.kernel.outputs import OutputRecorder
from treewidgets.grading.execution.kernel.previews import PreviewFormatter

# ipykernel adds these magics, which have an effect only in a browser.
FRONT_END_MAGICS = ("autosave", "clear", "connect_info", "less", "man", "more")


class RecordingDisplayHook(DisplayHook):
    """Records the value of a cell's last line."""

    shell: Any

    def quiet(self) -> bool:
        # The base class reads the source from the history, which scratch cells are not in.
        return bool(self.semicolon_at_end_of_expression(self.shell.current_source))

    def write_output_prompt(self) -> None:
        """Write no prompt."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.recorder.add_bundle("execute_result", format_dict)


class RecordingDisplayPublisher(DisplayPublisher):
    """Records the calls of `display` and `clear_output`."""

    shell: Any

    def publish(self, data: Any, *_: Any, **options: Any) -> None:
        if not options.get("update"):
            self.shell.recorder.add_bundle("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.recorder.clear_outputs()


class RecordingCompiler(CachingCompiler):
    """Lists the file names under which cells are compiled, in order."""

    def __init__(self) -> None:
        super().__init__()
        self.filenames: list[str] = []

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        self.filenames.append(
            super().get_code_name(raw_code, transformed_code, len(self.filenames))
        )
        return self.filenames[-1]


class ZMQInteractiveShell(InteractiveShell):
    """The shell of a kernel. It has ipykernel's class name, by which libraries detect Jupyter."""

    recorder = OutputRecorder()
    current_source = ""

    async def run_source(self, source: str) -> BaseException | None:
        """Run `source` as a notebook runs a cell, and return the exception that it raised."""
        try:
            self.current_source, error_info = self.transform_cell(source), None
        except Exception:
            self.current_source, error_info = source, sys.exc_info()
        result = None
        try:
            result = await self.run_cell_async(
                source, transformed_cell=self.current_source, preprocessing_exc_tuple=error_info
            )
        except BaseException as error:
            return error
        finally:
            self.events.trigger("post_execute")
            self.events.trigger("post_run_cell", result)
        # An exception's own `__bool__` must not be called.
        return (
            result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        )

    def add_to_history(self, source: str) -> None:
        """Make `source` the current cell of `In` and `_i`."""
        assert self.history_manager
        python_source = source
        with contextlib.suppress(Exception):
            python_source = self.input_transformer_manager.transform_cell(source)
        self.history_manager.store_inputs(self.execution_count, python_source, source)
        self.execution_count += 1

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Record the exception's type and message. Formatting its frames would be slow."""
        error_type, error, _traceback = exc_tuple or sys.exc_info()
        message = ""
        # The exception's own `__str__` may raise.
        with contextlib.suppress(BaseException):
            message = str(error)
        self.recorder.add_error(getattr(error_type, "__name__", "Exception"), message)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def system(self, command: str) -> None:
        """Run `!command` without a pseudo-terminal, which a confined kernel may not open."""
        print(self.getoutput(command, split=False, depth=1))

    def init_display_formatter(self) -> None:
        self.display_formatter = PreviewFormatter(parent=self)

    def init_magics(self) -> None:
        super().init_magics()
        for name in FRONT_END_MAGICS:
            self.register_magic_function(lambda line: None, magic_name=name)

    def enable_gui(self, gui: str | None = None) -> None:
        """Start no event loop: figures are inline."""

    def ask_exit(self) -> None:
        """Ignore `exit()`."""


def get_shell() -> Any:
    """Return this process's shell. The first call creates it."""
    return ZMQInteractiveShell.instance(
        # tqdm and others detect Jupyter by the section "IPKernelApp".
        config=Config({"HistoryManager": {"enabled": False}, "IPKernelApp": {}}),
        compiler_class=RecordingCompiler,
        displayhook_class=RecordingDisplayHook,
        display_pub_class=RecordingDisplayPublisher,
        display_page=True,
        separate_out2="",
    )
