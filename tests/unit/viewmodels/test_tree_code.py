"""The code of `PruningPath` gives the subtree that is shown, in the caller's namespace."""

import functools
import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import TREES, make_mixed_table, to_numpy_dtypes, wrap_in_pipeline
from support.widget_cases import TABLES
from treewidgets.models.pipelines import get_final_step

TEXT, TARGET = make_mixed_table(3, 80, levels="text")
NUMBERS = to_numpy_dtypes(TEXT.drop(columns=["region", "sex"]))
WEIGHTS = 1.0 + NUMBERS["count"]


def make_tree(**options):
    return DecisionTreeRegressor(max_depth=3, **options)


def make_scaled_tree():
    return Pipeline([("scale", StandardScaler()), ("my tree", make_tree(max_features=2))])


def make_search():
    return GridSearchCV(make_scaled_tree(), {"my tree__max_depth": [2, 3]}, cv=2)


# Each case makes `X, y, model`.
SKLEARN_CASES = {
    "default": lambda: (NUMBERS, TARGET, None),
    "text": lambda: (TEXT, TARGET, None),
    "text, three classes": lambda: (TEXT, pd.qcut(TARGET, 3, labels=list("abc")), None),
    "native categories": lambda: (
        NUMBERS.assign(region=np.array(list("abcde"))[np.arange(80) % 5]),
        TARGET,
        make_tree(categorical_features=["region"]),
    ),
    "class weights": lambda: (
        NUMBERS,
        TARGET > 1,
        TREES["extra tree"](2, class_weight={0: 1, 1: 3}),
    ),
    "NumPy class weights": lambda: (
        NUMBERS,
        TARGET > 1,
        DecisionTreeClassifier(class_weight={np.int64(1): np.float64(3)}),
    ),
    "pipeline": lambda: (TEXT, TARGET, wrap_in_pipeline(make_tree())),
    "step with a space": lambda: (NUMBERS, TARGET, make_scaled_tree()),
}
PRUNING_PATH_CASES = {
    "large offset": lambda: (NUMBERS, TARGET + 1e8, make_tree()),
    "one series": lambda: (NUMBERS["smooth"], TARGET, None),
    "intervals": lambda: (NUMBERS, pd.qcut(TARGET, 3), None),
    "unseeded": lambda: (NUMBERS, TARGET, make_tree(max_features=1).fit(NUMBERS, TARGET)),
    "reordered": lambda: (
        NUMBERS.iloc[:, ::-1],
        TARGET,
        make_tree(random_state=0).fit(NUMBERS, TARGET),
    ),
    "search": lambda: (NUMBERS, TARGET, make_search()),
    "fitted search": lambda: (NUMBERS, TARGET, make_search().fit(NUMBERS, TARGET)),
    "frozen": lambda: (NUMBERS, TARGET, FrozenEstimator(make_scaled_tree().fit(NUMBERS, TARGET))),
    "transformed target": lambda: (
        NUMBERS,
        TARGET,
        TransformedTargetRegressor(make_tree(), func=np.arcsinh, inverse_func=np.sinh),
    ),
}


def assert_code_gives_subtree(widget, namespace, variable="tree"):
    sizes = widget.result.table["n_leaves"]
    for widget.n_leaves in {sizes.iloc[len(sizes) // 2], sizes.iloc[-1]}:
        exec(widget.code, copy := dict(namespace))
        actual, expected = (get_final_step(tree).tree_ for tree in (copy[variable], widget.tree()))
        np.testing.assert_array_equal(actual.feature, expected.feature)
        np.testing.assert_allclose(actual.value, expected.value)


@pytest.fixture
def run_script(tmp_path):
    """A function that runs source text as a module, and returns its namespace."""

    def run_source(source, **variables):
        path = tmp_path / "script.py"
        path.write_text(source, encoding="utf-8")
        # These are the names that wrong code would use.
        decoys = {"X": NUMBERS[::-1], "y": -TARGET, "weights": WEIGHTS**2, "model": make_tree()}
        return runpy.run_path(path, {"tw": tw} | decoys | variables)

    return run_source


@pytest.mark.parametrize(
    ("case", "weights"),
    [(case, weights) for case in SKLEARN_CASES for weights in (None, WEIGHTS)]
    + [(case, None) for case in PRUNING_PATH_CASES],
    ids=lambda value: value if isinstance(value, str) else f"weighted={value is not None}",
)
def test_code_gives_subtree_that_is_shown(run_script, case, weights):
    a, b, c = (SKLEARN_CASES | PRUNING_PATH_CASES)[case]()
    source = "widget = tw.PruningPath(a, y=b, model=c, cv=2, sample_weight=d)"
    namespace = run_script(source, a=a, b=b, c=c, d=weights)
    widget = namespace.pop("widget")
    assert ("ccp_alpha" in widget.code) == (case in SKLEARN_CASES)
    assert_code_gives_subtree(widget, namespace)


@pytest.mark.slow
@pytest.mark.parametrize("table", TABLES)
def test_code_runs_for_every_kind_of_table(run_script, table):
    source = "widget = tw.PruningPath(a[0], a[1], cv=2, sample_weight=a[2])"
    namespace = run_script(source, a=[*TABLES[table], None])
    assert_code_gives_subtree(namespace.pop("widget"), namespace)


def test_code_for_pruning_by_error_keeps_variable_named_tree(run_script):
    options = "model=tree, prune_by='error', sample_weight=1 + a['count']"
    source = f"widget = tw.PruningPath(a[['smooth']], b > 1, {options})"
    namespace = run_script(source, a=NUMBERS, b=TARGET, tree=DecisionTreeClassifier())
    assert_code_gives_subtree(namespace.pop("widget"), namespace, "pruned_tree")


def test_code_fails_after_variable_changes(run_script):
    namespace = run_script("widget = tw.PruningPath(a, b, cv=2, n_leaves=3)", a=NUMBERS, b=TARGET)
    with pytest.raises(AssertionError):
        exec(namespace["widget"].code, namespace | {"a": NUMBERS[["tenths"]]})


@pytest.mark.parametrize(
    ("source", "expected_call"),
    [
        ("def make(X):\n    return tw.PruningPath(X, b)\nwidget = make(a)", "(<X>, b)"),
        ("for X in [a]:\n    widget = tw.PruningPath(X, b)", "(<X>, b)"),
        ("(widget,) = [tw.PruningPath(a, y) for y in [b]]", "(a, <y>)"),
        (
            "widget = tw.PruningPath(*[a, b], **{'sample_weight': b**2})",
            "(<X>, <y>, sample_weight=<sample_weight>)",
        ),
        ("widget = partial(tw.PruningPath, a)(b)", "(<X>, <y>)"),
        ("widget = eval('tw.PruningPath(a, b)')", "(<X>, <y>)"),
        (f"widget = tw.PruningPath(a, {TARGET[:20].tolist()})", "(a, <y>)"),
    ],
    ids=["local", "loop", "comprehension", "unpacked", "partial", "no source", "literal data"],
)
def test_unknown_argument_is_placeholder_that_cannot_run(run_script, source, expected_call):
    code = run_script(source, a=NUMBERS[:20], b=TARGET[:20], partial=functools.partial)[
        "widget"
    ].code
    assert f"tree.fit{expected_call}" in code
    assert "# Replace <" in code
    with pytest.raises(SyntaxError):
        compile(code, "code", "exec")
