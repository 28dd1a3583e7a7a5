"""Timing, peak memory, and the rows of the report.

Each `bench_*` module defines `run_benchmarks(quick: bool) -> Iterator[Measurement]`. With `quick`,
it uses only its smallest inputs.
"""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

MIN_TOTAL_SECONDS = 0.5
MIN_TOTAL_SECONDS_FOR_RATIO = 2.0
MAX_REPEATS = 5


@dataclass(frozen=True)
class Measurement:
    """One feature on one input, and optionally its baseline. `str` gives a Markdown table row."""

    feature: str
    case: str
    seconds: float
    peak_mb: float | None = None
    baseline: str = ""
    baseline_seconds: float | None = None

    def __str__(self) -> str:
        memory = "" if self.peak_mb is None else f"{self.peak_mb:,.1f}"
        baseline = ratio = ""
        if self.baseline_seconds is not None:
            baseline = f"{self.baseline}: {self.baseline_seconds * 1000:,.1f}"
            speedup = self.baseline_seconds / self.seconds
            ratio = f"{speedup:.1f}x faster" if speedup >= 1 else f"{1 / speedup:.2f}x its time"
        cells = [self.feature, self.case, f"{self.seconds * 1000:,.1f}", memory, baseline, ratio]
        return f"| {' | '.join(cells)} |"


TABLE_HEADER = (
    "| Feature | Input | ms | Peak MB | Baseline, ms | Ratio |\n|---|---|--:|--:|---|---|"
)


def measure_seconds(function: Callable[[], object]) -> float:
    """Return the fastest of up to `MAX_REPEATS` runs. A slow function runs once."""
    return measure_interleaved(function)[0]


def measure_interleaved(*functions: Callable[[], object]) -> list[float]:
    """Return each function's fastest run. Runs alternate, so that drift does not bias a ratio."""
    rounds: list[list[float]] = []
    min_total_seconds = MIN_TOTAL_SECONDS if len(functions) == 1 else MIN_TOTAL_SECONDS_FOR_RATIO
    while len(rounds) < MAX_REPEATS and sum(map(sum, rounds)) < min_total_seconds:
        rounds.append([_time_call(function) for function in functions])
    return [min(times) for times in zip(*rounds, strict=True)]


def _time_call(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure_peak_mb(function: Callable[[], object]) -> float:
    """Return the peak of Python's and NumPy's allocations. Tracing is too slow to time."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
