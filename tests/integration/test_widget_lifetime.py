"""Rerunning a cell in a real kernel frees its widgets, unless they are still shown or named."""

import ast

import psutil
import pytest
from jupyter_client.manager import start_new_kernel

from treewidgets.widgets.lifetime import RETAINED_DELETION_COUNT

SETUP_SOURCE = """
import gc
import ipywidgets
import numpy as np
import treewidgets as tw
from treewidgets.widgets.base import TreeWidget

def count_widgets():
    return sum(issubclass(type(each), TreeWidget) for each in gc.get_objects())

def make_linked_box():
    widget, slider = tw.VarianceFloor(), ipywidgets.IntSlider(1, min=1)
    ipywidgets.jslink((widget, "n_trees"), (slider, "value"))
    return ipywidgets.Tab([ipywidgets.VBox([slider, widget])])
"""


class Kernel:
    """Runs cells with the metadata that JupyterLab sends."""

    def __init__(self, manager, client):
        self.process, self.client = psutil.Process(manager.provisioner.pid), client

    def run_cell(self, cell_id, code, expression="0", deleted=()):
        """Run `code`, and return the value of `expression`."""
        content = {"code": code, "silent": False, "user_expressions": {"value": expression}}
        metadata = {"cellId": cell_id, "deletedCells": list(deleted)}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        while (message := self.client.get_shell_msg(timeout=180))["msg_type"] != "execute_reply":
            pass
        reply = message["content"]
        assert reply["status"] == "ok", reply
        return ast.literal_eval(reply["user_expressions"]["value"]["data"]["text/plain"])


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    kernel = Kernel(manager, client)
    kernel.run_cell("setup", SETUP_SOURCE)
    yield kernel
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    "code",
    [
        "widget = tw.VarianceFloor()",
        "display(tw.VarianceFloor())",
        "tw.VarianceFloor()",
        "make_linked_box()",
    ],
)
def test_rerun_does_not_accumulate_widgets(kernel, code):
    counts = [kernel.run_cell("rerun", code, "count_widgets()") for _ in range(6)]
    # IPython's `_`, `__` and `___` hold the last three results.
    assert counts[-1] <= counts[-2] <= 4


def test_named_or_displayed_widget_survives_rerun_and_recent_deletion(kernel):
    kernel.run_cell("create", "import weakref; named = tw.VarianceFloor(); box = make_linked_box()")
    kernel.run_cell("create", "shown = tw.VarianceFloor(); reference = weakref.ref(shown)")
    kernel.run_cell("show", "display(shown)")
    kernel.run_cell("create", "del shown")
    is_open = "[each.comm is not None for each in (named, box, box.children[0], reference())]"
    assert kernel.run_cell("check", "gc.collect();", is_open) == [True] * 4
    assert kernel.run_cell("check", "gc.collect();", is_open, deleted=["show"]) == [True] * 4
    for index in range(RETAINED_DELETION_COUNT):
        assert kernel.run_cell(f"other{index}", "tw.VarianceFloor();", "reference() is not None")
        kernel.run_cell("check", "pass", deleted=[f"other{index}"])
    assert kernel.run_cell("check", "pass", "reference() is None")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["PartitionViewer", "PruningPath", "OOBCurve", "BoostingStepper", "ICEExplorer"]
)
def test_kernel_memory_is_flat_over_a_hundred_reruns(kernel, name):
    kernel.run_cell("data", "X = tw.load_dataset('boston'); y = X.pop('medv')")
    sizes = []
    for _ in range(100):
        kernel.run_cell("rerun", f"tw.{name}(X, y)")
        sizes.append(kernel.process.memory_info().rss / 1e6)
    print(name, [round(size) for size in sizes[::11]])
    # IPython's history keeps a copy of every picture, which has up to 0.3 MB.
    assert sizes[-1] - sizes[10] < 50
