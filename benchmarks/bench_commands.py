"""Time the import, `lab` and `publish`, and measure one student's memory."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.timing import Measurement, measure_interleaved, measure_seconds
from tools.browser import launch_chromium, open_notebook
from tools.jupyter_server import make_isolated_environment, run_jupyter_server, run_treewidgets_lab
from treewidgets import bundle

BASELINE_IMPORT = "import sklearn.ensemble, pandas, anywidget"


def run_benchmarks(quick: bool) -> Iterator[Measurement]:
    lectures = sorted(bundle.LECTURES_DIRECTORY.glob("*.ipynb"))[: 1 if quick else None]
    yield from _measure_imports()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        yield _measure_lab_startup(directory)
        yield _measure_publish(lectures, directory)
        yield from _measure_student_memory(lectures, directory)


def _run_python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _measure_imports() -> Iterator[Measurement]:
    for statement, case in [
        ("import treewidgets", "a new process"),
        ("from treewidgets import *", "a new process, every public name"),
    ]:
        seconds, baseline_seconds = measure_interleaved(
            *(partial(_run_python, "-c", code) for code in (statement, BASELINE_IMPORT))
        )
        yield Measurement(
            f"`{statement}`",
            case,
            seconds,
            baseline=f"`{BASELINE_IMPORT}`",
            baseline_seconds=baseline_seconds,
        )
    seconds = measure_seconds(lambda: _run_python("-m", "treewidgets", "--help"))
    yield Measurement("`treewidgets --help`", "a new process", seconds)


def _measure_startup_seconds(start_server: Callable[[], AbstractContextManager]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        with start_server():
            times.append(time.perf_counter() - start)
    return min(times)


def _measure_lab_startup(directory: Path) -> Measurement:
    jupyterlab_command = [sys.executable, "-m", "jupyterlab", "--allow-root"]
    return Measurement(
        "`treewidgets lab`",
        "to its first response",
        _measure_startup_seconds(lambda: run_treewidgets_lab(tempfile.mkdtemp(dir=directory))),
        baseline="`jupyter lab`",
        baseline_seconds=_measure_startup_seconds(
            lambda: run_jupyter_server(
                jupyterlab_command, env=make_isolated_environment(directory), cwd=directory
            )
        ),
    )


def _measure_process(*arguments: object) -> tuple[float, float]:
    """Return the elapsed seconds, and the peak sampled memory of the process tree in MB."""
    start, peak = time.perf_counter(), 0.0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], **quiet)
    while process.poll() is None:
        peak = max(peak, _read_resident_mb(process.pid))
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, peak


def _read_resident_mb(pid: int) -> float:
    try:
        parent = psutil.Process(pid)
        processes = [parent, *parent.children(recursive=True)]
        return sum(process.memory_info().rss for process in processes) / 1e6
    except psutil.NoSuchProcess:
        return 0.0


def _measure_publish(lectures: list[Path], directory: Path) -> Measurement:
    (lectures_directory := directory / "lectures").mkdir()
    copies = [shutil.copy(lecture, lectures_directory) for lecture in lectures]
    seconds, peak = _measure_process(
        "-m", "treewidgets", "publish", directory / "site", "--lectures", lectures_directory
    )
    baseline_seconds, _ = _measure_process("-m", "nbconvert", "--execute", "--to", "html", *copies)
    case = f"{len(lectures)} of the lectures"
    return Measurement(
        "`treewidgets publish`", case, seconds, peak, "`nbconvert --execute`", baseline_seconds
    )


def _measure_student_memory(lectures: list[Path], directory: Path) -> Iterator[Measurement]:
    """Measure a server and one kernel, which is what a hub runs for each student."""
    with sync_playwright() as playwright, run_treewidgets_lab(directory / "student") as server:
        browser = launch_chromium(playwright)
        for lecture in lectures:
            with open_notebook(browser, server, lecture.name) as lab:
                start = time.perf_counter()
                lab.run_all()
                seconds = time.perf_counter() - start
                resident = _read_resident_mb(server.process.pid)
            yield Measurement(
                "One student's server and kernel", f"{lecture.stem}, run", seconds, resident
            )
            server.stop_kernels()
