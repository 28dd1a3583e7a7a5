"""Check what IPython displays when a student runs a released check."""

import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from support.sample_answers import get_graded_cells, get_model_answers, read_notebook

CELLS = get_graded_cells(read_notebook("ps1-splits", "release"))


@pytest.fixture
def run_check(tmp_path, capsys, monkeypatch):
    """Return a function that runs an answer and the check of `gini`: (success, output lines)."""
    # The shell replaces `__main__`, which must be restored.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path))

    def run_cells(answer):
        shell.run_cell(answer, store_history=True).raise_error()
        result = shell.run_cell(CELLS["gini"].source, store_history=True)
        output = capsys.readouterr()
        assert output.err == ""
        return result.success, output.out.splitlines()

    return run_cells


def test_right_answer_passes_without_displaying_warnings(run_check, recwarn):
    answer = get_model_answers("ps1-splits")["gini"].replace(
        "return 1", "np.log(0)\n    return 1", 1
    )
    assert run_check(answer) == (True, ["gini passes these checks."])
    assert not [warning for warning in recwarn if warning.category is RuntimeWarning]


@pytest.mark.parametrize(
    ("answer", "expected_prefixes"),
    [
        pytest.param(CELLS["gini-answer"].source, ["No answer yet."], id="stub"),
        pytest.param(
            "def gini(labels):\n    return 5 / 8",
            ["Not right yet. This is the Herfindahl index. One step is missing."],
            id="wrong value",
        ),
        pytest.param(
            "def count(labels):\n    return np.stack([])\ndef gini(labels):\n    count(labels)",
            [
                "Your code raised ValueError: need at least one array",
                "  line 4, in gini: count(labels)",
                "  line 2, in count: return np.stack([])",
            ],
            id="error in a library call",
        ),
        pytest.param(
            "def gini(labels):\n    assert len(labels) == 0",
            ["Your code raised AssertionError", "  line 2, in gini: assert len(labels) == 0"],
            id="student's assertion",
        ),
        pytest.param(
            "def gini(labels):\n    return gini(labels)",
            ["Your code raised RecursionError", "  line 2, in gini: return gini(labels)"],
            id="infinite recursion",
        ),
        pytest.param(
            "def gini():\n    return 0",
            ["The check raised TypeError: gini() takes 0", "Compare your function's arguments"],
            id="wrong signature",
        ),
        pytest.param(
            "pass", ["NameError: name 'gini' is not defined", "Keep the function's"], id="undefined"
        ),
    ],
)
def test_failed_check_raises_and_displays_only_hint(run_check, answer, expected_prefixes):
    success, lines = run_check(answer)
    assert not success
    for line, prefix in zip(lines, expected_prefixes, strict=True):
        assert line.startswith(prefix)
