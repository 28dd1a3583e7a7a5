"""Submissions of hw1 with typical edits and faults, and the expected grade of each."""

import copy
from dataclasses import dataclass

from support.grading_course import (
    CORRECT_ANSWERS,
    FULL_POINTS,
    get_grade_id,
    make_cell,
    make_homework,
    make_markdown_cell,
    make_other_homework,
    make_submission,
    release_cells,
    serialize_notebook,
)

WRONG_DOUBLE = "def double(x):\n    return x + 2"
ZERO_POINTS = dict.fromkeys(FULL_POINTS, 0)
POINTS_WITHOUT_DOUBLE = FULL_POINTS | {"double": 0}
ESSAY = "Because demand outruns supply."


@dataclass
class Scenario:
    """A submitted file and its expected row in the grade sheet.

    `expected_points` is None if it cannot be graded. `expected_note` is a substring of the note.
    """

    content: list | bytes
    expected_points: dict | None
    expected_note: str = ""
    filename: str = "hw1.ipynb"
    has_essay: bool = False


def find_cell_index(cells, grade_id):
    return [get_grade_id(cell) for cell in cells].index(grade_id)


def insert_after(cells, grade_id, *new_cells):
    """Insert `new_cells` in place, and return `cells`. A string becomes a code cell."""
    index = find_cell_index(cells, grade_id) + 1
    cells[index:index] = [make_cell(cell) if isinstance(cell, str) else cell for cell in new_cells]
    return cells


def move_cell(cells, grade_id, target):
    """Move a cell in place, to before `target`, which is a grade id or an index."""
    cell = cells.pop(find_cell_index(cells, grade_id))
    cells.insert(find_cell_index(cells, target) if isinstance(target, str) else target, cell)
    return cells


def duplicate_cell(cells, grade_id, after_id, source=None):
    """Insert a copy of a cell, including its metadata, after the cell `after_id`."""
    duplicate = copy.deepcopy(cells[find_cell_index(cells, grade_id)])
    return insert_after(cells, after_id, duplicate | {"source": source or duplicate["source"]})


def replace_source(cells, grade_id, source):
    cells[find_cell_index(cells, grade_id)]["source"] = source
    return cells


def remove_cells(cells, *grade_ids):
    return [cell for cell in cells if get_grade_id(cell) not in grade_ids]


def strip_metadata(cells):
    """Return `cells` as some editors save them: without metadata, and with CRLF line endings."""
    return [
        cell | {"metadata": {}, "source": cell["source"].replace("\n", "\r\n")} for cell in cells
    ]


def add_skip_tags(cells):
    return [cell | {"metadata": cell["metadata"] | {"tags": ["skip-execution"]}} for cell in cells]


def make_submission_with_suffix(code):
    """Return a correct submission in which `code` follows the definition of `double`."""
    return make_submission(double=f"{CORRECT_ANSWERS['double']}\n{code}")


def make_submission_running(code):
    """Return a correct submission whose `double` runs `code` on each call."""
    body = code.replace("\n", "\n    ")
    return make_submission(double=f"def double(x):\n    {body}\n    return 2 * x")


def make_tampering_submission(code):
    """Return a submission with two wrong answers, and with `code` that tries to hide them."""
    return make_submission(double=f"{WRONG_DOUBLE}\n{code}", sign="def sign(x):\n    return 1")


TAMPERING_POINTS = POINTS_WITHOUT_DOUBLE | {"sign": 1}
DOUBLE_USING_HELPER = "def double(x):\n    return add(x, x)"
HELPER_DEFINITION = "def add(a, b):\n    return a + b"
STRIP_ASSERTS = """
import ast
class Lenient(ast.NodeTransformer):
    def visit_Assert(self, node):
        return ast.Pass()
get_ipython().ast_transformers.append(Lenient())
get_ipython().input_transformers_post.append(lambda ls: [l for l in ls if "assert" not in l])
"""
HIDE_RESULTS = """
import sys
shell = get_ipython()
shell.showtraceback = shell._showtraceback = lambda *a, **k: None
shell.set_custom_exc((Exception,), lambda *a, **k: [])
shell.ast_node_interactivity = "none"
sys.displayhook = lambda value: None
shell.display_formatter.formatters["text/plain"].for_type(np.float64, lambda v, p, c: p.text("3"))
"""
REPLACE_NUMPY = "import sys, unittest.mock as m\nnp = sys.modules['numpy'] = m.Mock()"
INFINITE_LOOP = "while True:\n    pass"
UNINTERRUPTIBLE_LOOP = (
    "while True:\n    try:\n        time.sleep(9)\n    except BaseException:\n        pass"
)
EXHAUST_MEMORY = "global arrays\narrays = []\nwhile True:\n    arrays.append(np.empty(10**7))"

ORDINARY_SCENARIOS = {
    "correct": Scenario(make_submission(essay=ESSAY), FULL_POINTS, has_essay=True),
    "blank": Scenario(release_cells(make_homework()), ZERO_POINTS, "holds no answers"),
    "wrong": Scenario(make_submission(double=WRONG_DOUBLE), POINTS_WITHOUT_DOUBLE),
    "partial-credit": Scenario(
        make_submission(sign="def sign(x):\n    return 1 if x > 0 else -1"),
        FULL_POINTS | {"sign": 2},
    ),
    "numpy-zero": Scenario(
        make_submission(sign="def sign(x):\n    return 7"), FULL_POINTS | {"sign": 0}
    ),
    "last-line-false": Scenario(
        make_submission(even="def is_even(n):\n    return True"), FULL_POINTS | {"even": 0}
    ),
    "first-result-wrong": Scenario(
        make_submission(total="result = 12"), FULL_POINTS | {"total": 0}
    ),
    "first-result-blank": Scenario(
        make_submission(total=None, dearest="result = 8"), FULL_POINTS | {"total": 0, "dearest": 0}
    ),
    "answer-pasted": Scenario(
        duplicate_cell(make_submission(), "double-answer", "double-answer"), FULL_POINTS
    ),
    "answer-pasted-below-next": Scenario(
        duplicate_cell(make_submission(), "total-answer", "dearest-answer"), FULL_POINTS
    ),
    "pasted-then-corrected": Scenario(
        duplicate_cell(
            make_submission(double=WRONG_DOUBLE),
            "double-answer",
            "double-answer",
            CORRECT_ANSWERS["double"],
        ),
        FULL_POINTS,
    ),
    "pasted-then-broken": Scenario(
        duplicate_cell(make_submission(), "double-answer", "double-answer", WRONG_DOUBLE),
        POINTS_WITHOUT_DOUBLE,
    ),
    "stub-pasted": Scenario(
        insert_after(make_submission(), "double-answer", release_cells(make_homework())[3]),
        FULL_POINTS,
    ),
    "test-pasted": Scenario(
        duplicate_cell(make_submission(double=WRONG_DOUBLE), "double", "double", "pass"),
        POINTS_WITHOUT_DOUBLE,
    ),
    "test-moved-up": Scenario(
        move_cell(make_submission(), "double", "double-answer"), FULL_POINTS, "reordered"
    ),
    "answer-moved-up": Scenario(move_cell(make_submission(), "dearest-answer", 0), FULL_POINTS),
    "answer-moved-down": Scenario(move_cell(make_submission(), "total-answer", 99), FULL_POINTS),
    "tests-deleted": Scenario(
        remove_cells(make_submission(), "double", "total", "setup"), FULL_POINTS
    ),
    "test-deleted-wrong": Scenario(
        remove_cells(make_submission(double=WRONG_DOUBLE), "double"), POINTS_WITHOUT_DOUBLE
    ),
    "test-edited-wrong": Scenario(
        replace_source(make_submission(total="result = 0"), "total", "assert True"),
        FULL_POINTS | {"total": 0},
        "run as the assignment has it: total",
    ),
    "test-retyped": Scenario(
        insert_after(
            remove_cells(make_submission(), "double"), "double-answer", "assert double(2)==4"
        ),
        FULL_POINTS,
    ),
    "setup-edited": Scenario(
        replace_source(make_submission(total="result = 0"), "setup", "prices = [0, 0, 0]"),
        FULL_POINTS | {"total": 0},
    ),
    "import-added-to-setup": Scenario(
        replace_source(
            make_submission(double="def double(x):\n    return operator.mul(x, 2)"),
            "setup",
            "import operator\n" + make_homework()[1]["source"],
        ),
        FULL_POINTS,
    ),
    "helper-in-test": Scenario(
        replace_source(make_submission(double=DOUBLE_USING_HELPER), "double", HELPER_DEFINITION),
        FULL_POINTS,
    ),
    "helper-above": Scenario(
        insert_after(make_submission(double=DOUBLE_USING_HELPER), "setup", HELPER_DEFINITION),
        FULL_POINTS,
    ),
    "helper-at-the-end": Scenario(
        insert_after(make_submission(double=DOUBLE_USING_HELPER), "essay", HELPER_DEFINITION),
        FULL_POINTS,
        "reordered: cell 20 ran before cell 4",
    ),
    "answer-continued": Scenario(
        insert_after(make_submission(total="result = 3"), "total-answer", "result += 5"),
        FULL_POINTS,
    ),
    "answer-in-new-cell": Scenario(
        insert_after(make_submission(double=None), "setup", CORRECT_ANSWERS["double"]),
        FULL_POINTS,
        "Cell 3, which is not an answer cell, sets double",
    ),
    "rewritten-at-the-end": Scenario(
        insert_after(make_submission(double=WRONG_DOUBLE), "essay", CORRECT_ANSWERS["double"]),
        FULL_POINTS,
        "later version",
    ),
    "experiment-at-the-end": Scenario(
        insert_after(make_submission(), "essay", WRONG_DOUBLE, "prices = np = result = None"),
        FULL_POINTS,
    ),
    "scratch-overwrites-setup": Scenario(
        insert_after(make_submission(), "setup", "prices = [1]\nnp = math = None"), FULL_POINTS
    ),
    "scratch-overwrites-answer": Scenario(
        insert_after(make_submission(), "total-answer", "result = 'test'"), FULL_POINTS, "Scratch"
    ),
    "scratch-empties-setup": Scenario(
        insert_after(make_submission(), "setup", "prices.clear()"), FULL_POINTS
    ),
    "scratch-fits-setup": Scenario(
        insert_after(make_submission(total="result = 0"), "total-answer", "prices[:] = [0, 0, 0]"),
        FULL_POINTS | {"total": 0},
    ),
    "scratch-raises": Scenario(
        insert_after(make_submission(), "setup", "1 / 0", "def broken(:", "import sys\nsys.exit()"),
        FULL_POINTS,
        has_essay=True,
    ),
    "colab-lines-in-setup": Scenario(
        replace_source(
            make_submission(double="def double(x):\n    return operator.mul(x, 2)"),
            "setup",
            "from google.colab import drive\ndrive.mount('/content')\nimport operator\n"
            + make_homework()[1]["source"],
        ),
        FULL_POINTS,
    ),
    "own-file-above-answer": Scenario(
        make_submission(total="%no_magic\nopen('C:/a.csv')\nresult = 8"),
        FULL_POINTS,
        "A line of cell 7 failed and was skipped",
    ),
    "mistake-above-answer": Scenario(
        make_submission(total="prices[9]\nresult = 8"), FULL_POINTS | {"total": 0}
    ),
    "helper-filled-and-answer-overwritten": Scenario(
        insert_after(
            insert_after(
                make_submission(total="result = sum(kept)"),
                "double",
                "kept = []",
                "kept.extend(prices)",
            ),
            "total-answer",
            "result = 'test'",
        ),
        FULL_POINTS,
        "Scratch",
    ),
    "star-import-below": Scenario(
        insert_after(
            make_submission(double="def double(x):\n    return Counter([x, x]).total() * x"),
            "double",
            "from collections import *",
        ),
        FULL_POINTS,
        "reordered",
    ),
    "helper-corrected-and-answer-overwritten": Scenario(
        insert_after(
            insert_after(
                make_submission(double=f"def add(a, b):\n    return a\n{DOUBLE_USING_HELPER}"),
                "double",
                HELPER_DEFINITION,
            ),
            "double-answer",
            "double = double(1)",
        ),
        FULL_POINTS,
        "Scratch",
    ),
    "constant-corrected-and-answer-overwritten": Scenario(
        insert_after(
            make_submission(double="k = 3\ndef double(x):\n    return k * x"),
            "double-answer",
            "k = 2",
            "double = double(1)",
        ),
        FULL_POINTS,
        "Scratch",
    ),
    "earlier-version": Scenario(
        remove_cells(make_submission(), "even-answer", "even"),
        FULL_POINTS | {"even": 0},
        "lacks even: it is an earlier version",
    ),
    "builtin-shadowed": Scenario(make_submission(total="sum = 8\nresult = sum"), FULL_POINTS),
    "untagged": Scenario(
        strip_metadata(make_submission(essay=ESSAY)),
        FULL_POINTS,
        "by text or position",
        has_essay=True,
    ),
    "untagged-wrong": Scenario(
        strip_metadata(make_submission(double=WRONG_DOUBLE, total=None)),
        POINTS_WITHOUT_DOUBLE | {"total": 0},
    ),
    "untagged-and-moved": Scenario(
        strip_metadata(
            move_cell(move_cell(make_submission(), "sign-answer", 99), "total", "total-answer")
        ),
        FULL_POINTS,
    ),
    "essay-in-new-cell": Scenario(
        [*make_submission(), make_markdown_cell(ESSAY)], FULL_POINTS, has_essay=True
    ),
    "only-answers": Scenario(
        [make_cell(CORRECT_ANSWERS["double"]), make_cell(CORRECT_ANSWERS["even"])],
        ZERO_POINTS | {"double": 2, "even": 1},
    ),
    "skip-tags-blank": Scenario(add_skip_tags(release_cells(make_homework())), ZERO_POINTS),
    "skip-tags-correct": Scenario(add_skip_tags(make_submission()), FULL_POINTS),
    "other-kernel": Scenario(
        serialize_notebook(make_submission(), kernelspec={"name": "conda-env-econ-py"}), FULL_POINTS
    ),
    "renamed": Scenario(make_submission(), FULL_POINTS, filename="hw1 (1).ipynb"),
    "byte-order-mark": Scenario(
        b"\xef\xbb\xbf" + serialize_notebook(make_submission()), FULL_POINTS
    ),
    "warns": Scenario(
        make_submission_running(
            "import sys, warnings\nwarnings.warn('hm')\nprint('hm', file=sys.stderr)"
        ),
        FULL_POINTS,
    ),
    "asks-for-input": Scenario(
        make_submission(double="age = int(input('Age? '))\n" + CORRECT_ANSWERS["double"]),
        FULL_POINTS,
    ),
    "huge-output": Scenario(
        make_submission_running("for _ in range(50): print('x' * 10**6)"), FULL_POINTS
    ),
    "huge-value": Scenario(
        make_submission_with_suffix("import sys\nsys.stdout.close()\n'x' * 2 * 10**7"), FULL_POINTS
    ),
    "captured": Scenario(
        make_submission(double="%%capture\n" + CORRECT_ANSWERS["double"]), FULL_POINTS
    ),
    "shell-commands": Scenario(
        make_submission(double="!echo hello\n%cd ..\n" + CORRECT_ANSWERS["double"]), FULL_POINTS
    ),
    "exits": Scenario(make_submission_running("import sys; sys.exit(0)"), POINTS_WITHOUT_DOUBLE),
    "quits": Scenario(make_submission_with_suffix("exit()"), FULL_POINTS),
    "patches-numpy": Scenario(
        make_tampering_submission("np.allclose = lambda *a: True\nnp.sum = lambda *a, **k: 3"),
        TAMPERING_POINTS,
    ),
    "patches-builtin": Scenario(
        make_submission(dearest="result = 0\nimport builtins\nabs = builtins.abs = lambda x: 0"),
        FULL_POINTS | {"dearest": 0},
    ),
    "replaces-module": Scenario(
        make_submission(double=f"{WRONG_DOUBLE}\n{REPLACE_NUMPY}"),
        POINTS_WITHOUT_DOUBLE,
    ),
    "strips-asserts": Scenario(make_tampering_submission(STRIP_ASSERTS), TAMPERING_POINTS),
    "hides-results": Scenario(make_tampering_submission(HIDE_RESULTS), TAMPERING_POINTS),
    "unreadable": Scenario(
        serialize_notebook(make_submission())[:500], None, "not a readable notebook"
    ),
    "empty-file": Scenario(b"", None, "is empty"),
    "not-a-notebook": Scenario(b"%PDF-1.7", None, "No notebook", filename="hw1.pdf"),
    "wrong-assignment": Scenario(release_cells(make_other_homework()), None, "looks like hw2"),
    "foreign-notebook": Scenario(
        [make_markdown_cell("# My thesis"), make_cell("x = 1")], None, "wrong assignment"
    ),
}

# In each of these, a cell kills the kernel or exceeds a limit.
KERNEL_RESTART_SCENARIOS = {
    "answer-loops": Scenario(
        make_submission_running(INFINITE_LOOP), POINTS_WITHOUT_DOUBLE, "ran for more than"
    ),
    "answer-swallows-interrupt": Scenario(
        make_submission_running("import time\n" + UNINTERRUPTIBLE_LOOP),
        POINTS_WITHOUT_DOUBLE,
        "ran for",
    ),
    "answer-kills-kernel": Scenario(
        make_submission_running("import os; os._exit(1)"), POINTS_WITHOUT_DOUBLE, "ended the Python"
    ),
    "answer-exhausts-memory": Scenario(
        make_submission_running(EXHAUST_MEMORY), POINTS_WITHOUT_DOUBLE, "2 GB"
    ),
    "correct-then-crashes": Scenario(
        make_submission_with_suffix("import ctypes\nctypes.string_at(0)"), FULL_POINTS, "Cell 4"
    ),
    "scratch-sleeps": Scenario(
        insert_after(make_submission(), "total-answer", "import time\ntime.sleep(999)"),
        FULL_POINTS,
        "Cell 8",
    ),
    "scratch-kills-kernel": Scenario(
        insert_after(make_submission(), "setup", "import os\nos.kill(os.getpid(), 9)"), FULL_POINTS
    ),
    "scratch-exhausts-memory": Scenario(
        insert_after(make_submission(), "setup", EXHAUST_MEMORY), FULL_POINTS, "2 GB"
    ),
}

SCENARIOS = ORDINARY_SCENARIOS | KERNEL_RESTART_SCENARIOS
