"""The thread count and log output of the boosting libraries during our fits and predictions.

OpenMP threads busy-wait for each other. With more threads than idle cores, each of a fit's
thousands of parallel regions waits for the scheduler, and seconds become minutes.
"""

import ctypes
import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from types import ModuleType

import psutil
from threadpoolctl import ThreadpoolController

# On a smaller table, a second thread saves little even on an idle machine.
MIN_CELLS_FOR_OPENMP = 400_000
_LOAD_SAMPLING_SECONDS = 0.03
_LOAD_CACHE_SECONDS = 10
# Each of these libraries can load its own copy of OpenMP.
_OPENMP_LIBRARIES = ("xgboost", "lightgbm", "catboost")


@contextmanager
def configure_runtime(n_cells: int) -> Iterator[None]:
    """Set the OpenMP thread count for work on `n_cells` feature values, and silence LightGBM.

    This applies to every model that runs inside the block, however deeply it is nested.
    """
    controller = _get_openmp_controller(tuple(name in sys.modules for name in _OPENMP_LIBRARIES))
    n_threads = 1
    if n_cells >= MIN_CELLS_FOR_OPENMP:
        # The current limits reflect `OMP_NUM_THREADS` and any enclosing block.
        limit = min((library.num_threads for library in controller.lib_controllers), default=1)
        if limit > 1:
            n_threads = min(limit, _count_idle_cores(time.monotonic() // _LOAD_CACHE_SECONDS))
    with ExitStack() as stack:
        stack.enter_context(controller.limit(limits=n_threads))
        if (lightgbm_module := sys.modules.get("lightgbm.basic")) is not None:
            stack.enter_context(_lightgbm_settings.override(lightgbm_module, n_threads))
        yield


@cache
def _get_openmp_controller(imported_libraries: tuple[bool, ...]) -> ThreadpoolController:
    """Return a controller, cached by `imported_libraries` since it scans every loaded library."""
    return ThreadpoolController().select(user_api="openmp")


@lru_cache(maxsize=1)
def _count_idle_cores(period_index: float) -> int:
    """Return the number of idle cores, at least 1, measured once for each `period_index`."""
    percentages = psutil.cpu_percent(_LOAD_SAMPLING_SECONDS, percpu=True)
    return max(1, round(len(percentages) - sum(percentages) / 100))


class _LightGBMSettings:
    """LightGBM's logger and thread limit. Its estimators ignore OpenMP's own limit.

    Both are global to the process, so the first thread to enter sets them, and the last to exit
    restores them.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_active_blocks = 0
        self._cleanup = ExitStack()

    @contextmanager
    def override(self, module: ModuleType, n_threads: int) -> Iterator[None]:
        with self._lock:
            if not self._n_active_blocks:
                self._apply_settings(module, n_threads)
            self._n_active_blocks += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_active_blocks -= 1
                if not self._n_active_blocks:
                    self._cleanup.close()

    def _apply_settings(self, module: ModuleType, n_threads: int) -> None:
        previous_limit = ctypes.c_int()
        module._LIB.LGBM_GetMaxThreads(ctypes.byref(previous_limit))
        self._cleanup.callback(module._LIB.LGBM_SetMaxThreads, previous_limit)
        module._LIB.LGBM_SetMaxThreads(n_threads)
        previous_logger = module._LOGGER, module._INFO_METHOD_NAME, module._WARNING_METHOD_NAME
        self._cleanup.callback(module.register_logger, *previous_logger)
        module.register_logger(logging.getLogger(__name__), "debug", "debug")


_lightgbm_settings = _LightGBMSettings()
