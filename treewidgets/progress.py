"""A delayed progress bar, and a thread pool that can be interrupted."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache

import joblib

PROGRESS_DELAY_SECONDS = 2.0
_POLL_INTERVAL_SECONDS = 0.2
# Each thread holds a copy of a fold in memory, and on a hub a whole class shares the cores.
_MAX_THREADS = 4

_bar_lock = threading.Lock()


@cache
def get_thread_count() -> int:
    """Return the number of threads that a computation may use."""
    return min(joblib.cpu_count(), _MAX_THREADS)


@contextmanager
def show_progress(
    label: str, total: int | None, get_completed: Callable[[], int]
) -> Iterator[None]:
    """Show `get_completed()` out of `total` once the block has run for `PROGRESS_DELAY_SECONDS`.

    A nested call shows no second bar.
    """
    if not _bar_lock.acquire(blocking=False):
        yield
        return
    finished = threading.Event()
    bar_thread = threading.Thread(
        target=_run_progress_bar, args=(label, total, get_completed, finished), daemon=True
    )
    try:
        bar_thread.start()
        yield
    finally:
        finished.set()
        _bar_lock.release()
        bar_thread.join()


def _run_progress_bar(
    label: str, total: int | None, get_completed: Callable[[], int], finished: threading.Event
) -> None:
    if finished.wait(PROGRESS_DELAY_SECONDS):
        return
    from tqdm import tqdm

    class ProgressBar(tqdm):
        """A subclass, so that `set_lock` does not affect the user's own bars."""

    # tqdm's default lock would start a multiprocessing resource tracker process.
    ProgressBar.set_lock(threading.RLock())
    # Notebooks show stderr in red, which looks like an error.
    stream = sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr
    bar_format = "{l_bar}{bar:24}| {n}/{total}, {remaining} left" if total else "{desc}: {elapsed}"
    with ProgressBar(
        desc=label,
        total=total,
        file=stream,
        leave=False,
        bar_format=bar_format,
        delay=PROGRESS_DELAY_SECONDS,
    ) as bar:
        # Count the elapsed time from the start of the work. `delay` suppresses the draw at zero.
        bar.start_t -= PROGRESS_DELAY_SECONDS
        while not finished.wait(_POLL_INTERVAL_SECONDS):
            bar.n = get_completed()
            bar.refresh()


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], label: str, *, parallel: bool = True
) -> list[Result]:
    """Return `function(item)` for each item, computed in worker threads.

    The calling thread only waits, so `KeyboardInterrupt` reaches it during a long call into C.
    """
    pool = ThreadPoolExecutor(get_thread_count() if parallel else 1)
    try:
        futures = [pool.submit(function, item) for item in items]
        total = len(futures) if len(futures) > 1 else None
        with show_progress(label, total, lambda: sum(future.done() for future in futures)):
            pending = set(futures)
            while pending:
                done, pending = wait(pending, _POLL_INTERVAL_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
