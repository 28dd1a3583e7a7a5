"""Execute lectures concurrently, each in a new kernel, and record their widgets' states."""

import asyncio
import os
import subprocess
from typing import Any

from joblib import cpu_count
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from treewidgets.errors import CommandError
from treewidgets.site.lectures import Lecture, WidgetStates

MAX_CONCURRENT_KERNELS = 4


def execute_lectures(lectures: list[Lecture], cell_timeout_seconds: int) -> None:
    """Fill in each lecture's outputs and widget states. The first error cancels all the rest."""
    asyncio.run(_execute_concurrently(lectures, cell_timeout_seconds))


async def _execute_concurrently(lectures: list[Lecture], cell_timeout_seconds: int) -> None:
    n_cores = cpu_count()
    n_kernels = min(len(lectures), n_cores, MAX_CONCURRENT_KERNELS)
    # Divide the cores among the kernels: one thread per core in each would oversubscribe them.
    env = {"OMP_NUM_THREADS": str(n_cores // n_kernels), **os.environ}
    # Figures need the inline backend, whichever backend the user's shell selects.
    env.pop("MPLBACKEND", None)
    pending_lectures = iter(lectures)

    async def run_worker() -> None:
        for lecture in pending_lectures:
            await _LectureClient(lecture, cell_timeout_seconds).execute_lecture(env)
            print(f"Ran {lecture.path.name}", flush=True)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(n_kernels):
                group.create_task(run_worker())
    except* (CommandError, OSError) as errors:
        raise errors.exceptions[0] from None


class _LectureClient(NotebookClient):
    """Executes one lecture in its own kernel."""

    def __init__(self, lecture: Lecture, cell_timeout_seconds: int) -> None:
        # With no `kernel_dirs`, the kernel is this interpreter, whichever the notebook names.
        self._kernel_manager = AsyncKernelManager(
            kernel_name=NATIVE_KERNEL_NAME, kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
        )
        super().__init__(lecture.notebook, self._kernel_manager, timeout=cell_timeout_seconds)
        self.coalesce_streams = True
        self._lecture = lecture
        self._closed_model_ids: set[str] = set()

    async def execute_lecture(self, env: dict[str, str]) -> None:
        """Start a kernel with the environment `env`, execute every cell, and shut it down."""
        try:
            await self.async_start_new_kernel(
                cwd=self._lecture.path.parent,
                env=env,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            await self.async_start_new_kernel_client()
            for index, cell in enumerate(self.nb.cells):
                await self._execute_lecture_cell(cell, index)
                self._lecture.widget_states_by_cell.append(self._copy_widget_states())
        finally:
            if self.kc is not None:
                self.kc.stop_channels()
            if self._kernel_manager.has_kernel:
                await self._kernel_manager.shutdown_kernel(now=True)

    async def _execute_lecture_cell(self, cell: NotebookNode, index: int) -> None:
        """Execute `cell`, converting nbclient's exceptions to a `CommandError` that names it."""
        try:
            await self.async_execute_cell(cell, index)
        except CellExecutionError as error:
            cause = " ".join(strip_ansi(f"{error.ename}: {error.evalue}").split())
            raise self._lecture.make_cell_error(index, cause) from error
        except CellTimeoutError as error:
            cause = f"timed out after {self.timeout} s. Increase --timeout."
            raise self._lecture.make_cell_error(index, cause) from error
        except DeadKernelError as error:
            # nbclient also raises DeadKernelError when its task is cancelled.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from error
            cause = "the kernel died, perhaps because it ran out of memory."
            raise self._lecture.make_cell_error(index, cause) from error

    def _copy_widget_states(self) -> WidgetStates:
        return {
            model_id: dict(state)
            for model_id, state in self.widget_state.items()
            if model_id not in self._closed_model_ids
        }

    def handle_comm_msg(self, outs: list[NotebookNode], msg: dict[str, Any], index: int) -> None:
        """Extend nbclient's handler to track closed widgets and store top-level binary traits."""
        super().handle_comm_msg(outs, msg, index)
        model_id, data = msg["content"]["comm_id"], msg["content"]["data"]
        if msg["msg_type"] == "comm_close":
            self._closed_model_ids.add(model_id)
        for path, buffer in zip(data.get("buffer_paths", []), msg["buffers"], strict=False):
            if len(path) == 1:
                self.widget_state[model_id][path[0]] = bytes(buffer)
