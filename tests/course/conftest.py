"""Fixtures that run lecture NN once for `test_NN_*.py`, which checks its results and claims."""

import ast
import json
import pickle
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from treewidgets.bundle import LECTURES_DIRECTORY

FENCED_CODE = re.compile(r"```python\n(.*?)```", re.DOTALL)
REFERENCE_PATH = Path(__file__).parents[1] / "reference" / "lecture_values.json"

RECORD_WIDGETS = """
import ipywidgets as _ipywidgets

_new_widgets = []
_ipywidgets.Widget.on_widget_constructed(_new_widgets.append)
"""
# The code in the Code tab, pasted below the widget, must give the tree that the widget shows.
CHECK_GENERATED_CODE = """
def _check_generated_code():
    (widget,) = [each for each in _new_widgets if type(each).__name__ == "PruningPath"]
    _new_widgets.clear()
    exec(widget.code, namespace := dict(globals()))
    X = widget.result.fit.data.features.frame
    assert (namespace["tree"].predict(X) == widget.tree().predict(X)).all(), widget.code

_check_generated_code()
"""


class Kernel:
    """A running kernel. `kernel["expression"]` evaluates the expression in it."""

    def __init__(self, client):
        self.client = client

    def run_cell(self, source):
        """Execute `source`, assert that it neither raises nor warns, and return its outputs."""
        cells = self.client.nb.cells
        cells.append(nbformat.v4.new_code_cell(source))
        outputs = self.client.execute_cell(cells[-1], len(cells) - 1).outputs
        # A figure that fails to render gives an error output although its cell succeeds.
        errors = [
            output
            for output in outputs
            if output.output_type == "error" or output.get("name") == "stderr"
        ]
        assert not errors, f"{source}\n\nwrote {errors}"
        return outputs

    def __getitem__(self, expression):
        outputs = self.run_cell(f"import pickle; print(pickle.dumps(({expression})))")
        return pickle.loads(ast.literal_eval("".join(output.text for output in outputs)))


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """A new kernel in an empty directory outside the checkout."""
    client = NotebookClient(nbformat.v4.new_notebook(), kernel_name="python3", timeout=600)
    client.reset_execution_trackers()
    with client.setup_kernel(cwd=tmp_path_factory.mktemp("lecture")):
        yield Kernel(client)


@pytest.fixture(scope="module")
def lecture(request, kernel):
    """The kernel after running this module's lecture and the code in its collapsed answers.

    The generated code of each `PruningPath` is checked right after its cell.
    """
    (path,) = LECTURES_DIRECTORY.glob(f"{request.path.stem.split('_')[1]}-*.ipynb")
    cells = nbformat.read(path, as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    answers = [block for cell in cells for block in FENCED_CODE.findall(cell.source)]
    kernel.outputs = kernel.run_cell(RECORD_WIDGETS)
    for source in code + answers:
        kernel.outputs += kernel.run_cell(source)
        if "PruningPath(" in source:
            kernel.run_cell(CHECK_GENERATED_CODE)
    return kernel


@pytest.fixture(scope="session")
def expected():
    """Reference values computed by R and DoubleML, by case name."""
    cases = json.loads(REFERENCE_PATH.read_text(encoding="utf-8"))["cases"]
    return {name: case["expected"] for name, case in cases.items()}


@pytest.fixture(scope="session")
def assert_same_tree():
    """A function that asserts that a fitted tree has the same splits and leaves as rpart's."""

    def assert_matches_rpart(model, rpart):
        tree = model.tree_
        is_leaf = tree.children_left == -1
        names = model.feature_names_in_[tree.feature[~is_leaf]]
        splits = sorted(zip(names, tree.threshold[~is_leaf], strict=True))
        assert splits == [(name, pytest.approx(threshold)) for name, threshold in rpart["splits"]]
        leaves = sorted(zip(tree.value[is_leaf, 0, -1], tree.n_node_samples[is_leaf], strict=True))
        assert leaves == [(pytest.approx(leaf["mean"]), leaf["n"]) for leaf in rpart["leaves"]]

    return assert_matches_rpart
