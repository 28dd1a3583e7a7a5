"""Time LightGBM, native `Booster`s, native categorical splits and every `scoring` on real data."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import KFold

import treewidgets as tw
from benchmarks.bench_statistics import Case, estimate_sklearn_ice_seconds
from benchmarks.timing import Measurement, measure_seconds

QUICK_ROW_COUNT = 2_000
TREE_COUNT, ROUND_COUNT = 40, 200
REGRESSION_SCORINGS = (None, "neg_mean_absolute_error")
CLASS_SCORINGS = (
    None,
    "accuracy",
    "balanced_accuracy",
    "neg_log_loss",
    "neg_brier_score",
    "roc_auc",
)


def generate_cases(quick: bool) -> Iterator[Case]:
    """Yield tables whose text columns are categorical, and whose numbers are floats."""
    for name, target, classes in [("lending_club", "Class", True), ("cps1988", "wage", False)]:
        data = tw.load_dataset(name)
        if quick:
            data = data.sample(QUICK_ROW_COUNT, random_state=0)
        X = data.drop(columns=target)
        numeric_columns = X.select_dtypes("number").columns
        X = X.astype({key: float if key in numeric_columns else "category" for key in X})
        y = (data[target] == "bad").astype(int) if classes else np.log(data[target])
        yield Case(f"{name}, {len(X):,} rows", X, y, classes=classes)


def list_scorings(case: Case) -> tuple[str | None, ...]:
    return CLASS_SCORINGS if case.classes else REGRESSION_SCORINGS


def compare_scorings(
    case: Case, function: partial, family: str, fit: Callable[[], object]
) -> list[Measurement]:
    """Time `function` with each `scoring`, against one measurement of `fit`."""
    baseline = "fitting alone", measure_seconds(fit)
    return [
        Measurement(
            f"{function.func.__name__}, {family}, {scoring or 'default loss'}",
            case.name,
            measure_seconds(partial(function, scoring=scoring)),
            None,
            *baseline,
        )
        for scoring in list_scorings(case)
    ]


def measure_categorical_trees(case: Case) -> Iterator[Measurement]:
    X, y = case.X, case.y
    options = {"categorical_features": X.select_dtypes("category").columns.tolist()}
    tree = case.make_model("tree", **options)
    rows = [train for train, _ in KFold(10, shuffle=True, random_state=0).split(X)] + [slice(None)]
    yield from compare_scorings(
        case,
        partial(tw.pruning_path, X, y, model=tree),
        "categorical tree",
        lambda: [clone(tree).fit(X.iloc[train], y.iloc[train]) for train in rows],
    )
    forest = case.make_model("forest", n_estimators=TREE_COUNT, **options)
    function = partial(tw.oob_curve, X, y, model=forest)
    yield from compare_scorings(
        case, function, "categorical forest", lambda: clone(forest).fit(X, y)
    )
    yield measure_ice_curves(case, "categorical tree", tree.fit(X, y))
    yield measure_ice_curves(case, "categorical forest", forest.fit(X, y))


def measure_boosters(case: Case) -> Iterator[Measurement]:
    X, y = case.X, case.y
    models = {
        "histogram": case.make_model("histogram", max_iter=ROUND_COUNT, early_stopping=False),
        "XGBoost": case.make_model("XGBoost", n_estimators=ROUND_COUNT, enable_categorical=True),
        "LightGBM": case.make_model("LightGBM", n_estimators=ROUND_COUNT),
    }
    for family, model in models.items():
        function = partial(tw.boosting_path, X, y, model=model, validation=None)
        rows = compare_scorings(case, function, family, lambda model=model: clone(model).fit(X, y))
        ice_row = measure_ice_curves(case, family, model.fit(X, y))
        yield from [*rows, ice_row]
        if family == "histogram":
            continue
        booster = model.get_booster() if family == "XGBoost" else model.booster_
        for function, row in [
            (partial(tw.boosting_path, X, y, model=booster), rows[0]),
            (partial(tw.ice_curves, X, model=booster), ice_row),
        ]:
            feature = f"{function.func.__name__}, fitted {family} Booster"
            yield replace(row, feature=feature, seconds=measure_seconds(function))


def measure_ice_curves(case: Case, family: str, model: object) -> Measurement:
    X = case.X
    seconds = measure_seconds(partial(tw.ice_curves, X, model=model))
    baseline = "partial_dependence", estimate_sklearn_ice_seconds(model, X)
    return Measurement(f"ice_curves, {family}", case.name, seconds, None, *baseline)


def run_benchmarks(quick: bool) -> Iterator[Measurement]:
    # scikit-learn's own `fit` of a categorical forest on a DataFrame emits this warning.
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    for case in generate_cases(quick):
        yield from measure_categorical_trees(case)
        yield from measure_boosters(case)
