"""Run jobs in a fixed number of slots, which a job gives up while one of its cells is slow."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Iterable

import psutil

from treewidgets.grading import limits

# The number of jobs that may run without a slot, for each slot. It bounds the total of kernels.
MAX_DETACHED_JOBS_PER_SLOT = 2

_detach_function: contextvars.ContextVar[Callable[[], None]] = contextvars.ContextVar("detach")


async def run_jobs[Item](
    run_job: Callable[[Item], Awaitable[None]], items: Iterable[Item], slot_count: int
) -> None:
    """Await `run_job(item)` for each item, in order and `slot_count` at a time.

    The first exception cancels the other jobs, and is raised.
    """
    slots = asyncio.Semaphore(slot_count)
    detached_indices: set[int] = set()

    async def run_in_slot(index: int, item: Item) -> None:
        def detach() -> None:
            if (
                index not in detached_indices
                and len(detached_indices) < MAX_DETACHED_JOBS_PER_SLOT * slot_count
                and psutil.virtual_memory().available > limits.MAX_MEMORY_BYTES
            ):
                detached_indices.add(index)
                slots.release()

        _detach_function.set(detach)
        await slots.acquire()
        await run_job(item)
        if index in detached_indices:
            detached_indices.remove(index)
        else:
            slots.release()

    try:
        async with asyncio.TaskGroup() as tasks:
            for index, item in enumerate(items):
                tasks.create_task(run_in_slot(index, item))
    except ExceptionGroup as group:
        error = group.exceptions[0]
        raise error from error.__cause__


def detach_current_job() -> None:
    """Give the calling job's slot to the next job, if the limits allow it. The job continues."""
    if detach := _detach_function.get(None):
        detach()
