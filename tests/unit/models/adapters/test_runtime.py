"""`configure_runtime` limits the threads of every boosting library, and silences LightGBM."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import lightgbm
import numpy as np
import pytest

import treewidgets as tw
from support.boosters import make_booster_table
from treewidgets.models.adapters.runtime import configure_runtime

# Prints the number of OpenMP threads after our calls, and then after the user's own fit. OpenMP
# keeps its threads, and Python does not know them.
THREAD_COUNT_SCRIPT = """
import threading, lightgbm, numpy as np, psutil, xgboost, treewidgets as tw
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import GridSearchCV

def count_native_threads():
    return psutil.Process().num_threads() - threading.active_count()

X = np.random.default_rng(0).normal(size=(2000, 4))
y, n_before = X.sum(axis=1), count_native_threads()
for model in (
    HistGradientBoostingRegressor(max_iter=3),
    xgboost.XGBRegressor(n_estimators=3),
    lightgbm.LGBMRegressor(n_estimators=3, n_jobs=2),
):
    search = GridSearchCV(model, {"max_depth": [2]}, cv=2)
    fitted = tw.boosting_path(X, y, model=search).model
    tw.ice_curves(X[:300], model=fitted, features=[0], grid=3)
print(count_native_threads() - n_before)
lightgbm.LGBMRegressor(n_estimators=3, n_jobs=2, verbose=-1).fit(X, y)
print(count_native_threads() - n_before)
"""


def test_small_fits_searches_and_predictions_start_no_openmp_thread():
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", THREAD_COUNT_SCRIPT]
    output = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    after_our_calls, after_own_fit = map(int, output.stdout.split())
    assert after_our_calls <= 0 < after_own_fit


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("boosting_type", ["gbdt", "dart"])
def test_lightgbm_is_silent_only_during_our_calls(boosting_type, capfd):
    X, y = make_booster_table()
    # With two names for one parameter, LightGBM logs a warning at every prediction.
    model = lightgbm.LGBMRegressor(
        boosting_type=boosting_type, n_estimators=3, feature_fraction=0.8, n_jobs=1, verbose=1
    )
    widget = tw.ICEExplorer(X, y, model=model)
    assert capfd.readouterr() == ("", "")
    widget.close()
    model.fit(X, y)
    assert "[LightGBM]" in capfd.readouterr().out


def test_overlapping_blocks_restore_the_logger(capfd):
    first, second = configure_runtime(0), configure_runtime(0)
    model = lightgbm.LGBMRegressor(n_estimators=1, n_jobs=1, verbose=1)
    with ThreadPoolExecutor(1) as worker:
        first.__enter__()
        worker.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        model.fit(np.eye(3), [0, 1, 2])
        assert not capfd.readouterr().out
        worker.submit(second.__exit__, None, None, None).result()
    model.fit(np.eye(3), [0, 1, 2])
    assert "[LightGBM]" in capfd.readouterr().out
