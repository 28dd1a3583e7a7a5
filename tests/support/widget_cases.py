"""The five widgets, and the tables and models that each of them must accept."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

import treewidgets as tw
from support.synthetic import (
    BOOSTERS,
    FORESTS,
    MODELS,
    SPECIAL_NAMES,
    TREES,
    make_mixed_table,
    make_table_for_family,
    to_numpy_dtypes,
    wrap_in_pipeline,
)


@dataclass(frozen=True)
class WidgetSpec:
    """A widget class, the trait of its main slider, and the model families that it supports."""

    widget_class: type
    main_trait: str
    families: dict
    default_family: str

    @property
    def name(self):
        return self.widget_class.__name__

    def make_small_widget(self, classes=0, **options):
        """Return the widget for a small table with text and missing values."""
        X, y = make_mixed_table(1, 60, classes=classes, levels="text")
        model = MODELS[self.default_family](classes)
        return self.widget_class(X[["smooth", "region"]], y, model=model, **options)


WIDGET_SPECS = [
    WidgetSpec(tw.PartitionViewer, "n_splits", TREES, "tree"),
    WidgetSpec(tw.PruningPath, "n_leaves", TREES, "tree"),
    WidgetSpec(tw.OOBCurve, "n_trees", FORESTS, "forest"),
    WidgetSpec(tw.BoostingStepper, "round", BOOSTERS, "histogram boosting"),
    WidgetSpec(tw.ICEExplorer, "cursor", MODELS, "forest"),
]
SPECS_BY_NAME = {spec.name: spec for spec in WIDGET_SPECS}


def parametrize_widgets_named(*names):
    """Return a mark that runs a test once for the `spec` of each widget in `names`."""
    return pytest.mark.parametrize("spec", [SPECS_BY_NAME[name] for name in names], ids=names)


parametrize_widgets = parametrize_widgets_named(*SPECS_BY_NAME)


def get_trait_range(widget, trait):
    """Return the minimum and maximum of a main trait. ICEExplorer's is a fraction."""
    return tuple(widget._ranges.get(trait, (0, 1)))


def iterate_views(widget):
    """Set `widget.view` to each available key in turn, and yield the key."""
    for key in type(widget).view.keys:
        if key != "partition" or widget._plane is not None:
            widget.view = key
            yield key


def _make_tables():
    X, y = make_mixed_table(3, 72, levels="category")
    two_columns, numbers = (
        X[["region", "smooth"]],
        to_numpy_dtypes(X)[["smooth", "tenths", "count"]],
    )
    class_codes = pd.qcut(y, 12, labels=False)
    special_table = X[["region", "smooth", "tenths", "count"]].set_axis(SPECIAL_NAMES, axis=1)
    special_table[SPECIAL_NAMES[0]] = np.array(SPECIAL_NAMES)[X["count"] % 4]
    special_table.index = [f"{SPECIAL_NAMES[row % 4]}{row}" for row in range(len(X))]
    labels = [f"{SPECIAL_NAMES[label % 4]}{label}" for label in class_codes]
    sizes = pd.Categorical.from_codes(X["count"] % 3, ["small", "mid", "large"], ordered=True)
    panel_index = pd.MultiIndex.from_product([list("abcdefgh"), pd.date_range("2020", periods=9)])
    return {
        "every dtype": (X, y),
        "special characters": (
            special_table,
            pd.Series(labels, special_table.index, name=SPECIAL_NAMES[1]),
        ),
        "arrays": (numbers.to_numpy(), y.to_numpy()[:, None]),
        "weights": (two_columns, y, X["count"] ** 2),
        "near 1e8": (numbers, 1e8 + y),
        "ten rows": (two_columns[:10], y[:10]),
        "no split": (X[["constant"]], y),
        "constant outcome": (numbers, 0 * y + 5),
        "one series": (X["tenths"], y),
        "only text": (X[["region", "sex"]].astype(object), y > y.median()),
        "arrow": (
            two_columns.astype({"region": object}).convert_dtypes(dtype_backend="pyarrow"),
            y,
        ),
        "ordered levels": (X[["flag"]].assign(size=sizes), pd.qcut(y, 3)),
        "numbered columns": (numbers.set_axis([2, 0, 1990], axis=1), y),
        "two-level labels": (pd.concat({"wave 1": numbers}, axis=1), y),
        "panel index": (two_columns.set_axis(panel_index), y.set_axis(panel_index)),
        "repeated index": (two_columns.set_axis([0] * len(X)), y.set_axis([0] * len(X))),
        "rare class": (numbers, np.where(y == y.max(), "rare", np.where(y > 1.5, "yes", "no"))),
        "weighted classes": (numbers, class_codes % 2, X["count"]),
        "tiny numbers": (numbers * 1e-4, y * 1e-6),
    }


TABLES = _make_tables()
MODEL_FORMS = ["unfitted", "fitted", "pipeline", "fitted pipeline", "search", "fitted search"]


def make_table_arguments(table):
    """Return constructor arguments for the key `table` of `TABLES`, with the default model."""
    return dict(zip(["X", "y", "sample_weight"], TABLES[table], strict=False))


def make_model_arguments(family, form, classes):
    """Return constructor arguments for a model of `family` in one of `MODEL_FORMS`."""
    model = MODELS[family](classes)
    accepts_categories = "pipeline" in form or family in ("histogram boosting", "xgboost")
    levels = "category" if accepts_categories or form == "unfitted" else None
    X, y = make_table_for_family(family, 5, n_rows=72, classes=classes, levels=levels)
    X = to_numpy_dtypes(X)
    if "pipeline" in form:
        model = wrap_in_pipeline(model)
    if "search" in form:
        model = GridSearchCV(model, {"random_state": [1, 2]}, cv=2)
    if form.startswith("fitted"):
        model.fit(X, y)
    return {"X": X, "y": y, "model": model}


def make_cases(cases, *, quick):
    """Return pytest parameters for `cases`, which are tuples of a `WidgetSpec` and other values.

    `quick` lists the cases that run by default, with the widget's name in place of its spec. The
    other cases are marked slow.
    """
    cases_by_key = {(spec.name, *values): (spec, *values) for spec, *values in cases}
    if unknown := [key for key in quick if key not in cases_by_key]:
        raise ValueError(f"quick lists cases that do not exist: {unknown}")
    return [
        pytest.param(
            *case, id="-".join(map(str, key)), marks=[] if key in quick else pytest.mark.slow
        )
        for key, case in cases_by_key.items()
    ]
