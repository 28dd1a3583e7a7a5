"""Time `treewidgets grade` against `nbgrader autograde` plus `generate_feedback`.

Each is timed as a whole command on a fresh copy of the course, and their scores must be equal.
Memory is the command's own peak, without its kernels. A class with an endless loop and a slow
answer is compared with the clean class plus one timeout.
"""

import contextlib
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import nbformat
import psutil

from benchmarks.timing import Measurement

COURSE_DIRECTORY = Path(__file__).parents[1] / "assignments"
CLASS_SIZE = 30
QUICK_CLASS_SIZE = 4
LARGE_CLASS_SIZE = 300
SAMPLING_INTERVAL_SECONDS = 0.05
TIMEOUT_SECONDS = 60
QUICK_TIMEOUT_SECONDS = 4
# Answers to the first question of ps1-splits, whose model answer is `split_rss(x, y, s)`.
ENDLESS_LOOP = """
def split_rss(x, y, s):
    index = rss = 0
    while index < len(x):
        rss += y[index] ** 2
    return rss
"""
SLOW_PRELUDE = "import time\ntime.sleep({seconds})\n"


def run_benchmarks(quick: bool) -> Iterator[Measurement]:
    assignments = sorted(path.name for path in (COURSE_DIRECTORY / "source").glob("ps*"))
    n_students = QUICK_CLASS_SIZE if quick else CLASS_SIZE
    for assignment in assignments[:1] if quick else assignments:
        with create_course_with_submissions(assignment, n_students) as course:
            seconds, peak_mb, scores = grade_with_treewidgets(course, assignment)
        with create_course_with_submissions(assignment, n_students) as course:
            baseline_seconds, baseline_scores = grade_with_nbgrader(course, assignment)
        if scores != baseline_scores:
            raise AssertionError(f"{assignment}: our scores {scores}, nbgrader's {baseline_scores}")
        yield Measurement(
            "grade",
            f"{assignment}, {n_students} students",
            seconds,
            peak_mb,
            "nbgrader",
            baseline_seconds,
        )
        if assignment == assignments[0]:
            timeout = QUICK_TIMEOUT_SECONDS if quick else TIMEOUT_SECONDS
            yield measure_class_with_loop(assignment, scores, seconds, timeout)
    if not quick:
        with create_course_with_submissions(assignments[0], LARGE_CLASS_SIZE) as course:
            seconds, peak_mb, _ = grade_with_treewidgets(course, assignments[0])
        yield Measurement(
            "grade", f"{assignments[0]}, {LARGE_CLASS_SIZE} students", seconds, peak_mb
        )


def measure_class_with_loop(
    assignment: str, clean_scores: dict[str, float], clean_seconds: float, timeout: int
) -> Measurement:
    """Time a class whose first student has an endless loop, and whose second a slow answer."""
    looping_student, slow_student = sorted(clean_scores)[:2]
    with create_course_with_submissions(assignment, len(clean_scores)) as course:
        for student in (looping_student, slow_student):
            path = course / "submitted" / student / assignment / f"{assignment}.ipynb"
            notebook = nbformat.read(path, as_version=4)
            answer = next(
                c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("solution")
            )
            slow_source = SLOW_PRELUDE.format(seconds=timeout / 2) + answer.source
            answer.source = ENDLESS_LOOP if student == looping_student else slow_source
            nbformat.write(notebook, path)
        seconds, peak_mb, scores = grade_with_treewidgets(
            course, assignment, "--timeout", str(timeout)
        )
    changed_students = [student for student in scores if scores[student] != clean_scores[student]]
    if changed_students != [looping_student]:
        raise AssertionError(f"Only {looping_student} should lose points, got {changed_students}.")
    return Measurement(
        "grade",
        f"{assignment}, {len(scores)} students, one endless loop and one slow answer",
        seconds,
        peak_mb,
        "the clean class plus one timeout",
        clean_seconds + timeout,
    )


@contextlib.contextmanager
def create_course_with_submissions(assignment: str, n_students: int) -> Iterator[Path]:
    """Yield a course in which all submissions differ, and every third leaves one answer blank."""
    source = nbformat.read(
        COURSE_DIRECTORY / "source" / assignment / f"{assignment}.ipynb", as_version=4
    )
    with tempfile.TemporaryDirectory() as directory:
        course = Path(directory)
        shutil.copytree(COURSE_DIRECTORY / "source", course / "source")
        shutil.copy(COURSE_DIRECTORY / "nbgrader_config.py", course)
        for student in range(n_students):
            notebook = nbformat.read(
                COURSE_DIRECTORY / "release" / assignment / f"{assignment}.ipynb", 4
            )
            answers = [
                (blank, model)
                for blank, model in zip(notebook.cells, source.cells, strict=True)
                if model.metadata.get("nbgrader", {}).get("solution")
            ]
            blank_index = student // 3 % len(answers) if student % 3 == 2 else None
            for index, (blank, model) in enumerate(answers):
                if index != blank_index:
                    blank.source = f"{model.source}\n# Student {student}"
            path = course / "submitted" / f"s{student:03}" / assignment / f"{assignment}.ipynb"
            path.parent.mkdir(parents=True)
            nbformat.write(notebook, path)
        yield course


def grade_with_treewidgets(
    course: Path, assignment: str, *options: str
) -> tuple[float, float, dict[str, float]]:
    seconds, peak_mb = measure_command(
        course, "treewidgets", "grade", assignment, "submitted", "--course", ".", *options
    )
    return seconds, peak_mb, read_scores(course / "grades" / f"{assignment}.csv", "student")


def grade_with_nbgrader(course: Path, assignment: str) -> tuple[float, dict[str, float]]:
    measure_command(course, "nbgrader", "generate_assignment", assignment)
    steps = ("autograde", "generate_feedback")
    seconds = sum(measure_command(course, "nbgrader", step, assignment)[0] for step in steps)
    measure_command(course, "nbgrader", "export")
    return seconds, read_scores(course / "grades.csv", "student_id")


def measure_command(course: Path, *arguments: str) -> tuple[float, float]:
    """Return the elapsed seconds and peak MB of `python -m *arguments`."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-m", *arguments],
            cwd=course,
            env={**os.environ, "PATH": path},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(SAMPLING_INTERVAL_SECONDS)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{' '.join(arguments)} failed:\n{log.read()}")
    return time.perf_counter() - start, peak / 1e6


def read_scores(path: Path, id_column: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[id_column]: float(row["score"]) for row in csv.DictReader(file)}
