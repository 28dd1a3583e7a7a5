"""Find the `while` loops that make no progress, by sampling the stack of the running cell.

A loop is *stalled* while the variables that decide its exit keep their values. That is evidence and
not proof, so the client acts on it only for a loop that has already exceeded the timeout.
"""

import ast
import contextlib
import functools
import hashlib
import linecache
import numbers
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import NoReturn

# In seconds.
SAMPLING_INTERVAL = 0.25
# A condition that reads one of these changes although no variable does.
IMPURE_NAMES = frozenset(["time", "datetime", "monotonic", "perf_counter", "next"])
EXIT_NODES = (ast.Break, ast.Return, ast.Raise)

# The id of a loop, the frame that runs it, and the values of its exit conditions' variables.
type LoopState = tuple[str, FrameType, tuple[object, ...]]


def start_loop_monitor(report: Callable[[dict[str, float]], None]) -> None:
    """Call `report` at each sample of this thread, with the seconds that each loop has stalled."""
    arguments = (threading.get_ident(), report)
    threading.Thread(target=_monitor_thread, args=arguments, daemon=True).start()


def _monitor_thread(thread_id: int, report: Callable[[dict[str, float]], None]) -> NoReturn:
    start_times: dict[LoopState, float] = {}
    while True:
        time.sleep(SAMPLING_INTERVAL)
        # The stack changes while it is read, and a student's code may have patched anything.
        with contextlib.suppress(Exception):
            now = time.monotonic()
            states = _iter_loop_states(sys._current_frames()[thread_id])
            start_times = {state: start_times.get(state, now) for state in states}
            report({loop_id: now - start for (loop_id, _, _), start in start_times.items()})


def _iter_loop_states(innermost_frame: FrameType) -> Iterator[LoopState]:
    for frame, line_number in traceback.walk_stack(innermost_frame):
        filename = frame.f_code.co_filename
        is_notebook_code = frame.f_globals.get("__name__") == "__main__"
        if not (is_notebook_code or filename.startswith(str(Path.cwd()))):
            continue
        for loop_id, line_range, names in _find_loops("".join(linecache.getlines(filename))):
            if line_number in line_range:
                values = (frame.f_locals.get(name, frame.f_globals.get(name)) for name in names)
                yield loop_id, frame, tuple(map(_summarize_value, values))


@functools.lru_cache(maxsize=32)
def _find_loops(source: str) -> list[tuple[str, range, list[str]]]:
    """Return the id, the line numbers and the exit conditions' names of each `while` loop."""
    loops = []
    for loop in ast.walk(ast.parse(source)):
        if not isinstance(loop, ast.While):
            continue
        names = _find_names(loop.test)
        for branch in ast.walk(loop):
            if isinstance(branch, ast.If) and any(
                isinstance(node, EXIT_NODES) or _is_assignment_to(node, names)
                for node in ast.walk(branch)
            ):
                names |= _find_names(branch.test)
        if names.isdisjoint(IMPURE_NAMES):
            loop_id = hashlib.sha256(ast.dump(loop).encode()).hexdigest()
            loops.append((loop_id, range(loop.lineno, (loop.end_lineno or 0) + 1), sorted(names)))
    return loops


def _find_names(expression: ast.expr) -> set[str]:
    return {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}


def _is_assignment_to(node: ast.AST, names: set[str]) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in names


def _summarize_value(value: object) -> object:
    """Return a hashable value that changes when `value` does, or at least when it is replaced."""
    if isinstance(value, numbers.Number):
        # NaN does not equal itself.
        return hash(value) if value == value else None
    return id(value), len(value) if isinstance(value, list | dict | set | str | deque) else 0
