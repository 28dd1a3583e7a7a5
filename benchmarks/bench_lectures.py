"""Measure the run time and peak memory of each lecture in a new kernel."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import psutil
from nbclient import NotebookClient

from benchmarks.timing import Measurement
from treewidgets.bundle import LECTURES_DIRECTORY

MAX_SECONDS = 30
MAX_MB = 1000
SAMPLING_INTERVAL_SECONDS = 0.02


def run_benchmarks(quick: bool) -> Iterator[Measurement]:
    for path in sorted(LECTURES_DIRECTORY.glob("*.ipynb"))[: 1 if quick else None]:
        seconds, cpu_seconds, peak_mb = _measure_lecture(path)
        verdict = "within" if seconds < MAX_SECONDS and peak_mb < MAX_MB else "OVER"
        case = f"{cpu_seconds:.1f} s of kernel CPU; {verdict} {MAX_SECONDS} s and {MAX_MB:,} MB"
        yield Measurement(f"Lecture {path.stem}", case, seconds, peak_mb)


def _measure_lecture(path: Path) -> tuple[float, float, float]:
    """Return the elapsed seconds, the kernel's CPU seconds, and its peak resident MB."""
    client: Any = NotebookClient(nbformat.read(path, as_version=4), shutdown_kernel="immediate")
    cpu_seconds, peak = 0.0, 0
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(1) as pool:
        start = time.perf_counter()
        future = pool.submit(client.execute, cwd=directory)
        while wait([future], SAMPLING_INTERVAL_SECONDS).not_done:
            # The kernel does not exist at first, and is gone at the end.
            with suppress(AttributeError, psutil.NoSuchProcess):
                if pid := client.km.provisioner.pid:
                    kernel = psutil.Process(pid)
                    peak = max(peak, kernel.memory_info().rss)
                    cpu_seconds = sum(kernel.cpu_times()[:2])
        future.result()
        return time.perf_counter() - start, cpu_seconds, peak / 1e6
