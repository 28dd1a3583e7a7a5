"""The slots in which students are graded."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from treewidgets.grading.execution.jobs import detach_current_job, run_jobs


def run_in_thread(coroutine):
    """Playwright leaves an event loop running in the main thread."""
    return ThreadPoolExecutor(1).submit(asyncio.run, asyncio.wait_for(coroutine, 60)).result()


@pytest.mark.parametrize(("detaches", "expected_peak"), [(False, 2), (True, 6)])
def test_number_of_running_jobs_is_bounded(detaches, expected_peak):
    running, counts = set(), []

    async def run_job(item):
        running.add(item)
        counts.append(len(running))
        for _ in range(20):
            if detaches:
                detach_current_job()
            await asyncio.sleep(0)
        running.remove(item)

    run_in_thread(run_jobs(run_job, range(30), slot_count=2))
    assert len(counts) == 30 and max(counts) == expected_peak


def test_error_of_a_job_is_raised_unwrapped():
    async def run_job(item):
        raise KeyError(item)

    with pytest.raises(KeyError):
        run_in_thread(run_jobs(run_job, range(3), slot_count=1))
