"""The global names that static analysis finds in a cell."""

import pytest

from treewidgets.grading.notebooks.names import analyze_names


@pytest.mark.parametrize(
    ("source", "expected_bound", "expected_read"),
    [
        ("total += step", "total", "total step"),
        ("total = [total + 1 for _ in rows]", "total", "total rows"),
        ("import os.path, numpy as np\ndel old", "os np old", ""),
        ("result = await fetch()", "result", "fetch"),
        ("%%time\nx = y", "x", "y"),
        ("%matplotlib inline\nx = y", "x", "get_ipython y"),
        ("def broken(:", "", ""),
        ("def f(x):\n    y = x + rate\n    return lambda: y", "f", "rate"),
        ("def top(x):\n    return x", "top", ""),
        ("@cache\ndef f(x: Row, rate=rate):\n    return x * rate", "f", "cache Row rate"),
        ("def f(rows):\n    return [row * rate for row in rows]", "f", "rate"),
        ("def f():\n    global n\n    n = n + 1", "f n", "n"),
        ("class Tree(Base):\n    def fit(self):\n        return fit(self)", "Tree", "Base fit"),
        ("def f():\n    from math import *\n    return pi", "f", "pi"),
        pytest.param("def f():\n    return " + "+".join(["x"] * 900), "f", "x", id="long sum"),
        pytest.param("def f():\n    return k + 0x" + "f" * 5000, "f", "k", id="long integer"),
        ("def f(v):\n    return [x for x in v], [x + y for y in v]", "f", "x"),
        ("def f(v):\n    return {x for x in v}, {k: x for k in v}", "f", "x"),
    ],
)
def test_bound_and_read_names(source, expected_bound, expected_read):
    names = analyze_names(source)
    assert names.bound == set(expected_bound.split())
    assert names.read == set(expected_read.split())


def test_definitions_and_star_import():
    names = analyze_names("from math import *\nif pi:\n    def f():\n        def g(): pass\nx = 1")
    assert (names.defined, names.bound, names.has_star_import) == ({"f"}, {"f", "x"}, True)
