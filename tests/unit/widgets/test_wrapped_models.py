"""Every widget on wrapped models and native Boosters that were fitted with categorical columns."""

import numpy as np
import pytest

import treewidgets as tw
from support.synthetic import (
    BOOSTERS,
    make_table_for_family,
    to_numpy_dtypes,
    wrap_fitted_model,
)
from support.widget_cases import WIDGET_SPECS, iterate_views, make_cases

FAMILIES = ["categorical tree", "categorical forest", "histogram boosting", "xgboost", "lightgbm"]
# Each form, with its number of classes (0 for regression).
FORMS = [("frozen", 0), ("frozen", 3), ("log target", 0), ("threshold", 2)]
FORMS += [("booster", classes) for classes in (0, 2, 3)]
CASES = [
    (spec, family, form, classes)
    for spec in WIDGET_SPECS
    for family in FAMILIES
    for form, classes in FORMS
    if family in spec.families
    and (form != "booster" or family in ("xgboost", "lightgbm"))
    and (form != "threshold" or family in BOOSTERS or spec.widget_class is tw.ICEExplorer)
]
QUICK_CASES = [
    ("PartitionViewer", "categorical tree", "log target", 0),
    ("PruningPath", "categorical tree", "frozen", 0),
    ("OOBCurve", "categorical forest", "frozen", 3),
    ("BoostingStepper", "lightgbm", "booster", 2),
    ("ICEExplorer", "xgboost", "booster", 0),
]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(
    ("spec", "family", "form", "classes"), make_cases(CASES, quick=QUICK_CASES)
)
def test_widget_accepts_wrapped_model(spec, family, form, classes, tmp_path, request):
    X, y = make_table_for_family(family, 5, n_rows=72, classes=classes, levels="category")
    X = to_numpy_dtypes(X)[["region", "smooth", "count"]]
    model = wrap_fitted_model(form, family, X, y, classes)
    widget = spec.widget_class(X, y, model=model)
    is_slow = request.node.get_closest_marker("slow") is not None
    for view in iterate_views(widget) if is_slow else ():
        assert widget.figure().axes, view
    page = tmp_path / "widget.html"
    widget.save_html(page)
    assert page.stat().st_size < 500_000
    if isinstance(widget, tw.ICEExplorer):
        curves = widget.result["smooth"]
        if form != "booster" and not classes:
            expected = model.predict(X.assign(smooth=curves.grid[0])).mean()
            np.testing.assert_allclose(curves.average[0], expected, rtol=1e-5)
        return
    fit = (
        widget.result.subtrees.fit if isinstance(widget, tw.PartitionViewer) else widget.result.fit
    )
    assert fit.data.target.name == ("log(outcome)" if form == "log target" else "outcome")
    assert fit.model.adapter.categorical_columns == {0}
