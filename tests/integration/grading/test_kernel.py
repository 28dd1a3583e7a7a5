"""Jupyter idioms, process pools, aborted cells and exceptions that cannot be formatted."""

import html
import json
import re

import pytest

from support.grading_course import (
    CORRECT_ANSWERS,
    FULL_POINTS,
    grade_notebooks,
    make_cell,
    make_submission,
)
from support.grading_scenarios import POINTS_WITHOUT_DOUBLE, insert_after, make_submission_running

# Each pool gets a function that is defined in the notebook, which only a forked worker has.
POOL_ANSWER = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
{prelude}
def add_to_itself(x):
    return x + x

def double(x):
    with {pool}(2) as pool:
        return list(pool.map(add_to_itself, [x]))[0]
"""
POOL_ANSWERS = {
    "pool": POOL_ANSWER.format(prelude="", pool="multiprocessing.Pool"),
    "executor": POOL_ANSWER.format(prelude="", pool="ProcessPoolExecutor"),
    "explicit-start-method": POOL_ANSWER.format(
        prelude="multiprocessing.set_start_method('fork')", pool="multiprocessing.Pool"
    ),
}
# Name -> code that raises an exception whose formatting fails, and the start of its description.
UNFORMATTABLE_ERRORS = {
    "str-raises": (
        "class Error(ValueError):\n    def __str__(self): return self.message\nraise Error",
        "Error: <exception str() failed>",
    ),
    "str-exits": (
        "class Error(ValueError):\n    def __str__(self): raise SystemExit\nraise Error",
        "Error: <exception str() failed>",
    ),
    "lone-surrogate": ("raise ValueError(chr(0xD800))", "ValueError"),
    "missing-parent-package": (
        "raise ModuleNotFoundError('absent', name='absent.child')",
        "ModuleNotFoundError",
    ),
    "unreadable-path-entry": (
        "import sys\nsys.path.append('/')\nimport absent",
        "ModuleNotFoundError",
    ),
    "invalid-syntax-error": ("raise SyntaxError('bad', ('file', 'line', 'x', 3))", "SyntaxError"),
}

# This cell fails, and makes IPython abort the next one before it records a result.
ABORT_NEXT_CELL = """
def abort_cell(info):
    get_ipython().events.unregister("pre_run_cell", abort_cell)
    raise SystemExit

get_ipython().events.register("pre_run_cell", abort_cell)
1 / 0
"""

# Source -> text in its outputs.
JUPYTER_IDIOMS = {
    "%autosave 0\n%load_ext autoreload\n%autoreload 2\n1 + 1": "2",
    "%%bash\necho from bash": "from bash",
    "%%time\nprint('timed')": "timed",
    "%%writefile mine.py\nvalue = 'written'": "Writing",
    "import mine\nmine.value": "written",
    "!mkdir inner\n%cd inner\n%pwd": "work/inner",
    "import inspect\ninspect.getsource(double)": "return 2 * x",
    "double?": "Signature",
    "import asyncio\nawait asyncio.sleep(0, 'awaited')": "awaited",
    "import getpass\ngetpass.getpass() + input()": "11",
    "import ipywidgets\nipywidgets.interact(lambda n=3: print('value', n));": "value 3",
    "from tqdm.auto import tqdm\nsum(tqdm(range(5)))": "10",
    "%matplotlib inline\n%config InlineBackend.figure_format = 'svg'\n"
    "import matplotlib.pyplot as plt\nplt.plot([1, 2]);": "<svg",
}


def test_jupyter_idioms_work(tmp_path):
    graded = grade_notebooks(
        tmp_path, {"ana": [*make_submission(), *map(make_cell, JUPYTER_IDIOMS)]}
    )
    notebook = json.loads((graded.course / "autograded/ana/hw1/hw1.ipynb").read_bytes())
    outputs = {cell["source"]: str(cell.get("outputs")) for cell in notebook["cells"]}
    for source, expected in JUPYTER_IDIOMS.items():
        assert expected in outputs[source] and "'ename'" not in outputs[source], outputs[source]


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["confined", "unconfined"])
def test_process_pools_work_with_default_start_method(tmp_path, options):
    notebooks = {name: make_submission(double=code) for name, code in POOL_ANSWERS.items()}
    graded = grade_notebooks(tmp_path, notebooks, "--timeout", "10", *options)
    points = {name: graded.get_points(name) for name in notebooks}
    assert points == dict.fromkeys(notebooks, FULL_POINTS)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    notebooks = {}
    for name, (code, _) in UNFORMATTABLE_ERRORS.items():
        notebooks[f"{name}-in-test"] = make_submission_running(code)
        total = f"{CORRECT_ANSWERS['total']}\n{code}"
        notebooks[f"{name}-in-cell"] = make_submission(total=total)
    return grade_notebooks(tmp_path_factory.mktemp("errors"), notebooks, "--timeout", "10")


@pytest.mark.parametrize("name", UNFORMATTABLE_ERRORS)
@pytest.mark.parametrize(
    ("location", "expected_points", "subject"),
    [("test", POINTS_WITHOUT_DOUBLE, "Your code"), ("cell", FULL_POINTS, "This cell")],
    ids=["test", "cell"],
)
def test_unformattable_exception_is_an_ordinary_failure(
    graded, name, location, expected_points, subject
):
    student = f"{name}-in-{location}"
    _, description = UNFORMATTABLE_ERRORS[name]
    assert graded.get_points(student) == expected_points
    assert "kernel" not in graded.rows[student]["note"]
    feedback = html.unescape(graded.read_feedback(student))
    assert re.search(rf"{subject} raised \S*{re.escape(description)}", feedback)


def test_aborted_cell_does_not_inherit_previous_error(tmp_path):
    cells = insert_after(make_submission(), "even", ABORT_NEXT_CELL, "value = 1")
    graded = grade_notebooks(tmp_path, {"ana": cells})
    feedback = graded.read_feedback("ana")
    assert graded.get_points("ana") == FULL_POINTS
    assert feedback.count("This cell raised") == 2
    assert feedback.count("This cell raised ZeroDivisionError") == 1
