"""Progress output and interruption of a widget's long computation, in a real kernel."""

from itertools import product

import pytest
from jupyter_client.manager import start_new_kernel

from support.widget_cases import WIDGET_SPECS, make_cases
from tools.jupyter_server import TIMEOUT_SECONDS, make_isolated_environment

SETUP_SOURCE = """
import numpy as np
import treewidgets as tw

X = np.random.default_rng(0).random((300_000, 10))
y = X.sum(axis=1)
"""
# Arguments with which construction takes far longer than the test waits.
SLOW_ARGUMENTS = {
    "PartitionViewer": "model=DecisionTreeRegressor(criterion='absolute_error')",
    "PruningPath": "cv=100",
    "OOBCurve": "model=RandomForestRegressor(5_000, max_samples=2_000)",
    "BoostingStepper": "model=GradientBoostingRegressor(n_estimators=5_000, max_features=1)",
    "ICEExplorer": "model=RandomForestRegressor(5_000, max_samples=2_000)",
}


@pytest.fixture
def kernel(tmp_path):
    manager, client = start_new_kernel(TIMEOUT_SECONDS, env=make_isolated_environment(tmp_path))
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("spec", make_cases(product(WIDGET_SPECS), quick=[("OOBCurve",)]))
def test_long_computation_prints_progress_and_can_be_interrupted(spec, kernel):
    manager, client = kernel
    progress_outputs = []

    def interrupt_on_first_output(message):
        if message["msg_type"] == "stream" and message["content"]["text"].strip():
            progress_outputs.append(message["content"])
            if len(progress_outputs) == 1:
                manager.interrupt_kernel()

    def execute_code(code, output_hook=lambda message: None):
        options = {"timeout": TIMEOUT_SECONDS, "output_hook": output_hook, "stop_on_error": False}
        return client.execute_interactive(code, **options)["content"]

    imports = "from sklearn.ensemble import *; from sklearn.tree import *"
    assert execute_code(imports + SETUP_SOURCE)["status"] == "ok"
    reply = execute_code(
        f"tw.{spec.name}(X, y, {SLOW_ARGUMENTS[spec.name]})", interrupt_on_first_output
    )
    assert reply["ename"] == "KeyboardInterrupt"
    assert {output["name"] for output in progress_outputs} == {"stdout"}
    assert progress_outputs[0]["text"].startswith("\r")
    assert execute_code(f"widget = tw.{spec.name}(X[:30], y[:30])")["status"] == "ok"
