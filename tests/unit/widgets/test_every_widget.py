"""Every supported table and model in every widget, with its figures and its exported page."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from sklearn import ensemble
from sklearn.model_selection import GroupKFold

import treewidgets as tw
from support.synthetic import BOOSTERS, MODELS, make_mixed_table, to_numpy_dtypes
from support.widget_cases import (
    MODEL_FORMS,
    SPECS_BY_NAME,
    TABLES,
    WIDGET_SPECS,
    iterate_views,
    make_cases,
    make_model_arguments,
    make_table_arguments,
    parametrize_widgets,
    parametrize_widgets_named,
)

RESULT_FUNCTIONS = {
    tw.PruningPath: tw.pruning_path,
    tw.OOBCurve: tw.oob_curve,
    tw.BoostingStepper: tw.boosting_path,
}
QUICK_TABLE_CASES = [
    ("PartitionViewer", "every dtype"),
    ("PartitionViewer", "repeated index"),
    ("PruningPath", "weights"),
    ("PruningPath", "tiny numbers"),
    ("OOBCurve", "no split"),
    ("OOBCurve", "special characters"),
    ("BoostingStepper", "only text"),
    ("ICEExplorer", "numbered columns"),
]
# Widget, family, form and number of classes (0 for regression). Each widget has each of its
# families and both tasks, and each form occurs.
QUICK_MODEL_CASES = [
    ("PartitionViewer", "tree", "unfitted", 0),
    ("PartitionViewer", "tree", "fitted search", 3),
    ("PartitionViewer", "extra tree", "fitted", 0),
    ("PruningPath", "tree", "unfitted", 3),
    ("PruningPath", "tree", "pipeline", 0),
    ("PruningPath", "extra tree", "fitted", 3),
    ("OOBCurve", "forest", "fitted", 0),
    ("OOBCurve", "forest", "unfitted", 3),
    ("OOBCurve", "extra trees", "pipeline", 0),
    ("OOBCurve", "bagging", "fitted pipeline", 0),
    ("BoostingStepper", "gradient boosting", "fitted", 3),
    ("BoostingStepper", "gradient boosting", "unfitted", 0),
    ("BoostingStepper", "histogram boosting", "pipeline", 3),
    ("BoostingStepper", "xgboost", "fitted pipeline", 3),
    ("ICEExplorer", "tree", "pipeline", 0),
    ("ICEExplorer", "extra tree", "fitted pipeline", 0),
    ("ICEExplorer", "forest", "search", 0),
    ("ICEExplorer", "forest", "fitted", 3),
    ("ICEExplorer", "extra trees", "fitted search", 0),
    ("ICEExplorer", "bagging", "unfitted", 0),
    ("ICEExplorer", "gradient boosting", "fitted", 0),
    ("ICEExplorer", "histogram boosting", "pipeline", 0),
    ("ICEExplorer", "xgboost", "fitted pipeline", 0),
]


def compute_fingerprint(value):
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.to_csv(), repr(pd.DataFrame(value).dtypes.tolist())
    return pickle.dumps(value)


def assert_result_matches_function(spec, widget, arguments):
    if isinstance(widget, tw.PartitionViewer):
        leaves = widget.result.apply(widget.n_splits)
        assert (len(leaves), len(set(leaves))) == (len(arguments["X"]), widget.n_splits + 1)
    elif isinstance(widget, tw.ICEExplorer):
        feature, actual = widget.feature, widget.result[widget.feature]
        options = {"features": [feature], "grid": {feature: actual.grid}}
        expected = tw.ice_curves(widget.rows, model=widget.model, **options)[feature]
        # For a short grid, XGBoost predicts in float32.
        np.testing.assert_allclose(actual.curves, expected.curves, rtol=1e-5)
    else:
        pd.testing.assert_frame_equal(
            widget.result.table, RESULT_FUNCTIONS[spec.widget_class](**arguments).table
        )


def assert_widget_accepts(spec, arguments, html_path, *, every_view=False):
    """Assert that the widget computes, plots and exports `arguments` without mutating them."""
    before = list(map(compute_fingerprint, arguments.values()))
    widget = spec.widget_class(**arguments)
    assert_result_matches_function(spec, widget, arguments)
    for view in iterate_views(widget) if every_view else [widget.view]:
        assert widget._repr_mimebundle_()[0]["image/png"], view
    widget.save_html(html_path)
    assert html_path.stat().st_size < 500_000
    assert "</script><b>" not in html_path.read_text(encoding="utf-8")
    assert list(map(compute_fingerprint, arguments.values())) == before


@pytest.mark.parametrize(
    ("spec", "table"),
    make_cases(product(WIDGET_SPECS, TABLES), quick=QUICK_TABLE_CASES),
)
def test_widget_accepts_table(spec, table, tmp_path, request):
    is_slow = request.node.get_closest_marker("slow") is not None
    assert_widget_accepts(
        spec, make_table_arguments(table), tmp_path / "page.html", every_view=is_slow
    )


@pytest.mark.parametrize(
    ("spec", "family", "form", "classes"),
    make_cases(
        [
            (spec, *values)
            for spec in WIDGET_SPECS
            for values in product(spec.families, MODEL_FORMS, (0, 3))
        ],
        quick=QUICK_MODEL_CASES,
    ),
)
def test_widget_accepts_model(spec, family, form, classes, tmp_path):
    assert_widget_accepts(spec, make_model_arguments(family, form, classes), tmp_path / "page.html")


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["absolute_error", "huber", "quantile", "exponential"])
@parametrize_widgets_named("BoostingStepper", "ICEExplorer")
def test_widget_accepts_boosting_loss(spec, loss, tmp_path):
    classes = 2 * (loss == "exponential")
    X, y = make_mixed_table(0, classes=classes, missing=False)
    arguments = {"X": X, "y": y, "model": BOOSTERS["gradient boosting"](classes, loss=loss)}
    assert_widget_accepts(spec, arguments, tmp_path / "page.html", every_view=True)


def test_widgets_accept_early_stopped_xgboost(tmp_path):
    X, y = make_mixed_table(0, levels="category")
    X = to_numpy_dtypes(X)
    model = BOOSTERS["xgboost"](n_estimators=50, learning_rate=1, early_stopping_rounds=2)
    model.fit(X[:80], y[:80], eval_set=[(X[80:], y[80:])], verbose=False)
    assert model.best_iteration < 47
    for name in ("BoostingStepper", "ICEExplorer"):
        assert_widget_accepts(
            SPECS_BY_NAME[name], {"X": X, "y": y, "model": model}, tmp_path / "page.html"
        )


def test_pruning_path_accepts_group_splitter(tmp_path):
    X, y = make_mixed_table(0, 60)
    arguments = {"X": X, "y": y, "cv": GroupKFold(3), "groups": X["count"]}
    assert_widget_accepts(SPECS_BY_NAME["PruningPath"], arguments, tmp_path / "page.html")


@parametrize_widgets
def test_output_is_deterministic_and_global_random_state_is_unchanged(spec):
    X, y = make_mixed_table(0, 60, levels="text")
    unseeded_model = MODELS[spec.default_family]().set_params(random_state=None)
    outputs = []
    for seed in (1, 2):
        np.random.seed(seed)
        widget = spec.widget_class(X, y, model=unseeded_model)
        outputs.append((widget._data, widget._repr_mimebundle_()[0]["image/png"]))
        assert np.random.random() == np.random.RandomState(seed).random()
    assert outputs[0] == outputs[1]


@parametrize_widgets
def test_mutating_inputs_after_construction_does_not_change_widget(spec):
    X, y = make_mixed_table(0, 60, missing=False)
    X, y = np.array(X[["smooth", "tenths"]]), np.array(y)
    widget = spec.widget_class(X, y, model=MODELS[spec.default_family]())
    before = widget._repr_mimebundle_()[0]["image/png"]
    X[:], y[:] = X[::-1] + 1, 2 * y
    assert widget._repr_mimebundle_()[0]["image/png"] == before


@pytest.fixture
def fitting_disabled(monkeypatch):
    def fail_on_fit(*_, **__):
        raise AssertionError("a model was fitted")

    for family in MODELS.values():
        for classes in (0, 2):
            monkeypatch.setattr(type(family(classes)), "fit", fail_on_fit)


@parametrize_widgets
@pytest.mark.usefixtures("fitting_disabled")
def test_invalid_arguments_are_rejected_before_fitting(spec):
    X, y = make_mixed_table(0, 60)
    oversized_forest = ensemble.RandomForestRegressor(5_001)
    for arguments, message in [
        ({"X": np.zeros((1_000_001, 1)), "y": np.zeros(1_000_001)}, "limit is 1,000,000"),
        ({"X": np.zeros((60, 1_001)), "y": y}, r"limit is 1,000\."),
        ({"y": [f"class {row % 51}" for row in range(60)]}, "limit is 50"),
        ({"model": oversized_forest}, "limit is 5,000"),
        ({"y": y.mask(y > 1)}, "missing values"),
        ({"y": y[::-1]}, "index of y"),
        ({"colour": "red"}, "colour"),
        ({"view": "Tree"}, "view must be one of"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            spec.widget_class(**{"X": X, "y": y} | arguments)
    with pytest.raises(AssertionError, match="a model was fitted"):
        spec.widget_class(X, y)


@parametrize_widgets_named("OOBCurve", "BoostingStepper", "ICEExplorer")
def test_multiindex_row_is_labeled_by_unit_and_date(spec):
    model = MODELS[spec.default_family]()
    widget = spec.widget_class(
        **make_table_arguments("panel index"), model=model, row=1, view="row"
    )
    assert b'"a, 2020-01-02"' in widget._data
    # A figure's picture is published with the site, so it names the row by position.
    texts = " ".join(text.get_text() for text in widget.figure().findobj(Text))
    assert "row 1" in texts.lower() and "2020-01-02" not in texts
